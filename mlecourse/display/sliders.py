"""A figure that is redrawn as its sliders move, and leaves a picture for those who only read."""

import html
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from mlecourse.display.frames import Drawing
from mlecourse.display.output import check_alt, picture
from mlecourse.language import _

WIDGET = "application/vnd.jupyter.widget-view+json"
# The controls share the columns of one grid, so that their tracks line up.
_COLUMNS = "auto minmax(6em, 20em) auto 1fr"  # label, track, value, and the space left over
_ROW = {"grid_area": "auto / 1 / auto / -1", "width": "auto"}  # ipywidgets ignores `grid_column`


@dataclass(frozen=True)
class Control:
    """What one control offers. `step` is None for a list of choices."""

    label: str
    values: Sequence[Any]
    start: Any
    step: float | None = None


def _control(name: str, label: str, spec: Any) -> Control:
    if isinstance(spec, list | range) and len(spec):
        return Control(label, spec, spec[0])
    if isinstance(spec, tuple) and len(spec) == 4 and all(isinstance(x, Real) for x in spec):
        low, high, step, start = spec
        if low <= start <= high and 0 < step <= high - low:
            if all(isinstance(x, Integral) for x in spec):
                return Control(label, range(low, high + 1, step), start, step)
            count = int(round((high - low) / step, 6)) + 1
            values = np.round(low + step * np.arange(count, dtype=float), _places(low, step))
            return Control(label, values.tolist(), float(start), step)
    message = _(
        "the slider {name} must be (low, high, step, start), with start between low and high, "
        "or a list of choices, but it is {spec!r}."
    )
    raise ValueError(message.format(name=name, spec=spec))


def _places(*numbers: float) -> int:
    """How many decimal places these numbers need."""
    return max(0, *(-int(Decimal(f"{x:.10g}").as_tuple().exponent) for x in numbers))


def read_controls(specs: dict[str, Any], labels: Sequence[str] | None) -> dict[str, Control]:
    """The controls that `slider` is asked for, by keyword."""
    labels = list(specs) if labels is None else labels
    if not isinstance(labels, list | tuple) or len(labels) != len(specs):
        message = _(
            "labels must be a list with one label for each of {names}, but it is {labels!r}."
        )
        raise ValueError(message.format(names=", ".join(specs), labels=labels))
    return {name: _control(name, label, specs[name]) for name, label in zip(specs, labels)}


def _widget(control: Control) -> Any:
    import ipywidgets

    values = control.values
    look = {
        "description": control.label,
        "style": {"description_width": "initial"},
        "layout": _ROW | {"display": "grid", "grid_template_columns": "subgrid"},
    }
    if control.step is None:
        if all(isinstance(choice, Real) and not isinstance(choice, bool) for choice in values):
            return ipywidgets.SelectionSlider(options=[(f"{x:.10g}", x) for x in values], **look)
        return ipywidgets.Dropdown(options=[(str(choice), choice) for choice in values], **look)
    top = max(values[-1], control.start)
    ends = {"min": values[0], "max": top, "step": control.step, "value": control.start}
    if isinstance(values, range):
        return ipywidgets.IntSlider(**ends, **look)
    places = _places(values[0], control.step, control.start)
    return ipywidgets.FloatSlider(**ends, readout_format=f".{places}f", **look)


def slider(
    draw: Callable[..., object],
    alt: str,
    panels: int = 1,
    labels: Sequence[str] | None = None,
    **controls: Any,
) -> None:
    """Show `draw(ax, **values)` under one control for each keyword.

    A control is `(low, high, step, start)`, or a list of choices that starts at the first. With
    `panels` above 1, `draw` gets a list of Axes. `labels` gives the words beside the controls, in
    their order; without it they show their keywords.

    >>> def draw(ax, slope):
    ...     ax.plot([0, 1], [0, slope])
    >>> slider(draw, "A line through the origin.", slope=(0, 2, 0.1, 1))  # doctest: +ELLIPSIS
    {...<Figure ...: A line through the origin.>...}
    """
    import ipywidgets

    check_alt(alt)
    widgets = {name: _widget(each) for name, each in read_controls(controls, labels).items()}
    drawing = Drawing(draw, panels)

    def values() -> dict[str, Any]:
        return {name: widget.value for name, widget in widgets.items()}

    first = picture(drawing.figure(values()), alt, drawing.paint)
    layout = _ROW | {"width": f"{first.width}px", "max_width": "100%"}
    # No tooltip: JupyterLab fails to draw a widget that has one but no description.
    image = ipywidgets.Image(value=first.png, format="png", layout=layout)
    problem = ipywidgets.HTML(layout=_ROW)

    def redraw(change: object) -> None:
        try:
            image.value, image.format = drawing.jpeg(values()), "jpeg"
            problem.value, image.layout.visibility = "", "visible"
        except Exception as error:  # Jupyter would send it to a log that nobody has open
            text = html.escape("".join(traceback.format_exception_only(error)))
            problem.value = f'<pre role="alert" style="white-space: pre-wrap">{text}</pre>'
            image.layout.visibility = "hidden"

    for widget in widgets.values():
        widget.observe(redraw, names="value")
    parts = [*widgets.values(), problem, image]
    box = ipywidgets.VBox(parts, layout={"display": "grid", "grid_template_columns": _COLUMNS})
    first.display({WIDGET: {"model_id": box.model_id, "version_major": 2, "version_minor": 0}})
