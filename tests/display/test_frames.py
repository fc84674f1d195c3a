"""The quick ways of painting give the pixels that matplotlib alone would."""

import gc
import io

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.patheffects import withStroke
from PIL import Image

from mlecourse.display.frames import Drawing
from mlecourse.display.painting import paint, to_jpeg, to_png
from mlecourse.display.wrapping import wrap_labels

X = np.linspace(0.1, 1, 20)


def by_matplotlib(figure):
    wrap_labels(figure)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())


def changing_words(ax, k):
    ax.plot(X, X**k, label=f"power {k % 2}")
    ax.set(xlim=(0, 1.1), ylim=(0, 1.1), ylabel="似然 $\\ell(\\theta)$")
    ax.set_title("Ågjf", color=f"C{k}", style="italic")
    ax.set_xlabel("x", alpha=1 / k)
    ax.legend(loc="center")
    ax.annotate("here", (0.5, 0.5**k), (0.8, 0.2), arrowprops={"arrowstyle": "->"})
    ax.text(0.3, 0.3, "over the curve", rotation=30)
    ax.text(0.2, 0.9, "haloed", path_effects=[withStroke(linewidth=k, foreground="red")])
    ax.text(1.0, 0.5, "cut off at the edge", clip_on=True)


def changing_ticks(ax, k):
    ax.plot(X * 10**k, X * 10.0 ** (3 * k))
    ax.set(xscale="log" if k % 2 else "linear")
    ax.tick_params(labelcolor=f"C{k}", labelrotation=10 * k)
    ax.minorticks_on()


def one_tick_styled(ax, k):
    ax.bar(["a", "b", "c", "d"], [1, 2, 3, k])
    ax.get_xticklabels()[k].set(color="red", size=14)


def second_axis(ax, k):
    ax.plot(X, X)
    ax.twinx().plot(X, 100 * X**k)


def colour_bar(ax, k):
    ax.figure.colorbar(ax.imshow(np.outer(X, X) * 10**k))


def placed_by_hand(ax, k):
    ax.set_position([0.1 * k, 0.2, 0.5, 0.5])


def moving_caption(ax, k):
    ax.figure.text(0.2 * k, 0.5, "caption")


def changing_size(ax, k):
    ax.figure.set_size_inches(3 + k, 3)


@pytest.mark.parametrize(
    "draw",
    [
        changing_words,
        changing_ticks,
        one_tick_styled,
        second_axis,
        colour_bar,
        placed_by_hand,
        moving_caption,
        changing_size,
    ],
)
def test_each_frame_is_what_matplotlib_would_draw(draw):
    drawing = Drawing(draw)
    expected = {k: by_matplotlib(drawing.figure({"k": k})) for k in (1, 2, 3)}
    for k in (1, 2, 3, 3, 1):
        assert np.array_equal(drawing.pixels({"k": k}), expected[k])


def test_a_layout_is_kept_while_the_labels_need_the_same_room():
    def draw(grid, top, title):
        grid[0].set(ylim=(0, top), ylabel="height", title=title)
        grid[0].figure.suptitle("Both")

    drawing = Drawing(draw, panels=2)
    for top, title in [(1, "a"), (1, "e"), (500_000, "a"), (1, "long words " * 12), (1, "a")]:
        values = {"top": top, "title": title}
        assert np.array_equal(drawing.pixels(values), by_matplotlib(drawing.figure(values)))
    assert len(drawing.layouts) == 3


def legend_outside(ax, k):
    ax.plot(X, label="word " * k)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))


def last_tick_overhangs(ax, k):
    ax.set_xlim(0, 4600 if k == 1 else 5000)


def names_upright(ax, k):
    ax.set_xticks([0.5], ["name " * k], rotation=90)


@pytest.mark.parametrize("draw", [legend_outside, last_tick_overhangs, names_upright])
def test_what_grows_is_not_cut_off(draw):
    drawing = Drawing(draw)
    drawing.pixels({"k": 1})
    figure = drawing.figure({"k": 4})
    drawing.paint(figure)
    drawn = figure.get_tightbbox()
    assert min(drawn.x0, drawn.y0, figure.get_figwidth() - drawn.x1) >= 0


def test_garbage_is_collected_again_after_a_frame_that_fails():
    with pytest.raises(ZeroDivisionError):
        Drawing(lambda ax, k: 1 / k).jpeg({"k": 0})
    assert gc.isenabled()


@pytest.mark.parametrize(("to_file", "error"), [(to_png, 8), (to_jpeg, 12)])
def test_a_file_is_true_to_the_pixels_and_its_background_is_white(to_file, error):
    pixels = paint(Drawing(changing_words).figure({"k": 2}))
    saved = np.asarray(Image.open(io.BytesIO(to_file(pixels))).convert("RGB"), dtype=int)
    assert np.abs(saved - pixels[..., :3]).max() <= error
    assert saved[0, 0].tolist() == [255, 255, 255]


def test_tick_labels_that_are_numbers_as_on_a_box_plot():
    drawing = Drawing(lambda ax, top: ax.boxplot([[1, 2, top], [2, 3, 4]]))
    assert drawing.jpeg({"top": 5}) != drawing.jpeg({"top": 9})
