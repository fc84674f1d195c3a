import datetime
import re
import zipfile

import numpy as np
import openpyxl
import pytest

from mlecourse import InvalidDataError, read_column, read_table
from mlecourse.data import cells, tables

PLAIN = "id,name,height\n007,Ann,1.5\n008,Bob,1234.25\n010,Cy,-3\n"
TABLE = {"id": ["007", "008", "010"], "name": ["Ann", "Bob", "Cy"], "height": [1.5, 1234.25, -3]}
GERMAN = PLAIN.replace(",", ";").replace(".", ",")


@pytest.fixture
def save(tmp_path):
    def saved(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return tmp_path / "table.csv"

    return saved


@pytest.fixture
def workbook(tmp_path):
    def saved(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            for cell in sheet["A"]:
                cell.number_format = "000"
        book.save(tmp_path / "table.xlsx")
        return tmp_path / "table.xlsx"

    return saved


FORMS = {
    "plain": PLAIN,
    "crlf": PLAIN.replace("\n", "\r\n"),
    "doubled cr": PLAIN.replace("\n", "\r\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "tabs": PLAIN.replace(",", "\t"),
    "spaces": PLAIN.replace(",", " , "),
    "quoted": re.sub(r"[^,\n]+", r' "\g<0>" ', PLAIN),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\u202f234"),
    "thousands commas": PLAIN.replace("1234.25", '"1,234.25"'),
    "typeset": PLAIN.replace("-3", "−３"),
    "sep line": "sep=;\n" + GERMAN,
    "title": "Heights, 2026\n\n" + PLAIN,
    "padded title": "Heights,,\n,,\n" + PLAIN,
    "labelled title": "Course:,Statistics\nYear:,2026\n" + PLAIN,
    "comment": "# by hand, twice, in cm\n" + PLAIN,
    "empty rows": "\n" + PLAIN.replace("\n", "\n,,\n\n"),
    "empty columns": re.sub(r"(?m)^.+$", r",\g<0>,", PLAIN),
    "protected zeros": re.sub(r"0\d\d", r'="\g<0>"', PLAIN),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_table(save, form):
    path = save(FORMS[form])
    assert read_table(path).to_dict("list") == TABLE
    assert read_column(path, " Height").tolist() == TABLE["height"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("rows", [1, 40])
def test_chinese_roster(save, encoding, rows):
    path = save("概率论名单\r\n学号,姓名\r\n" + "0021,王堃\r\n" * rows, encoding)
    assert read_table(path, text=True).to_dict("list") == {
        "学号": ["0021"] * rows,
        "姓名": ["王堃"] * rows,
    }


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Müller", "cp1252"), ("学生乙", "gbk"), ("學生甲", "big5"), ("Первый", "cp1251")],
)
def test_an_encoding_is_asked_for_and_never_guessed(save, name, encoding):
    path = save("x,name\n" + "1,Student One\n" * 30 + f"2,{name}\n", encoding)
    with pytest.raises(InvalidDataError, match="not text in utf-8.*encoding="):
        read_table(path)
    with pytest.raises(InvalidDataError, match="not text in klingon"):
        read_table(path, encoding="klingon")
    assert read_table(path, encoding=encoding)["name"].iloc[-1] == name
    assert read_column(path, "x", encoding=encoding).sum() == 32


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("h w\n170 120\n165 135\n", {"h": [170, 165], "w": [120, 135]}),
        ("My data\n\n   h    w \n 1,5  120\n  16    5\n", {"h": [1.5, 16], "w": [120, 5]}),
        ('who h\n"A B" 1.5\n"C D" 2\n', {"who": ["A B", "C D"], "h": [1.5, 2]}),
        ("pay\n170 120\n165 135\n", {"pay": [170120, 165135]}),
        ("full name\nAnn Lee\nBo Ray\n", {"full name": ["Ann Lee", "Bo Ray"]}),
        ("body height\n12 cm\n13 cm\n", {"body height": ["12 cm", "13 cm"]}),
        ("id,pot no\n1,pot 5\n2,pot 6\n", {"id": [1, 2], "pot no": ["pot 5", "pot 6"]}),
        (",h\n0,12.5\n1,13\n", {"(1)": [0, 1], "h": [12.5, 13]}),
        (",h\n0,12\n1,13\n", {"(1)": [0, 1], "h": [12, 13]}),
        ('"","h"\n"1",12.5\n"2",13\n', {"(1)": [1, 2], "h": [12.5, 13]}),
        ('"h"\n"1" 12.5\n"2" 13\n', {"(1)": [1, 2], "h": [12.5, 13]}),
        ("who,2019,all\na,1,3\nb,2,5\n", {"who": ["a", "b"], "2019": [1, 2], "all": [3, 5]}),
        ("x1,x2\na1,1\na2,2\n", {"x1": ["a1", "a2"], "x2": [1, 2]}),
        ("sep=;\nx\n1,5\n2,5\n", {"x": [1.5, 2.5]}),
    ],
)
def test_spaces_and_unnamed_columns(save, text, table):
    assert read_table(save(text)).to_dict("list") == table


@pytest.mark.parametrize(
    "text",
    [
        "14, 1\n23, 0\n",
        "14 1\n23 0\n",
        "a,1\nb,2\n",
        "1,NA\n2,3\n",
        "<5,1\n7,3\n8,2\n",
        "12 cm\n9 cm\n",
        "s01,Al\ns02,Bo\n",
    ],
)
def test_a_row_of_data_never_becomes_the_header(save, text):
    with pytest.raises(InvalidDataError, match="no header: row 1"):
        read_table(save(text))


@pytest.mark.parametrize("ids", ["123", "abc"])
@pytest.mark.parametrize(
    "form", ["Total,39\n{}", "{}Mean,13\nSD,1", "{}Average height,13", "{}S.D.,1", "{}平均值,13"]
)
def test_a_summary_is_not_data(save, form, ids):
    rows = "".join(f"{name},{value}\n" for name, value in zip(ids, [12, 13, 14]))
    path = save("id,h\n" + form.format(rows))
    assert read_column(path, "h", skip_invalid=True).tolist() == [12, 13, 14]


@pytest.mark.parametrize(
    "names", ["Ann Bo Max", "SC SD TN", "total hdl total", "Min Mean_Girls Up"]
)
def test_a_name_is_not_a_summary(save, names):
    path = save("who,h\n" + "".join(f"{name},1\n" for name in names.split()))
    assert read_column(path, "h").tolist() == [1, 1, 1]


LATE_CELLS = ["7", "007", "", "NA", "nan", "inf", "1_0", "1e-30", "0.1234567890123456789", "9" * 17]
LATE_CELLS += ['"1,5"', '"a\nb"', '"3', "3,4", "3\n", "１２", " 5 ", "True", "0x1f"]


@pytest.mark.parametrize("cell", LATE_CELLS)
@pytest.mark.parametrize("row", ["a,{},1.5", "{},1,1.5"])
@pytest.mark.parametrize("marks", [",.", ";,"])
def test_the_fast_parsers_change_nothing(save, monkeypatch, marks, row, cell):
    def outcome():
        try:
            table = read_table(path)
        except InvalidDataError as error:
            return str(error)
        return table.dtypes.to_dict(), table.to_csv()

    text = "who,n,x\n" + "a.b,1,0.25\n" * 300 + row.format(cell) + "\nb,2,3\n"
    path = save(text.translate(str.maketrans(",.", marks)))
    fast = outcome()
    monkeypatch.setattr(cells, "regular_columns", lambda *arguments: [])
    monkeypatch.setattr(tables, "at_once", lambda column, mark: column)
    assert outcome() == fast


@pytest.mark.parametrize("marks", [",.", ";,"])
@pytest.mark.parametrize("last", ["", "a,1,\n", "a,1,NA\n"])
def test_a_clean_file_is_read_exactly_and_not_cell_by_cell(save, monkeypatch, marks, last):
    values = np.random.default_rng(1).normal(size=300) * np.logspace(-30, 10, 300)
    rows = "".join(f"a,1,{np.format_float_positional(x, trim='0')}\n" for x in values)
    path = save(f"who,n,x\n{rows}{last}".translate(str.maketrans(",.", marks)))
    monkeypatch.delattr("mlecourse.data.layout._columns")
    assert read_column(path, "x", skip_invalid=True).tolist() == values.tolist()


def test_text_keeps_every_cell_and_the_index_is_the_files_row(save):
    path = save("Term,Spring\nID,Name\n\n12,NA\n1.50,\n")
    table = read_table(path, text=True, expect=["id"])
    assert table.to_dict("index") == {4: {"ID": "12", "Name": "NA"}, 5: {"ID": "1.50", "Name": ""}}


def test_types(save):
    table = read_table(save("a,b,c,d\n1,1,x,12345678901234567\n2,n/a,,2\n"))
    assert [table[name].dtype.kind for name in "ab"] == ["i", "f"]
    assert table["c"].isna().tolist() == [False, True]
    assert table["d"][2] == "12345678901234567"


def test_workbook(workbook):
    rows = [
        ["Heights"],
        [],
        list(TABLE),
        [7, "Ann", 1.5],
        [8, "Bob", 1234.25],
        [],
        [10, "Cy", "-3"],
    ]
    path = workbook(
        notes=[["Made by hand"], ["in May"]], data=rows, more=[["x", "y"], ["a", 1.234]]
    )
    assert read_table(path).to_dict("list") == TABLE
    assert read_table(path).index.tolist() == [4, 5, 7]
    assert read_column(path, "y", sheet="more").tolist() == [1.234]
    with pytest.raises(InvalidDataError, match="notes, data, more"):
        read_table(path, sheet="Data1")


def test_a_workbooks_cells_as_text(tmp_path):
    shown = {
        "9123456789012345": "9123456789012345",
        datetime.date(2026, 1, 2): "2026-01-02 00:00:00",
        datetime.time(3, 4): "03:04:00",
        True: "True",
        "#N/A": "#N/A",
        0.1: "0.1",
    }
    book = openpyxl.Workbook()
    for row in [["who", "x"], *(["a", value] for value in shown)]:
        book.active.append(row)
    book.active["B2"].data_type = "n"  # a number, with more digits than a double holds
    book.save(tmp_path / "table.xlsx")
    assert read_table(tmp_path / "table.xlsx", text=True)["x"].tolist() == [*shown.values()]
    book.active["XFD1048576"] = 1
    book.save(tmp_path / "table.xlsx")
    with pytest.raises(InvalidDataError):
        read_table(tmp_path / "table.xlsx")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x\n1,5\n2\n3,25\n", [1.5, 2, 3.25]),
        ("x\n1.234\n2.500\n", [1.234, 2.5]),
        ("x\n1,234\n0,5\n", [1.234, 0.5]),
        ("x;y\n1.234;0,5\n", [1234]),
        ("x;y\n1.234;0.5\n", [1.234]),
        ("Heights\nx\n007\n1e-3\n\n\n", [7, 0.001]),
        ("# of kids,x\n1,2\n", [2]),
    ],
)
def test_numbers_that_the_file_settles(save, text, values):
    assert read_column(save(text), "x").tolist() == values


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [
        ("x\n1,234\n", 1234, 1.234),
        ('x,y\n"1,234",a\n', 1234, 1.234),
        ("x;y\n1.234;a\n", 1.234, 1234),
        ('x,y\n1.234,"1,2"\n', 1.234, 1234),
    ],
)
def test_an_ambiguous_number_is_not_guessed(save, text, point, comma):
    path = save(text)
    with pytest.raises(InvalidDataError, match="row 2 .*1.234.*decimal="):
        read_table(path)
    assert read_column(path, "x", decimal=".").tolist() == [point]
    assert read_column(path, "x", decimal=",").tolist() == [comma]


