"""Students' text stays text, in pages, spreadsheets and file names."""

import csv
import re
import shutil
from pathlib import Path

import openpyxl
import pytest

from mlecourse.classroom.exam import exam
from mlecourse.classroom.grading import grade
from mlecourse.classroom.pages import file_stem

MARKUP = "<script>document.title = 'ran'</script><b id='typed'>"


def test_pages_show_markup_as_typed(course, student, browser):
    course.hand_in("a.ipynb", student('"<i>&1"', name=MARKUP, q5=f"answer = {MARKUP!r}"))
    course.hand_in("b.ipynb", student('"s2"', q1="answer = given.x.var(ddof=1)", q3="answer = 9"))
    course.grade({"s2": ""})
    tab = browser.new_page()
    tab.goto((course.folder / "words.html").as_uri())
    assert tab.inner_text("body").count(MARKUP) == 2
    tab.goto((course.folder / "summary.html").as_uri())
    bars = tab.locator(".bar").first.locator("span").all()
    assert [bar.get_attribute("title") for bar in bars] == ["full marks", "a usual mistake"]
    assert "q.1\tYou divided by n - 1.\t1" in tab.inner_text("body")
    tab.get_by_role("link", name="<i>&1").click()
    assert tab.inner_text("body").count(MARKUP) == 2
    assert tab.locator("#typed, script, i").count() == 0


@pytest.mark.parametrize("name", ["hw", "hwzh"])
def test_feedback_on_a_phone(tmp_path, browser, name):
    shutil.unpack_archive(Path(__file__).parent / "format1" / "term.zip", tmp_path)
    grade(tmp_path / name)
    tab = browser.new_page(viewport={"width": 360, "height": 700})
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    for page in ("summary.html", "words.html", "feedback/0042.html"):
        tab.goto((tmp_path / name / page).as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
        assert not re.search(r"\$|\\[a-z]|given\.", tab.inner_text("body"))
    assert len(asked) == 3
    handed_in = (tmp_path / f"{name}-in" / "first" / "b.ipynb").read_text(encoding="utf-8")
    first, _second, formula, *_rest = tab.locator("section").all()
    assert (
        re.search(r"given\.hits = (\d+)", handed_in)[1]
        in first.locator(".prose").first.inner_text()
    )
    assert formula.locator("dd").first.inner_text() == "S/n"
    top, bottom = formula.locator("dd mfrac > *").all()
    assert (top.text_content(), bottom.text_content()) == ("n", "S")
    assert top.bounding_box()["y"] < bottom.bounding_box()["y"]
    assert formula.locator("details[open] mtable").count() == 1


def test_no_formula_scrolls_sideways_on_a_phone_and_none_shows_twice(tmp_path, browser):
    exam(tmp_path, lessons="1,7,9,16,P")
    tab = browser.new_page(viewport={"width": 340, "height": 700})
    tab.goto((tmp_path / "key-A.html").as_uri())
    wide = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.textContent)"
    assert tab.locator(".prose, div.math").evaluate_all(wide) == []
    assert tab.locator(".cut:visible").count() > 100
    assert tab.locator(".cut + math:visible").count() == 0
    tab.set_viewport_size({"width": 900, "height": 700})
    assert tab.locator(".cut:visible").count() == 0


def test_formulas_stay_text_and_ids_stay_inside(course, student):
    course.hand_in("@a.ipynb", student('"../../up"', name="=1+1", q5="answer = '-x;=2+2'"))
    course.hand_in("b.ipynb", student('"+44"', name="#N/A"))
    assert course.grade()["../../up"]["name"] == "'=1+1"
    for name in ("grades", "words", "notebooks"):
        for delimiter in ",;":
            rows = csv.reader(course.page(f"{name}.csv").splitlines(), delimiter=delimiter)
            assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    book = openpyxl.load_workbook(course.folder / "grades.xlsx")
    assert {cell.data_type for sheet in book for row in sheet for cell in row} <= {"s", "n"}
    pages = {page.parent for page in course.folder.parent.rglob("*~*.html")}
    assert pages == {course.folder / "feedback"}


def test_file_names_are_distinct_and_portable():
    ids = ["a/b", "a\\b", "a_b", "a:b", "..", ".", "NUL", "com1", "x" * 99, "x" * 100, "张三"]
    stems = list(map(file_stem, ids))
    assert len(set(stems)) == len(ids)
    assert not any(set(stem) & set("/\\:.") or stem in ("nul", "com1") for stem in stems)
