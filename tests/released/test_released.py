"""Learners keep their copies of released notebooks, so those must run on today's package.

0.1.0.json.xz has the code cells of that release's lessons and solutions, of one lesson and its
solutions in Chinese, and every cell of one exercise notebook.
"""

import ast
import json
import lzma
import shutil
from pathlib import Path

import matplotlib
import pytest
from matplotlib import pyplot

import mlecourse as mle
from mlecourse.start import NOTEBOOKS, copy_course

RELEASED = json.loads(lzma.decompress(Path(__file__).with_name("0.1.0.json.xz").read_bytes()))


def show(value):
    for method in ("__repr__", "_repr_html_", "_repr_latex_", "_repr_markdown_"):
        getattr(value, method, str)()


@pytest.fixture
def verdicts(tmp_path, monkeypatch):
    """A notebook's surroundings, where figures are built but, to save time, not painted."""
    shutil.copy(NOTEBOOKS / "strikes.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("mlecourse.display.output.to_png", lambda pixels: b"")
    monkeypatch.setattr("matplotlib.figure.Figure.draw", lambda figure, renderer: None)
    given, check = [], mle.check
    monkeypatch.setattr(mle, "check", lambda *answer: given.append(check(*answer)) or given[-1])
    with matplotlib.rc_context():
        yield given
    pyplot.close("all")
    mle.practise()


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_notebook_runs(name, verdicts):
    names = {"display": show}
    for cell in RELEASED[name]:
        if cell["cell_type"] == "code":
            *statements, last = ast.parse(cell["source"]).body
            if isinstance(last, ast.Expr):  # a notebook shows it
                last = ast.parse(f"display({ast.unparse(last)})").body[0]
            exec(compile(ast.Module([*statements, last], []), name, "exec"), names)
    if "solutions" in name:
        assert {verdict.status for verdict in verdicts} - {"written"} == {"right"}


def test_a_folder_made_by_the_first_release_is_refreshed(tmp_path):
    place = "exercises/02_discrete_case.ipynb"
    (tmp_path / ".mlecourse-language").write_text("en")
    (tmp_path / "exercises").mkdir()
    (tmp_path / place).write_text(json.dumps({"cells": RELEASED[place]}))
    (tmp_path / "02_discrete_case.ipynb").write_text(json.dumps({"cells": RELEASED[place][:3]}))
    changes = copy_course(tmp_path, "en")
    assert (changes.refreshed, changes.outdated) == ([place], ["02_discrete_case.ipynb"])
    assert (tmp_path / place).read_bytes() == (NOTEBOOKS / place).read_bytes()
