"""Narrowed answers against what plain Python counts in OpenAlex's own records, without bibgraph's readers."""

import re
from collections import Counter
from contextlib import ExitStack

import pytest

import bibgraph
from bibgraph.sparql.run import opened
from bibgraph.sparql.stored import load_queries
from tests.sparql.linked import ask
from tests.support import read_lines, shared, write_lines

pytestmark = pytest.mark.corpus

HOPKINS, NIH = "https://ror.org/00za53h95", "https://ror.org/01cwqze88"
DELETED = "https://openalex.org/W4285719527"  # what OpenAlex cites in place of any deleted work
NAGIN = "https://orcid.org/0000-0003-0075-1851"


def iri(record):
    return record["doi"].lower()


def institutions(record):
    return {place["ror"] for one in record["authorships"] for place in one["institutions"] if place.get("ror")}


def orcids(record):
    return {one["author"].get("orcid") for one in record["authorships"]} - {None}


def funders(record):
    return {funder["ror"] for funder in record.get("funders") or () if funder.get("ror")}


def source(record):
    return (record.get("primary_location") or {}).get("source") or {}


def topics(record):
    return {topic["display_name"] for topic in record.get("topics") or ()}


def status(record):
    return record["open_access"]["oa_status"]


@pytest.fixture(scope="module")
def records():
    """Those with a DOI of their own that an IRI spells unchanged, so that a record is a work."""
    found = [record for record in read_lines([shared("corpus/openalex/commonmeta-py.jsonl.gz")]) if record.get("doi")]
    dois = Counter(map(iri, found))
    return [record for record in found if dois[iri(record)] == 1 and not set("<>[]#") & set(iri(record))]


@pytest.fixture(scope="module")
def open_built(tmp_path_factory):
    with ExitStack() as held:

        def build(records):
            folder = tmp_path_factory.mktemp("raw")
            bibgraph.build(write_lines(folder / "in.jsonl", records), folder / "output", link=False, jobs=1)
            return held.enter_context(opened(folder / "output"))

        yield build


@pytest.fixture(scope="module")
def whole(records, open_built):
    return open_built(records)


def counts(collection, name, column, /, **values):
    return {row[column]: row["works"] for row in ask(collection, name, **values).rows if row[column]}


NARROWINGS = {
    "year": ({"year": 2015}, lambda r: r["publication_year"] == 2015),
    "period": ({"from": 2010, "until": 2018}, lambda r: 2010 <= r["publication_year"] <= 2018),
    "type": ({"type": "book-chapter"}, lambda r: r["type"] == "book-chapter"),
    "institution": ({"institution": "Johns Hopkins University"}, lambda r: HOPKINS in institutions(r)),
    "funder": ({"funder": "National Institutes of Health"}, lambda r: NIH in funders(r)),
    "person": ({"person": NAGIN}, lambda r: NAGIN in orcids(r)),
    "venue": ({"venue": "1932-6203"}, lambda r: source(r).get("issn_l") == "1932-6203"),
    "topic": ({"topic": "HIV Research and Treatment"}, lambda r: "HIV Research and Treatment" in topics(r)),
    "open": ({"open": "yes", "from": 2015}, lambda r: status(r) != "closed" and r["publication_year"] >= 2015),
}


@pytest.mark.parametrize("narrowing", NARROWINGS)
def test_narrowed_counts_are_those_of_the_raw_records(records, whole, narrowing):
    values, fits = NARROWINGS[narrowing]
    left = [record for record in records if fits(record)]
    assert 0 < len(left) < len(records)
    assert sorted(row["work"] for row in ask(whole, "works", **values).rows) == sorted(map(iri, left))
    assert counts(whole, "by-year", "year", **values) == Counter(record["publication_year"] for record in left)
    assert counts(whole, "open-access", "status", **values) == Counter(map(status, left))
    places = Counter(ror for record in left for ror in institutions(record))
    assert counts(whole, "by-institution", "institution", **values) == places
    assert counts(whole, "funders", "funder", **values) == Counter(ror for record in left for ror in funders(record))
    totals = counts(whole, "totals", "measure", **values)
    assert (totals["works"], totals["open access"]) == (len(left), sum(status(record) != "closed" for record in left))
    citations = {row["work"]: row["citations"] for row in ask(whole, "citation-counts", **values).rows}
    assert citations == {iri(record): record["cited_by_count"] for record in left}


def test_partners_and_the_h_index_are_those_of_the_raw_records(records, whole):
    ours = [record for record in records if HOPKINS in institutions(record) and record["publication_year"] >= 2015]
    partners = Counter(ror for record in ours for ror in institutions(record) - {HOPKINS})
    assert counts(whole, "institution-partners", "partner", ror=HOPKINS, from_=2015) == partners
    cited = sorted((record["cited_by_count"] for record in records if NAGIN in orcids(record)), reverse=True)
    h_index = sum(count >= rank for rank, count in enumerate(cited, 1))
    (row,) = ask(whole, "person-citations", orcid=NAGIN).rows
    assert tuple(row.values()) == ("OpenAlex", len(cited), sum(cited), cited[0], h_index)


def test_each_narrowed_query_counts_what_it_would_in_a_publication_of_those_records_alone(records, whole, open_built):
    values, fits = NARROWINGS["period"]
    left = [record for record in records if fits(record)]
    part = open_built(left)
    needed = {"ror": HOPKINS, "orcid": NAGIN, "funder": NIH, "text": "the", "fact": "licence", "label": "empirical"}
    needed |= {"name": "Daniel S. Nagin", "grant": "p41eb019936", "field": "https://schema.org/inLanguage"}
    needed |= {"rows": "type", "columns": "access"}
    # A cited work has its DOI only where the collection holds it, so citations are asked of one outside it.
    ids = {record["id"] for record in records} | {DELETED}
    citing = iri(max(left, key=lambda record: len(record["referenced_works"])))
    needed["doi"] = Counter(w for r in left for w in r["referenced_works"] if w not in ids).most_common(1)[0][0]

    def figures(collection, name, given):
        rows = ask(collection, name, **given).rows
        return sorted([value for value in row.values() if isinstance(value, int)] for row in rows)

    empty = set()
    for name, query in load_queries().items():
        if query.narrows:
            given = {parameter.name: needed[parameter.name] for parameter in query.parameters if parameter.required}
            given |= {"doi": citing} if name == "shared-references" else {}
            found = figures(whole, name, given | values)
            assert found == figures(part, name, given), name
            empty |= set() if found else {name}
    # These records have no predictions, notices or conferences, and countries, units and staff come with the links.
    assert {
        name for name in empty if not re.search("predict|retracted|updates|events|countr|unit|staff", name)
    } == set()
