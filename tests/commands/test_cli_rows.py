"""Row n of what `svmlab predict` writes belongs to row n of the data."""

import csv
import zipfile

import pytest

from support import CASES
from svmlab import SVC, load, read_data
from svmlab.cli import main

ARFF = "@relation r\n@attribute sugar real\n@attribute acid real\n@data\n\n"
ORANGE = "sugar\tacid\nc\tc\n\t\n"


@pytest.fixture
def predict(capsys, tmp_path, monkeypatch):
    """Runs a model that says low where sugar is under 3, and high above."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.csv").write_text("sugar,acid,label\n2,5,low\n4,5,high\n")
    SVC(kernel="linear").fit(read_data("train.csv")).save("m.json")

    def run(data, *flags):
        if isinstance(data, str):
            (tmp_path / "data").write_text(data, newline="")
        status = main(["predict", "m.json", "data" if isinstance(data, str) else str(data), *flags])
        out, err = capsys.readouterr()
        return status, list(csv.reader(out.splitlines()))[1:], err

    return run


def test_an_empty_row_keeps_its_place(predict):
    status, rows, err = predict(CASES / "faults" / "predict_empty_row.csv", "--decision")
    assert (status, rows) == (0, [["low", "1.0"], ["", ""], ["high", "-1.0"]])
    assert "1 empty row (row 2 of the data)" in err


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sugar,acid\n2,5\n\n \n4,5\n\n,\n", "low,,,high"),
        ("sugar;acid\r\n2;5\r\n;\r\n4;5\r\n", "low,,high"),
        ("sugar acid\n2 5\n\n4 5\n", "low,,high"),
        ("Harvest\n\nsugar,acid\n,\n2,5\n4,5\n", ",low,high"),
        ('sugar,acid,remark\n2,5,"two\n\nlines"\n"","",""\n4,5,x\n', "low,,high"),
        ("2,5\n,\n4,5\n", "low,,high"),
        ("4,-\n2,5\n4,5\n", "high,low,high"),
        ("0 1:2 2:5\n# remark\n\n0 1:4 2:5\n\n", "low,,high"),
        (ARFF + "2,5\n% remark\n,\n\n{0 4, 1 5}\n\n", "low,,,high"),
        (ARFF + ",\n2,5\n", ",low"),
        (ORANGE + "2\t5\n\t\n4\t5\n", "low,,high"),
        (ORANGE + "\t\n2\t5\n4\t5\n", ",low,high"),
    ],
)
def test_in_every_text_format(predict, text, expected):
    status, rows, err = predict(text)
    assert (status, rows) == (0, [[cell] for cell in expected.split(",")])
    assert ("empty row" in err) == ("" in expected.split(","))


def test_in_a_workbook(predict, tmp_path):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = [("sugar", "acid"), (2, 5), (), (), (4, 5)]
    body = "".join(
        f"<table:table-row>{''.join(map(text.format, row)) or '<table:table-cell/>'}</table:table-row>" for row in rows
    )
    with zipfile.ZipFile(tmp_path / "data.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<a><table:table table:name="S">{body}</table:table></a>')
    assert predict(tmp_path / "data.ods")[1] == [["low"], [""], [""], ["high"]]


def test_empty_rows_above_data_without_a_header_are_reported(predict):
    _, rows, err = predict(",\n2,5\n")
    assert rows == [["low"]] and "1 empty row above the data" in err


def test_a_first_row_of_text_is_not_lost_as_a_header(predict, tmp_path):
    (tmp_path / "train.csv").write_text("red,big,yes\nred,small,yes\nblue,big,no\nblue,small,no\n")
    SVC().fit(read_data("train.csv")).save("m.json")
    status, rows, err = predict("red,big\nblue,small\n")
    assert (status, rows) == (2, []) and "'red' is a value" in err


def test_an_error_counts_the_empty_rows(predict):
    SVC(kernel="warp(rbf, sqrt(x1))").fit(read_data("train.csv")).save("m.json")
    assert "at row 3" in predict("sugar,acid\n2,5\n,\n-4,5\n")[2]


def test_an_estimator_warns_that_rows_were_left_out(predict):
    data = read_data(CASES / "faults" / "predict_empty_row.csv")
    assert "Left out 1 empty row." in data.notes
    with pytest.warns(UserWarning, match="do not line up"):
        assert load("m.json").predict(data).tolist() == ["low", "high"]
