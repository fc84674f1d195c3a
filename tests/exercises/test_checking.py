"""Each kind of answer, in the forms that learners give it."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import mlecourse as mle
from mlecourse.exercises import Choice, Expression, Function, Number, Words
from mlecourse.exercises.marking import judge
from mlecourse.exercises.reduction import reduce

p, n = sp.Symbol("p", positive=True), sp.Symbol("n")
THIRDS = Number("a", answer=lambda g: 2 / 3, mistakes={"The other.": lambda g: 1 / 3}, hint="Add.")
PAIR = Number("b", answer=lambda g: (1234.56, 2e-12), parts=["first", "second"])
SYMBOLS = {"p": (0.1, 0.9), "n": range(2, 9)}
SCORE = Expression("c", symbols=SYMBOLS, answer=lambda g, p, n: n / p - 1 / (1 - p))
LOGLIK = Expression("d", symbols=SYMBOLS, only_terms_in=["p"], answer=lambda g, p, n: n * np.log(p))
LOGS = Function(
    "e",
    calls=lambda g, rng: [([1.0, 2.0],), ([0.0, 3.0],)],
    answer=lambda g, x: np.log(x).sum(),
    mistakes={"You forgot the log.": lambda g, x: x.prod()},
)
WORDS = Words("f", rubric="A reason.")


def verdict(exercise, answer):
    question, key = exercise.pose("seed")
    return judge(question, key, reduce(question, answer))


def overwrites(x):
    x[:] = np.log(x)
    return x.sum()


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        *(
            (THIRDS, x)
            for x in (0.667, 0.6667, Fraction(2, 3), Decimal("0.667"), sp.Rational(2, 3))
        ),
        *((THIRDS, x) for x in (np.float32(2 / 3), np.array(2 / 3), [2 / 3], pd.Series([2 / 3]))),
        (PAIR, (1230, 2e-12)),
        (PAIR, sp.Matrix([1234.56, 2e-12])),
        (SCORE, sp.factor(n / p - 1 / (1 - p))),
        (SCORE, sp.Derivative(sp.log(p**n * (1 - p)), p)),
        (SCORE, sp.Sum(1 / p, (sp.Symbol("i"), 1, n)) + 1.0 / (p - 1)),
        (LOGLIK, sp.log(p**n / sp.factorial(n)) + 7),
        (LOGS, lambda x: np.log(x.prod())),
        (LOGS, overwrites),
    ],
)
def test_right_in_any_form(exercise, answer):
    assert verdict(exercise, answer).right


@pytest.mark.parametrize(
    ("exercise", "answer", "status", "words"),
    [
        (THIRDS, 0.333, "wrong", "The other.\nHint: Add."),
        (THIRDS, 0.67, "wrong", "at least 3"),
        (THIRDS, 0.668, "wrong", "Close"),
        (THIRDS, -2 / 3, "wrong", "sign"),
        (THIRDS, math.nan, "wrong", "not a real number"),
        (THIRDS, 2 / 3 + 1j, "wrong", "not a real number"),
        (THIRDS, "0,667", "invalid", "quotes"),
        (THIRDS, (0, 667), "invalid", "Values wanted: 1"),
        (THIRDS, p / 3, "invalid", "still contains p"),
        (THIRDS, {"p": 2 / 3}, "invalid", "dict"),
        (THIRDS, np.mean, "invalid", "of type"),
        (THIRDS, range(10**12), "invalid", "over 5000"),
        (PAIR, (1230, 0), "wrong", "Look again at: second"),
        (PAIR, (1230, ...), "invalid", "missing"),
        (PAIR, (..., ...), "blank", "Not answered yet"),
        (SCORE, n / p, "wrong", "Not right"),
        (SCORE, sp.log(-p), "wrong", "not a real number"),
        (SCORE, "n/p", "invalid", "without quotes"),
        (SCORE, sp.Eq(p, 1), "invalid", "equation"),
        (SCORE, sp.Symbol("q"), "invalid", "also contains q"),
        (SCORE, sp.Function("f")(p), "invalid", "does not give a number"),
        (LOGLIK, n * sp.log(p) + p, "wrong", "Not right"),
        (LOGS, np.prod, "wrong", "You forgot the log."),
        (LOGS, lambda x: sum(map(math.log, x)), "invalid", "([0.0, 3.0]). It raised ValueError"),
        (LOGS, lambda: 1, "invalid", "TypeError"),
        (LOGS, print, "invalid", "return statement"),
        (LOGS, np.log, "invalid", "Values in this answer: 2"),
        (LOGS, 0.69, "invalid", "no brackets"),
        (LOGS, lambda x: ..., "blank", "Not answered yet"),
        (WORDS, " \n", "blank", "Not answered yet"),
        (WORDS, "Because.", "written", "A reason."),
        (WORDS, 3, "invalid", "sentences"),
        (WORDS, "x" * 10_001, "invalid", "limit"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_went_wrong(exercise, answer, status, words):
    found = verdict(exercise, answer)
    assert found.status == status and words in repr(found)
    assert not found


@pytest.mark.parametrize("value", [0.99951, 9.995, 0.0625, 1e-300, -123456.0, 0.0, math.inf])
def test_a_rounded_answer_is_right_at_any_size(value):
    assert verdict(Number("a", answer=lambda g: value), float(f"{value:.3g}")).right


def test_a_right_answer_is_echoed_as_typed_or_to_the_digits_wanted():
    assert repr(verdict(PAIR, (1234.56, 2e-12))) == "b: Right: 1234.56, 2.00e-12"
    assert repr(verdict(THIRDS, 2 / 3)) == "a: Right: 0.667"
    needed = Number("a", answer=lambda g: 2150 / 13, digits=2)
    assert [verdict(needed, x).message for x in (165.4, 2150 / 13)] == [
        "Right: 165.4",
        "Right: 165",
    ]


def test_options_are_shuffled_and_filled_in():
    options = {"x": "It is {n}.", "y": "No.", "z": "Never."}
    choice = Choice(
        "g", draw=lambda rng: {"n": 4}, options=options, answer="x", mistakes={"y": "Y"}
    )
    assert {choice.pose(str(seed))[0].given().letter("x") for seed in range(30)} == set("abc")
    question = choice.pose("seed")[0]
    letter = question.given().letter("x")
    assert f"({letter}) It is 4." in question.option_lines()
    assert verdict(choice, f" （{letter.upper()}） ").right
    assert verdict(choice, question.given().letter("y")).mistake == "Y"
    assert [verdict(choice, x).status for x in ("d", "ab", 1)] == ["invalid"] * 3


def test_numbers_are_redrawn_where_a_mistake_would_pass():
    square = Number(
        "h",
        draw=lambda rng: {"k": rng.randint(5), "_secret": 1},
        answer=lambda g: g.k**2 * g._secret,
        mistakes={"Doubled.": lambda g: 2 * g.k},
    )
    drawn = [square.pose(str(seed))[0].numbers for seed in range(50)]
    assert {tuple(numbers.items()) for numbers in drawn} == {(("k", k),) for k in (1, 3, 4)}
    with pytest.raises(ValueError, match="'Same.' give the same values"):
        Number("i", answer=lambda g: 1, mistakes={"Same.": lambda g: 1.001}).pose("")


@pytest.mark.parametrize(("name", "message"), [(2.3, "in quotes"), ("2.99", "has 2.1, 2.2")])
def test_an_unknown_exercise(name, message):
    with pytest.raises(ValueError, match=message):
        mle.check(name, 1)


def test_a_handout_from_a_release_that_draws_other_numbers():
    try:
        with pytest.raises(ValueError, match="Install mlecourse 9.9"):
            mle.homework("a", assignment="x", exercises={"2.1": "other"}, release="9.9")
    finally:
        mle.practise()


def test_the_instruction_gives_the_number_of_expressions():
    both = Expression("g", symbols=SYMBOLS, answer=lambda g, p, n: (p, n))
    assert "2 sympy expressions in p, n" in both.pose("seed")[0].instruction()
    assert "a sympy expression in p, n" in SCORE.pose("seed")[0].instruction()


def test_the_instruction_is_punctuated_as_its_language_is():
    question = PAIR.pose("seed")[0]
    assert "first; second. Significant" in question.instruction()
    mle.set_language("zh")
    assert "first；second。至少" in question.instruction()


def said(exercise, answer):
    question, key = exercise.pose("")
    return judge(question, key, reduce(question, answer)).message


def test_a_count_must_be_exact():
    count = Number("own.1", answer=lambda g: 1200, whole=True)
    assert count.pose("")[0].instruction() == "Answer exactly, in whole numbers."
    assert said(count, 1200.0000000001).startswith("Right")
    assert [said(count, wrong) for wrong in (1201, 1200.04)] == ["Not right."] * 2
    with pytest.raises(ValueError, match=r"own.1 asks for whole numbers.*2\.5"):
        Number("own.1", answer=lambda g: 2.5, whole=True).pose("")


@pytest.mark.parametrize(("right", "named"), [(6, False), (0.03, False), (10.47, True)])
def test_a_factor_of_2_is_named_only_where_it_is_no_coincidence(right, named):
    exercise = Number("own.1", answer=lambda g: right, decimals=2)
    assert ("factor of 2" in said(exercise, 2 * right)) == named


def test_a_further_mistake_that_cannot_be_worked_out_is_left_out():
    more = {"No.": lambda g: 1 / 0, "Nor.": lambda g: math.log(0), "Seven.": lambda g: 7}
    assert said(Number("own.1", answer=lambda g: 3, more_mistakes=more), 7) == "Not right. Seven."
    with pytest.raises(AttributeError):
        Number("own.1", answer=lambda g: 3, more_mistakes={"No.": lambda g: g.typo}).pose("")


def test_terms_that_are_not_summed_are_told_so():
    total = Function("own.1", calls=lambda g, rng: [([1, 2],)], answer=lambda g, x: x.sum())
    assert "add them up" in said(total, lambda x: x)
