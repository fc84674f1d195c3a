"""The five kinds of exercise. Each turns a seed into a question and its key."""

import contextlib
import functools
import hashlib
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
from numpy.random import RandomState

from mlecourse.exercises import carrying
from mlecourse.exercises.keys import Key, Target
from mlecourse.exercises.question import Given, Question, fresh, plain
from mlecourse.exercises.reduction import flatten
from mlecourse.language import _

Route = Callable[..., Any]
MOST_DRAWS = 200
PROBES = 6
# Rounding moves a value by up to half a unit of its last place; the rest is for a solver's error.
ROUNDING = 0.6
EXACT = 1e-6  # the room around a whole number, for floating point


@dataclass(frozen=True, eq=False)
class Exercise:
    """What all kinds share.

    `draw(rng)` returns a student's numbers, rounded, or None to draw again. Those whose names
    start with an underscore are kept from the student. `statement`, `explanation` (Markdown) and
    `starter` (code) serve an instructor's own exercise, which has no solution notebook.
    `computer` says whether it needs one, where that cannot be seen from the exercise itself.

    Numbers at which one of `mistakes` could pass for another answer are drawn again, so a change
    there changes what students draw. `more_mistakes` never do: they are left out at such numbers,
    and at any for which their arithmetic fails.
    """

    kind: ClassVar[str]
    id: str
    _keywords: KW_ONLY
    hint: str = ""
    draw: Callable[[RandomState], Mapping[str, Any] | None] = lambda rng: {}
    statement: str = ""
    explanation: str = ""
    starter: str = ""
    computer: bool | None = None

    def pose(self, seed: str) -> tuple[Question, Key]:
        """The first draw from this seed at which no two answers could be confused."""
        entropy = hashlib.sha256(f"{seed}/{self.id}".encode("utf-8", "replace")).digest()
        rng = RandomState(np.frombuffer(entropy, dtype="<u4"))
        reason = _("draw returns None")
        for _attempt in range(MOST_DRAWS):
            drawn = self.draw(rng)
            if drawn is None:
                continue
            numbers = {name: plain(value) for name, value in drawn.items()}
            with np.errstate(all="ignore"):
                details, key = self._pose(numbers, rng)
            if not (reason := _confusion(key)):
                key = key.with_more_mistakes()
                shown = {name: x for name, x in numbers.items() if not name.startswith("_")}
                return Question(self.id, self.kind, self.hint, shown, **details), key
        text = _("exercise {id} has no usable numbers in {count} draws: {reason}.")
        raise ValueError(text.format(id=self.id, count=MOST_DRAWS, reason=reason))

    def _pose(self, numbers: dict[str, Any], rng: RandomState) -> tuple[dict[str, Any], Key]:
        raise NotImplementedError

    def formulas(self, question: Question) -> list[Any]:
        """The right answer as sympy expressions, if it is a formula."""
        return []


def _confusion(key: Key) -> str:
    if key.right is None:
        return ""
    if key.steps:
        return next(filter(None, map(_confusion, key.steps)), "")
    if np.isnan(key.right.values).any():
        return _("the answer is not a number")
    targets = [(_("the right answer"), key.right), *key.mistakes]
    for (first, one), (second, other) in itertools.combinations(targets, 2):
        if one.values.shape != other.values.shape or one.overlaps(other):
            text = _("{first!r} and {second!r} give the same values, or different counts of them")
            return text.format(first=first, second=second)
    return ""


