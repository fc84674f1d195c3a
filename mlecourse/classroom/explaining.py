"""A question with its right answer and explanation, for a feedback page or an exam's key."""

import json
import re
from dataclasses import dataclass, field

from mlecourse.exercises.keys import Key
from mlecourse.exercises.kinds import Exercise
from mlecourse.exercises.notebooks import Cell, is_answer
from mlecourse.exercises.question import LONGEST_LIST, Question
from mlecourse.exercises.reduction import Answer
from mlecourse.exercises.showing import right_latex, side_by_side
from mlecourse.exercises.statements import Statement, literal, statement
from mlecourse.language import _

NOT_THE_SOLUTION = re.compile(r".*(### (BEGIN|END) SOLUTION|mle\.(given|check)\().*\n?")


@dataclass(frozen=True)
class Explainer:
    """One exercise and its cells in a solution notebook. Many students draw the same numbers,
    so it remembers what it has written."""

    exercise: Exercise
    cells: list[Cell]
    _statements: dict[str, Statement] = field(default_factory=dict)
    _formulas: dict[str, list[str]] = field(default_factory=dict)

    def statement(self, question: Question) -> Statement:
        drawn = json.dumps([question.numbers, question.options])
        if drawn not in self._statements:
            self._statements[drawn] = statement(self.exercise, question, self.cells, LONGEST_LIST)
        return self._statements[drawn]

    def answers(self, question: Question, key: Key, answer: Answer) -> tuple[str, str]:
        """The answer that was given, as plain text, and the right one, as Markdown."""
        yours, right = side_by_side(question, key, answer)
        drawn = json.dumps(question.numbers)
        if drawn not in self._formulas:
            self._formulas[drawn] = right_latex(self.exercise, question)
        if formulas := self._formulas[drawn]:
            lines = [rf"$\displaystyle {latex}$" for latex in formulas]
            for number, step in enumerate(question.steps):
                text = _("{step}: {formula}")
                lines[number] = text.format(step=literal(_(step)), formula=lines[number])
            return answer.text, "\n\n".join(lines)
        blocks = [literal(right)]
        if question.kind == "function":
            code = [NOT_THE_SOLUTION.sub("", c.source).strip() for c in self.cells if is_answer(c)]
            blocks += [f"```python\n{source}\n```" for source in code]
        return yours, "\n\n".join(blocks)
