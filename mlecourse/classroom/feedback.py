"""What a student gets back: a page, or the same as a notebook where only that can be returned."""

import json
import re
from dataclasses import dataclass

from mlecourse.classroom.assignment import Assignment, Item
from mlecourse.classroom.pages import fraction, page
from mlecourse.classroom.results import TOTAL, Result, meaning
from mlecourse.exercises.question import sentences
from mlecourse.exercises.statements import literal, right_label
from mlecourse.language import _


@dataclass(frozen=True)
class _Section:
    """One exercise. The `question`, the `right` answer and its `explanation` are Markdown."""

    title: str
    points: str
    comment: str
    look: str = ""
    question: str = ""
    verdict: str = ""
    yours: str = ""
    right_label: str = ""
    right: str = ""
    explanation: str = ""


@dataclass(frozen=True)
class Feedback:
    """It leaves out the statuses' details, which may name other students."""

    title: str
    student: str
    score: str
    notices: list[str]
    overall: dict[str, str]
    sections: list[_Section]

    @classmethod
    def of(cls, assignment: Assignment, result: Result) -> "Feedback":
        unsaid = {"ok", "conflict"} if result.counted else {"ok"}
        adjusted = result.adjustment and result.points(TOTAL) is None
        return cls(
            assignment.title,
            " · ".join(filter(None, [result.student, result.name])),
            fraction(result.score, assignment.out_of),
            [meaning(status) for status in result.statuses if status not in unsaid],
            {
                _("Adjustment"): f"{result.adjustment:+g}" if adjusted else "",
                _("Comment"): result.comment,
            },
            [_section(assignment, item, result) for item in assignment.items],
        )

    def page(self) -> bytes:
        return page("feedback.html", **vars(self))

    def notebook(self) -> str:
        opening = [f"# {literal(self.title)}", literal(self.student), f"**{self.score}**"]
        opening += [*self.notices, *(_quoted(*fact) for fact in self.overall.items())]
        texts = ["\n\n".join(filter(None, opening)), *map(_as_markdown, self.sections)]
        cells = [
            {"cell_type": "markdown", "id": f"part{number}", "metadata": {}, "source": text}
            for number, text in enumerate(texts)
        ]
        return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def _section(assignment: Assignment, item: Item, result: Result) -> _Section:
    mark, points = result.marks[item.id], result.points(item.id)
    head = (item.title, fraction(points, item.points), mark.comment)
    if (outcome := result.outcomes.get(item.id)) is None:
        return _Section(*head)
    remarks = [outcome.message]
    if outcome.edited:
        remarks.append(_("This cell was edited after it last ran."))
    if mark.points is not None:
        remarks.append(_("Marked by your instructor."))
    elif outcome.state == "written":
        remarks.append(_("Not marked yet."))
    explainer = assignment.explainers[item.id]
    statement = explainer.statement(outcome.question)
    yours, right = explainer.answers(outcome.question, outcome.key, outcome.answer)
    return _Section(
        *head,
        look="right" if points == item.points else "part" if points else outcome.state,
        question=statement.text,
        verdict=sentences(*remarks),
        yours=yours,
        right_label=right_label(outcome.question),
        right=right,
        explanation=statement.explanation,
    )


def _as_markdown(section: _Section) -> str:
    blocks = [
        f"## {section.title} ({section.points})",
        section.question,
        _quoted(_("Your answer"), section.yours),
        _quoted(_("Verdict"), section.verdict),
        section.right and f"**{section.right_label}**\n\n{section.right}",
        _quoted(_("Comment"), section.comment),
        section.explanation,
    ]
    return "\n\n".join(filter(None, blocks))


def _quoted(label: str, text: str) -> str:
    """A label over text that someone typed, fenced so that it stays text."""
    fence = "```" + max(re.findall("`*", text))
    return f"**{label}**\n\n{fence}text\n{text}\n{fence}" if text else ""
