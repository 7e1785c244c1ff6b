import io
import json
import stat
import zipfile

import pytest

from bibgraph import limits
from bibgraph.errors import InputError
from tests.sources.formats.reading import outcomes, outcomes_of, works
from tests.support import crossref

RECORD = json.dumps(crossref())


def zip_of(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def test_a_zip_is_read_like_a_folder():
    link = zipfile.ZipInfo("link.json")
    link.external_attr = stat.S_IFLNK << 16
    members = {"xl/": "", "xl/a.json": RECORD, "__MACOSX/._a.json": "{", "b.csv": "Title\nKites\n", link: "a.json"}
    assert [work.title for work in works(zip_of(members))] == ["Work a", "Kites"]


def test_a_text_document_in_a_folder_is_no_archive(tmp_path):
    (tmp_path / "notes.docx").write_bytes(zip_of({"[Content_Types].xml": "<Types/>"}))
    assert outcomes_of(tmp_path) == []


REFUSED = {
    "truncated or damaged": zip_of({"a.json": RECORD})[:-30],
    "Bad CRC": zip_of({"a.json": RECORD}, zipfile.ZIP_STORED).replace(b"Work a", b"Work b"),
    "inside an archive": zip_of({"inner.zip": zip_of({"a.json": RECORD})}),
    "another method than deflate": zip_of({"a.json": RECORD}, zipfile.ZIP_BZIP2),
    "expands more than 200 times": zip_of({"a.json": RECORD + " " * 1_000_000}),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_zip_that_is_damaged_or_past_a_limit_is_refused(message, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", 1000)
    with pytest.raises(InputError, match=message):
        outcomes(REFUSED[message])
