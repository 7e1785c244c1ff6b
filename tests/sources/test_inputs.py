import gzip
import io
import json
import tarfile

import pytest

import bibgraph
from tests.support import DATA_FILES, crossref, openalex, run, snapshot, write_lines

RECORDS = [crossref("a", title=['Größe "{[" \\']), crossref("b"), openalex(1)]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def data(built):
    return [(built.folder / name).read_bytes() for name in DATA_FILES]


def tar_of(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return packed.getvalue()


PACKINGS = {
    "array": json.dumps(RECORDS).encode(),
    "indented array": json.dumps(RECORDS, indent=2, sort_keys=True).encode(),
    "array with a record to a line": ("[\n" + ",\n".join(LINES.splitlines()) + "\n]").encode(),
    "items": json.dumps({"items": RECORDS}).encode(),
    "items with a record to a line": ('{"items": [\n' + ",\n".join(LINES.splitlines()) + "\n]}").encode(),
    "crossref list": json.dumps(
        {"status": "ok", "message": {"facets": {}, "items": [r | {"score": 9.5} for r in RECORDS[:2]] + RECORDS[2:]}}
    ).encode(),
    "openalex list": json.dumps({"meta": {"count": 3}, "results": RECORDS, "group_by": []}).encode(),
    "envelope to a line": "".join(json.dumps({"message": record}) + "\n" for record in RECORDS).encode(),
    "page to a line": (json.dumps({"items": RECORDS[:2]}) + "\n" + json.dumps({"results": RECORDS[2:]})).encode(),
    "indented records in a row": "".join(json.dumps(record, indent=1) for record in RECORDS).encode(),
    "reversed": "\n\n".join(reversed(LINES.splitlines())).encode(),
    "gzip": gzip.compress(LINES.encode()),
    "byte-order mark and CRLF": LINES.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": LINES.replace("\n", "\r").encode(),
    "UTF-16": LINES.encode("utf-16"),
    "UTF-16 without a mark": LINES.encode("utf-16-be"),
    "Windows-1252": LINES.encode("cp1252"),
    "tar of gzipped parts": tar_of(
        {f"{n}.json.gz": gzip.compress(json.dumps({"items": [r]}).encode()) for n, r in enumerate(RECORDS)}
    ),
    "gzipped tar": gzip.compress(tar_of({"README": b"Hello", "data/.hidden": b"{", "data/all.jsonl": LINES.encode()})),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_the_same_records_give_the_same_bytes_however_they_are_packed(publish, tmp_path, packing):
    (tmp_path / "records.txt").write_bytes(PACKINGS[packing])
    assert data(publish(tmp_path / "records.txt")) == data(publish(*RECORDS))


@pytest.mark.lengthy
def test_an_array_far_longer_than_the_buffer_loses_nothing(publish, tmp_path):
    records = [crossref(number, note="x" * 9000) for number in range(700)]
    (tmp_path / "big.json").write_text(json.dumps({"message": {"items": [*records, 7]}}, indent=1))
    built = publish(tmp_path / "big.json", jobs=1)
    line = (tmp_path / "big.json").read_text().splitlines().index("   7") + 1
    assert (built.result.works, [(p["line"], p["index"]) for p in built.problems]) == (700, [(str(line), "701")])


@pytest.mark.lengthy
def test_standard_input_is_read(tmp_path):
    done = run("build", "-", "-o", tmp_path / "out", input=gzip.compress(LINES.encode()), text=False)
    assert done.returncode == 0 and b"Published 3 works" in done.stderr


@pytest.mark.parametrize("line", [1, 2, 4])
@pytest.mark.parametrize("broken", ['{"DOI": "10.5555/x", "title": [', "not JSON", "42", '{"other": "thing"}'])
def test_a_broken_line_is_set_aside_with_its_place(publish, tmp_path, line, broken):
    lines = LINES.splitlines()
    lines.insert(line - 1, broken)
    (tmp_path / "records.jsonl").write_text("\n".join(lines), encoding="utf-8")
    built = publish(tmp_path / "records.jsonl")
    assert (built.result.read, built.result.works, built.result.rejected) == (4, 3, 1)
    assert [(p["severity"], p["file"], p["line"]) for p in built.problems] == [("error", "records.jsonl", str(line))]


def test_a_broken_item_of_an_array_leaves_its_neighbours(publish, tmp_path):
    (tmp_path / "list.json").write_text(json.dumps(RECORDS).replace('"10.5555/b",', '"10.5555/b"'))
    built = publish(tmp_path / "list.json")
    assert (built.result.works, [p["index"] for p in built.problems]) == (2, ["2"])


BAD_FILES = {
    "no such file": None,
    "not a format": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0",
    "is not a record": b'{"name": "a package", "version": 1}',
    "gzip data is truncated": gzip.compress(LINES.encode())[:-12],
    "cut short": json.dumps(RECORDS).encode()[:-30],
    "tar file is truncated": tar_of({"a.jsonl": LINES.encode(), "b.jsonl": LINES.encode()})[:1536],
    "no records": b"[]",
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_an_unusable_file_gives_one_line_and_leaves_the_output(publish, tmp_path, cause):
    built = publish(*RECORDS)
    before = snapshot(built.folder)
    if BAD_FILES[cause]:
        (tmp_path / "bad.json").write_bytes(BAD_FILES[cause])
    done = run("build", tmp_path / "bad.json", "-o", built.folder)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert cause in done.stderr
    assert snapshot(built.folder) == before


def test_an_array_that_ends_after_a_whole_item_is_still_cut_short(tmp_path):
    (tmp_path / "list.json").write_text(json.dumps(RECORDS)[:-1])
    with pytest.raises(bibgraph.InputError, match="cut short"):
        bibgraph.build(tmp_path / "list.json", tmp_path / "new" / "out")
    assert not (tmp_path / "new").exists()


def test_in_a_folder_non_data_is_skipped_and_named_and_the_output_is_not_read(tmp_path):
    write_lines(tmp_path / "in" / "deep" / "records.txt", RECORDS)
    for name, text in {"README.md": "# Hello", ".DS_Store": "{", "notes.txt": "Ask the office."}.items():
        (tmp_path / "in" / name).write_text(text)
    for _ in range(2):
        result = bibgraph.build(tmp_path / "in", tmp_path / "in" / "output")
        assert (result.read, result.skipped) == (
            3,
            {"in/README.md": "not data", "in/.DS_Store": "hidden", "in/notes.txt": "not data"},
        )


def test_in_a_folder_unrecognised_data_is_an_error(tmp_path):
    write_lines(tmp_path / "in" / "records.jsonl", RECORDS)
    (tmp_path / "in" / "export.xml").write_text("<records/>")
    with pytest.raises(bibgraph.InputError, match=r"export\.xml: XML with the root element <records> is not read"):
        bibgraph.build(tmp_path / "in", tmp_path / "out")


def test_an_openalex_snapshot_is_read_as_it_comes(publish, tmp_path):
    root = tmp_path / "data" / "jsonl"
    parts = {
        "works/updated_date=2026-01-01": [openalex(1, title="Old"), openalex(2)],
        "works/updated_date=2026-02-01": [openalex(1, title="New", updated_date="2026-02-01")],
        "authors/updated_date=2026-01-01": [{"id": "https://openalex.org/A1"}],
    }
    for folder, records in parts.items():
        (root / folder).mkdir(parents=True)
        (root / folder / "part_0000.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    for name in ("manifest.json", "works/manifest.json", "authors/manifest"):
        (root / name).write_text(
            '{"files": [{"url": "s3://openalex/data/jsonl/works/x", "meta": {"record_count": 2}}]}'
        )
    (root / "works" / "deleted_ids.csv").write_text("work_id,deleted_date\nW9,2026-01-01\n")
    built = publish(tmp_path / "data")
    assert (built.result.read, built.result.works, len(built.result.skipped)) == (3, 2, 5)
    assert b'"New"' in data(built)[0] and b'"Old"' not in data(built)[0]


def test_from_names_the_format_of_a_record_that_is_not_recognised(publish):
    assert publish({"title": ["Only a title"], "type": "report"}, format="crossref").result.works == 1
    with pytest.raises(bibgraph.InputError, match="did you mean crossref"):
        publish(*RECORDS, format="crosref")


@pytest.mark.parametrize("damage", [lambda text: text[:-40], lambda text: text.replace('",', '"', 1)])
def test_a_broken_record_in_a_file_of_its_own_is_set_aside(publish, tmp_path, damage):
    (tmp_path / "one.json").write_text(damage(json.dumps({"message": crossref("x")}, indent=1)))
    built = publish(tmp_path / "one.json", *RECORDS)
    assert (built.result.works, [(p["file"], p["severity"]) for p in built.problems]) == (3, [("one.json", "error")])


@pytest.mark.parametrize("record", [openalex(data=[]), openalex(items=[{"x": 1}]), {"results": []} | openalex()])
@pytest.mark.parametrize("indent", [None, 1])
def test_a_record_with_a_list_of_its_own_is_no_envelope(publish, tmp_path, record, indent):
    (tmp_path / "one.json").write_text(json.dumps(record, indent=indent))
    assert publish(tmp_path / "one.json").result.works == 1
