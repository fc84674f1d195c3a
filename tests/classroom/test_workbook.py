"""What the instructor types, and what spreadsheets do to it."""

import datetime
import os
import shutil
import subprocess

import openpyxl
import pytest
from openpyxl.comments import Comment

LONG = "202700001234567891"


@pytest.fixture
def graded(course):
    for student in ("s1", "007", LONG):
        course.hand_in(f"{student}.ipynb", course.written(student, words="=1+1\n很好,  σ"))
    course.grade({"s1": "Åsa", "007": "Bond", LONG: "Li", "s9": "Away"})
    return course


def scores(course):
    return [row["score"] for row in course.grade().values()]


def test_marks_for_words_join_the_totals_and_survive(graded):
    graded.type("words", "s1", {"mark": 2.5, "comment": '- say "why"; 很好, σ'})
    for _run in range(2):
        assert graded.brief()["s1"] == ("7.5", "ok")
        assert "- say &#34;why&#34;; 很好, σ" in graded.page("feedback/s1.html")
    for name in ("words.csv", "grades.csv", "grades.xlsx"):
        (graded.folder / name).unlink()
    assert scores(graded) == ["7.5", "5", "5", ""]


def test_a_round_trip_through_libreoffice(graded, tmp_path):
    if not (soffice := shutil.which("soffice")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LibreOffice is not on the PATH")
    graded.type("words", "007", {"mark": "=1+0.5", "comment": "很好, σ"})
    graded.type("grades", "s1", {"percent": "=B2/C2"})
    with graded.workbook() as book:
        book.create_sheet("mine")["A1"] = "=SUM(grades!B2:B5)"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = [soffice, profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path]
    subprocess.run([*convert, graded.folder / "grades.xlsx"], check=True, capture_output=True)
    assert (
        openpyxl.load_workbook(tmp_path / "grades.xlsx", data_only=True)["mine"]["A1"].value == 15
    )
    shutil.move(tmp_path / "grades.xlsx", graded.folder / "grades.xlsx")
    grades = graded.grade()
    assert {key: row["score"] for key, row in grades.items()} == {
        "s1": "5",
        "007": "6.5",
        LONG: "5",
        "s9": "",
    }
    assert "now kept: 2." in graded.report and "Formulas under 'percent'" in graded.report
    assert "很好, σ" in graded.page("feedback/007.html")
    assert openpyxl.load_workbook(graded.folder / "grades.xlsx")["mine"]["A1"].data_type == "f"


def test_adjusting_and_undoing(graded):
    graded.type("grades", "s1", {"ex q.1": "0,5"})
    graded.type("grades", "007", {"score": 4, "comment": "late"})
    graded.type("grades", LONG, {"ex q.1": 1, "score": 4})
    graded.type("grades", "s9", {"score": 6})
    assert scores(graded) == scores(graded) == ["3.5", "4", "4", "6"]
    for student in ("s1", "007", LONG):
        graded.type("words", student, {"mark": 1})
    assert scores(graded) == ["4.5", "4", "5", "6"]
    graded.type("grades", "s1", {"ex q.1": None})
    graded.type("grades", "007", {"score": None})
    assert scores(graded) == ["6", "6", "5", "6"]


@pytest.mark.parametrize(
    ("typed", "style", "score"),
    [(-0.1, "0%", "4.2"), ("-10%", "@", "4.2"), ("－２", "@", "3"), ("−1,5", "@", "3.5")],
)
def test_a_penalty_is_read_as_it_was_meant(graded, typed, style, score):
    with graded.workbook() as book:
        column = [cell.value for cell in book["grades"][1]].index("adjustment") + 1
        book["grades"].cell(2, column, typed).number_format = style
    assert scores(graded)[0] == score
    assert ("read as -0.8 points, of 8" in graded.report) == (score == "4.2")


def test_sorted_rows_and_ids_made_into_numbers(graded):
    with graded.workbook() as book:
        header, *rows = map(list, book["words"].values)
        book["words"].delete_rows(2, 3)
        for row, student, mark in zip(rows[::-1], [float(LONG), 7, "s1"], [3, 1.5, 0]):
            book["words"].append([row[0], student, *row[2:4], mark, *row[5:]])
        book["words"].insert_rows(1, 2)
        book["words"]["A1"] = "Homework 1"
    assert scores(graded) == ["5", "6.5", "8", ""]
    assert "no student's row: row 1 of the sheet 'words'" in graded.report


def test_an_old_copy_saved_over_the_new_one(graded):
    old = (graded.folder / "grades.xlsx").read_bytes()
    graded.type("words", "007", {"mark": 3})
    graded.hand_in("new.ipynb", graded.written("s1", time=9, wrong=["q.1"], words="Other."))
    assert scores(graded) == ["3", "8", "5", ""]
    (graded.folder / "grades.xlsx").write_bytes(old)
    graded.type("words", "s1", {"mark": 2})  # for the answer that the old copy shows
    assert scores(graded) == ["3", "8", "5", ""]
    assert graded.grade()["s1"]["status"] == "mark_again"


def test_nothing_typed_is_lost(graded):
    graded.type("grades", "s1", {"details": "rang me", "status": "excused", "name": "Åsa Berg"})
    graded.type("grades", "007", {"seat": "02", "due": datetime.datetime(2027, 3, 1)})
    graded.type("words", LONG, {"second mark": 1.5})
    with graded.workbook() as book:
        book["notebooks"]["B2"].comment = Comment("Ask about this.", "me")
        book["grades"]["Z4"] = "out here"
        book["grades"].append(["paper", 7])
        book["grades"].append(["Mean", 5])
        book.create_sheet("My notes", 0)["A1"] = "考试 σ"
    before = (graded.folder / "grades.xlsx").read_bytes()
    graded.grade()
    assert "moved to the column 'notes'" in graded.report and "row 7 of" in graded.report
    assert [path.read_bytes() for path in (graded.folder / "backups").iterdir()] == [before]
    graded.hand_in("new.ipynb", graded.written(LONG, time=9, words="Other."))
    grades = graded.grade()
    assert grades["s1"]["notes"] == "status: excused | name: Åsa Berg | details: rang me"
    assert (grades["007"]["seat"], grades["007"]["due"]) == ("02", "2027-03-01")
    assert (grades[LONG]["(Z)"], grades["paper"]["score"]) == ("out here", "7")
    assert graded.rows("words.csv")[2]["second mark"] == "1.5"
    assert graded.rows("notebooks.csv")[0]["notes"] == "Ask about this."
    assert openpyxl.load_workbook(graded.folder / "grades.xlsx")["My notes"]["A1"].value == "考试 σ"
    assert "rang me" not in graded.page("feedback/s1.html")
    graded.type("grades", "007", {"seat": None})
    assert "seat" not in graded.grade()["007"]


@pytest.mark.parametrize("name", ["words.csv", "grades.csv", "feedback/s1.html"])
def test_an_edited_output_is_kept_and_reported(graded, name):
    (graded.folder / name).write_bytes(b"s1,3,??")
    assert scores(graded) == ["5", "5", "5", ""]
    (copy,) = (graded.folder / "backups").iterdir()
    assert copy.read_bytes() == b"s1,3,??"
    assert f"{name} was edited" in graded.report and str(copy) in graded.report


@pytest.mark.parametrize(
    ("sheet", "cells", "message"),
    [
        ("words", {"mark": datetime.datetime(2027, 5, 1)}, "row 2 of .* has '2027-05-01'"),
        ("words", {"mark": 30}, "The most is 3"),
        ("words", {"mark": 1, "key": None}, "has no key"),
        ("words", {"mark": "=1+1"}, "Give a number"),
        ("grades", {"score": -1}, "Take points off under"),
        ("grades", {"student": "s9"}, "change its id on the sheet 'notebooks'"),
        ("grades", {"Score": 1}, "two columns called 'Score'"),
        ("notebooks", {"counts": "no"}, "Type 'yes', or nothing"),
    ],
)
def test_a_doubtful_edit_stops_grading_and_is_left_as_it_is(graded, sheet, cells, message):
    graded.type(sheet, "s1", cells)
    before = graded.snapshot()
    with pytest.raises(ValueError, match=message):
        graded.grade()
    assert graded.snapshot() == before


def test_two_sheets_that_disagree(graded):
    graded.type("words", "s1", {"mark": 1})
    graded.type("grades", "s1", {"ex q.5": 2})
    with pytest.raises(ValueError, match="two values"):
        graded.grade()


def test_a_renamed_sheet_or_a_damaged_workbook(graded):
    with graded.workbook() as book:
        book["words"].title = "essays"
    with pytest.raises(ValueError, match="'essays' .* its name back, 'words'"):
        graded.grade()
    (graded.folder / "grades.xlsx").write_bytes(b"student,score")
    with pytest.raises(ValueError, match="not a readable workbook"):
        graded.grade()


def test_a_sheet_that_is_open(graded, monkeypatch):
    lock = graded.folder / "~$grades.xlsx"
    lock.touch()
    with pytest.raises(ValueError, match="save and close"):
        graded.grade()
    lock.unlink()
    real = type(lock).open

    def as_on_windows(path, mode="r", *args, **kwargs):
        if path.name == "grades.csv" and mode != "rb":
            raise PermissionError(13, "in use")
        return real(path, mode, *args, **kwargs)

    monkeypatch.setattr(type(lock), "open", as_on_windows)
    with pytest.raises(ValueError, match="open in Excel"):
        graded.grade()


def test_the_workbook_is_not_overwritten_when_the_marks_are_gone(graded):
    (graded.folder / "marks.json").unlink()
    with pytest.raises(ValueError, match="marks.json is gone"):
        graded.grade()
