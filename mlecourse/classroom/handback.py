"""The files that go back to a learning platform: the scores, and the feedback in one zip."""

import csv
import io
import zipfile

from mlecourse.classroom.assignment import Assignment
from mlecourse.classroom.feedback import Feedback
from mlecourse.classroom.results import Result
from mlecourse.classroom.roster import Roster
from mlecourse.classroom.sheets import as_text
from mlecourse.language import _


def handback(
    assignment: Assignment, roster: Roster, results: list[Result], feedback: dict[str, Feedback]
) -> tuple[dict[str, bytes], list[str]]:
    """The files for the roster's platform, by their paths, and the lines that explain them."""
    if not roster.platform:
        return {}, []
    platform = roster.platform.split()[0]
    scores = {result.student: result.score for result in results if result.score is not None}
    name = f"upload/{platform}-scores.csv"
    files = {name: _scores_file(roster, scores, assignment.title, assignment.out_of)}
    text = _("To import into {platform}: {file}, with the scores under {column!r}.")
    column, site = roster.column or assignment.title, platform.title()
    lines = [text.format(platform=site, file=name, column=column)]
    if not roster.column:
        lines.append(_("That column is new. To fill one that exists, give --score-column."))
    if roster.out_of and roster.out_of != assignment.out_of:
        text = _("That column is out of {most:g}, so the scores in that file are scaled to it.")
        lines.append(text.format(most=roster.out_of))

    members: dict[str, str | bytes] = {}
    others = []
    for result in results:
        # Only to an account that the roster shows to be this student's own.
        sent = [file.attempt.sender for file in result.files if file.sender == result.student]
        names = [one.file for one in sorted(filter(None, sent), key=lambda one: one.serial)]
        notebooks = [name for name in names if name.lower().endswith(".ipynb")]
        if names and platform == "moodle":
            folder = names[-1].partition("_assignsubmission_")[0]
            members[f"{folder}_assignsubmission_file_feedback.html"] = feedback[
                result.student
            ].page()
        elif notebooks and platform == "canvas":
            # Canvas returns a file under the name of the one handed in, so it must be a notebook.
            members[notebooks[-1]] = feedback[result.student].notebook()
        elif result.student and result.files:
            others.append(result.student)
    if members:
        name = f"upload/{platform}-feedback.zip"
        files[name] = _zipped(members)
        lines.append(_("To hand back the feedback in one upload: {file}.").format(file=name))
    if members and others:
        text = _("It cannot reach these students, whose pages are in feedback/: {ids}.")
        lines.append(text.format(ids=", ".join(others)))
    return files, lines


def _zipped(members: dict[str, str | bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in members.items():  # undated, so that the same feedback is the same zip
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()


def _scores_file(roster: Roster, scores: dict[str, float], title: str, out_of: float) -> bytes:
    """The scores as the roster's platform imports them, scaled to its column's maximum.

    A student with no score has no row, since an empty cell would erase a score given there.
    """
    most = roster.out_of or out_of
    first = next(iter(roster.rows.values()))
    table = [[*first, roster.column or title]]
    if roster.platform == "canvas":
        table.append(["Points Possible", *[""] * (len(first) - 1), as_text(most)])
    for student, row in roster.rows.items():
        if student in scores and any(row.values()):
            cells = [cell if cell == "-" else as_text(cell) for cell in row.values()]
            table.append([*cells, as_text(round(scores[student] * most / out_of, 2))])
    file = io.StringIO()
    quoted = roster.platform == "blackboard"
    csv.writer(file, quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL).writerows(table)
    # A byte order mark would become part of Canvas's first heading; the others write one.
    return file.getvalue().encode("utf-8" if roster.platform == "canvas" else "utf-8-sig")
