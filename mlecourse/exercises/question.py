"""What a student is asked: plain data, with nothing in it that tells the answer."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from string import ascii_lowercase as LETTERS
from types import SimpleNamespace
from typing import Any

import numpy as np

from mlecourse.language import _

LONGEST_LIST = 40
MOST_TYPED = 6  # significant digits


def digest(content: str | bytes) -> str:
    """A short hash that is the same on every machine and in every release."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:12]


def plain(value: Any) -> Any:
    """Arrays as lists and numpy scalars as Python's own, so that JSON can hold them."""
    return np.asarray(value).tolist()


def fresh(value: Any) -> Any:
    """The reverse of `plain`: a new array, which the caller is free to change."""
    return np.array(value) if isinstance(value, list) else value


def is_task(name: Any) -> bool:
    """Whether this is the id of a task inside a lesson, such as "2.a"."""
    return bool(re.fullmatch(r"\d+\.[a-z]", str(name)))


def describe(value: Any, longest: int = LONGEST_LIST) -> str:
    """A number or a list as a learner would type it; a long list is cut short."""
    if not isinstance(value, list) or np.size(value) <= longest:
        return repr(value)
    first = ", ".join(map(repr, np.ravel(value)[:6].tolist()))
    size = " × ".join(map(str, np.shape(value)))
    return _("[{first}, ...] ({size} values)").format(first=first, size=size)


def listed(parts: Iterable[str]) -> str:
    """The names of an answer's parts, in the language in use and with its punctuation."""
    return _("; ").join(map(_, parts))


def sentences(*texts: str) -> str:
    """Sentences in a row. Chinese puts no space between them."""
    return re.sub("(?<=[。？！）]) ", "", " ".join(filter(None, texts)))


def _lines(numbers: Mapping[str, Any]) -> list[str]:
    return [f"given.{name} = {describe(value)}" for name, value in numbers.items()]


class Given(SimpleNamespace):
    """One student's numbers for one exercise, as attributes: `given.n`, `given.x`."""

    def __init__(self, numbers: Mapping[str, Any], options: tuple[str, ...] = ()) -> None:
        super().__init__(**{name: fresh(value) for name, value in numbers.items()})
        self._options = options

    def letter(self, option: str) -> str:
        """The letter under which this student sees an option of a choice."""
        return LETTERS[self._options.index(option)]

    def __repr__(self) -> str:
        shown = {name: plain(x) for name, x in vars(self).items() if not name.startswith("_")}
        return "\n".join(_lines(shown))


@dataclass(frozen=True)
class Question:
    """An exercise as one student meets it."""

    exercise: str
    kind: str
    hint: str
    numbers: dict[str, Any]
    parts: list[str] = field(default_factory=list)
    """What each number of the answer is, or the names of an expression's symbols."""
    options: dict[str, str] = field(default_factory=dict)
    probes: list[list[Any]] = field(default_factory=list)
    """The arguments at which an expression or a function is evaluated."""
    sizes: list[int] = field(default_factory=list)
    """How many numbers the answer gives at each probe."""
    digits: int = 3
    decimals: int | None = None
    whole: bool = False
    simulated: bool = False
    steps: list[str] = field(default_factory=list)
    """What each formula of a problem is."""

    @property
    def fingerprint(self) -> str:
        """Differs whenever the same saved answer would mean something else."""
        return digest(json.dumps([self.kind, self.numbers, list(self.options), self.probes]))

    def given(self) -> Given:
        return Given(self.numbers, tuple(self.options))

    def number_lines(self) -> list[str]:
        return _lines(self.numbers)

    def option_lines(self) -> list[str]:
        def fill(field: re.Match[str]) -> str:
            return str(self.numbers.get(field[1], field[0]))

        return [
            f"({letter}) " + re.sub(r"\{(\w+)\}", fill, _(text))
            for letter, text in zip(LETTERS, self.options.values(), strict=False)
        ]

    def instruction(self) -> str:
        """The form in which the answer is wanted."""
        if self.kind == "words":
            return _("Answer in a few sentences, between the triple quotes.")
        if self.kind == "choice":
            return _('Answer with one letter in quotes, such as "a".')
        if self.kind == "function":
            return _("Answer with a function. It will be called on several inputs.")
        if self.steps:
            text = _(
                "Answer with sympy expressions in {symbols}, in this order: {steps}. Leave the "
                "three dots for a step that you have not done yet. You may need sp.log, sp.exp, "
                "sp.sqrt, sp.Max, sp.Min or sp.floor."
            )
            return text.format(symbols=", ".join(self.parts), steps=listed(self.steps))
        if self.kind == "expression":
            text = _("Answer with a sympy expression in {symbols}, in any equivalent form.")
            if self.sizes[0] > 1:
                text = _(
                    "Answer with {count} sympy expressions in {symbols}, in any equivalent form."
                )
            return text.format(count=self.sizes[0], symbols=", ".join(self.parts))
        if not self.parts:
            return self.precision()
        text = _("Answer with {count} numbers, in this order: {parts}.")
        order = text.format(count=len(self.parts), parts=listed(self.parts))
        return sentences(order, self.precision())

    def precision(self) -> str:
        if self.whole:
            wanted = _("Answer exactly, in whole numbers.")
        elif self.decimals == 0:
            wanted = _("Give the nearest whole number.")
        elif self.decimals is not None:
            wanted = _("Decimal places wanted: at least {count}.").format(count=self.decimals)
        else:
            wanted = _("Significant digits wanted: at least {count}.").format(count=self.digits)
        if self.simulated:
            return sentences(wanted, _("The check allows for the noise of a simulation."))
        return wanted

    def written(self, values: Iterable[float], extra: int = 0) -> str:
        """Numbers to the digits that this question wants, and `extra` more."""

        def one(value: float) -> str:
            if self.decimals is not None:
                return format(value, f"z.{self.decimals + extra}f")
            text = format(value, f"z#.{self.digits + extra}g").rstrip(".")
            # 165 reads better than 1.7e+02.
            return f"{value:.0f}" if "e+0" in text else text

        return ", ".join(map(one, values))

    def echo(self, value: float) -> str:
        """A number as it was typed or, if it is too long to have been, to the digits wanted."""
        written, typed = self.written([value]), f"{value:z.{MOST_TYPED}g}"
        return typed if float(typed) == value != float(written) else written
