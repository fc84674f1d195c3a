"""Break titles and axis labels into lines that fit.

matplotlib's own wrapping breaks only at spaces, so it splits formulas and cannot wrap Chinese.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial

from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.cbook import is_math_text
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text

_HAN = "\u2e80-\u9fff\uff00-\uffef"
_FORMULA = r"(?<!\\)\$.+?(?<!\\)\$"
# A piece is never split: a word with its formulas, or one Chinese character with its punctuation.
_PIECE = re.compile(rf"[（“《]*(?:(?:{_FORMULA}|[^\s{_HAN}])+|\S)[，。、：；？！）”》]*\s*")
_BESIDE_AXES = 0.8  # inches taken by tick labels and an axis label


def wrap(line: str, width: Callable[[str], float], room: float) -> list[str]:
    """Split a line into the fewest lines that fit in `room`, of about equal length."""
    if width(line) <= room:
        return [line]
    pieces = _PIECE.findall(line)
    widths = [width(piece) for piece in pieces]

    def fill(limit: float) -> list[str]:
        lines, used = [""], 0.0
        for piece, size in zip(pieces, widths, strict=True):
            if lines[-1] and used + size > limit:
                lines, used = [*lines, ""], 0.0
            lines[-1] += piece
            used += size
        return [text.rstrip() for text in lines]

    fewest = len(fill(room))
    tighter = (fill(room * percent / 100) for percent in range(50, 101, 5))
    return next(lines for lines in tighter if len(lines) <= fewest)


def _escaped(line: str, text: Text) -> str:
    """Escape dollars that matplotlib takes literally, or a part of the line could pair them up."""
    if not text.get_parse_math():
        return line.replace("$", r"\$")
    return line if is_math_text(line) else re.sub(r"(?<!\\)\$", r"\\$", line)


@lru_cache(maxsize=500)  # a slider asks again at every move
def _inches(font: FontProperties, dpi: float, line: str) -> float:
    if not line:
        return 0.0
    ismath = is_math_text(line)
    line = line if ismath else line.replace(r"\$", "$")
    return RendererAgg(1, 1, dpi).get_text_width_height_descent(line, font, ismath)[0] / dpi


def wrap_labels(figure: Figure) -> None:
    """Wrap the figure's title, and each panel's title and axis labels."""

    def fit(text: Text, room: float) -> None:
        font = text.get_fontproperties().copy()
        if len(text.get_text()) * font.get_size_in_points() / 72 > room:  # else it surely fits
            width = partial(_inches, font, figure.dpi)
            lines = [_escaped(line, text) for line in text.get_text().split("\n")]
            text.set_text("\n".join(part for line in lines for part in wrap(line, width, room)))
            text.set_parse_math(True)

    wide, high = figure.get_size_inches()
    for text in figure.texts:
        fit(text, wide - 0.4)
    for ax in figure.axes:
        spec = ax.get_subplotspec()
        if spec is None:
            continue
        spec = spec.get_topmost_subplotspec()
        rows, columns = spec.get_gridspec().get_geometry()
        across = wide * len(spec.colspan) / columns - _BESIDE_AXES + 0.1
        fit(ax.title, across)
        fit(ax.xaxis.label, across)
        fit(ax.yaxis.label, high * len(spec.rowspan) / rows - _BESIDE_AXES)
