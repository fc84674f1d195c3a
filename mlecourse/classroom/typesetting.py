"""Markdown with LaTeX formulas as HTML with MathML, which browsers draw with no script."""

import contextlib
import functools
import re
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

_CONVERTER = LatexToMathML(allow_unreliable_rendering=True)
# A link to one of the course's notebooks leads nowhere from a page that is handed out.
LOCAL_LINK = re.compile(r'<a href="(?!https?:)[^>]*>(.*?)</a>', re.DOTALL)
# A line must not break between a formula and the stop that follows it.
PUNCTUATION = re.compile(r"</math></span>([,.;:?)，。；：？、）]+)")
SHORT = 24  # characters of LaTeX that fit any phone
TOKEN = re.compile(r"\\[A-Za-z]+|\\\\(?:\[.*?\])?|\\?.", re.DOTALL)
DEPTHS = dict.fromkeys(["{", "(", "[", r"\begin"], 1) | dict.fromkeys(["}", ")", "]", r"\end"], -1)
BREAKS = {"=", "+", "-", r"\approx", r"\quad", r"\qquad"}


def _cut(latex: str) -> list[list[str]]:
    r"""A formula's lines, each cut before every sign that stands outside brackets.

    >>> _cut(r"a &= (b + c) - d \\ e")
    [['a ', '{}= (b + c) ', '{}- d '], [' e']]
    """
    lines, depth = [[""]], 0
    for token in TOKEN.findall(re.sub(r"\\(begin|end)\{aligned\}", "", latex)):
        depth += DEPTHS.get(token, 0)
        if depth == 0 and token.startswith("\\\\"):
            lines.append([""])
        elif depth == 0 and token in BREAKS and not lines[-1][-1].rstrip().endswith("="):
            lines[-1].append("{}" + token)
        elif depth or token != "&":
            lines[-1][-1] += token
    return lines


@functools.lru_cache(maxsize=4096)
def _mathml(latex: str, display: bool) -> str:
    """MathML breaks no lines, so a long formula also comes in pieces, which a phone shows."""
    style = r"\displaystyle " if display or latex.startswith(r"\displaystyle") else ""

    def convert(part: str) -> str:
        mathml = _CONVERTER.convert_with_local_state(style + part, displaystyle=False)
        return re.sub("<mo>(?=[′″‴]</mo>)", '<mo class="prime">', mathml)

    try:
        whole = convert(latex)
    except LatexError:
        return f"<code>{escape(latex)}</code>"
    if len(latex) > SHORT and (lines := _cut(latex)) != [[latex]]:
        with contextlib.suppress(LatexError):
            pieces = "".join(f"<span>{'<wbr>'.join(map(convert, line))}</span>" for line in lines)
            return f'<span class="cut">{pieces}</span>{whole}'
    return whole


def _formula(latex: str, options: dict[str, Any]) -> str:
    return _mathml(latex, options["display_mode"])


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
# With spaces or digits allowed beside the signs, "$5 or $6" would be a formula.
_MARKDOWN.use(
    dollarmath_plugin, renderer=_formula, double_inline=True, allow_space=False, allow_digits=False
)


@functools.lru_cache(maxsize=4096)
def typeset(markdown: str) -> Markup:
    """Markdown as HTML. Any HTML in it stays text.

    >>> print(typeset("<b> $x$"))
    <div class="prose"><p>&lt;b&gt; <span class="math inline"><math><mi>x</mi></math></span></p>
    </div>
    """
    html = LOCAL_LINK.sub(r"\1", _MARKDOWN.render(markdown))
    html = PUNCTUATION.sub(r"</math>\1</span>", html)
    return Markup(f'<div class="prose">{html}</div>' if markdown else "")
