"""Draw a slider's figure again at each setting, quickly."""

import functools
import gc
from collections.abc import Callable
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from mlecourse.display.painting import Pixels, RememberingRenderer, paint, to_jpeg
from mlecourse.display.style import add_panels, use_style
from mlecourse.display.wrapping import wrap_labels

BORDER = 3  # pixels at the edge of a figure that a layout leaves blank


class Drawing:
    """Calls `draw` on a fresh figure for each setting, so that nothing lingers from the last."""

    def __init__(self, draw: Callable[..., object], panels: int = 1) -> None:
        self.draw = draw
        self.panels = panels
        self.layouts: dict[tuple[float, ...], list[Any]] = {}
        self.renderer = functools.lru_cache(1)(RememberingRenderer)  # kept until the size changes

    def figure(self, values: dict[str, Any]) -> Figure:
        """The figure for these values. pyplot does not know it, so it is never shown twice."""
        use_style()
        figure = Figure(layout="constrained")
        grid = add_panels(figure, self.panels)
        self.draw(grid[0] if self.panels == 1 else grid, **values)
        return figure

    def paint(self, figure: Figure) -> Pixels:
        """Paint one of these figures.

        Laying it out would take as long again, so a layout is kept for as long as the labels need
        the same room and stay inside the picture. That also holds the axes still during a drag.
        """
        usual = FigureCanvasAgg(figure).get_renderer()  # versions round its size differently
        renderer = self.renderer(usual.width, usual.height, usual.dpi)
        if len(figure.axes) != self.panels or not _is_plain(figure):
            return paint(figure, renderer)
        room = _room_for_labels(figure)
        if room in self.layouts:
            pixels = _paint_in_layout(figure, renderer, self.layouts[room])
            if _has_blank_border(pixels):
                return pixels
        pixels = paint(figure, renderer)
        self.layouts[room] = [ax.get_position(original=True) for ax in figure.axes]
        self.layouts[room] += [text.get_position() for text in figure.texts]
        return pixels

    def pixels(self, values: dict[str, Any]) -> Pixels:
        """The picture for these values."""
        figure = self.figure(values)
        wrap_labels(figure)
        return self.paint(figure)

    def jpeg(self, values: dict[str, Any]) -> bytes:
        """The same, to send to the browser."""
        # A figure is some 10,000 objects. Were they found alive, they would count as long-lived,
        # and every few moves Python would stop for a fifth of a second to search all of memory.
        collecting = gc.isenabled()
        gc.disable()
        try:
            return to_jpeg(self.pixels(values))
        finally:
            if collecting:
                gc.enable()


def _is_plain(figure: Figure) -> bool:
    """Whether `draw` has left the placing of everything to the layout."""
    texts_are_labels = all(text.get_text() == figure.get_suptitle() for text in figure.texts)
    panels_stay = all(ax.get_in_layout() for ax in figure.axes)
    return (
        figure.get_constrained_layout() and texts_are_labels and panels_stay and not figure.legends
    )


def _room_for_labels(figure: Figure) -> tuple[float, ...]:
    """The figure's size, the lines in each label, and the longest words on each axis and legend."""
    labels, groups = list(figure.texts), []
    for ax in figure.axes:
        labels += [ax.title, ax.xaxis.label, ax.yaxis.label]
        for axis in (ax.xaxis, ax.yaxis):
            groups.append(axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs())))
        if legend := ax.get_legend():
            groups.append([text.get_text() for text in legend.get_texts()])
    lines = [len(label.get_text().splitlines()) for label in labels]
    lengths = [max((len(str(words)) for words in group), default=0) for group in groups]
    return (*figure.get_size_inches(), *lines, *lengths)


def _paint_in_layout(figure: Figure, renderer: RememberingRenderer, positions: list[Any]) -> Pixels:
    engine = figure.get_layout_engine()
    figure.set_layout_engine("none")
    parts: list[Any] = [*figure.axes, *figure.texts]
    for part, position in zip(parts, positions, strict=True):
        part.set_position(position)
        part.set_in_layout(True)  # which placing a panel turns off
    pixels = paint(figure, renderer)
    figure.set_layout_engine(engine)
    return pixels


def _has_blank_border(pixels: Pixels) -> bool:
    sides = (pixels[:BORDER], pixels[-BORDER:], pixels[:, :BORDER], pixels[:, -BORDER:])
    return all((side == pixels[0, 0]).all() for side in sides)