def test_blank_cells_of_one_column_do_not_vanish(save, workbook):
    for path in (save("x\n1\n\n2\n"), workbook(data=[["x"], ["1"], [], ["2"]])):
        np.testing.assert_array_equal(read_table(path)["x"], [1, np.nan, 2])
        with pytest.raises(InvalidDataError, match=r"row 3 \(blank\)"):
            read_column(path, "x")
    assert read_table(save('x\n1\n""\n'))["x"].isna().tolist() == [False, True]
    assert read_table(save("x\nbroken\n1\n2\n"))["x"].tolist() == ["broken", "1", "2"]


@pytest.mark.parametrize(
    ("first", "second", "unit"),
    [
        ("-1.5%", "1200 %", "%"),
        ("-1,5 cm", "1.200 cm", "cm"),
        ("-$1.50", "$1,200", "$"),
        ("-1.5 m2", "1200 m2", "m2"),
        ("-1.5元", "1200元", "元"),
    ],
)
def test_a_unit_that_every_number_has_is_named_and_removed(save, capsys, first, second, unit):
    path = save(f"who;x\na;{first}\nb;{second}\n")
    assert read_column(path, "x").tolist() == [-1.5, 1200]
    assert f"are in {unit!r}" in capsys.readouterr().out
    assert read_table(path)["x"].tolist() == [first, second]


