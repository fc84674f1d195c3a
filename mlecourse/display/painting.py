"""Turn a figure into pixels, and pixels into a file, sparing matplotlib its slowest steps."""

import io
from collections.abc import Callable
from copy import copy
from functools import lru_cache, partial
from typing import Any

import numpy as np
from matplotlib.axis import Tick
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]
"""Rows of (red, green, blue, alpha)."""
MOST_TEXTS = 200  # that a slider remembers


class RememberingRenderer(RendererAgg):
    """For a slider's frames, where setting the same words again would take a third of the time.

    The same text, drawn over the same pixels as last time, gives the same pixels as last time.
    """

    def __init__(self, width: int, height: int, dpi: float) -> None:
        super().__init__(width, height, dpi)
        self.memory: Callable[..., dict[str, Any]] = lru_cache(MOST_TEXTS)(lambda *text: {})

    def draw_text(  # type: ignore[override]
        self, gc: Any, x: float, y: float, s: str, prop: Any, angle: float, ismath: Any, mtext: Any
    ) -> None:
        draw = partial(super().draw_text, gc, x, y, s, prop, angle, ismath, mtext)
        is_clipped = gc.get_clip_rectangle() or any(gc.get_clip_path())
        if is_clipped or mtext is None:  # one line of several has no `mtext`
            return draw()
        last = self.memory(s, x, y, angle, hash(prop), ismath, gc.get_rgb(), gc.get_alpha())
        if not last:
            overhang = self.points_to_pixels(prop.get_size()) / 2
            box = mtext.get_window_extent(self).padded(overhang)
            last["box"] = np.maximum(box.extents, 0).astype(int)
        left, bottom, right, top = last["box"]
        area = np.asarray(self.buffer_rgba())[::-1][bottom:top, left:right]
        before = area.tobytes()
        if before == last.get("before"):
            area[:] = last["after"]
        else:
            draw()
            last.update(before=before, after=area.copy())


def _copy_of(tick: Tick) -> Tick:
    """matplotlib would build a new tick and then give it this one's look, at ten times the cost."""
    twin = copy(tick)
    for part in ("tick1line", "tick2line", "gridline", "label1", "label2"):
        setattr(twin, part, copy(getattr(tick, part)))
    return twin


def _stock_ticks(figure: Figure) -> None:
    """Give each axis about as many ticks as it will need."""
    for ax in figure.axes:
        if ax.name != "rectilinear":
            continue
        for axis in (ax.xaxis, ax.yaxis):
            for ticks, places in (
                (axis.majorTicks, axis.get_majorticklocs()),
                (axis.minorTicks, axis.get_minor_locator()()),
            ):
                ticks += [_copy_of(ticks[0]) for _place in places[len(ticks) :]]


def paint(figure: Figure, renderer: RendererAgg | None = None) -> Pixels:
    """The figure's pixels: the very ones that matplotlib alone would give."""
    _stock_ticks(figure)
    canvas = FigureCanvasAgg(figure)
    if renderer:
        canvas.get_renderer = lambda: renderer  # type: ignore[method-assign]
    canvas.draw()
    return np.array(canvas.buffer_rgba())


def to_png(pixels: Pixels) -> bytes:
    """A small file for a notebook to keep, in 256 colours."""
    # Nearly every pixel is like the one before it, so colours are chosen for the runs.
    colours = pixels.view(np.uint32).ravel()
    starts = np.flatnonzero(np.append(True, colours[1:] != colours[:-1]))
    runs = Image.fromarray(pixels.reshape(1, -1, 4)[:, starts, :3])
    runs = runs.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    indices = np.repeat(np.asarray(runs), np.diff(starts, append=colours.size))
    image = Image.fromarray(indices.reshape(pixels.shape[:2]))
    image.putpalette(runs.getpalette() or [])
    file = io.BytesIO()
    image.save(file, "png")
    return file.getvalue()


def to_jpeg(pixels: Pixels) -> bytes:
    """A larger file that looks the same, and is written in a millisecond."""
    file = io.BytesIO()
    image = Image.frombuffer("RGBX", pixels.shape[1::-1], pixels, "raw", "RGBX", 0, 1)
    image.save(file, "jpeg", quality=98, subsampling=0)
    return file.getvalue()
