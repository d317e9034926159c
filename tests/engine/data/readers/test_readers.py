import contextlib
import random
import zipfile
from importlib.resources import files

import numpy as np
import pytest

from support import CASES, case, numbers, shared
from svmlab import SvmLabError, read_data
from svmlab.engine.data.column_roles import assign_roles
from svmlab.engine.data.matching import match_columns
from svmlab.engine.data.readers import parse_table, read_table
from svmlab.engine.data.table import Column
from svmlab.engine.formats.points import csv_text, write_points

CLEAN = "a,b,label\n1.5,2000,é\n-3,4,no\n5,6.25,é\n"
ARFF = "@relation r\n@attribute a real\n@attribute 'b' real\n@attribute label {é,no}\n@data\n"
FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "  "),
    "padded": CLEAN.replace(",", " , "),
    "decimal comma": CLEAN.replace(",", ";").replace(".", ",").replace("2000", "2.000"),
    "thousands": CLEAN.replace("2000", '"2,000"'),
    "cr": CLEAN.replace("\n", "\r"),
    "no header": CLEAN[10:],
    "title": "My data\n\n" + CLEAN,
    "padded title": "My data,,\n,,\n" + CLEAN,
    "trailing": CLEAN.replace("\n", ",\r\n"),
    "row names": ",a,b,label\n1,1.5,2000,é\n2,-3,4,no\n3,5,6.25,é\n",
    "id": "ID,a,b,label\n7,1.5,2000,é\n2,-3,4,no\n9,5,6.25,é\n",
    "libsvm": "é 1:1.5 2:2000\nno 1:-3 2:4\né 2:6.25 1:5\n",
    "arff": ARFF + CLEAN[10:],
    "sparse arff": ARFF + "{0 1.5, 1 2000}\n{0 -3,1 4,2 no}\n{0 5,1 6.25}\n",
    "orange with commas": "Title\na,b,label\n\nc,c,d\n,,class\n" + CLEAN[10:],
    "orange": ("a,b,label\nc,c,d\n,,class\n" + CLEAN[10:]).replace(",", "\t"),
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_data(form, encoding, tmp_path):
    (tmp_path / "d").write_bytes(FORMS[form].encode(encoding))
    data = read_data(tmp_path / "d")
    assert data.X.tolist() == [[1.5, 2000], [-3, 4], [5, 6.25]]
    assert data.y.tolist() == ["é", "no", "é"]


@pytest.mark.parametrize("form", FORMS)
def test_mutated_text_gives_finite_data_or_a_clear_error(form):
    rng = random.Random(form)
    for _ in range(150):
        text = list(FORMS[form])
        for _ in range(rng.randint(1, 5)):
            at = rng.randrange(len(text) + 1)
            text[at : at + rng.randint(0, 3)] = rng.choice(["", "1e999", *"\n\r\t ,;:\"'{}%#?.09x"])
        with contextlib.suppress(SvmLabError):
            assert np.isfinite(assign_roles(parse_table("".join(text))).X).all()


@pytest.mark.parametrize("path", sorted(CASES.glob("*.csv")), ids=lambda path: path.stem)
def test_cases_read_as_numpy_reads_them(path):
    data, (X, y) = read_data(path), case(path.stem)
    assert np.array_equal(data.X, X) and np.array_equal(data.y, y)