@pytest.mark.parametrize("text", ["x\n1%\n2%\n3%\n", "Yields\n\nx\n1 kg\n2 kg\n3 kg\n"])
def test_one_column_with_a_unit(save, text):
    assert read_column(save(text), "x").tolist() == [1, 2, 3]


def test_unusable_cells_are_reported_by_row(save, capsys):
    path = save("Trial\n\nwho,x\na,1\nb,\nc,<5\nd,inf\ne,2\nTotal,3\n")
    report = "row 5 (blank), row 6 ('<5'), row 7 ('inf'), row 9 (a summary, 'Total')"
    with pytest.raises(InvalidDataError, match=re.escape(report)):
        read_column(path, "x")
    assert read_column(path, "x", skip_invalid=True).tolist() == [1, 2]
    assert report in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        (PLAIN, "hieght", "no column 'hieght'. Its columns are: 'id', 'name', 'height'"),
        (PLAIN, "name", "holds no numbers"),
        ("x,x\n1,2\n", "x", "several columns"),
        ("x\n", "x", "holds no numbers"),
        ("\n\n", "x", "is empty"),
        ("1.5\n2.5\n", "x", "no header"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "x", "row 3 .* more cells"),
        ('x,y\n1,"a\n2,b\n', "x", "row 2 .* quotation mark"),
        ("PK\x03\x04 cut short", "x", "not a readable"),
        ("h cm w kg\n170 120\n165 135\n", "h", "row 2 .* fewer"),
        ("%PDF-1.7", "x", "not a readable"),
        ("x\n\0\1\2\3", "x", "not a readable"),
        ("x\n12 cm\n1.5 m\n", "x", "holds no numbers.*'12 cm', '1.5 m'"),
        ("x\n12\n13\n1.5 m\n", "x", r"row 4 \('1.5 m'\)"),
        ("x\n12 cm\n13 cm\n<5 cm\n", "x", r"row 4 \('<5 cm'\)"),
        ("x\n1\n2\n(0.5)\n", "x", r"row 4 \('\(0.5\)'\)"),
    ],
)
def test_refusals_name_the_cause(save, text, column, message):
    with pytest.raises(InvalidDataError, match=message):
        read_column(save(text), column)


