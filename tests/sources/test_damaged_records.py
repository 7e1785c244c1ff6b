"""A real record with any field missing, null or of the wrong type gives a work or a finding, never a crash."""

import copy
import csv
import io
import json
import random
import re
from contextlib import suppress
from xml.etree import ElementTree

import pyarrow
import pymarc
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from benchmarks.workbooks import ods, xls
from bibgraph import InputError
from tests.sources.formats.reading import outcomes
from tests.sources.formats.test_repositories import DSPACE, MARC, XML
from tests.sources.formats.test_workbooks import TEXTS
from tests.sources.test_bulk_files import CASES, FRAME_ROW
from tests.sources.test_zip import zip_of
from tests.support import EXAMPLES, read_lines, shared

GONE = object()
WRONG = [GONE, None, "", " ", "x", "10.5555/x", -1, 0, 2**70, 1.5, True, [], [None], [[]], ["x", 1], {}, {"x": 1}, [{}]]
SEEDS = [(record := json.loads(path.read_text())).get("message", record) for path in sorted(EXAMPLES.iterdir())]


def paths(value, path=()):
    members = value.items() if isinstance(value, dict) else enumerate(value[:2]) if isinstance(value, list) else ()
    for key, member in members:
        yield (*path, key)
        if key != "abstract_inverted_index":
            yield from paths(member, (*path, key))


def damaged(record, path, wrong, number):
    """With an id of its own, or all but one would be dropped as copies before they were written."""
    record = copy.deepcopy(record) | (
        {"DOI": f"10.5555/{number}"} if "DOI" in record else {"id": f"W{number + 1}", "doi": f"10.5555/{number}"}
    )
    parent = record
    for key in path[:-1]:
        parent = parent[key]
    if wrong is GONE:
        del parent[path[-1]]
    else:
        parent[path[-1]] = wrong
    return record


def assert_accounted_for(built, count):
    result = built.result
    assert result.read == count == result.works + result.merged + result.rejected
    assert result.rejected == sum(problem["severity"] == "error" for problem in built.problems)
    assert result.violations == 0


DAMAGE = st.sampled_from(SEEDS).flatmap(
    lambda r: st.tuples(st.just(r), st.sampled_from(list(paths(r))), st.sampled_from(WRONG) | st.text())
)


@pytest.mark.process
@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(st.lists(DAMAGE, min_size=40, max_size=40))
def test_the_examples_survive_damage(publish, damages):
    assert_accounted_for(
        publish(*(damaged(*damage, n) for n, damage in enumerate(damages)), jobs=1, abstracts=True), 40
    )


def as_csv(rows):
    csv.writer(out := io.StringIO()).writerows(rows)
    return out.getvalue().encode()


def as_parquet(record):
    parquet.write_table(pyarrow.Table.from_pylist([record]), out := io.BytesIO())
    return out.getvalue()


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))[:2]


def wrong_text(draw):
    odd = ["", " ", "x", "0", "-1", "²", "9" * 30, "2021-02-30", "[", "{}", "||", "http://", "10.5555/x y", "a@b.org"]
    return draw(st.sampled_from(odd) | st.text(st.characters(exclude_categories=("Cs", "Cc", "Cn"))))


def damaged_xml(draw, text):
    root = ElementTree.fromstring(text.replace("mml:", ""))
    parent, element = draw(st.sampled_from([(parent, child) for parent in root.iter() for child in parent]))
    match draw(st.sampled_from(["gone", "twice", "text", *element.attrib])):
        case "gone":
            parent.remove(element)
        case "twice":
            parent.append(element)
        case "text":
            element[:], element.text = [], wrong_text(draw)
        case attribute:
            element.set(attribute, wrong_text(draw))
    return ElementTree.tostring(root)


def damaged_marc(draw, number):
    record = pymarc.Record(MARC)
    record["001"].data = str(number)
    field = draw(st.sampled_from(record.fields))
    field.data = wrong_text(draw)
    field.subfields = [pymarc.Subfield(code, wrong_text(draw)) for code, _ in field.subfields]
    return record.as_marc()


def damaged_rows(draw, rows):
    header, row = rows[0], list(rows[1])
    row[draw(st.integers(0, len(row) - 1))] = wrong_text(draw)
    return [header, row]


def damaged_member(draw, record, wrong):
    return record | {draw(st.sampled_from(sorted(record))): draw(st.sampled_from(wrong))}


METACAN = {name: (CASES / f"metacan-{name}").read_text(encoding="utf-8") for name in ("works.csv", "cohort.csv")}
COHORT = json.loads((CASES / "metacan-cohort.json").read_text(encoding="utf-8"))


