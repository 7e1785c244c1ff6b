"""Past a limit comes a quick, clear refusal, under a cap on memory and processor time."""

import gzip
import io
import json
import resource
import tarfile

import pyarrow
import pytest
from pyarrow import parquet

from benchmarks.workbooks import ods_of, xls
from bibgraph import limits
from tests.sources.formats import test_repositories as xml
from tests.sources.formats.test_workbooks import KITES, sheet
from tests.sources.test_zip import zip_of
from tests.support import crossref, problems_of, spawn

pytestmark = pytest.mark.process

GOOD = json.dumps(crossref("good")).encode() + b"\n"


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (700 * limits.MEGABYTE,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def attempt(folder, command, content, name="input"):
    (folder / name).write_bytes(content)
    return spawn(command, name, *(["--jobs", 1] if command == "build" else []), cwd=folder, preexec_fn=capped)


def nested(depth):
    return b'{"DOI": "10.5555/deep", "member": "1", "x": ' + b"[" * depth + b"]" * depth + b"}"


def tar_of(content):
    packed, header = io.BytesIO(), tarfile.TarInfo("part.jsonl.gz")
    header.size = len(content)
    with tarfile.open(fileobj=packed, mode="w") as archive:
        archive.addfile(header, io.BytesIO(content))
    return packed.getvalue()


def bomb():
    return gzip.compress(GOOD * 2) + gzip.compress(b" " * 50 * limits.MEGABYTE) * 200


RECORDS_PAST_A_LIMIT = {
    "larger than the limit": lambda: b'{"DOI": "10.5555/big", "x": "' + b"x" * limits.RECORD_BYTES + b'"}',
    "nests deeper than the limit": lambda: nested(limits.NESTING + 1),
    "nests deeper": lambda: nested(200_000),
    "field is longer than the limit": lambda: json.dumps(
        crossref(title=["x" * (limits.FIELD_CHARACTERS + 1)])
    ).encode(),
    "field is longer": lambda: json.dumps(crossref(volume="x" * (limits.FIELD_CHARACTERS + 1))).encode(),
}


@pytest.mark.parametrize("cause", RECORDS_PAST_A_LIMIT)
def test_a_record_past_a_limit_is_set_aside(tmp_path, cause):
    assert attempt(tmp_path, "build", GOOD + RECORDS_PAST_A_LIMIT[cause]() + b"\n" + GOOD).returncode == 1
    (problem,) = problems_of(tmp_path / "output")
    assert problem["line"] == "2" and cause in problem["message"]


def in_a_reply(terms):
    return xml.reply(xml.GOOD, xml.record(2, "2021-01-01", terms), xml.GOOD).encode()


OTHER_RECORDS_PAST_A_LIMIT = {
    "large XML": (lambda: in_a_reply("x" * limits.RECORD_BYTES), "larger than the limit"),
    "deep XML": (lambda: in_a_reply("<i>" * 200_000), "nests deeper"),
    "wide XML": (lambda: in_a_reply("<i/>" * 1_000_000), "more elements than the limit"),
    "an XML field": (lambda: in_a_reply(f"<creator>{'x ' * limits.FIELD_CHARACTERS}</creator>"), "field is longer"),
    "MARC": (lambda: xml.MARC + b"0" * limits.RECORD_BYTES + xml.MARC, "99,999 bytes"),
    "DSpace": (lambda: b"dc.title,dc.subject\nKites,a\nTails," + b"a||" * 5_000_000, "field is longer"),
    "MétaCan": (lambda: b"id,title,route_ca_aff\nW1,Kites,\nW2," + b"x" * limits.RECORD_BYTES, "larger than the limit"),
}


@pytest.mark.parametrize("case", OTHER_RECORDS_PAST_A_LIMIT)
def test_so_is_one_of_another_format(tmp_path, case):
    content, cause = OTHER_RECORDS_PAST_A_LIMIT[case]
    assert attempt(tmp_path, "build", content()).returncode == 1
    (problem,) = (problem for problem in problems_of(tmp_path / "output") if problem["severity"] == "error")
    assert cause in problem["message"]


def parquet_bomb():
    titles = pyarrow.table({"id": ["W1"] * 4, "title": ["x" * 25 * limits.MEGABYTE] * 4})
    parquet.write_table(titles, out := io.BytesIO(), compression="zstd", use_dictionary=False)
    return out.getvalue()


ENTITIES = b"".join(b'<!ENTITY e%d "%s">' % (n + 1, b"&e%d;" % n * 10) for n in range(12))
RDF = b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">%s</rdf:RDF>'
FILES_PAST_A_LIMIT = {
    "gzip": ("build", bomb, "expands more than"),
    "gzip in a tar": ("build", lambda: tar_of(bomb()), "expands more than"),
    "an endless item": ("build", lambda: b'[{"DOI": "' + b"x" * 2 * limits.RECORD_BYTES, "larger than the limit"),
    "a deep item": ("build", lambda: b"[" + nested(200_000) + b"]", "nests past the limit"),
    "zip": ("build", lambda: zip_of({"a.json": b" " * 70 * limits.MEGABYTE}), "expands more than"),
    "Parquet": ("build", parquet_bomb, "expands more than"),
    "ods": ("build", lambda: ods_of(sheet(["Title"], KITES * 20, repeated=1_000_000)), "expands more than"),
    "xls": (
        "build",
        lambda: xls([["Title"], ["Kites"]]) + bytes(limits.WORKBOOK_PART_BYTES),
        "larger than the limit",
    ),
    "entities in records": ("build", lambda: b"<!DOCTYPE r [" + ENTITIES + b"]>" + in_a_reply("&e12;"), "XML entities"),
    "gzipped RDF": ("validate", bomb, "expands more than"),
    "XML entities": (
        "validate",
        lambda: b'<!DOCTYPE r [<!ENTITY e0 "ha">' + ENTITIES + b"]>" + RDF % b"&e12;",
        "XML entity",
    ),
    "deep XML": ("validate", lambda: RDF % (b"<rdf:Description><rdf:value>" * 100_000), "nests deeper"),
    "deep JSON-LD": ("validate", lambda: b'{"urn:p": ' * 100_000 + b"1" + b"}" * 100_000, "nests deeper"),
    "deep Turtle": ("validate", lambda: b"<urn:s> <urn:p> " + b"<<( <urn:s> <urn:p> " * 100_000, "nests deeper"),
}


@pytest.mark.parametrize("case", FILES_PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused(tmp_path, case):
    command, content, cause = FILES_PAST_A_LIMIT[case]
    done = attempt(tmp_path, command, content())
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1) and cause in done.stderr


@pytest.mark.parametrize(
    "piece", ["<", "<a ", '<a b="', "&", "&amp;", "a@", "a.", " ", "<i>", "<mml:math>", "{a", "<!--", "é"]
)
def test_a_field_just_below_the_limit_is_published_whatever_it_holds(tmp_path, piece):
    text = piece * (limits.FIELD_CHARACTERS // len(piece) // 2) + "@x"
    record = crossref(
        title=[text], page=text, author=[{"family": text, "ORCID": text}], reference=[{"DOI": "10.5555/" + text}]
    )
    assert attempt(tmp_path, "build", json.dumps(record).encode()).returncode == 0
