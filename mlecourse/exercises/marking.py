"""The verdict on an answer: the first of its question's rules that it matches."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mlecourse.exercises.keys import Key, Target
from mlecourse.exercises.question import Question, is_task, listed, sentences
from mlecourse.exercises.reduction import MISSING, STEP_SEPARATOR, Answer
from mlecourse.exercises.showing import failed_call
from mlecourse.language import N_, _

COLOURS = {"right": "#009e73", "wrong": "#d55e00", "invalid": "#d55e00"}

# The slips that any exercise invites: the factor by which each multiplies an answer, and its name.
SLIPS = [
    (-1, N_("Check the sign.")),
    (100, N_("That is 100 times the answer. Give a fraction, not a percentage.")),
    (1 / 100, N_("That is a hundredth of the answer. Check the units, and any percentage.")),
]
TWO_SLIPS = [
    (2, N_("That is twice the answer: look for a factor of 2.")),
    (1 / 2, N_("That is half the answer: look for a factor of 2.")),
]
ROOT_SLIPS = [
    (math.sqrt(2), N_("Look for a factor of 2 under a square root.")),
    (1 / math.sqrt(2), N_("Look for a factor of 2 under a square root.")),
]
# Relative to the answer: the room for rounding a slipped value, and the most that is "close".
SLIP_MARGIN = 0.005
CLOSE = 0.03
CLOSE_IF_SIMULATED = 0.25
CLOSE_IN_TOLERANCES = 8


@dataclass(frozen=True, repr=False)
class Verdict:
    """The outcome of a check: "right", "wrong", "invalid", "blank" or "written" (words)."""

    exercise: str
    status: str
    message: str
    hint: str = ""
    mistake: str = ""
    """The untranslated message of the usual mistake that was recognised."""
    unfinished: bool = False
    """Nothing is wrong so far, but some steps of a problem are still blank."""

    @property
    def right(self) -> bool:
        return self.status == "right"

    def __bool__(self) -> bool:
        return self.right

    def __repr__(self) -> str:
        text = f"{self.exercise}: {self.message}"
        if self.hint and self.status in ("wrong", "blank"):
            return text + "\n" + _("Hint: {hint}").format(hint=self.hint)
        return text

    def _repr_html_(self) -> str:
        body = f"<b>{escape(self.exercise)}</b>&ensp;{escape(self.message)}"
        status = "blank" if self.unfinished else self.status
        if self.hint:
            # Folded until the learner has gone wrong.
            opened = " open" if status == "wrong" else ""
            label = _("Hint") if opened else _("Show a hint")
            style = "display:list-item;cursor:pointer"
            summary = f'<summary style="{style}">{label}</summary>'
            body += f"<details{opened}>{summary}{escape(self.hint)}</details>"
        return box(body, COLOURS.get(status, "#999999"))


def box(body: str, colour: str) -> str:
    """HTML with a bar down its side, which mathematics renderers leave alone."""
    style = f"border-left:4px solid {colour};padding:0.3em 0.8em;margin:0.3em 0"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'


@dataclass(frozen=True)
class Rule:
    """A verdict and the answers that get it, as plain data, so that the website can use it too.

    An answer matches if "all" its values hit the target, or "any" does, or one that misses is
    "unreal": infinite or nan. Every answer matches a rule with no target. In the message,
    {answer} stands for the answer as typed, and {parts} for the names of its wrong parts.
    """

    status: str
    message: str
    target: Target | None = None
    when: Literal["all", "any", "unreal"] = "all"
    mistake: str = ""

    def matches(self, values: NDArray[np.float64]) -> bool:
        if self.target is None:
            return True
        hits = self.target.hits(values)
        if self.when == "unreal":
            return not np.isfinite(values[~hits]).all()
        return bool(hits.all() if self.when == "all" else hits.any())


def judge(question: Question, key: Key, answer: Answer) -> Verdict:
    """Say whether the answer is right and, if it is not, what went wrong."""
    name, hint = question.exercise, _(question.hint)
    if answer.problem and answer.values and question.kind == "number":
        return _judge_parts(question, key, answer)
    if answer.problem:
        return Verdict(name, "invalid", answer.problem, hint)
    if answer.blank:
        advice = _("Put your answer in place of the three dots, and run the cell again.")
        text = sentences(_("Not answered yet."), advice if is_task(name) else "")
        return Verdict(name, "blank", text, hint)
    if key.right is None:
        text = _("Words are not checked by machine. Compare yours with this: {rubric}")
        return Verdict(name, "written", text.format(rubric=_(key.rubric)))
    if key.steps:
        return _judge_steps(question, key, answer)

    values = key.compared(answer.values)
    rule = next(rule for rule in rules(question, key) if rule.matches(values))
    text = rule.message
    if rule.status == "right":
        return Verdict(name, "right", text.replace("{answer}", answer.text))
    if question.kind == "number":
        missed = [part for part, hit in zip(question.parts, key.right.hits(values)) if not hit]
        text = text.replace("{parts}", listed(missed))
    if question.kind == "function":
        text = sentences(text, failed_call(question, key, answer))
    return Verdict(name, "wrong", text, hint, rule.mistake)


def rules(question: Question, key: Key) -> Iterator[Rule]:
    """The rules for an answer that is not in words, or for one step of a problem, in order."""
    right = key.right
    assert right is not None
    echo = _("Right.") if question.kind == "function" else _("Right: {answer}")
    yield Rule("right", echo, right)
    yield from (Rule("right", echo, target) for target in key.carried)
    for message, target in key.mistakes:
        yield Rule("wrong", _not_right(_(message)), target, mistake=message)
    if question.kind == "choice":
        yield Rule("wrong", _("Not right."))
        return
    unreal = _(
        "Not right: it comes out infinite or not a real number. Look for a division by "
        "zero, an overflow, or the log or root of a value that is not positive."
    )
    yield Rule("wrong", unreal, right, "unreal")
    yield from _slips(question, right)
    if question.kind == "number":
        yield from _near_numbers(question, right)
        return
    if question.kind == "expression":
        # A value near zero is a difference of terms, each as large as a typical value.
        sizes = _sizes(right)
        slack = SLIP_MARGIN * np.maximum(sizes, np.sort(sizes)[len(sizes) // 2])
        text = _("Close, but not exact. If you rounded a constant, write it as in 1/3 or log(6).")
        yield Rule("wrong", text, Target(right.values, right.tolerance + slack))
    for name, part in _parts(question, right):
        all_but_this = Target(right.values, np.where(part, np.inf, right.tolerance))
        text = _("Partly right. Look again at: {parts}.").format(parts=name)
        yield Rule("wrong", text, all_but_this)
    if question.kind == "function":
        yield Rule("wrong", _("Not right, though some of its values are."), right, "any")
    yield Rule("wrong", _("Not right."))


def _not_right(reason: str) -> str:
    return _("Not right. {reason}").format(reason=reason)


def _parts(question: Question, right: Target) -> list[tuple[str, NDArray[np.bool_]]]:
    """Each number or formula of an answer that has several: its name, and which values are its."""
    count = question.sizes[0]
    if question.kind == "function" or count == 1:
        return []
    names = [_("formula {number}").format(number=index + 1) for index in range(count)]
    if question.kind == "number":
        names = [_(part) for part in question.parts]
    owner = np.arange(len(right.values)) % count
    return [(name, owner == index) for index, name in enumerate(names)]


def _sizes(target: Target) -> NDArray[np.float64]:
    return np.where(np.isfinite(target.values), np.abs(target.values), 0)


def _slips(question: Question, right: Target) -> Iterator[Rule]:
    """A wrong factor on the whole answer, or on one part with the others right; or its order."""
    margin = right.tolerance + SLIP_MARGIN * _sizes(right)
    parts = _parts(question, right)
    if question.kind == "number" and parts:
        backwards = Target(right.values[::-1], right.tolerance[::-1])
        yield Rule("wrong", _not_right(_("Check the order of the numbers.")), backwards)
    # By chance, 3 is often half of a count, and 1 passes for 0.714 with a root's slip.
    is_formula = question.kind != "number"
    rough = (right.values == right.values.round()) | (right.tolerance > CLOSE * _sizes(right))
    for factor, message in SLIPS + TWO_SLIPS + (ROOT_SLIPS if is_formula else []):
        telling = ~rough | is_formula | ((factor, message) in SLIPS)
        slipped = Target(factor * right.values, abs(factor) * margin)
        for name, part in parts:
            values = np.where(part, slipped.values, right.values)
            tolerance = np.where(part, slipped.tolerance, right.tolerance)
            where = _("Partly right. Look again at: {parts}.").format(parts=name)
            if telling[part].any():
                yield Rule("wrong", sentences(where, _(message)), Target(values, tolerance))
        if telling.any():
            yield Rule("wrong", _not_right(_(message)), slipped)


def _too_few_digits(question: Question, right: Target) -> Iterator[Rule]:
    text = sentences(_("That is the answer with too few digits."), question.precision())
    spare = question.digits - 1 if question.decimals is None else question.decimals
    for fewer in range(1, spare + 1):
        rounded = np.array([float(question.written([value], -fewer)) for value in right.values])
        if rounded.all():  # a zero says nothing of the answer
            yield Rule("wrong", text, Target(rounded, right.tolerance))


def _near_numbers(question: Question, right: Target) -> Iterator[Rule]:
    which = _("Look again at: {parts}.") if question.parts else ""
    slack = CLOSE_IN_TOLERANCES * right.tolerance
    if question.simulated:
        close = _("Close, but not close enough. Check the method and the number of repeats.")
        slack = np.minimum(slack, CLOSE_IF_SIMULATED * np.abs(right.values))
    else:
        yield from _too_few_digits(question, right)
        close = _("Close, but not close enough. Round only at the last step. {precision}")
        close = close.format(precision=question.precision())
        slack = np.minimum(slack, CLOSE * np.abs(right.values))
    yield Rule("wrong", sentences(close, which), Target(right.values, right.tolerance + slack))
    yield Rule("wrong", _("Partly right. Look again at: {parts}."), right, "any")
    yield Rule("wrong", sentences(_("Not right."), which))


def _judge_parts(question: Question, key: Key, answer: Answer) -> Verdict:
    """Several numbers, of which some are still missing: say how the others stand."""
    assert key.right is not None
    parts = list(zip(question.parts, answer.values, key.right.hits(np.array(answer.values))))
    right = [name for name, _value, hit in parts if hit]
    wrong = [name for name, value, hit in parts if not hit and not math.isnan(value)]
    text = sentences(
        _("Right: {steps}.").format(steps=listed(right)) if right else "",
        _("Look again at: {parts}.").format(parts=listed(wrong)) if wrong else "",
        answer.problem,
    )
    return Verdict(question.exercise, "invalid", text, _(question.hint), unfinished=not wrong)


def steps(question: Question, key: Key) -> list[tuple[str, Question, Key]]:
    """Each step of a problem as a question with one formula, under its translated label."""
    single = replace(question, steps=[], sizes=[1] * len(question.sizes))
    return [(_(label), single, each) for label, each in zip(question.steps, key.steps)]


def _step_answers(key: Key, answer: Answer) -> list[Answer]:
    count = len(key.steps)
    texts = [*answer.text.split(STEP_SEPARATOR), *[""] * count][:count]
    return [
        Answer() if text == MISSING else Answer(answer.values[index::count], text)
        for index, text in enumerate(texts)
    ]


def _is_right(key: Key, answer: Answer) -> bool:
    if key.right is None or not answer.values:
        return False
    return bool(key.right.hits(key.compared(answer.values)).all())


def _judge_steps(question: Question, key: Key, answer: Answer) -> Verdict:
    """Name the steps that are right, and the first that is not: the later ones follow from it."""
    right, wrong, blank = [], [], []
    for (label, single, step_key), given in zip(steps(question, key), _step_answers(key, answer)):
        if given.blank:
            blank.append(label)
        elif _is_right(step_key, given):
            right.append(label)
        else:
            wrong.append((label, single, step_key, given))
    so_far = _("Right: {steps}.").format(steps=listed(right)) if right else ""
    if wrong:
        label, single, step_key, given = wrong[0]
        verdict = judge(single, step_key, given)
        first = _("The first step to look at again is {step}.").format(step=label)
        return replace(verdict, message=sentences(so_far, first, verdict.message))
    if blank:
        text = sentences(so_far, _("Still to do: {step}.").format(step=blank[0]))
        return Verdict(question.exercise, "wrong", text, _(question.hint), unfinished=True)
    return Verdict(question.exercise, "right", _("Right, at every step."))


def share_right(question: Question, key: Key, answer: Answer) -> float:
    """The fraction of the answer that is right. A number's parts and a problem's steps count."""
    if key.right is None or not answer.values:
        return 0.0
    if key.steps:
        return sum(map(_is_right, key.steps, _step_answers(key, answer))) / len(key.steps)
    if question.kind != "number":
        return float(_is_right(key, answer))
    hits = key.right.hits(answer.values)
    carried = key.carried if hits[0] and not hits.all() else []
    return float(max([hits.mean(), *(each.hits(answer.values).mean() for each in carried)]))
