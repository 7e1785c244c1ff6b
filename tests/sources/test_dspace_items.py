"""DSpace's Simple Archive Format."""

import shutil

import pytest

from bibgraph import InputError
from tests.sources.formats.reading import ids, outcomes_of, people

FILES = {
    "1/dublin_core.xml": """<?xml version="1.0" encoding="utf-8" standalone="no"?>
<dublin_core schema="dc">
  <dcvalue element="contributor" qualifier="author">Müster,&#x20;Di</dcvalue>
  <dcvalue element="contributor" qualifier="advisor">Sample, Bo</dcvalue>
  <dcvalue element="date" qualifier="accessioned">2022-03-04T10:00:00Z</dcvalue>
  <dcvalue element="date" qualifier="issued">2019-05</dcvalue>
  <dcvalue element="description" qualifier="provenance" language="en">Checked by Cy Probe</dcvalue>
  <dcvalue element="title" qualifier="none" language="en_US">Kites</dcvalue>
  <dcvalue element="type" qualifier="none">Thesis</dcvalue>
</dublin_core>""",
    "1/metadata_thesis.xml": """<?xml version="1.0"?><dublin_core schema="thesis">
  <dcvalue element="degree" qualifier="grantor">Sample University</dcvalue></dublin_core>""",
    "1/metadata_local.xml": '<dublin_core schema="local"><dcvalue element="description">Probe</dcvalue></dublin_core>',
    "1/handle": "10673/11\n",
    "1/contents": "a.csv\tbundle:ORIGINAL\n",
    "1/a.csv": "Title,Authors\nInterview,Cy Probe\n",
    "1/more/data.zip": "damaged",
    "2/dublin_core.xml": '<dublin_core><dcvalue element="title">Knots</dcvalue></dublin_core>',
}


@pytest.fixture
def export(tmp_path):
    for name, text in FILES.items():
        (tmp_path / "export" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "export" / name).write_text(text, encoding="utf-8")
    return tmp_path / "export"


@pytest.mark.parametrize("form", ["folder", "zip", "file"])
def test_an_item_is_one_work_and_its_deposited_files_are_not_read(export, form):
    path = {"folder": export, "file": export / "1" / "dublin_core.xml"}.get(form)
    path = path or type(export)(shutil.make_archive(export, "zip", export))
    found = [outcome.work for outcome in outcomes_of(path, abstracts=True)]
    assert [w.title for w in found] == ["Kites", "Knots"][: 1 if form == "file" else 2]
    w = found[0]
    assert (w.kind, w.issued, people(w), ids(w)) == (
        "dissertation",
        "2019-05",
        [("Di", "Müster")],
        {"handle": "10673/11"},
    )
    assert w.institutions[0].name == "Sample University" and "Probe" not in str(w)


def test_other_exports_beside_a_lone_record_are_read(export):
    (export / "2" / "list.csv").write_text("Title,Authors\nLines,Bo Sample\n")
    assert [outcome.work.title for outcome in outcomes_of(export / "2")] == ["Knots", "Lines"]


def test_an_item_with_a_broken_part_is_set_aside(export):
    (export / "1" / "metadata_thesis.xml").write_text("<dublin_core><dcvalue>")
    broken, whole = outcomes_of(export)
    assert "ends too early" in broken.error and whole.work.title == "Knots"


def test_a_tar_file_must_be_unpacked(export):
    shutil.rmtree(export / "1" / "more")
    with pytest.raises(InputError, match="holds DSpace items"):
        outcomes_of(type(export)(shutil.make_archive(export, "gztar", export)))
