"""Sliders and slides show what the lessons' code draws."""

import base64
import html
import io
import json
import math
import re

import nbformat
import numpy as np
import pytest
from PIL import Image

from tools.course import NOTEBOOKS, all_notebooks

SHOWN = """(figure) => {
  const image = document.querySelector(`${figure} img`);
  return [image.src, document.querySelector(`${figure} .control-value`).textContent];
}"""


def difference(one, other):
    """The share of pixels that differ by more than compression explains."""
    first, second = (Image.open(file).convert("L").reduce(4) for file in (one, other))
    return np.mean(np.abs(np.asarray(first, dtype=int) - np.asarray(second, dtype=int)) > 40)


def saved_picture(cell):
    (png,) = (out.data["image/png"] for out in cell.outputs if "image/png" in out.get("data", {}))
    return io.BytesIO(base64.b64decode(png))


def test_every_slider_starts_at_its_saved_picture_and_every_control_changes_it(site):
    count = 0
    for file in all_notebooks():
        cells = [c for c in nbformat.read(file, 4).cells if c.cell_type == "code"]
        cells = [cell for cell in cells if "plots.slider(" in cell.source]
        place = file.relative_to(NOTEBOOKS).with_suffix(".html").as_posix()
        page = site / (f"zh/notebooks/{place[3:]}" if place[:3] == "zh/" else f"notebooks/{place}")
        figures = re.findall(r'class="plot slider".*?</figure>', page.read_text("utf-8"), re.S)
        for cell, figure in zip(cells, figures, strict=True):
            start = page.parent / re.search(r'<img src="([^"]*)"', figure)[1]
            assert difference(start, saved_picture(cell)) < 0.002, (file, cell.id)
            texts = re.findall(r"data-texts='([^']*)'", figure)
            sizes = [len(json.loads(html.unescape(each))) for each in texts]
            name = start.name.partition("-")[0]
            frames = [start.with_name(f"{name}-{i}-wide.webp") for i in range(math.prod(sizes))]
            pictures = np.reshape([hash(frame.read_bytes()) for frame in frames], sizes)
            for axis in range(len(sizes)):
                assert np.diff(pictures, axis=axis).any(), (file, cell.id)
            assert "<source" in figure, "no picture for a phone"
            assert len(list(start.parent.glob(f"{name}-*-narrow.webp"))) == len(frames)
            count += 1
    assert count > 50


@pytest.mark.parametrize("name", ["notebooks", "slides"])
def test_a_slider_moves_by_mouse_and_by_keyboard(name, address, tab):
    tab.open(f"{address}{name}/02_discrete_case.html")
    figure = "figure.slider"
    tab.run(
        """(figure) => window.Reveal?.slide(
        Reveal.getSlides().indexOf(document.querySelector(figure).closest("section")))""",
        figure,
    )
    texts = tab.run(f"() => JSON.parse(document.querySelector('{figure} input').dataset.texts)")
    tab.drag(f"{figure} input", 0.5, 0.99)
    source, value = tab.run(SHOWN, figure)
    assert source.endswith(f"-{len(texts) - 1}-wide.webp") and value == texts[-1]
    tab.run(f"() => document.querySelector('{figure} img').decode()")
    if name == "slides":
        tab.wait_for("document.activeElement === document.body")  # so the keys turn the slides
    tab.run(f"() => document.querySelector('{figure} input').focus()")
    tab.press("ArrowLeft")
    source, value = tab.run(SHOWN, figure)
    assert source.endswith(f"-{len(texts) - 2}-wide.webp") and value == texts[-2]


def test_a_slider_moves_by_touch_and_its_panels_are_stacked(site, browser):
    page = browser.new_page(viewport={"width": 375, "height": 700}, has_touch=True, is_mobile=True)
    page.goto((site / "notebooks/10_likelihood_to_loss.html").as_uri())
    figure = page.locator("figure.slider:has(source)").first
    control, image = figure.locator("input").first, figure.locator("img")
    seen = set()
    for across in (0.02, 0.98):
        control.tap(position={"x": across * control.bounding_box()["width"], "y": 20})
        seen.add(image.evaluate("async (image) => (await image.decode(), image.currentSrc)"))
    assert len(seen) == 2 and all(source.endswith("narrow.webp") for source in seen)
    assert image.bounding_box()["height"] > image.bounding_box()["width"] > 350


@pytest.mark.parametrize("edition", ["", "zh/"])
def test_each_deck_has_what_its_lesson_tags(edition, site):
    for file in sorted((NOTEBOOKS / edition).glob("*.ipynb")):
        cells = nbformat.read(file, 4).cells
        deck = (site / edition / "slides" / f"{file.stem}.html").read_text(encoding="utf-8")
        kinds = re.findall(r'<section class="(\w+)"', deck)
        tags = [tag for cell in cells for tag in cell.metadata.get("tags", [])]
        outputs = [out.get("data", {}) for cell in cells for out in cell.get("outputs", [])]
        assert kinds[:2] == ["title", "question"], file
        assert kinds.count("figure") == sum("image/png" in data for data in outputs), file
        for kind in ("predict", "formula", "remember"):
            assert kinds.count(kind) >= tags.count(f"slide-{kind}"), (file, kind)
        sliders = sum("plots.slider(" in cell.source for cell in cells if cell.cell_type == "code")
        assert deck.count('class="plot slider"') == sliders, file


def test_the_keys_turn_the_slides(address, tab):
    tab.open(f"{address}zh/slides/08_censored_data.html")
    tab.wait_for("Reveal.isReady()")
    tab.press("ArrowRight")
    tab.wait_for("document.querySelector('section.present.question')")


def test_a_figure_of_one_panel_is_drawn_again_for_a_phone(site):
    page = (site / "notebooks" / "03_continuous_case.html").read_text("utf-8")
    figures = re.findall(r'<figure class="plot.*?</figure>', page, re.S)
    assert all("-narrow.webp" in figure for figure in figures)
    assert {"when-stacked" in figure for figure in figures} == {True, False}