@st.composite
def damaged_files(draw, number):
    """One of each format, with one value damaged. Their ids begin with the number, so that none is a copy."""

    def own(text):
        start = r'10\.5555/|10673/|\bW(?=[0-9])|example\.org:|(?:Version="1"|tag="001")>'
        return re.sub(start, rf"\g<0>{number}", text)

    [listed] = next(value for value in json.loads(own(json.dumps(COHORT))).values() if isinstance(value, list))
    return [
        *(damaged_xml(draw, own(text)) for text in XML.values()),
        damaged_marc(draw, number),
        *(as_csv(damaged_rows(draw, rows_of(own(text)))) for text in (DSPACE, *METACAN.values())),
        json.dumps([listed, damaged_member(draw, listed | {"id": f"W{number}"}, WRONG[1:])]).encode(),
        as_parquet(damaged_member(draw, FRAME_ROW, [None, "", "x", -1, 1.5, True, [], ["x", None], {"x": 1}])),
        *(saved(damaged_rows(draw, TEXTS)) for saved in (xls, ods)),
        zip_of({"a.csv": as_csv(damaged_rows(draw, TEXTS))}),
    ]


@pytest.mark.process
@settings(max_examples=10, suppress_health_check=list(HealthCheck))
@given(st.tuples(*map(damaged_files, (1, 2, 3))))
def test_a_record_of_each_file_format_survives_damage(publish, tmp_path, drawn):
    paths, count = [], 0
    for content in (content for files in drawn for content in files):
        # Without the element that showed its format, a file is refused whole.
        with suppress(InputError):
            count += sum(bool(found.work or found.error) for found in outcomes(content))
            paths.append(tmp_path / f"file{len(paths)}")
            paths[-1].write_bytes(content)
    assert count >= 30
    assert_accounted_for(publish(*paths, jobs=1, abstracts=True), count)


FILES = {
    **{name: text.encode() for name, text in (XML | METACAN | {"dspace": DSPACE, "json": json.dumps(COHORT)}).items()},
    "mrc": MARC,
    "parquet": as_parquet(FRAME_ROW),
    "xls": xls(TEXTS),
    "ods": ods(TEXTS),
    "zip": zip_of({"a.csv": as_csv(TEXTS)}),
}
_FPGAS = "Optimization of Compiler-Generated OpenCL CNN Kernels and Runtime for FPGAs"
TITLES = {
    **{name: ["The kite"] for name in ("marc", "mods", "mrc")},
    **{name: ["Kites – a café study", "Tails"] for name in ("xls", "ods", "zip")},
    **{name: [_FPGAS, "A retracted work without a DOI"] for name in METACAN},
    **{name: [_FPGAS] for name in ("json", "parquet")},
    "datacite": ["Wind speeds"],
    "oai": ["Kites & their tails in a steady wind"],
    "pubmed": ["Flight of Milvus at x=2"],
    "dspace": ["No language", "Any language", "English"],
}


def is_near_a_title(name, start, end):
    """Whether damage to these bytes may rightly change a title."""
    near = FILES[name][max(0, start - 100) : end + 100].replace(b"\0", b"")
    return any(word.encode() in near for title in TITLES[name] for word in (*title.split(), "itle") if len(word) > 3)


@pytest.mark.parametrize("name", FILES)
def test_the_undamaged_file_gives_its_titles(name):
    assert [outcome.work.title for outcome in outcomes(FILES[name])] == TITLES[name]


@pytest.mark.process
@pytest.mark.parametrize("name", FILES)
@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.randoms(use_true_random=False), st.sampled_from([0, 1, 9, 99_999]), st.binary(max_size=3))
def test_damaged_bytes_give_the_right_title_a_finding_or_a_refusal(name, draw, lost, gained):
    start = draw.randrange(1, len(FILES[name]))
    end = start + (lost or len(gained))
    try:
        found = outcomes(FILES[name][:start] + gained + FILES[name][end:])
    except InputError:
        assert lost or gained
        return
    assert not any(outcome.work and outcome.error for outcome in found)
    assert found or name not in ("oai", "mods", "marc", "datacite", "pubmed", "mrc")
    # A zip has checksums, so there damage never changes a title.
    if name in ("zip", "ods") or not is_near_a_title(name, start, end):
        assert {outcome.work.title for outcome in found if outcome.work} - {None} <= set(TITLES[name])


@pytest.mark.corpus
def test_every_field_of_the_corpus_survives_damage(publish):
    holders = {}
    for source in ("crossref", "openalex"):
        for record in sorted(read_lines(shared("corpus", source).glob("*.gz")), key=lambda r: len(str(r))):
            for path in paths(record):
                holders.setdefault((source, *(key for key in path if isinstance(key, str)), len(path)), (record, path))
    draw = random.Random(1)
    damages = [(*holder, wrong) for holder in holders.values() for wrong in (GONE, None, *draw.sample(WRONG[2:], 4))]
    assert len(damages) > 3000
    assert_accounted_for(
        publish(*(damaged(*damage, n) for n, damage in enumerate(damages)), abstracts=True), len(damages)
    )
