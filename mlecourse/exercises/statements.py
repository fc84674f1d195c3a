"""An exercise away from its notebook: on a feedback page, an exam paper or the website."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlecourse.exercises import notebooks
from mlecourse.exercises.kinds import Exercise
from mlecourse.exercises.notebooks import Cell
from mlecourse.exercises.question import LONGEST_LIST, Question, describe, is_task, listed
from mlecourse.language import _

CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
GIVEN = re.compile(r"\bgiven\.(\w+)")
# "$k$ = `given.k`" becomes one formula.
NAMED_VALUE = re.compile(r"\$([^$\n]+)\$ ?= ?`given\.(\w+)`")
# The statements copied into an assignment folder of format 1 hold these sentences.
RUN_THE_CELL = re.compile(r" ?Run the cell to see the options\.|运行单元格(即可看到|查看)选项。")
COMPUTING = re.compile(r"\bmle\.(?!given|check)|\b(optimize|plots|np\.random)\.")


@dataclass(frozen=True)
class Statement:
    """One student's exercise. The text and the explanation are Markdown, with $LaTeX$."""

    title: str
    text: str
    explanation: str
    needs_computer: bool
    long: list[str]
    """The names of the lists that were cut short."""


def statement(
    exercise: Exercise,
    question: Question,
    cells: list[Cell] | None = None,
    longest: int | None = None,
    options: bool = True,
) -> Statement:
    """An exercise with the question's numbers in place, in the language in use.

    `cells` are its cells in a solution notebook: by default, in the course's own. Lists of over
    `longest` values are cut short. `options=False` leaves out the options of a choice.

    >>> from mlecourse.exercises.registry import find
    >>> throws = find("2.1")
    >>> "given." in statement(throws, throws.pose("a seed")[0]).text
    False
    """
    if exercise.statement:
        title = _("Exercise {id}").format(id=exercise.id)
        source, explanation, cells = exercise.statement, exercise.explanation, []
    else:
        cells = notebooks.course_cells(exercise.id) if cells is None else cells
        title, source, explanation = _read(cells, has_title=not is_task(exercise.id))

    text = RUN_THE_CELL.sub("", filled(source, question.numbers)).strip()
    options_text = " ".join(question.options.values())
    named = {name for span in CODE.findall(text) for name in re.findall(r"\w+", span)}
    data = {
        name: value
        for name, value in question.numbers.items()
        if name in named or not (f"`given.{name}`" in source or f"{{{name}}}" in options_text)
    }
    long = [name for name, value in data.items() if longest and np.size(value) > longest]
    blocks = [text, *(_data(name, value, name in long) for name, value in data.items())]
    if options:
        blocks += map(literal, question.option_lines())
    return Statement(
        title,
        "\n\n".join(blocks),
        filled(explanation, question.numbers),
        _needs_computer(exercise, question, cells),
        long,
    )


def wanted(question: Question) -> str:
    """The form of the answer, for a reader who has no notebook."""
    if question.kind == "number":
        return question.instruction()
    if question.steps:
        return _("Give, in this order: {steps}.").format(steps=listed(question.steps))
    return _("Choose one.") if question.kind == "choice" else ""


def right_label(question: Question) -> str:
    return _("A good answer") if question.kind == "words" else _("Right answer")


def _read(cells: list[Cell], has_title: bool) -> tuple[str, str, str]:
    """The title, the statement and the explanation that these cells hold."""
    blocks, explanation = [], ""
    for cell in cells:
        if cell.id.endswith("-solution"):
            explanation = re.sub(r"<summary>.*?</summary>|</?details>", "", cell.source).strip()
        elif notebooks.is_explanation(cell) or cell.id.endswith(("-answer", "-notebook")):
            continue
        elif cell.cell_type == "code":
            lines = [line for line in cell.source.splitlines() if "mle.given(" not in line]
            blocks.append("```python\n" + "\n".join(lines).strip() + "\n```")
        else:
            blocks.append(cell.source)
    text = "\n\n".join(blocks)
    if not has_title:
        return "", text, explanation
    heading, _newline, text = text.partition("\n")
    return heading.lstrip("# "), text, explanation


def filled(markdown: str, numbers: dict[str, Any]) -> str:
    """Put each single number in place of its `given.name`. A list, or code, keeps the name."""
    single = {name: value for name, value in numbers.items() if not isinstance(value, list)}

    def equation(match: re.Match[str]) -> str:
        is_number = isinstance(single.get(match[2]), int | float)
        return f"${match[1]} = {_number(single[match[2]])}$" if is_number else match[0]

    def span(match: re.Match[str]) -> str:
        alone = GIVEN.fullmatch(match[0].strip("`"))
        if not alone or alone[1] not in single:
            return GIVEN.sub(r"\1", match[0])
        value = single[alone[1]]
        return literal(value) if isinstance(value, str) else _number(value).replace("-", "−")

    return CODE.sub(span, NAMED_VALUE.sub(equation, markdown))


def _number(value: Any) -> str:
    return np.format_float_positional(value, trim="-") if isinstance(value, float) else str(value)


def literal(text: str) -> str:
    """Markdown that shows plain text as it is."""
    return re.sub(r"([\\`*_$\[\]<>|&#~])", r"\\\1", text).replace("\n", "  \n")


def _data(name: str, value: Any, cut: bool) -> str:
    """A paragraph that lists one of the given values, with a line for each row of a table."""
    if cut:
        return f"`{name}` = {literal(describe(value, longest=0))}"
    rows = value if np.ndim(value) > 1 else [value]
    lines = [literal(", ".join(map(_number, np.ravel(row).tolist()))) for row in rows]
    if np.ndim(value) > 1:
        return f"`{name}` =\n\n" + "\n".join(f"- ({line})" for line in lines)
    return f"`{name}` = {lines[0]}"


def _needs_computer(exercise: Exercise, question: Question, cells: list[Cell]) -> bool:
    if exercise.computer is not None:
        return exercise.computer
    if question.kind == "function" or question.simulated:
        return True
    if sum(map(np.size, question.numbers.values())) > LONGEST_LIST:
        return True
    code = [
        cell for cell in cells if cell.cell_type == "code" and not notebooks.is_explanation(cell)
    ]
    return len(code) > 1 or any(COMPUTING.search(cell.source) for cell in code)
