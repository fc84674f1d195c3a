"""`mlecourse grade`: read the edits and the submissions, mark, and write everything."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlecourse.classroom import format1, sheets, workbook
from mlecourse.classroom.assignment import Assignment
from mlecourse.classroom.edits import take_edits
from mlecourse.classroom.feedback import Feedback
from mlecourse.classroom.files import back_up, replace_file, require_closed, stored
from mlecourse.classroom.handback import handback
from mlecourse.classroom.matching import class_results
from mlecourse.classroom.pages import file_stem, page
from mlecourse.classroom.record import FILE, FORMAT, Record
from mlecourse.classroom.results import STATUSES, Result, meaning, status_name
from mlecourse.classroom.rosterfile import RosterFile
from mlecourse.classroom.submission import Attempt, read_attempt
from mlecourse.classroom.summary import headcount, summary_page
from mlecourse.classroom.tables import OWN, Row, columns, label, tables
from mlecourse.classroom.uploads import progress, read_uploads
from mlecourse.exercises.question import digest
from mlecourse.language import _, speaking

MOST_CHANGES_LISTED = 20


@dataclass(frozen=True)
class Opened:
    """An assignment's record with the workbook's edits taken in. Nothing has been written."""

    record: Record
    lines: list[str]
    book: Any = None
    """The workbook, if it has been saved since the last grading."""
    migrated: bool = False


def open_record(
    assignment: Assignment, new: Sequence[Attempt] = (), encoding: str | None = None
) -> Opened:
    folder, path = assignment.folder, assignment.folder / workbook.FILE
    if not (folder / FILE).exists():
        if path.exists():
            text = _("{file} may hold marks, but marks.json is gone. Restore it, or move {file}.")
            raise ValueError(text.format(file=path))
        return Opened(Record(), [])
    with stored(folder / FILE, FORMAT) as fields:
        record = Record.from_json(fields) if "attempts" in fields else None
    if record is None:
        return Opened(*format1.migrate(assignment, fields, new, encoding), migrated=True)
    if not record.changed(path, workbook.FILE):
        return Opened(record, [])
    book = workbook.load(path)
    return Opened(record, take_edits(record, assignment, workbook.typed_rows(path, book)), book)


def grade(
    folder: Path,
    sources: Sequence[Path] = (),
    roster: RosterFile | None = None,
    afresh: bool = False,
    encoding: str | None = None,
) -> str:
    """Write the grades, feedback and summary into the assignment's folder; return a report.

    The sources join those of earlier gradings, unless `afresh`. Without a roster, the last one
    given is used. Nothing is written until all has been read.
    """
    assignment = Assignment.load(folder)
    with speaking(assignment.language):
        for name in (*format1.SHEETS, "notebooks.csv"):
            require_closed(folder / name)
        uploads = (upload for source in sources for upload in read_uploads(source, skip=folder))
        attempts = [read_attempt(upload, assignment.seed) for upload in uploads]
        opened = open_record(assignment, attempts, encoding)
        record, lines = opened.record, opened.lines
        if afresh:
            record.attempts = {}
        count = record.add(attempts)
        if not record.attempts:
            raise ValueError(_("give the folder or zip that holds the submissions."))
        if sources:
            text = _("Files read: {read}. Of these, new: {new}.")
            lines.insert(0, text.format(read=len(attempts), new=count))
        if roster:
            typed = {attempt.student for attempt in record.attempts.values()}
            record.roster, remarks = roster.read(typed, assignment.title, encoding)
            lines += remarks

        results = class_results(assignment, record)
        lines += _changes(record, results)
        record.scores = {result.student: result.score for result in results if result.student}
        files, remarks = _pages(assignment, record, results)
        files |= _sheets(assignment, opened, tables(assignment, results, record))
        lines += _write(folder, opened, files)
        return _report(folder, results, lines + remarks)


def _pages(
    assignment: Assignment, record: Record, results: list[Result]
) -> tuple[dict[str, bytes], list[str]]:
    students = [result for result in results if result.student]
    feedback = {r.student: Feedback.of(assignment, r) for r in progress(students, _("Writing"))}
    files, lines = handback(assignment, record.roster, results, feedback)
    for student, each in feedback.items():
        files[f"feedback/{file_stem(student)}.html"] = each.page()
    files["summary.html"] = summary_page(assignment, results)
    if assignment.in_words:
        files["words.html"] = page(
            "words.html", assignment.title, assignment=assignment, results=results
        )
    return files, lines


def _sheets(assignment: Assignment, opened: Opened, rows: dict[str, list[Row]]) -> dict[str, bytes]:
    """The CSV files, and the workbook. The record remembers each row, to recognise edits to it."""
    record, files, keyed = opened.record, {}, {}
    for name, table in rows.items():
        names = columns(table)
        body = ([row.values.get(column) for column in names] for row in table)
        files[f"{name}.csv"] = sheets.as_csv([[n.removeprefix(OWN) for n in names], *body])
        keyed[name] = dict(row.remembered() for row in table)
        for key, entry in keyed[name].items():
            record.rows.pop(key, None)
            record.rows[key] = entry

    path, layout = assignment.folder / workbook.FILE, digest(repr([*map(list, keyed.values())]))
    book = opened.book
    if book is None and path.exists() and not opened.migrated:
        if layout == record.layout:
            return files | {workbook.FILE: path.read_bytes()}
        book = workbook.load(path) if record.own_sheets else None
    book = workbook.without_ours(book)
    record.layout, record.own_sheets = layout, book.sheetnames
    for name, table in reversed(rows.items()):
        names = columns(table)
        targets = max((row.targets for row in table), key=len)
        editable = {"notes", *targets, *(n for n in names if n.startswith(OWN))}
        values = [[*map(e["values"].get, names), key] for key, e in keyed[name].items()]
        workbook.add_sheet(book, name, [*names, "key"], values, editable)
    return files | {workbook.FILE: workbook.as_bytes(book)}


def _write(folder: Path, opened: Opened, files: dict[str, bytes]) -> list[str]:
    """Back up whatever was edited, store the record, and only then replace the files."""
    record, lines = opened.record, []
    outdated = format1.FILES if opened.migrated else ()
    if opened.migrated:
        lines.append(format1.set_aside(folder))
    for name in sorted({*files, *record.written} - set(outdated)):
        if record.changed(folder / name, name):
            copy = back_up(folder, name)
            text = _("{file} was edited, but only grades.xlsx is read. Your copy is now {copy}.")
            if name == workbook.FILE:
                text = _("The workbook as you saved it is in {copy}.")
            lines.append(text.format(file=name, copy=copy))
    gone = (set(record.written) - set(files) | set(outdated)) - {FILE}
    record.written = {name: digest(content) for name, content in files.items()}
    record.save(folder)
    for name in gone:
        (folder / name).unlink(missing_ok=True)
    for name, content in files.items():
        if not (folder / name).exists() or record.changed(folder / name, name):
            replace_file(folder / name, content)
    return lines


def _changes(record: Record, results: list[Result]) -> list[str]:
    """The scores that have changed since the last grading."""
    changes = [
        f"{result.student} {sheets.as_text(old)} → {sheets.as_text(result.score) or '–'}"
        for result in results
        if (old := record.scores.get(result.student)) is not None and old != result.score
    ]
    listed = changes[:MOST_CHANGES_LISTED]
    if len(listed) < len(changes):
        listed.append("…")
    text = _("Scores that changed: {count} ({changes}).")
    return [text.format(count=len(changes), changes=", ".join(listed))] if changes else []


def _report(folder: Path, results: list[Result], lines: list[str]) -> str:
    counts = Counter(status for result in results for status in result.statuses)
    found = [status for status in STATUSES if counts[status]]
    width = max(len(status_name(status)) for status in found)
    fill = " " if status_name("ok").isascii() else "\u3000"
    listed = [f"{counts[s]:6}  {status_name(s):{fill}<{width}}  {meaning(s)}" for s in found]
    advice = []
    if counts["to_mark"]:
        text = _("Mark the answers in words on the sheet {sheet!r} of {file}, then grade again.")
        advice.append(text.format(sheet=label("words"), file=folder / workbook.FILE))
    if counts["mark_again"]:
        advice.append(_("Mark a changed answer again, or empty its cell for the automatic mark."))
    if counts["conflict"] or counts["not_on_roster"]:
        text = _("To give a notebook to its owner, type their id on the sheet {sheet!r}.")
        advice.append(text.format(sheet=label("notebooks")))
    text = _("Wrote grades.xlsx, grades.csv, summary.html and feedback/ in {folder}.")
    return "\n".join([headcount(results), *listed, *lines, *advice, text.format(folder=folder)])