def test_numeric_names_need_the_header_row(save):
    assert list(read_table(save("land,2019\nA,1\n"), header_row=1)) == ["land", "2019"]


def test_limits(save, tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "MAX_BYTES", 1000)
    monkeypatch.setattr(cells, "MAX_CELLS", 100)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 10_000)
    for path in (tmp_path / "packed.xlsx", save("x\n" + "1\n" * 500)):
        with pytest.raises(InvalidDataError, match="MB"):
            read_table(path)
    with pytest.raises(InvalidDataError, match="100 cells"):
        read_table(save("x\n" + "1\n" * 100))


def dated(path, values):
    book = openpyxl.Workbook()
    for row in [["when", "x"], *([value, 1.5] for value in values)]:
        book.active.append(row)
    for cell in book.active["A"]:
        cell.number_format = "yyyy-mm-dd hh:mm"
    book.save(path)
    return path


def test_dates_before_1900_keep_their_day(tmp_path):
    days = (datetime.date(1851, 3, 15) - datetime.date(1899, 12, 30)).days
    path = dated(tmp_path / "old.xlsx", [days, -5.25, 0.5])  # as LibreOffice stores them
    expected = ["1851-03-15 00:00:00", "1899-12-24 18:00:00", "12:00:00"]
    assert list(read_table(path)["when"]) == expected


def test_a_date_beyond_any_calendar_is_not_read_as_a_number(tmp_path):
    with pytest.raises(InvalidDataError, match="VALUE"):
        read_column(dated(tmp_path / "odd.xlsx", [-1e12, 3]), "when")


@pytest.mark.parametrize("place", ["BXX40000", "XFD1048576"])
def test_a_stray_value_counts_towards_the_limit_and_a_stray_format_does_not(workbook, place):
    path = workbook(stray=[["x", "y"], [1, 2]], good=[["x", "y"], [3, 4]])
    book = openpyxl.load_workbook(path)
    book["stray"][place] = "oops"
    book["good"][place].number_format = "0.0"
    book.save(path)
    assert list(read_column(path, "y", sheet="good")) == [4]
    with pytest.raises(InvalidDataError, match="over the limit"):
        read_table(path)


def test_a_padded_code_far_down_a_column_of_decimals_stays_text(save):
    table = read_table(save("code,x\n" + "250.01,1.5\n" * 200 + "008,1.5\n"))
    assert table["code"].iloc[-1] == "008"
