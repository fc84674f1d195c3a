"""The lines of a derivation, laid out as Markdown with LaTeX, as LaTeX alone, or as plain text.

A line is a `Sentence`, or a formula as a string. The signs between its parts are always written
in LaTeX, and plain text replaces them at the end.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

AND = r", \qquad "
COMMA = r",\ \ "
_IN_TEXT = {
    AND: ",  ",
    COMMA: ", ",
    r"\quad\Longleftrightarrow\quad": " <=> ",
    r"\approx": "≈",
    r"\lt": "<",
    r"\gt": ">",
    r"\le": "<=",
    r"\ge": ">=",
    r"\ell": "l",
    r"\psi": "psi",
    r"\ln \Gamma": "ln Gamma",
}
# For each form: a heading, a formula among words, a formula on its own line, a paragraph break.
_LAYOUTS = {
    "markdown": ("**%s**", "$%s$", "$$\n%s\n$$", "\n\n"),
    "latex": (r"\textbf{%s}", "$%s$", "$$%s$$", "\n\n"),
    "text": ("\n%s", "%s", "    %s", "\n"),
}


class Sentence(NamedTuple):
    """Words, whose {fields} are formulas. Only {name} is text, which may be a learner's."""

    template: str
    fields: dict[str, str]


Lines = Iterator[Sentence | str]


def say(template: str, **fields: str) -> Sentence:
    return Sentence(template, fields)


def chain(*sides: str) -> str:
    """a = b = c, leaving out any side that repeats the one before."""
    return " = ".join(side for side, _repeats in groupby(sides))


def lay_out(sections: dict[str, Iterable[Sentence | str]], form: str) -> str:
    """Each heading with its lines, in one of the forms "markdown", "latex" and "text"."""
    heading, inline, block, gap = _LAYOUTS[form]

    def formula(latex: str) -> str:
        for sign, plain in _IN_TEXT.items() if form == "text" else ():
            latex = latex.replace(sign, plain)
        return latex

    def words(sentence: Sentence) -> str:
        fields = {
            key: _escape(value, form) if key == "name" else inline % formula(value)
            for key, value in sentence.fields.items()
        }
        return sentence.template.format(**fields)

    paragraphs = []
    for title, lines in sections.items():
        paragraphs.append(heading % _escape(title, form))
        for is_formula, run in groupby(lines, lambda line: isinstance(line, str)):
            shown = [block % formula(e) if isinstance(e, str) else words(e) for e in run]
            paragraphs += shown if is_formula else [_paragraph(shown, form)]
    return gap.join(paragraphs).strip()


def _paragraph(sentences: list[str], form: str) -> str:
    prose = re.sub("(?<=[。：]) ", "", " ".join(sentences))
    return textwrap.indent(textwrap.fill(prose, 94), "  ") if form == "text" else prose


def _escape(words: str, form: str) -> str:
    """A learner's name for a family or a parameter stays text."""
    if form == "markdown":
        return re.sub(r"[\\`*_\[\]<>&$~\n]", lambda match: f"&#{ord(match[0])};", words)
    if form == "latex":
        return re.sub(r"[\\{}$&#^_%~]", lambda match: rf"\symbol{{{ord(match[0])}}}", words)
    return words
