import pytest

HEADINGS = "action,work,field,author,value,note\n"


@pytest.fixture
def correct(publish, tmp_path):
    def build(rows, *records, headings=HEADINGS, encoding="utf-8", **options):
        (tmp_path / "corrections.csv").write_text(headings + rows, encoding=encoding)
        return publish(*records, corrections=tmp_path / "corrections.csv", **options)

    return build
