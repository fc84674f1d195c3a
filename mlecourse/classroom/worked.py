"""One student's numbers and answers, for the instructor."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell

from mlecourse.classroom.assignment import OWN_FILE, Assignment
from mlecourse.classroom.grading import open_record
from mlecourse.classroom.matching import class_results
from mlecourse.classroom.pages import file_stem
from mlecourse.exercises import records
from mlecourse.exercises.reduction import Answer
from mlecourse.exercises.registry import find
from mlecourse.exercises.showing import side_by_side
from mlecourse.language import _, speaking


def as_typed(assignment: Assignment, student: str) -> str:
    """The id that drew the student's numbers: the roster's 0042 may have typed 42."""
    record = open_record(assignment).record
    key = records.id_key(record.roster.find(student) or student)
    for result in class_results(assignment, record):
        if result.counted and records.id_key(result.student) == key:
            return result.counted.attempt.student
    return student


def answer_sheet(assignment: Assignment, student: str) -> str:
    """Each exercise's numbers and right answer, as text."""
    if not records.id_key(student):
        raise ValueError(_("the student id is empty."))
    with speaking(assignment.language):
        lines = [_("These numbers belong to student {student}.").format(student=student), ""]
        for item in assignment.items:
            question, key = assignment.pose(item, student)
            formulas = ", ".join(map(str, assignment.exercises[item.id].formulas(question)))
            right = formulas or side_by_side(question, key, Answer())[1]
            answer = _("Answer: {answer}").format(answer=right)
            shown = [*question.number_lines(), *question.option_lines(), answer]
            lines += [item.title, *(f"    {line}" for line in shown), ""]
    return "\n".join(lines)


def write_worked(assignment: Assignment, student: str) -> Path:
    """Run the worked solutions on this student's numbers, unless that has been done."""
    path = assignment.folder / "worked" / f"{file_stem(student)}.ipynb"
    if path.exists():
        return path
    for item in assignment.items:
        if item.file != OWN_FILE and records.signature(find(item.id)) != item.signature:
            text = _("exercise {id} has changed: its worked solution needs mlecourse {release}.")
            raise ValueError(text.format(id=item.id, release=assignment.release))

    notebook = nbformat.read(assignment.folder / "exercises" / "solutions.ipynb", as_version=4)
    seed = records.student_seed(assignment.seed, student)
    sheet = answer_sheet(assignment, student)
    notebook.cells.insert(1, new_code_cell(f"mle.practise({seed!r})"))
    notebook.cells.insert(0, new_markdown_cell(f"# {assignment.title}\n\n```text\n{sheet}```"))
    quiet = ["--IPKernelApp.log_level=ERROR"]
    NotebookClient(notebook, record_timing=False, extra_arguments=quiet).execute()
    path.parent.mkdir(exist_ok=True)
    nbformat.write(notebook, path)
    return path
