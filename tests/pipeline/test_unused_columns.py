import pytest

import bibgraph
from benchmarks.workbooks import ods, xls

ROWS = [["Title", "Year", "Shelf"], ["Kites", "2021", "A4"]]


@pytest.mark.parametrize(
    "content", [xls(ROWS), ods(ROWS), b"Title,Year,Shelf\nKites,2021,A4\n"], ids=["xls", "ods", "csv"]
)
def test_a_column_that_is_not_used_is_named(content, tmp_path):
    (tmp_path / "sheet").write_bytes(content)
    notices = bibgraph.build(tmp_path / "sheet", tmp_path / "out").notices
    assert any("not used, in some rows or all: Shelf;" in notice for notice in notices)
