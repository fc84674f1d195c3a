"""The instructor's page on how the class did."""

import statistics
from collections import Counter

from mlecourse.classroom.assignment import Assignment, Item
from mlecourse.classroom.pages import page
from mlecourse.classroom.results import STATUSES, Result
from mlecourse.language import N_, _

BANDS = FULL, SOME, USUAL, WRONG, BLANK, UNMARKED = (
    (N_("full marks"), "#007a59"),
    (N_("some marks"), "#0072b2"),
    (N_("a usual mistake"), "#a66a00"),
    (N_("otherwise wrong"), "#c8400a"),
    (N_("not answered"), "#6b7078"),
    (N_("not marked"), "#8a4f9e"),
)
ROUTINE = {"ok", "to_mark"}


def _band(item: Item, result: Result) -> tuple[str, str]:
    outcome, points = result.outcomes[item.id], result.points(item.id)
    if points is None:
        return BLANK if outcome.state == "partly_run" else UNMARKED
    if points >= item.points:
        return FULL
    if outcome.mistake:
        return USUAL
    return SOME if points else BLANK if outcome.state == "blank" else WRONG


def headcount(results: list[Result]) -> str:
    students = sum(bool(result.student) for result in results)
    scored = sum(result.score is not None for result in results)
    return _("Students: {count}. With a score: {scored}.").format(count=students, scored=scored)


def _spread(scores: list[float], out_of: float) -> str:
    text = _("Out of {out_of:g}: mean {mean:.1f}, median {median:g}, from {low:g} to {high:g}.")
    centre = {"mean": statistics.mean(scores), "median": statistics.median(scores)}
    return text.format(out_of=out_of, low=min(scores), high=max(scores), **centre)


def summary_page(assignment: Assignment, results: list[Result]) -> bytes:
    scores = [result.score for result in results if result.score is not None]
    marked = [result for result in results if result.outcomes]
    outcomes = [pair for result in marked for pair in result.outcomes.items()]
    mistakes = Counter((name, outcome.mistake) for name, outcome in outcomes if outcome.mistake)
    bars = [(item.title, Counter(_band(item, r) for r in marked)) for item in assignment.items]
    unusual = [status for status in STATUSES if status not in ROUTINE]
    return page(
        "summary.html",
        assignment.title,
        headcount=headcount(results),
        spread=_spread(scores, assignment.out_of) if scores else "",
        waiting=sum(not ROUTINE.issuperset(result.statuses) for result in results),
        unmarked=sum("to_mark" in result.statuses for result in results),
        bands=BANDS,
        bars=bars if marked else [],
        mistakes=mistakes.most_common(),
        attention={status: [r for r in results if status in r.statuses] for status in unusual},
    )
