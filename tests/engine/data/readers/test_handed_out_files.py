"""Files as courses and researchers hand them out. Most hold the same 20 rows as `base.csv`, which pandas reads here."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import subprocess
import sys
import tarfile
import zipfile
import zlib

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.sparse import csc_matrix

import svmlab
from support import CASES, TESTS
from svmlab import SvmLabError, read_data
from svmlab.cli import main
from svmlab.engine.formats.importing import ImportOptions, ImportSource, import_table, open_source
from svmlab.engine.runtime.work import run_to_completion

FILES = CASES / "files"
BASE = pd.read_csv(FILES / "base.csv")
X, RIPE = BASE[["sugar", "acid"]].to_numpy(), (BASE.label == "ripe").to_numpy()

pytestmark = pytest.mark.filterwarnings("error::svmlab.engine.base.errors.SvmLabWarning")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "data").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_data(tmp_path / "data", **options)

    return read


def saved(save):
    content = io.BytesIO()
    save(content)
    return content.getvalue()


def with_column(cells):
    return BASE.assign(extra=list(cells))[["sugar", "extra", "label"]].to_csv(index=False)


def assert_is_base(data):
    assert np.array_equal(data.X, X) and np.array_equal(data.y == np.unique(data.y)[1], RIPE)


@pytest.mark.parametrize(
    "name",
    [
        *("base.csv", "train.libsvm.bz2", "base.zip", "course.mat", "table.npz", "table.npy", "records.json"),
        *("records.jsonl", "keel.dat", "keel_no_space.dat", "savetxt_header.txt", "two_header_rows.xlsx"),
        "spaces_then_tab.data",
    ],
)
def test_it_holds_the_rows_of_base(name):
    assert_is_base(read_data(FILES / name))


@pytest.mark.parametrize(
    ("name", "features", "target", "classes"),
    [
        ("keel.dat", ["sugar", "acid"], "kind", ["green", "ripe"]),
        ("trailing_comma.arff", ["A", "B"], "C", ["a", "b"]),
        ("orange_one_line.tab", ["A", "Z"], "kind", ["a", "b"]),
        ("orange_blank_types.tab", ["A", "B"], "K", ["a", "b"]),
        ("orange_value_lists.tab", ["A=x", "A=y", "B=u", "B=v"], "K", ["a", "b"]),
        ("cp1252_short.csv", ["a", "b"], "kind", ["Ä", "Ö"]),
        ("savetxt_header.txt", ["sugar", "acid"], "label", [0, 1]),
        ("two_header_rows.xlsx", ["sugar", "acid"], "label", ["green", "ripe"]),
        ("merged.xlsx", ["A", "B"], "class", ["a", "b"]),
        ("hidden.xlsx", ["A", "B"], "class", ["a", "b"]),
        ("chart.xlsx", ["A", "B"], "class", ["a", "b"]),
        ("formatted_empty_cell.xlsx", ["A", "B"], "class", ["a", "b"]),
    ],
)
def test_names_and_two_classes_of_ten(name, features, target, classes):
    data = read_data(FILES / name)
    labels, counts = np.unique(data.y, return_counts=True)
    assert (data.feature_names, data.target.name, labels.tolist(), counts.tolist()) == (
        features,
        target,
        classes,
        [10, 10],
    )
    document = run_to_completion(import_table(ImportSource(FILES / name), ImportOptions())).document
    assert name == "orange_value_lists.tab" or len(document) == 20  # which has no numbers to draw


def test_an_arff_target_is_the_last_attribute_unless_one_is_called_class(read):
    with pytest.warns(UserWarning, match=r"could be 'response'.*--target"):
        assert read_data(FILES / "target_last.arff").target.name == "play"
    with pytest.warns(UserWarning, match="could be 'play'"):
        assert read((FILES / "target_last.arff").read_text().replace("response", "class")).target.name == "class"


def test_orange_marks_of_missing_values():
    data = read_data(FILES / "orange_missing.tab")
    assert len(data.y) == 21 and data.X[0].tolist() == np.median(data.X[1:], axis=0).tolist()


def test_another_encoding_is_named_or_noted():
    assert set(read_data(FILES / "cp1251.csv", encoding="cp1251").y) == {"да", "нет"}
    assert any("--encoding" in note for note in read_data(FILES / "cp1251.csv").notes)
    with pytest.raises(SvmLabError, match=r"not text in utf-8.*--encoding"):
        read_data(FILES / "cp1251.csv", encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("labels", [("Ä", "Ö"), ("€", "£"), ("µ", "°")])
def test_short_labels_survive_every_guessed_encoding(read, encoding, labels):
    assert tuple(read("a,b,k\n1,2,{}\n3,4,{}\n".format(*labels).encode(encoding)).y) == labels


@pytest.mark.parametrize(("name", "target"), [("numeric_header.csv", "class"), ("pandas_012.csv", "2")])
def test_a_header_of_numbers_does_not_become_a_point(name, target):
    with pytest.warns(UserWarning, match=r"Line 1.*taken as the header.*--no-header"):
        data = read_data(FILES / name)
    assert_is_base(data)
    assert data.target.name == target
    assert_is_base(read_data(FILES / name, header=True))
    assert len(read_data(FILES / name, header=False).y) == 21


def test_a_class_that_is_only_in_the_first_row_stays_a_point_with_a_warning(read):
    with pytest.warns(UserWarning, match=r"taken as a point.*--header"):
        assert len(read("2.5,5.1,rotten\n" + BASE.to_csv(index=False, header=False)).y) == 21


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_numpys_comments_are_skipped_and_its_header_is_read(read, delimiter):
    header = "Fruit of the year, as it was measured\n" + delimiter.join(["sugar", "acid", "label"])
    data = read(saved(lambda file: np.savetxt(file, np.column_stack([X, RIPE]), "%g", delimiter, header=header)))
    assert_is_base(data)
    assert data.feature_names == ["sugar", "acid"]


def test_a_row_of_units_is_not_a_point(read):
    data = read("sugar,acid,label\n(g),(pH),\n" + BASE.to_csv(index=False, header=False))
    assert_is_base(data)
    assert data.feature_names == ["sugar", "acid"]


def test_percentages_are_numbers_with_a_note():
    data = read_data(FILES / "percent.csv")
    np.testing.assert_allclose(data.X, X / [10, 1])
    assert "Read 'rate' as numbers, with 100% as 1." in data.notes


@pytest.mark.parametrize(
    ("cell", "value"),
    [("$1,234.50", 1234.5), ("-$2.25", -2.25), ("($2.25)", -2.25), ("12,5 €", 12.5), ("£7", 7), ("3.5 USD", 3.5)],
)
def test_prices_are_numbers(read, cell, value):
    assert read(f"price;label\n{cell};a\n?;b\n").X[:, 0].tolist() == [value, value]


def test_mixed_units_are_refused_and_classes_keep_their_signs(read):
    with pytest.raises(SvmLabError, match=r"mixes the units '\$', '€'"):
        read("price,label\n$1,a\n€2,b\n")
    assert read("x,label\n1,10%\n2,20%\n3,10%\n").y.tolist() == ["10%", "20%", "10%"]


def test_a_limit_of_detection_is_refused_until_the_user_settles_it():
    with pytest.raises(SvmLabError, match=r"Line 4 has '<0\.5' in 'lead'.*--missing.*--ignore"):
        read_data(FILES / "below_limit.csv")
    assert read_data(FILES / "below_limit.csv", ignore=["lead"]).feature_names == ["acid"]
    assert read_data(FILES / "below_limit.csv", missing=["<0.5"]).feature_names == ["lead", "acid"]


def test_words_among_numbers_are_refused_or_doubted_but_names_are_left_out(read):
    with pytest.raises(SvmLabError, match=r"Line 2 has 'n\.d\.'"):
        read(with_column(["n.d."] * 6 + [f"{k}.5" for k in range(14)]))
    with pytest.warns(UserWarning, match=r"mostly numbers.*'5more'.*categories"):
        assert len(read(with_column(["2", "3", "4", "5more"] * 5)).feature_names) == 5
    tickets = "".join(f"{k / 7},{'PC ' * (k % 4 == 0)}{1000 + k},{k % 2}\n" for k in range(100))
    assert read("age,ticket,label\n" + tickets).feature_names == ["age"]


@pytest.mark.parametrize(
    "pattern",
    [
        "2024-03-1{}",
        "1{}/03/2024",
        "1{}.03.24",
        "2024-03-01T0{}:00:00Z",
        "Mar {}, 2024",
        "{}:30",
        "{} days 02:00:00",
        "{}h 30m",
    ],
)
def test_dates_and_durations_never_become_indicator_columns(read, pattern):
    data = read(with_column(pattern.format(k % 3 + 1) for k in range(20)))
    assert data.feature_names == ["sugar"] and any("dates, times or durations" in note for note in data.notes)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (with_column(f"{k / 2} kg" for k in [*range(12), *range(8)]), r"such as '0\.0 kg'.*12 categories"),
        ("a,b,status,remark\n" + "1.5,2,x,\n2.5,1,y,\n" * 5 + "3,3,x,late\n", "'remark', but only 1 of the 11 rows"),
        (BASE.to_csv(index=False) + "60.1,101.5,Total\n", "last row is labelled 'Total'"),
    ],
    ids=["units", "remarks", "totals"],
)
def test_what_is_probably_not_data_gets_a_warning(read, text, doubt):
    with pytest.warns(UserWarning, match=doubt):
        read(text)


def test_group_titles_tell_repeated_names_apart(read):
    data = read("Before,,After,,\nrate,cost,rate,cost,label\n1,2,3,4,a\n5,6,7,8,b\n")
    assert data.feature_names == ["Before rate", "Before cost", "After rate", "After cost"]


def test_zeros_in_place_of_formulas_that_were_never_calculated_are_refused(read):
    def save(file):
        with zipfile.ZipFile(FILES / "formula.xlsx") as source, zipfile.ZipFile(file, "w") as archive:
            assert b'fullCalcOnLoad="1"' in source.read("xl/workbook.xml")
            for name in source.namelist():
                archive.writestr(name, source.read(name).replace(b"<v />", b"<v>0</v>"))

    with pytest.raises(SvmLabError, match="'outcome2' have no saved values"):
        read(saved(save))


def test_na_can_be_a_class():
    assert np.unique(read_data(FILES / "na_is_a_class.csv", missing=[]).y, return_counts=True)[1].tolist() == [7, 7, 6]
    assert any("'NA'" in note and "--missing" in note for note in read_data(FILES / "na_is_a_class.csv").notes)


def test_a_number_can_mark_a_missing_value_in_any_format(read):
    rows = np.array([[1.0, 0], [-999, 1], [5, 0]])
    assert read(saved(lambda file: np.save(file, rows)), missing=[-999]).X.ravel().tolist() == [1, 3, 5]
    assert read("1,0\n-999.0,1\n5,0\n", missing="-999").X.ravel().tolist() == [1, 3, 5]


@pytest.mark.parametrize(
    ("name", "candidate"),
    [
        ("id_then_class.data", "x2"),
        ("class_first_numeric.data", "x1"),
        ("status_in_middle.csv", "status"),
        ("survived_not_last.csv", "Survived"),
        ("type_first_all_text.csv", "type"),
    ],
)
def test_a_doubtful_target_is_a_warning_that_names_the_other_candidate(name, candidate, capsys):
    assert main(["train", str(FILES / name), "--json"]) == 0
    output = capsys.readouterr()
    (warning,) = [text for text in json.loads(output.out)["warnings"] if "--target" in text]
    assert repr(candidate) in warning and f"warning: {warning}" in output.err
    data = read_data(FILES / name, candidate, ignore=[0] * name.startswith("id"))
    assert np.unique(data.y, return_counts=True)[1].tolist() == [10, 10]


@pytest.mark.parametrize("flags", [[], ["--ignore", "0"]])
def test_an_id_is_doubted_and_once_ignored_stays_out_of_predictions(flags, tmp_path, capsys):
    path, model = str(FILES / "id_then_class.data"), str(tmp_path / "m.json")
    with pytest.warns(UserWarning, match=r"'x1'.*ID.*--ignore"):
        read_data(path, "x2")
    assert main(["train", path, "--target", "x2", "--ignore", "x1", "-o", model]) == 0
    capsys.readouterr()
    assert main(["predict", model, path, *flags]) == 0
    assert capsys.readouterr().out.split()[1:] == ["B", "M"] * 10


def test_labels_that_the_model_does_not_know_give_a_warning(tmp_path, capsys):
    model = svmlab.SVC().fit(read_data(FILES / "base.csv"))
    with pytest.warns(UserWarning, match=r"None of the data's labels, 'green\.', 'ripe\.'"):
        assert model.score(read_data(FILES / "dot_labels.csv")) == 0
    model.save(tmp_path / "m.json")
    assert main(["predict", str(tmp_path / "m.json"), str(FILES / "dot_labels.csv")]) == 0
    assert "warning: None of the data's labels" in capsys.readouterr().err


def test_formulas_without_values_are_named():
    with pytest.raises(SvmLabError, match="formulas in the column 'outcome2' have no saved values"):
        read_data(FILES / "formula.xlsx")
    assert read_data(FILES / "formula.xlsx", ignore="outcome2").X.shape == (20, 2)


def test_merged_cells_away_from_the_corner_of_an_ods_sheet(read):
    def cell(value, span=1):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        attributes = f'table:number-rows-spanned="{span}" office:value-type="{kind}"'
        return f"<table:table-cell {attributes}><text:p>{value}</text:p></table:table-cell>"

    blank, covered = "<table:table-cell/>", "<table:covered-table-cell/>"
    rows = [
        "",
        cell("label") + cell("x"),
        cell("a", 2) + cell(1),
        covered + cell(2),
        cell("b", 2) + cell(3),
        covered + cell(4),
    ]
    body = "".join(f"<table:table-row>{blank * 2}{row}</table:table-row>" for row in rows)

    def save(file):
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            archive.writestr("content.xml", f'<a><table:table table:name="S">{body}</table:table></a>')

    data = read(saved(save))
    assert (data.X.ravel().tolist(), data.y.tolist()) == ([1, 2, 3, 4], ["a", "a", "b", "b"])


@pytest.mark.parametrize("orient", ["records", "columns", "split", "index", "table", "values", "lines"])
def test_every_layout_of_json_that_pandas_writes(read, orient):
    text = BASE.to_json(orient="records", lines=True) if orient == "lines" else BASE.to_json(orient=orient)
    assert_is_base(read(text))


@pytest.mark.parametrize(
    "arrays",
    [
        {"X": X, "y": RIPE[:, None], "Xval": X[:5], "yval": RIPE[:5]},
        {"X": csc_matrix(X), "y": np.array(BASE.label.tolist(), dtype=object)},
        {"X": X.T, "Y": RIPE * 2 - 1},
        {"meas": X, "species": np.array(BASE.label.tolist()), "notes": {"year": 2024}},
        {"data": np.column_stack([X, RIPE])},
    ],
    ids=["with a validation set", "sparse, with cells", "points in columns", "other names", "one matrix"],
)
@pytest.mark.parametrize("compressed", [False, True])
def test_matlab_files(read, arrays, compressed):
    assert_is_base(read(saved(lambda file: savemat(file, arrays, do_compression=compressed))))


def test_the_sheet_chooses_another_pair_of_arrays(read):
    content = saved(lambda file: np.savez(file, X_test=X[:4], y_test=RIPE[:4], X_train=X, y_train=RIPE))
    assert_is_base(read(content))
    assert np.array_equal(read(content, sheet="X_test").X, X[:4])


class Trap:
    def __reduce__(self):
        return pytest.fail, ("A pickle was loaded.",)


def tar(file):
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.add(FILES / "base.csv", "base.csv")


def two_tables(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.write(FILES / "base.csv", "train.csv")
        archive.write(FILES / "base.csv", "test.csv")


TRAPS = np.array([[Trap(), Trap()]] * 2)
REFUSED = {
    "Parquet.*Save its table as CSV": (FILES / "table.parquet").read_bytes(),
    "Python pickle": pickle.dumps(Trap()),
    "only pickle can load": saved(lambda file: np.save(file, TRAPS)),
    "Python objects": saved(lambda file: np.savez(file, X=TRAPS, y=[0, 1])),
    "tar archive": saved(tar),
    "'train.csv', 'test.csv', and must hold one": saved(two_tables),
    "save -v7": b"MATLAB 7.3 MAT-file".ljust(126) + b"IM",
    "LIBSVM model": (TESTS / "frozen/models/svm-train.model").read_bytes(),
    "one value for each point": saved(lambda file: np.savez(file, X=X, y=np.eye(20, 2))),
    "Line 2 is not valid JSON": b'{"a": 1, "b": 2}\n{"a": 1, "b" 2}\n',
    "sparse matrix is malformed": saved(lambda file: savemat(file, {"X": csc_matrix(X)})).replace(
        np.array([0, 20, 40], "<i4").tobytes(), np.array([0, 20, 0], "<i4").tobytes()
    ),
    "Line 1 is not valid JSON": b'// exported\n{"a": 1, "b": 2}\n{"a": 3, "b": 4}\n',
    "'data' is a struct": saved(lambda file: savemat(file, {"data": {"X": X, "y": RIPE}})),
    "nested too deeply": b"[" * 100_000,
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_what_the_file_is(read, message):
    with pytest.raises(SvmLabError, match=message):
        read(REFUSED[message])


@pytest.mark.parametrize("name", ["model.txt", "model.json", "model"])
def test_a_libsvm_model_is_known_whatever_its_suffix(name, tmp_path):
    source = TESTS / "frozen/models/svm-train.model"
    (tmp_path / name).write_bytes(source.read_bytes())
    assert np.array_equal(svmlab.load(tmp_path / name).dual_coef_, svmlab.load(source).dual_coef_)
    assert run_to_completion(open_source(ImportSource(tmp_path / name))).document.loaded is not None


def test_json_data_is_not_taken_for_a_model():
    assert len(run_to_completion(open_source(ImportSource(FILES / "records.json"))).document) == 20


def test_the_flags_settle_a_file_that_cannot_be_guessed(tmp_path, capsys):
    (tmp_path / "d").write_bytes("1:7:да\n2:-:нет\n3:9:да\n4:8:нет\n".encode("cp1251"))
    flags = ["--delimiter", ":", "--encoding", "cp1251", "--no-header", "--missing=-", "--ignore", "x1", "--json"]
    assert main(["train", str(tmp_path / "d"), *flags]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["rows"], report["features"], report["classes"]) == (4, 1, ["да", "нет"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "klingon"}, "no encoding called"),
        ({"encoding": "hex"}, "not text in hex"),
        ({"delimiter": "::"}, "one character"),
        ({"header": 0}, "True, False or None"),
        ({"ignore": ["colour"]}, "no column called 'colour'"),
        ({"ignore": ["label"], "target": "label"}, "among the columns to ignore"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(SvmLabError, match=message):
        read_data(FILES / "base.csv", **options)


_CAPPED = """
import resource, sys, scipy.io, svmlab
svmlab.read_data(sys.argv[1])
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**26,) * 2)
for path in sys.argv[2:]:
    try:
        svmlab.read_data(path)
    except svmlab.SvmLabError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_small_files_that_unpack_past_the_limit_are_refused_within_64_megabytes(tmp_path):
    piece, packer = bytes(2**22), zlib.compressobj(1)
    deflated = b"".join(packer.compress(piece) for _ in range(65)) + packer.flush()

    def as_zip(file):
        with (
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("a", "w") as part,
        ):
            for _ in range(65):
                part.write(piece)

    header = {"descr": "<f8", "fortran_order": False, "shape": (199_999, 9_999)}
    bombs = {
        name: pack(piece) * 65 for name, pack in (("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress))
    }
    bombs |= {
        "zip": saved(as_zip),
        "mat": (FILES / "course.mat").read_bytes()[:128] + np.array([15, len(deflated)], "<u4").tobytes() + deflated,
        "npy": saved(lambda file: np.lib.format.write_array_header_1_0(file, header)),
    }
    for name, content in bombs.items():
        (tmp_path / name).write_bytes(content)
    paths = [FILES / "base.csv", *(tmp_path / name for name in bombs)]
    refusals = subprocess.check_output([sys.executable, "-c", _CAPPED, *paths], text=True).splitlines()
    assert refusals == ["Unpacked, the file is over the limit of 256 MB. Use a part of it."] * len(bombs)
