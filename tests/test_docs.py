"""The reference pages say what the package does."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mlecourse as mle
from mlecourse.data.shipped import FILES
from mlecourse.families import FAMILIES, get_family
from tools.course import ROOT

REFERENCE = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page",
    [
        "reference.md",
        "derive.md",
        "own-families.md",
        "own-likelihoods.md",
        "regression-and-mixtures.md",
        "reading-files.md",
    ],
)
def test_examples_run_with_nothing_else_imported(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"height": [1.2, 3.4]}).to_excel("plants.xlsx", index=False)
    wells = {"lead": ["<5", 7, 9, 12, 8], "depth": [10, 12, 20, 30, 22], "district": [*"abaab"]}
    pd.DataFrame(wells).to_csv("wells.csv", index=False)
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_a_tools_command_names_its_environment():
    for page in (ROOT / "docs").glob("*.md"):
        assert not re.search(r"^(python|pytest) ", page.read_text(encoding="utf-8"), re.M), page


def test_every_public_name_and_data_set_is_listed():
    plots = [name for name in mle.plots.__all__ if name.islower()]
    missing = [
        name for name in [*mle.__all__, *plots, *FILES] if not re.search(rf"`{name}\b", REFERENCE)
    ]
    assert missing == []


@pytest.mark.parametrize("name", FAMILIES)
def test_the_table_of_families_gives_scipy_the_same_distribution(name):
    row = re.search(rf"^\| `{name}` \|(.*)\|$", REFERENCE, re.MULTILINE)[1].split("|")
    names, _values, in_scipy, _in_r = (cell.strip(" `") for cell in row)
    family = get_family(name)
    assert tuple(names.removesuffix(" (always fixed)").split(", ")) == family.names
    assert family.discrete or family.log_survival is not None
    params = dict(zip(family.names, (0.3, 7, 1.6)))
    x = mle.simulate(name, 20, seed=1, **params)
    peer = eval(in_scipy, vars(stats) | {"exp": np.exp} | params)
    expected = (peer.logpmf if family.discrete else peer.logpdf)(x).sum()
    assert mle.loglik(name, x, **params) == pytest.approx(expected, rel=1e-10)