@pytest.mark.parametrize("name", ["blank_line", "bom", "comment", "crlf", "qid", "unsorted", "zero_based"])
def test_libsvm_cases(name):
    data = read_data(CASES / "libsvm" / f"{name}.libsvm")
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 2], [3, 4]], [-1, 1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("-1 1:1 1:2\n", "Line 1 .* twice"),
        ("-1 1:1,5 2:2\n", "Line 1 .* decimal point"),
        ("1 2000000000:1\n", "limit"),
        ("a;b\n1,234;1\n", "Line 2 has '1,234'.*--decimal"),
        ("a,b\n1,2\n3\n4,5\n", "Line 3"),
        ("a,b\n1.5,2\n2.5,1\noops,5\n", "Line 4 has 'oops'"),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(SvmLabError, match=message):
        parse_table(text)


@pytest.mark.parametrize(
    ("name", "inputs", "counts"),
    [
        ("penguins.csv", 7, [152, 68, 124]),
        ("Heart.csv", 13, [164, 139]),
        ("heart_disease.tab", 13, [164, 139]),
        ("labor.arff", 16, [20, 37]),
        ("twofeature.txt", 2, [30, 21]),
    ],
)
def test_wild_files(name, inputs, counts):
    data = read_data(shared(f"wild/{name}"))
    assert (len(data.inputs), np.unique(data.y, return_counts=True)[1].tolist()) == (inputs, counts)


def test_wild_decimal_commas_and_sheets():
    point, comma = (read_data(shared(f"wild/winequality-red{end}.csv")) for end in ("", "-decimal-comma"))
    assert point.X.shape == (1599, 11) and np.array_equal(point.X, comma.X)
    assert read_data(shared("wild/datasets.xlsx"), sheet="quakes").X.shape == (1000, 4)


def test_a_sheet_with_a_far_cell_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "d", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", '<c r="A1"><v>1</v></c><c r="XFD1048576"><v>1</v></c>')
    with pytest.raises(SvmLabError, match="limit"):
        read_table(tmp_path / "d")


@pytest.mark.parametrize(
    ("suffix", "levels"), [("csv", ('"""', "007", "<b>x</b>", "=1+1", "NA")), ("libsvm", tuple("abcde"))]
)
def test_points_round_trip(suffix, levels, tmp_path):
    X = np.random.default_rng(0).normal(size=(5, 2))
    target = Column(name="label", values=np.arange(5.0), levels=levels)
    write_points(
        tmp_path / f"p.{suffix}", [Column(name="x1", values=X[:, 0]), Column(name="x2", values=X[:, 1])], target
    )
    data = read_data(tmp_path / f"p.{suffix}")
    assert np.array_equal(data.X, X) and tuple(data.y) == levels


@pytest.mark.parametrize("text", [" B ,extra,A\n2,0,7\n", "7,2\n", "7,2,yes\n"])
def test_later_files_match_by_name_or_position(text):
    features = assign_roles(parse_table("a,b,label\n1,2,yes\n2,many,no\n3,few,no\n")).features
    assert match_columns(features, parse_table(text), "label").raw.tolist() == [[7, 0]]


def write_ods(path, rows, repeat=1):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    start = f'<table:table-row table:number-rows-repeated="{repeat}">'
    body = "".join(f"{start}{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<a><table:table table:name="S">{body}</table:table></a>')
    return path


def test_ods_with_a_number_stored_as_text(tmp_path):
    path = write_ods(tmp_path / "d", [["a", "label"], [1.234, "p"], ["2,5", "q"]])
    assert read_data(path).X.tolist() == [[1.234], [2.5]]


def test_repeated_ods_rows_are_refused(tmp_path):
    with pytest.raises(SvmLabError, match="limit"):
        read_table(write_ods(tmp_path / "d", [[1, 2]], repeat=10**8))


def test_a_zip_bomb_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("svmlab.engine.base.limits.FILE_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "d", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2**21))
    with pytest.raises(SvmLabError, match="Unpacked"):
        read_table(tmp_path / "d")


def test_a_mutated_workbook_gives_its_data_or_a_clear_error(tmp_path):
    path, rng = write_ods(tmp_path / "d", [["a", "label"], [1, "p"], [2, "q"]]), random.Random(0)
    content = path.read_bytes()
    for _ in range(100):
        at = rng.randrange(4, len(content))
        path.write_bytes(content[:at] + rng.randbytes(1) + content[at + 1 :])
        with contextlib.suppress(SvmLabError):
            assert read_data(path).X.tolist() == [[1], [2]]


@pytest.mark.parametrize(
    ("name", "X", "y"),
    [
        ("origin_row", [[0, 0], [3, 4]], [-1, 1]),
        ("text_label", [[1, 2], [3, 4]], ["cat", "dog"]),
        ("zero_based_col0_empty", [[2], [4]], [-1, 1]),
        ("nan", [[3, 2], [3, 4]], [-1, 1]),
    ],
)
def test_odd_libsvm_cases(name, X, y):
    data = read_data(CASES / "libsvm" / f"{name}.libsvm")
    assert (data.X.tolist(), data.y.tolist()) == (X, y)
    assert any("Imputed" in note for note in data.notes) == (name == "nan")


def test_public_data_reads_as_its_references_do():
    from sklearn.datasets import load_iris, load_svmlight_file

    assert np.array_equal(read_data(files("svmlab.resources") / "iris.csv").X, load_iris().data)
    heart = shared("data/heart_scale")
    assert np.array_equal(read_data(heart).X, load_svmlight_file(heart)[0].toarray())
    for path in set(shared("data").glob("*.csv")) - {shared("data/iris.csv")}:
        data, (X, y) = read_data(path), numbers(path)
        assert np.array_equal(data.X, X) and np.array_equal(data.y, y)
    with pytest.raises(SvmLabError, match=r"Line 1 .* twice"):
        read_data(shared("wild/ranking_qid.txt"))


def test_roles_can_be_chosen():
    table = parse_table("x1,x2\n1,0.5\n2,1.5\n3,2.25\n")
    assert (assign_roles(table).target.name, assign_roles(table).task) == ("x2", "regress")
    assert assign_roles(table, " X1 ").y.tolist() == assign_roles(table, 0).y.tolist() == [1, 2, 3]
    with pytest.raises(SvmLabError, match="no column"):
        assign_roles(table, "z")


def test_a_narrower_sparse_file_is_padded():
    features = assign_roles(parse_table("1 1:1 3:2\n-1 2:1\n")).features
    assert match_columns(features, parse_table("1 1:5\n"), "label").raw.tolist() == [[5, 0, 0]]


def test_csv_text_guards_words_and_not_numbers():
    assert csv_text([["=1+1", -2.5, "-1", '"""', None]]) == '\'=1+1,-2.5,-1,"""""""",\n'


@pytest.mark.parametrize("text", ["1.5,2.5\n", "p,1.5,2.5\n", "X3,x2\n2.5,1.5\n"])
def test_a_model_from_a_headerless_file_with_the_label_first(text):
    data = assign_roles(parse_table("p,1.1,2.2\nq,3.3,4.4\np,5.5,6.6\n"))
    assert data.y.tolist() == ["p", "q", "p"]
    assert match_columns(data.features, parse_table(text), data.target.name).raw.tolist() == [[1.5, 2.5]]
