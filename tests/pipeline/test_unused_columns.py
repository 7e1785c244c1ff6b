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


def test_only_the_first_unused_columns_are_named(tmp_path):
    (tmp_path / "list.csv").write_text("Title,A1,B1,C1,D1,E1,F1,G1\nKites,a,b,c,d,e,f,g\n")
    notices = bibgraph.build(tmp_path / "list.csv", tmp_path / "out").notices
    assert any("or all: A1, B1, C1, D1, E1 and 2 more; report.json lists them all" in notice for notice in notices)
