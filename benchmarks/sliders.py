"""Every slider in the lessons, against clearing its Axes, drawing again and calling `savefig`.

A time is the mean over ten moves of the first control, from one end to the other.
"""

import contextlib
import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import matplotlib
import nbformat
import numpy as np
from matplotlib import pyplot
from matplotlib.figure import Figure

from benchmarks.timing import Case
from mlecourse import plots
from mlecourse.display.frames import Drawing
from mlecourse.display.sliders import read_controls
from mlecourse.display.style import add_panels
from tools.course import NOTEBOOKS

MOVES = 10


def sliders(lesson: Path) -> Iterator[tuple[str, Any]]:
    """Run a lesson as far as each of its sliders, and give the cell's id and its call."""
    cells = [cell for cell in nbformat.read(lesson, as_version=4).cells if cell.cell_type == "code"]
    while cells and "plots.slider(" not in cells[-1].source:
        cells.pop()
    names: dict[str, Any] = {"display": print}
    for cell in cells:
        with (
            mock.patch.object(plots, "slider") as slider,
            mock.patch.object(plots, "show", lambda alt: pyplot.close("all")),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            exec(cell.source, names)
        yield from ((cell.id, call) for call in slider.call_args_list)


def case(
    work: str, draw: Callable[..., Any], alt: str, panels: int = 1, labels: Any = None, **specs: Any
) -> Case:
    controls = read_controls(specs, labels)
    start = {name: control.start for name, control in controls.items()}
    name, first = next(iter(controls.items()))
    stops = np.linspace(0, len(first.values) - 1, MOVES).round().astype(int)
    drag = [start | {name: first.values[stop]} for stop in stops]
    drawing = Drawing(draw, panels)
    drawing.pixels(start)
    first_layout = drawing.layouts
    figure = Figure(layout="constrained")
    grid = add_panels(figure, panels)

    def ours() -> None:
        drawing.layouts = dict(first_layout)  # as in a learner's first drag
        for values in drag:
            drawing.jpeg(values)

    def clear_and_save() -> None:
        for values in drag:
            for ax in grid:
                ax.clear()
            draw(grid[0] if panels == 1 else grid, **values)
            figure.savefig(io.BytesIO(), format="png")

    return Case(work, ours, "matplotlib, clear and save", clear_and_save, target=2, calls=MOVES)


def cases() -> Iterator[Case]:
    matplotlib.use("agg")
    for lesson in sorted(NOTEBOOKS.glob("*.ipynb")):
        for cell, call in sliders(lesson):
            yield case(f"{lesson.stem}, {cell}", *call.args, **call.kwargs)
