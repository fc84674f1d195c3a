"""What a learner does, in JupyterLab's page and with a handout."""

import csv
import json

import nbformat

from mlecourse.cli import main
from mlecourse.start import FIRST_LESSON, NOTEBOOKS

# Seconds, enough for a busy machine. Each wait also ends on the faults that could hold it up.
PATIENCE = 120
TRACKER = "lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
PIXELS = """image => {
    if (!image.complete || !image.naturalWidth) return null;
    const canvas = document.createElement("canvas");
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas.toDataURL();
}"""


def show_every_cell(config):
    """By default JupyterLab draws only the cells in view, and the tests look at them all."""
    (config / TRACKER).parent.mkdir(parents=True)
    (config / TRACKER).write_text(json.dumps({"windowingMode": "none"}), encoding="utf-8")


def choose(page, menu, item):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(".lm-Menu").get_by_text(item, exact=True).click()


def run_all(page, path):
    cells = nbformat.read(path, as_version=4).cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    # Before the kernel has started, Run All only clears the outputs.
    page.get_by_text("(ipykernel) | Idle").wait_for()
    # The saved outputs would look like a finished run.
    choose(page, "Edit", "Clear Outputs of All Cells")
    finished = page.locator(".jp-Notebook:visible .jp-InputPrompt", has_text=f"[{len(code)}]")
    finished.wait_for(state="detached")

    choose(page, "Run", "Run All Cells")
    errors = page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')
    finished.or_(errors).first.wait_for(state="attached")
    assert errors.all_inner_texts() == []
    return code


def run_lesson_one(page):
    """Run every cell, then drag a slider and see its picture change."""
    sliders = sum("plots.slider(" in source for source in run_all(page, NOTEBOOKS / FIRST_LESSON))
    assert sliders > 0
    pictures = page.locator("img.widget-image")
    broken = page.locator(".jupyter-widgets-error-widget").or_(
        page.get_by_text("Error displaying widget")
    )
    pictures.nth(sliders - 1).or_(broken).first.wait_for(state="attached")
    assert broken.count() == 0, "JupyterLab could not draw a widget"
    assert pictures.count() == sliders

    widget = page.locator(".jp-OutputArea-output", has=page.locator(".noUi-handle")).first
    picture = widget.locator("img.widget-image").element_handle()
    one, two = (track.bounding_box() for track in widget.locator(".noUi-base").all())
    assert (one["x"], one["width"]) == (two["x"], two["width"]), "the tracks do not line up"
    assert one["y"] < two["y"] < picture.bounding_box()["y"]
    before = page.wait_for_function(PIXELS, arg=picture).json_value()
    handle = widget.locator(".noUi-handle").first
    handle.hover()
    track = widget.locator(".noUi-base").first.bounding_box()
    towards = 0.9 if handle.bounding_box()["x"] < track["x"] + track["width"] / 2 else 0.1
    page.mouse.down()
    page.mouse.move(track["x"] + towards * track["width"], track["y"], steps=4)
    page.mouse.up()
    outcome = f"""([image, before]) => document.querySelector("pre[role=alert]")?.textContent
        || (![null, before].includes(({PIXELS})(image)) && "redrawn")"""
    assert page.wait_for_function(outcome, arg=[picture, before]).json_value() == "redrawn"


def save(page):
    with page.expect_response(lambda sent: sent.request.method == "PUT" and "contents" in sent.url):
        page.keyboard.press("Control+s")


def answered_handout(assignment, student, answer):
    """The handout of an assignment of exercise 2.3, filled in but not yet run."""
    if not assignment.exists():
        assert main(["assign", str(assignment), "--exercises", "2.3"]) == 0
    notebook = nbformat.read(assignment / "handout.ipynb", as_version=4)
    for cell in notebook.cells:
        cell.source = cell.source.replace('student_id = ""', f'student_id = "{student}"')
        cell.source = cell.source.replace("answer = ...", f"answer = {answer}")
    return notebook


def scores(assignment, *notebooks):
    assert main(["grade", str(assignment), *map(str, notebooks)]) == 0
    with (assignment / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: float(row["score"]) for row in csv.DictReader(file)}
