import base64
import io
import logging

import ipywidgets
import numpy as np
import pytest
from fontTools.ttLib import TTFont
from matplotlib import font_manager, pyplot
from matplotlib.cbook import is_math_text
from PIL import Image

from mlecourse import plots, set_language
from mlecourse.display.output import picture
from mlecourse.display.style import CHINESE_FONT, SYSTEM_FONTS
from tools.font import catalogue_characters, common_characters

WIDGET = "application/vnd.jupyter.widget-view+json"
LONG = {
    "en": r"The likelihood $L(p) = p^7 (1 - p)^3$ peaks at the share of black balls in the draws, "
    * 2,
    "zh": r"似然函数 $L(p) = p^7 (1 - p)^3$ 在黑球所占的比例处达到最大值，σ 越小，曲线越尖。" * 2,
}


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), dtype=int)


def test_show_sends_a_small_png_with_alt_text_and_closes_the_figure(outputs):
    plots.axes(title="A line").plot([0, 1], [0, 2])
    plots.show('It "rises" <fast>.')
    (bundle, metadata), (voice, _) = outputs
    png = base64.b64decode(bundle["image/png"])
    assert len(png) < 20_000
    assert pixels(png)[0, 0].min() >= 253
    assert metadata["image/png"]["alt"] == 'It "rises" <fast>.'
    assert 'alt="It &quot;rises&quot; &lt;fast&gt;."' in voice["text/html"]
    assert not pyplot.get_fignums()


def test_bad_figures_are_refused():
    with pytest.raises(ValueError, match="no figure"):
        plots.show("Nothing.")
    with pytest.raises(ValueError, match="alt text"):
        plots.show(" ")
    with pytest.raises(ValueError, match="0 panels"):
        plots.panels(0)
    assert not pyplot.get_fignums()


@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize("language", LONG)
def test_long_titles_fit_and_every_glyph_is_drawn(language, count, caplog):
    set_language(language)
    grid = plots.panels(count, title=LONG[language], xlabel=LONG[language][:60])
    grid[-1].set_title(LONG[language], weight="bold" if language == "zh" else "normal")
    figure = grid[0].figure
    with caplog.at_level(logging.WARNING):
        picture(figure, "Titles.")
    assert not caplog.records
    for text in (*figure.texts, grid[-1].title, grid[0].xaxis.label):
        box = text.get_window_extent()
        assert 0 <= box.x0 < box.x1 <= figure.bbox.width
    assert "".join(grid[-1].get_title().split()) == "".join(LONG[language].split())


@pytest.mark.parametrize("language", LONG)
def test_a_title_is_never_broken_inside_a_formula(language):
    set_language(language)
    ax = plots.panels(3)[0]
    ax.set_title(LONG[language])
    picture(ax.figure, "Titles.")
    lines = ax.get_title().splitlines()
    assert len(lines) > 2
    assert sum(line.count("$L(p) = p^7 (1 - p)^3$") for line in lines) == 2


@pytest.mark.parametrize(("prices", "parse_math"), [(3, True), (4, False)])
def test_dollars_that_are_text_stay_text_in_a_wrapped_title(prices, parse_math):
    title = "from $5 to $6_ in the north, " + "and then some $7^ in the south, " * (prices - 2)
    ax = plots.panels(3)[0]
    ax.set_title(title, parse_math=parse_math)
    picture(ax.figure, "Prices.")
    lines = ax.get_title().splitlines()
    assert len(lines) > 1
    assert not any(map(is_math_text, lines))
    assert " ".join(lines).replace(r"\$", "$") == title.strip()


def test_the_shipped_font_itself_has_every_character_in_the_catalogues():
    with TTFont(CHINESE_FONT) as font:
        covered = set(map(chr, font.getBestCmap()))
    assert len(common_characters()) == 3755
    assert (common_characters() | catalogue_characters()) - covered == set()


@pytest.mark.parametrize("language", LONG)
def test_a_rare_character_comes_from_a_font_on_the_machine(language, caplog):
    if not set(SYSTEM_FONTS) & set(font_manager.get_font_names()):
        pytest.skip("this machine has no Chinese font")
    set_language(language)
    ax = plots.axes(xlabel="血肌酐")
    ax.set_title("血肌酐", weight="bold")
    with caplog.at_level(logging.WARNING):
        picture(ax.figure, "Creatinine.")  # a missing glyph is a warning, and so an error
    assert not caplog.records


def line(ax, slope, colour="red"):
    ax.plot([0, 1], [0, 1 / slope], color=colour)
    ax.set(ylim=(0, 2), title="A line")


def shown_slider(outputs, **controls):
    plots.slider(line, "A line.", **controls)
    bundle = outputs[-2][0]
    box = ipywidgets.widget_serialization["from_json"](
        f"IPY_MODEL_{bundle[WIDGET]['model_id']}", None
    )
    return bundle, *box.children


def test_a_slider_leaves_a_picture_and_redraws(outputs):
    bundle, slope, colour, _, image = shown_slider(
        outputs, slope=(0, 2, 0.025, 1), colour=["red", "blue"]
    )
    first = bytes(image.value)
    assert base64.b64decode(bundle["image/png"]) == first
    assert slope.readout_format == ".3f"
    assert not pyplot.get_fignums()
    slope.value = 2
    second = bytes(image.value)
    colour.value = "blue"
    assert len({first, second, bytes(image.value)}) == 3
    slope.value, colour.value = 1, "red"
    assert image.format == "jpeg"
    assert np.abs(pixels(image.value) - pixels(first)).max() < 16  # the saved one has 256 colours
    again, *_ = shown_slider(outputs, slope=(0, 2, 0.025, 1), colour=["red", "blue"])
    assert again["text/plain"] == bundle["text/plain"]


def test_labels_replace_the_keywords_beside_the_controls(outputs):
    controls = {"slope": (0, 2, 1, 1), "colour": ["red", "blue"]}
    _, slope, colour, _, _ = shown_slider(outputs, labels=["斜率", "颜色"], **controls)
    assert (slope.description, colour.description) == ("斜率", "颜色")
    with pytest.raises(ValueError, match="one label for each of slope, colour"):
        shown_slider(outputs, labels=["斜率"], **controls)


def test_an_error_while_dragging_is_shown_until_it_is_over(outputs):
    _, slope, problem, image = shown_slider(outputs, slope=(0, 3, 1, 1))
    slope.value = 0
    assert "ZeroDivisionError" in problem.value
    assert image.layout.visibility == "hidden"
    slope.value = 2
    assert (problem.value, image.layout.visibility) == ("", "visible")


def test_an_error_in_the_first_picture_is_raised():
    with pytest.raises(ZeroDivisionError):
        plots.slider(line, "A line.", slope=[0, 1])


@pytest.mark.parametrize("spec", [(0, 1), (0, 1, 0.1, 2), (0, 1, 0, 1), [], 3, (0, 1, 0.1, "a")])
def test_a_bad_control_is_named(spec):
    with pytest.raises(ValueError, match="slider slope"):
        plots.slider(line, "A line.", slope=spec)
