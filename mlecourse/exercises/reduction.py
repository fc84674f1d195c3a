"""Reduce any answer (numbers, an expression, a function, a letter, words) to plain data."""

import contextlib
import io
import math
import numbers
import re
import unicodedata
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlecourse.exercises.question import LETTERS, Question, describe, fresh, sentences
from mlecourse.language import _

MOST_NUMBERS = 5_000
LONGEST_TEXT = 10_000
# In the text of an answer: a part that is not there yet, and the break between two steps.
MISSING = "..."
STEP_SEPARATOR = "; "


@dataclass(frozen=True)
class Answer:
    """An answer's numbers, how it reads, and the reason if it cannot be used."""

    values: list[float] = field(default_factory=list)
    text: str = ""
    problem: str = ""

    @property
    def blank(self) -> bool:
        return not (self.values or self.text or self.problem)


class _Unusable(Exception):
    """The answer has the wrong form; the message tells the learner how."""


def reduce(question: Question, answer: Any) -> Answer:
    """Evaluate the answer where the question asks. Whatever it is, this does not raise."""
    if _is_blank(answer):
        return Answer()
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return _REDUCERS[question.kind](question, answer)
    except _Unusable as problem:
        return Answer(problem=str(problem)[:LONGEST_TEXT])


def _is_missing(value: Any) -> bool:
    return value is None or value is ...


def _is_blank(answer: Any) -> bool:
    if isinstance(answer, tuple | list):
        return all(map(_is_missing, answer)) and len(answer) > 0
    return _is_missing(answer) or (isinstance(answer, str) and not answer.strip())


def _leaves(value: Any) -> Iterator[Any]:
    """The items of nested tuples, lists, arrays, Series and matrices, in order."""
    if hasattr(value, "__array__"):
        yield from np.asarray(value).flat
    elif isinstance(value, tuple | list | range):
        for item in value:
            yield from _leaves(item)
    else:
        yield value


def _real(value: Any) -> float:
    if _is_missing(value):
        raise _Unusable(_("Part of the answer is still missing."))
    if isinstance(value, str):
        text = _("A number is wanted, but {value!r} is text.")
        if re.search(r"\d", value):
            text = _("{value!r} is text. Leave out the quotes, and write decimals with a point.")
        raise _Unusable(text.format(value=value[:60]))
    if isinstance(value, Mapping | set):
        raise _Unusable(_("Give the values themselves, in order, rather than a dict or a set."))
    if symbols := getattr(value, "free_symbols", None):
        text = _("A number is wanted, but this still contains {symbols}.")
        raise _Unusable(text.format(symbols=", ".join(sorted(map(str, symbols)))))
    try:
        number = complex(value)
    except (TypeError, ValueError, OverflowError):
        text = _("A number is wanted, but this is of type {type}.")
        raise _Unusable(text.format(type=type(value).__name__)) from None
    real = number.imag == 0 or abs(number.imag) <= 1e-12 * abs(number.real)
    return number.real if real else math.nan


def _items(value: Any) -> list[Any]:
    items = []
    for leaf in _leaves(value):
        items.append(leaf)
        if len(items) > MOST_NUMBERS:
            raise _Unusable(_("The answer has over {most} numbers.").format(most=MOST_NUMBERS))
    return items


def flatten(value: Any) -> list[float]:
    """Every number in a nested value."""
    if isinstance(value, float | int):
        return [_real(value)]
    return [_real(item) for item in _items(value)]


def _require_size(found: int, wanted: int) -> None:
    if found != wanted:
        text = _("Values wanted: {wanted}. Values in this answer: {found}.")
        terms = (
            _("If they are the observations' terms, add them up.") if wanted == 1 < found else ""
        )
        raise _Unusable(sentences(text.format(wanted=wanted, found=found), terms))


def _number(question: Question, answer: Any) -> Answer:
    items = _items(answer)
    values = [math.nan if _is_missing(item) else _real(item) for item in items]
    _require_size(len(values), question.sizes[0])
    texts = [MISSING if _is_missing(item) else question.echo(x) for item, x in zip(items, values)]
    # The parts that are there are kept: in homework, each earns its share.
    problem = _("Part of the answer is still missing.") if MISSING in texts else ""
    return Answer(values, ", ".join(texts), problem)


