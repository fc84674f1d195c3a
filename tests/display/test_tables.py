import math

import numpy as np
import pandas as pd
import pytest

from mlecourse import plots
from mlecourse.tables import Table, as_html, as_text


def result(header, *rows, title="", notes=()):
    return Table(title, header, rows, notes)


@pytest.mark.parametrize(
    ("estimate", "error", "shown"),
    [
        (0.7, 0.144914, "0.7000 0.1449"),
        (299852.4, 7.8614, "299852.40 7.861"),
        (1900000000.06, 0.0031, "1900000000.0600 0.003100"),
        (3.2e-12, 1.25e-13, "3.200e-12 1.250e-13"),
        (1.000000123e15, 2e6, "1.0000001230e+15 2000000.00"),
        (-3e-17, 0.5, "0 0.5000"),
        (0.99999999999, 0.1, "1.000 0.1000"),
        (math.inf, math.nan, "inf -"),
        (12, None, "12 -"),
    ],
)
def test_an_estimate_keeps_its_useful_digits(estimate, error, shown):
    text = as_text(result(["estimate", "standard error"], [estimate, error]))
    assert text.split("\n")[1].split() == shown.split()


def test_close_limits_are_told_apart_without_a_standard_error():
    text = as_text(result([], [1900000000.0012, 1900000000.0031]))
    assert text.split() == ["1900000000.0012", "1900000000.0031"]


def test_chinese_lines_up():
    text = as_text(
        result(["参数", "估计值"], ["mu", 1.5], ["标准差", 20], title="拟合", notes=["注"])
    )
    assert text.split("\n") == ["拟合", "参数    估计值", "mu       1.500", "标准差      20", "注"]


def test_text_stays_text_in_html():
    page = as_html(result(["<h>"], ["<c>"], title="<t>", notes=["<n>"]))
    assert all(f"&lt;{name}&gt;" in page and f"<{name}>" not in page for name in "hctn")


def test_a_plain_table(outputs):
    columns = {
        "n": np.array([10, 2000]),
        "tie": pd.Series([0.0625 + 1e-17, 0.0625 - 1e-17], index=[5, 3]),
        "zero": [-1e-17, 1.0],
        "L": [2.5e-61, math.nan],
        "share": [0.987, 1],
        "ok": np.array([True, False]),
    }
    plots.table(columns, digits=[3, 3, 2, 3, ".1%", 0])
    assert [line.split() for line in repr(outputs[0][0]).split("\n")[1:]] == [
        ["10", "0.062", "0.00", "2.50e-61", "98.7%", "yes"],
        ["2000", "0.062", "1.00", "-", "100.0%", "no"],
    ]


def test_a_bad_table_is_refused():
    with pytest.raises(ValueError, match=r"\[2, 1\]"):
        plots.table({"a": [1, 2], "b": [1]})
    with pytest.raises(ValueError, match="digits has 2"):
        plots.table({"a": [1]}, digits=[1, 2])
    with pytest.raises(ValueError, match="at most 1000"):
        plots.table({"a": range(2000)})
