"""Turn a figure into a notebook output: a PNG, its alt text and a fingerprint of its data."""

import base64
import html
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure

from mlecourse.display.fingerprint import fingerprint
from mlecourse.display.painting import Pixels, paint, to_png
from mlecourse.display.wrapping import wrap_labels
from mlecourse.language import _

_SCREEN_DPI = 100  # figures are drawn finer than they are shown, to stay sharp
_CLEAR_PIXEL = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"


@dataclass(frozen=True)
class Picture:
    """A finished figure. `width` is the width to show it at, in screen pixels."""

    png: bytes
    width: int
    alt: str
    fingerprint: str

    def display(self, extra: dict[str, Any] | None = None) -> None:
        """Send the picture to the notebook, with any `extra` representations of it."""
        from IPython.display import display

        bundle = {
            **(extra or {}),
            "image/png": base64.b64encode(self.png).decode("ascii"),
            "text/plain": f"<Figure {self.fingerprint}: {self.alt}>",
        }
        display(bundle, metadata={"image/png": {"alt": self.alt, "width": self.width}}, raw=True)
        # JupyterLab ignores a PNG's alt text, and a picture sent as HTML would be compared byte
        # for byte by nbval. So an invisible image after the picture speaks for it.
        tag = f'<img class="figure-alt" alt="{html.escape(self.alt)}" src="{_CLEAR_PIXEL}">'
        display({"text/html": tag}, raw=True)


def check_alt(alt: str) -> None:
    """Refuse a figure that a screen reader could say nothing about."""
    if not isinstance(alt, str) or not alt.strip():
        message = _("a figure needs alt text, a sentence on what it shows, but it got {alt!r}.")
        raise ValueError(message.format(alt=alt))


def picture(figure: Figure, alt: str, paint: Callable[[Figure], Pixels] = paint) -> Picture:
    """Finish a figure."""
    code = fingerprint(figure)
    wrap_labels(figure)
    return Picture(to_png(paint(figure)), round(figure.get_figwidth() * _SCREEN_DPI), alt, code)


def show(alt: str) -> None:
    """Show the current figure and close it. `alt` describes it to those who cannot see it.

    >>> from mlecourse import plots
    >>> lines = plots.axes(title="A straight line").plot([0, 1], [0, 2])
    >>> plots.show("A line that rises from 0 to 2.")  # doctest: +ELLIPSIS
    {...<Figure ...: A line that rises from 0 to 2.>...}
    """
    from matplotlib import pyplot

    check_alt(alt)
    if not pyplot.get_fignums():
        raise ValueError(_("there is no figure to show: draw one first, in the same cell."))
    figure = pyplot.gcf()
    try:
        picture(figure, alt).display()
    finally:
        pyplot.close(figure)
