import numpy as np
import pytest

from support import CASES
from svmlab import SvmLabError, read_data
from svmlab.engine.data.column_roles import assign_roles
from svmlab.engine.data.read_options import ReadOptions
from svmlab.engine.data.readers import parse_table, sheet_names


def test_an_old_excel_workbook_with_a_cover_sheet():
    assert sheet_names(CASES / "plants.xls") == ["cover", "plants"] and sheet_names(CASES / "xor.csv") == []
    data = read_data(CASES / "plants.xls")
    np.testing.assert_allclose(data.X, [[1.234, 1, 0], [2.5, 0, 1], [1.867, 1, 0]])
    assert data.y.tolist() == ["a", "b", "a"] and "plants" in data.notes[0]
    with pytest.raises(SvmLabError, match="no sheet 'other'"):
        read_data(CASES / "plants.xls", sheet="other")


@pytest.mark.parametrize(("decimal", "expected"), [(",", [1.234, 2.5]), (".", [1234, 2500])])
def test_the_decimal_mark_settles_an_ambiguous_number(decimal, expected):
    assert (
        parse_table("a\tlabel\n1,234\tno\n2,500\tyes\n", ReadOptions(decimal=decimal)).columns[0].values.tolist()
        == expected
    )


def test_text_columns_that_would_encode_past_the_limit_are_refused():
    rows = [",".join([f"v{row % 60}"] * 200 + [str(row % 2)]) for row in range(240)]
    table = parse_table("\n".join([",".join([f"c{j}" for j in range(200)] + ["label"]), *rows]))
    with pytest.raises(SvmLabError, match="10,000"):
        assign_roles(table)