def _expression(question: Question, answer: Any) -> Answer:
    import sympy as sp

    items = _items(answer)
    # A problem is checked step by step, so its later steps may wait.
    waiting = [bool(question.steps) and _is_missing(item) for item in items]
    items = [math.nan if waits else item for item, waits in zip(items, waiting)]
    for item in items:
        if isinstance(item, sp.Equality):
            raise _Unusable(_("This is an equation. Give only the expression that is asked for."))
        if not isinstance(item, sp.Expr | numbers.Real):
            text = _("A sympy expression is wanted, without quotes, but this is of type {type}.")
            raise _Unusable(text.format(type=type(item).__name__))
    _require_size(len(items), question.sizes[0])
    expressions = [sp.S(item) for item in items]
    symbols = set().union(*(expression.free_symbols for expression in expressions))
    if unknown := sorted({str(symbol) for symbol in symbols} - set(question.parts)):
        text = _("The expression may use {allowed}, but it also contains {unknown}.")
        raise _Unusable(text.format(allowed=", ".join(question.parts), unknown=", ".join(unknown)))

    values = []
    try:
        evaluated = [expression.doit() for expression in expressions]
        for probe in question.probes:
            # Symbols are matched by name, so the learner's assumptions on them do not matter.
            by_name = dict(zip(question.parts, probe, strict=True))
            point = {
                symbol: sp.S(x) if isinstance(x := by_name[str(symbol)], int) else sp.Float(x, 30)
                for symbol in symbols
            }
            values += [_real(expression.xreplace(point).doit()) for expression in evaluated]
    except Exception:
        text = _("This expression does not give a number when its symbols are given values.")
        raise _Unusable(text) from None
    share = LONGEST_TEXT // len(items) - len(STEP_SEPARATOR)
    texts = [MISSING if waits else _readable(x)[:share] for x, waits in zip(expressions, waiting)]
    return Answer(values, (STEP_SEPARATOR if question.steps else ", ").join(texts))


def _readable(expression: Any) -> str:
    import sympy as sp

    short = {number: sp.Float(number, 6) for number in expression.atoms(sp.Float)}
    return str(sp.sstr(expression.xreplace(short), full_prec=False))


def _function(question: Question, answer: Any) -> Answer:
    if not callable(answer) or hasattr(answer, "free_symbols"):
        text = _(
            "A function is wanted, but this is of type {type}. Give its name, with no brackets."
        )
        raise _Unusable(text.format(type=type(answer).__name__))
    values, blanks = [], 0
    for probe, size in zip(question.probes, question.sizes, strict=True):
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                result = answer(*map(fresh, probe))
            if result is ...:
                blanks += 1
                continue
            if result is None:
                raise _Unusable(_("It returned nothing. Does it end with a return statement?"))
            found = flatten(result)
            _require_size(len(found), size)
        except (Exception, SystemExit) as error:
            reason = str(error)
            if not isinstance(error, _Unusable):
                reason = _("It raised {error}").format(error=f"{type(error).__name__}: {error}")
            text = _("Your function was called with ({arguments}). {reason}")
            arguments = ", ".join(map(describe, probe))
            raise _Unusable(text.format(arguments=arguments, reason=reason)) from None
        values += found
    if blanks and values:
        raise _Unusable(_("Part of the answer is still missing."))
    return Answer(values)


def _choice(question: Question, answer: Any) -> Answer:
    letters = list(LETTERS[: len(question.options)])
    typed = unicodedata.normalize("NFKC", answer).lower() if isinstance(answer, str) else ""
    letter = re.sub(r"[\s().]", "", typed)
    if letter not in letters:
        text = _("Answer with one of these letters, in quotes: {letters}.")
        raise _Unusable(text.format(letters=", ".join(letters)))
    return Answer([float(letters.index(letter))], f"({letter})")


def _words(question: Question, answer: Any) -> Answer:
    if not isinstance(answer, str):
        raise _Unusable(question.instruction())
    if len(answer) > LONGEST_TEXT:
        text = _("The answer has {found} characters, and the limit is {most}.")
        raise _Unusable(text.format(found=len(answer), most=LONGEST_TEXT))
    return Answer(text=answer.strip())


_REDUCERS = {
    "number": _number,
    "expression": _expression,
    "function": _function,
    "choice": _choice,
    "words": _words,
}
