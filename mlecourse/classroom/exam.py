"""`mlecourse exam`: papers to print, in several versions, and a key to each."""

import functools
import secrets
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase as VERSIONS

from mlecourse.classroom import workbook
from mlecourse.classroom.explaining import Explainer
from mlecourse.classroom.files import write_new
from mlecourse.classroom.pages import page
from mlecourse.classroom.selection import choose, own_exercises
from mlecourse.exercises import notebooks
from mlecourse.exercises.question import Question
from mlecourse.exercises.reduction import Answer
from mlecourse.exercises.registry import find
from mlecourse.exercises.statements import Statement, literal, statement
from mlecourse.language import _, speaking

# Centimetres of room to work in: by the kind of question, and for each step of a problem.
ROOM = {"choice": 0.0, "number": 5.5, "expression": 7.0, "words": 5.5, "function": 7.0}
ROOM_FOR_A_STEP = 3.5
MOST_ROOM = 14.0


@dataclass(frozen=True)
class _Set:
    """An exercise as one version sets it. The `right` answer and the `mistakes` are Markdown."""

    question: Question
    points: float
    statement: Statement
    room: float
    right: str
    mistakes: str


def exam(
    folder: Path,
    lessons: str = "",
    exercises: str = "",
    own: Path | None = None,
    versions: int = 1,
    title: str | None = None,
    language: str = "en",
) -> str:
    """Write each version's paper and key, and a sheet for the scores; return a report."""
    with speaking(language):
        if not 1 <= versions <= len(VERSIONS):
            text = _("give from 1 to {most} versions, rather than {count}.")
            raise ValueError(text.format(most=len(VERSIONS), count=versions))
        mine = own_exercises(own) if own else {}
        seed, title = secrets.token_hex(6), title or folder.resolve().name
        papers: dict[str, list[_Set]] = {version: [] for version in VERSIONS[:versions]}
        left_out = []
        for name, points in choose(lessons, exercises, mine).items():
            exercise = mine.get(name) or find(name)
            explainer = Explainer(exercise, [] if name in mine else notebooks.course_cells(name))
            posed = [_set(explainer, points, f"{seed}/{version}") for version in papers]
            if any(each.statement.needs_computer for each in posed):
                left_out.append(f"    {posed[0].statement.title}")
                continue
            for paper, each in zip(papers.values(), posed, strict=True):
                paper.append(each)
        lines = [_("Left out, since they need a computer:"), *left_out] if left_out else []
        if not papers["A"]:
            raise ValueError("\n".join([_("no question is left for the paper."), *lines]))

        out_of = sum(each.points for each in papers["A"])
        columns = ["student", "name", "version", "score"]
        scores = workbook.of_table("grades", [*columns, "out_of"], [[None] * 4 + [out_of]], columns)
        files = {folder / workbook.EXAM_FILE: scores}
        for version, paper in papers.items():
            shown = functools.partial(page, "exam.html", title, version=version, out_of=out_of)
            files[folder / f"paper-{version}.html"] = shown(paper=paper, is_key=False)
            files[folder / f"key-{version}.html"] = shown(paper=paper, is_key=True)
        write_new(files)
        text = _(
            "Questions: {count}. Points: {points:g}. Versions: {versions}. Print the files "
            "paper-*.html in {folder} from a browser, and keep key-*.html."
        )
        sizes = {"count": len(papers["A"]), "points": out_of, "versions": ", ".join(papers)}
        return "\n".join([*lines, text.format(folder=folder, **sizes)])


def _set(explainer: Explainer, points: float, seed: str) -> _Set:
    question, key = explainer.exercise.pose(seed)
    mistakes = key.mistakes if question.kind == "number" else []
    usual = [f"{question.written(target.values)} — {_(message)}" for message, target in mistakes]
    return _Set(
        question,
        points,
        statement(explainer.exercise, question, explainer.cells),  # on paper, no list is cut short
        room=min(len(question.steps) * ROOM_FOR_A_STEP, MOST_ROOM) or ROOM[question.kind],
        right=explainer.answers(question, key, Answer())[1],
        mistakes="\n\n".join(map(literal, usual)),
    )