def _last_place(values: Any, digits: int) -> Any:
    """The size of one unit in the last of so many significant digits."""
    size = np.where(np.isfinite(values) & (values != 0), np.abs(values), 0.1)
    return 10.0 ** (np.floor(np.log10(size)) - digits + 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Computed(Exercise):
    """The answer and each mistake are functions, whose first argument is the given numbers."""

    answer: Route
    mistakes: Mapping[str, Route] = field(default_factory=dict)
    more_mistakes: Mapping[str, Route] = field(default_factory=dict)

    def _key(self, right: Target, target: Callable[[Route], Target], paired: bool = False) -> Key:
        mistakes, more = [(text, target(route)) for text, route in self.mistakes.items()], []
        for text, route in self.more_mistakes.items():
            with contextlib.suppress(ArithmeticError, ValueError):
                more.append((text, target(route)))
        return Key(right, mistakes, paired=paired, more_mistakes=more)


@dataclass(frozen=True, eq=False, kw_only=True)
class Number(_Computed):
    """The answer is a number, or one number for each of `parts`.

    It is wanted to `digits` significant digits, or to `decimals` places if that is given.
    A count is `whole`, and must be exact.
    `noise`, a number or a function of the given numbers, is the margin for a simulation.
    Work that carries the first part rounded is right too. Where `answer` does not compute the
    later parts from the first by plain arithmetic, `from_first(given, first)` says how to.

    >>> half = Number("own.1", draw=lambda rng: {"n": rng.randint(10, 99)},
    ...               answer=lambda g: g.n / 2, mistakes={"You doubled.": lambda g: 2 * g.n})
    >>> question, key = half.pose("a seed")
    >>> key.right.values.tolist() == [question.numbers["n"] / 2]
    True
    """

    kind = "number"
    parts: Sequence[str] = ()
    digits: int = 3
    decimals: int | None = None
    whole: bool = False
    noise: float | Callable[[Given], Any] | None = None
    from_first: Callable[[Given, float], Any] | None = None

    def _pose(self, numbers: dict[str, Any], rng: RandomState) -> tuple[dict[str, Any], Key]:
        noise = self.noise(Given(numbers)) if callable(self.noise) else self.noise

        def target(route: Route) -> Target:
            return self._around(route(Given(numbers)), 0 if noise is None else noise)

        right = target(self.answer)
        if self.from_first and not self._reworked(numbers, right, right.values[0]).overlaps(right):
            text = _("in exercise {id}, from_first does not lead from the first part to the rest.")
            raise ValueError(text.format(id=self.id))
        if self.whole and not right.hits(right.values.round()).all():
            text = _("exercise {id} asks for whole numbers, but its answer is {values}.")
            raise ValueError(text.format(id=self.id, values=right.values.tolist()))
        key = self._key(right, target)
        carry = functools.partial(self._carried, numbers, right, key.mistakes + key.more_mistakes)
        return {
            "parts": list(self.parts),
            "sizes": [len(right.values)],
            "digits": self.digits,
            "decimals": 0 if self.whole else self.decimals,
            "whole": self.whole,
            "simulated": noise is not None,
        }, replace(key, carry=carry)

    def _units(self, values: Any) -> Any:
        """The size of one unit in the last place that is asked for, of each value."""
        if self.decimals is None:
            return _last_place(values, self.digits)
        return np.full(len(values), 10.0**-self.decimals)

    def _around(self, answer: Any, noise: Any = 0) -> Target:
        values = np.array(flatten(answer))
        if len(values) != (len(self.parts) or 1):
            text = _("exercise {id} gives {count} numbers: name each of them in parts.")
            raise ValueError(text.format(id=self.id, count=len(values)))
        room = np.full(len(values), EXACT) if self.whole else ROUNDING * self._units(values)
        return Target(values, room + np.asarray(noise))

    def _reworked(self, numbers: dict[str, Any], right: Target, first: float) -> Target:
        """The right first part, with the later ones as they come out from this value of it."""
        with np.errstate(all="ignore"):
            if self.from_first:
                later = self.from_first(Given(numbers), first)
            elif self.id in carrying.FORMAT_1:
                later = carrying.FORMAT_1[self.id](Given(numbers), first, right.values)
            else:
                later = carrying.rerun(self.answer, numbers, right.values, first)
        return self._around([right.values[0], later])

    def _carried(
        self, numbers: dict[str, Any], right: Target, mistakes: list[tuple[str, Target]]
    ) -> Iterator[Target]:
        if len(self.parts) < 2 or self.noise is not None or not np.isfinite(right.values).all():
            return
        first, units = right.values[0], self._units(right.values)
        if not self._reworked(numbers, right, first).overlaps(right):
            return  # the instructor has changed the answer in the assignment's copy
        wrong = [target for _text, target in mistakes]
        for rounded in carrying.roundings(first, units[0]):
            carried = self._reworked(numbers, right, rounded)
            if (carried.values != right.values).any():
                yield from carrying.apart_from(wrong, carried, units)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Probed(_Computed):
    """An answer known by its values: `answer` and each mistake take `(given, *arguments)`."""

    digits: int = 5

    def _probe(
        self, numbers: dict[str, Any], probes: list[list[Any]], paired: bool = False
    ) -> tuple[dict[str, Any], Key]:
        def results(route: Route) -> list[list[float]]:
            given = Given(numbers)
            return [flatten(route(given, *map(fresh, probe))) for probe in probes]

        def target(found: list[list[float]]) -> Target:
            return probed_target(list(itertools.chain(*found)), self.digits, paired)

        right = results(self.answer)
        details = {"probes": probes, "sizes": list(map(len, right)), "digits": self.digits}
        return details, self._key(target(right), lambda route: target(results(route)), paired)


def probed_target(found: Any, digits: int, paired: bool) -> Target:
    """The target for an answer that takes these values at the probes."""
    values = Key(None, paired=paired).compared(found)
    # The floor keeps a value that should be zero from being held to its rounding error.
    return Target(values, np.maximum(_last_place(values, digits), 1e-9))


def probe_points(
    symbols: Mapping[str, tuple[float, float] | range], varied: Sequence[str], rng: RandomState
) -> list[list[Any]]:
    """Random values of the symbols. If some are `varied`, each point again with those redrawn."""

    def value(name: str) -> float:
        span = symbols[name]
        if isinstance(span, range):
            return span[rng.randint(len(span))]
        return float(f"{rng.uniform(*span):.6g}")

    points = [{name: value(name) for name in symbols} for _probe in range(PROBES)]
    if varied:
        points += [old | {name: value(name) for name in varied} for old in points]
    return [list(point.values()) for point in points]


@dataclass(frozen=True, eq=False, kw_only=True)
class Expression(_Probed):
    """The answer is a sympy expression, compared at random values of its `symbols`.

    Each symbol has a `(low, high)` interval, or a `range` of whole numbers. If `only_terms_in`
    names some symbols, added terms that contain none of them are ignored.

    >>> slope = Expression("own.2", symbols={"p": (0.1, 0.9)}, answer=lambda g, p: 1 / p)
    >>> slope.pose("a seed")[0].parts
    ['p']
    """

    kind = "expression"
    symbols: Mapping[str, tuple[float, float] | range]
    only_terms_in: Sequence[str] = ()

    def _pose(self, numbers: dict[str, Any], rng: RandomState) -> tuple[dict[str, Any], Key]:
        probes = probe_points(self.symbols, self.only_terms_in, rng)
        details, key = self._probe(numbers, probes, paired=bool(self.only_terms_in))
        return details | {"parts": list(self.symbols)}, key

    def formulas(self, question: Question) -> list[Any]:
        from mlecourse.exercises.tracing import formulas

        return formulas(self.answer, question)


@dataclass(frozen=True, eq=False, kw_only=True)
class Function(_Probed):
    """The answer is a function, called on each tuple of arguments from `calls(given, rng)`.

    >>> mean = Function("own.3", calls=lambda g, rng: [(rng.rand(5).round(2),)],
    ...                 answer=lambda g, x: x.mean())
    >>> mean.pose("a seed")[0].sizes
    [1]
    """

    kind = "function"
    calls: Callable[[Given, RandomState], Sequence[Sequence[Any]]]

    def _pose(self, numbers: dict[str, Any], rng: RandomState) -> tuple[dict[str, Any], Key]:
        calls = self.calls(Given(numbers), rng)
        return self._probe(numbers, [[plain(argument) for argument in call] for call in calls])


@dataclass(frozen=True, eq=False, kw_only=True)
class Choice(Exercise):
    """The answer is one of `options`, which each student sees in an order of their own.

    `answer` is an option's name, or a function of the given numbers that returns one.
    `mistakes` says, by name, why an option is wrong.

    >>> sign = Choice("own.4", options={"up": "It rises.", "down": "It falls."}, answer="up")
    >>> sorted(sign.pose("a seed")[0].options)
    ['down', 'up']
    """

    kind = "choice"
    options: Mapping[str, str]
    answer: str | Callable[[Given], str]
    mistakes: Mapping[str, str] = field(default_factory=dict)

    def _pose(self, numbers: dict[str, Any], rng: RandomState) -> tuple[dict[str, Any], Key]:
        names = list(self.options)
        order = [names[index] for index in rng.permutation(len(names))]
        right = self.answer(Given(numbers)) if callable(self.answer) else self.answer

        def target(name: str) -> Target:
            return Target(np.array([float(order.index(name))]), np.zeros(1))

        mistakes = [(text, target(name)) for name, text in self.mistakes.items() if name != right]
        options = {name: self.options[name] for name in order}
        return {"options": options, "sizes": [1]}, Key(target(right), mistakes)


@dataclass(frozen=True, eq=False, kw_only=True)
class Words(Exercise):
    """The answer is a few sentences. `rubric` says what a good one covers.

    >>> Words("own.5", rubric="The log is increasing.").pose("a seed")[1].rubric
    'The log is increasing.'
    """

    kind = "words"
    rubric: str

    def _pose(self, numbers: dict[str, Any], rng: RandomState) -> tuple[dict[str, Any], Key]:
        return {}, Key(None, rubric=self.rubric)
