"""Run a notebook's own code to draw what its saved outputs lack.

That is each frame of its sliders, and each figure again at a phone's width, with its panels in one
column. `redraw` replaces two functions of `plots`, so it needs a process of its own.
"""

import contextlib
import io
import json
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import nbformat
from IPython.core.interactiveshell import InteractiveShell
from matplotlib import pyplot
from matplotlib.figure import Figure
from nbformat import NotebookNode
from PIL import Image
from traitlets.config import Config

from mlecourse import plots
from mlecourse.display.frames import Drawing
from mlecourse.display.painting import Pixels, paint
from mlecourse.display.sliders import read_controls
from mlecourse.display.wrapping import wrap_labels
from tools.site import SiteError, stops
from tools.site.edition import data_files

INDEX = "index.json"
MOST_STACKED = 6
COLUMN, ROW = 4.4, 3.1  # inches: about the size that a panel has beside another
ALONE = 5.0, 3.8  # inches, for a panel whose notes and legend were placed for a whole figure


def _panels(figure: Figure) -> list[tuple[Any, Any]]:
    return [(ax, spec) for ax in figure.axes if (spec := ax.get_subplotspec())]


def narrow(figure: Figure) -> bool:
    """Lay a figure out for a phone, with its panels in one column. Says whether it could."""
    panels = _panels(figure)
    places = sorted({spec.num1 for _, spec in panels})
    grids = {spec.get_gridspec() for _, spec in panels}
    if len(grids) != 1 or len(places) > MOST_STACKED:
        return False
    width, height = (COLUMN, ROW * len(places)) if len(places) > 1 else ALONE
    legends = [legend.get_window_extent().width / figure.dpi for legend in figure.legends]
    figure.set_size_inches(max([width, *legends]), height)
    if grids.pop().ncols == 1:
        return True
    column = figure.add_gridspec(len(places), 1)
    for ax, spec in panels:
        ax.set_subplotspec(column[places.index(spec.num1)])
        # A shared axis was labelled once for its row or column.
        if len(sharing := ax.get_shared_y_axes().get_siblings(ax)) > 1:
            ax.tick_params(labelleft=True)
            ax.set_ylabel(ax.get_ylabel() or max(other.get_ylabel() for other in sharing))
        if len(ax.get_shared_x_axes().get_siblings(ax)) > 1:
            ax.tick_params(labelbottom=True)
    return True


class _Narrow(Drawing):
    def figure(self, values: dict[str, Any]) -> Figure:
        figure = super().figure(values)
        narrow(figure)
        return figure


def _save(pixels: Pixels, path: Path) -> tuple[int, int]:
    """Save as WebP, which is small and quick to write. Gives the width and height."""
    image = Image.fromarray(pixels).convert("RGB")
    image.save(path, quality=82, method=1)
    return image.size


class _Recorder:
    """Stands in for `plots.show` and `plots.slider`, and notes one entry for each call."""

    def __init__(self, folder: Path, frames: int) -> None:
        self.folder, self.frames = folder, frames
        self.entries: list[dict[str, Any]] = []

    def show(self, alt: str) -> None:
        figure, entry = pyplot.gcf(), self._entry()
        entry["stacked"] = any(spec.colspan.start for _, spec in _panels(figure))
        if narrow(figure):
            wrap_labels(figure)
            file = self.folder / f"{entry['name']}-narrow.webp"
            entry["narrow"] = _save(paint(figure), file)
        pyplot.close(figure)

    def slider(
        self,
        draw: Callable[..., object],
        alt: str,
        panels: int = 1,
        labels: Sequence[str] | None = None,
        **specs: Any,
    ) -> None:
        entry = self._entry()
        asked = read_controls(specs, labels).values()
        fine = list(map(stops.offered, asked))
        controls = stops.coarsened(fine, self.frames)
        settings = stops.settings(dict(zip(specs, controls, strict=True)))
        drawings = {"wide": Drawing(draw, panels)}
        entry["stacked"] = panels > 1
        if panels <= MOST_STACKED:
            drawings["narrow"] = _Narrow(draw, panels)
        for shape, drawing in drawings.items():
            for number, values in enumerate(settings):
                file = self.folder / f"{entry['name']}-{number}-{shape}.webp"
                entry[shape] = _save(drawing.pixels(values), file)
        entry["coarser"] = controls != fine
        entry["controls"] = [
            {"label": its.label, "texts": one.texts, "start": one.start, "numeric": one.numeric}
            for its, one in zip(asked, controls, strict=True)
        ]

    def _entry(self) -> dict[str, Any]:
        self.entries.append({"name": str(len(self.entries))})
        return self.entries[-1]


def cells_to_run(notebook: NotebookNode) -> list[NotebookNode]:
    """The code cells, as far as the last one that has something to draw again."""

    def wanted(cell: NotebookNode) -> bool:
        pictured = any("image/png" in output.get("data", {}) for output in cell.outputs)
        return pictured or "plots.slider(" in cell.source

    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return cells[: max((i + 1 for i, cell in enumerate(cells) if wanted(cell)), default=0)]


def redraw(file: Path, folder: Path, frames: int) -> None:
    """Fill `folder` with pictures, and an index of them: for each cell, an entry a figure."""
    matplotlib.use("agg")
    recorder, index = _Recorder(folder, frames), {}
    plots.show, plots.slider = recorder.show, recorder.slider
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for data in data_files(file):
            shutil.copy(data, scratch)
        for cell in cells_to_run(nbformat.read(file, as_version=4)):
            before = len(recorder.entries)
            with contextlib.redirect_stdout(io.StringIO()):
                result = shell.run_cell(cell.source, silent=True)
            if error := result.error_before_exec or result.error_in_exec:
                raise SiteError(f"cell {cell.id} of {file} raised {error!r}.")
            index[cell.id] = recorder.entries[before:]
    (folder / INDEX).write_text(json.dumps(index, ensure_ascii=False), encoding="utf-8")
