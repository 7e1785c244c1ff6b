"""The real records, compared with their raw JSON by code that shares nothing with the readers."""

import html
import random
import re
import unicodedata
from collections import defaultdict
from urllib.parse import unquote

import pyoxigraph
import pyshacl
import pytest
import rdflib

import bibgraph
from tests.support import CITO, DATA_FILES, FRAPO, PRO, ROOT, SCHEMA, graph_of, read_lines, shared, write_lines

pytestmark = pytest.mark.corpus

DELETED_WORK = "https://openalex.org/W4285719527"


class Published:
    """Just enough of a graph for two million triples."""

    def __init__(self, folder):
        self.found = defaultdict(list)
        wanted = {SCHEMA[name] for name in ("name", "familyName", "sameAs", "position", "datePublished", "funding")}
        wanted = set(
            map(str, wanted | {PRO.isDocumentContextFor, PRO.withRole, PRO.isHeldBy, CITO.cites, FRAPO.hasGrantNumber})
        )
        for subject, predicate, value, _ in pyoxigraph.parse(path=folder / "works.ttl"):
            if predicate.value in wanted:
                self.found[unquote(subject.value), predicate.value].append(
                    unquote(value.value) if predicate.value == str(CITO.cites) else value.value
                )

    def get(self, subject, predicate):
        return self.found.get((subject, str(predicate)), [])

    def authors(self, work):
        roles = [
            role
            for role in self.get(work, PRO.isDocumentContextFor)
            if self.get(role, PRO.withRole) == [str(PRO.author)]
        ]
        return [
            self.get(role, PRO.isHeldBy)[0]
            for role in sorted(roles, key=lambda role: int(self.get(role, SCHEMA.position)[0]))
        ]

    def awards(self, work):
        return {
            letters(number)
            for grant in self.get(work, SCHEMA.funding)
            for number in self.get(grant, FRAPO.hasGrantNumber)
        }


def letters(text):
    """ASCII letters and digits outside tags, which no rule of cleaning may change."""
    text = re.sub(r"</?(?!hierarchical|COMPARATIVE)[A-Za-z][^<>]*>", "", html.unescape(html.unescape(text or "")))
    return re.sub("[^A-Za-z0-9]", "", unicodedata.normalize("NFC", text))


def doi_iri(text):
    text = re.sub("[\u2010-\u2015]", "-", text.strip().lower())
    return "https://doi.org/" + re.sub("&gt;|%3e", ">", re.sub("&lt;|%3c", "<", text))


@pytest.fixture(scope="module")
def records():
    return {source: read_lines(shared("corpus", source).glob("*.gz")) for source in ("crossref", "openalex")}


def test_the_whole_corpus_is_published_with_nothing_set_aside(corpus):
    result = corpus.result
    assert (result.read, result.rejected, result.violations) == (12110, 0, 0)
    assert result.read == result.works + result.merged
    triples = 0
    for name in (*DATA_FILES, "dataset.ttl", "terms.ttl", "validation.ttl"):
        for quad in pyoxigraph.parse(path=corpus.folder / name):
            triples += name in DATA_FILES
            assert pyoxigraph.BlankNode not in (type(quad.subject), type(quad.object))
    assert triples == result.triples


def test_crossref_works_say_what_their_records_say(publish, records):
    graph = Published(publish(*shared("corpus", "crossref").glob("*.gz")).folder)
    assert len(records["crossref"]) == 8016
    for record in records["crossref"]:
        work = doi_iri(record["DOI"])
        assert (
            list(map(letters, graph.get(work, SCHEMA.name)))
            == [letters(t) for t in record.get("title", []) if t.strip()][:1]
        ), work
        people = [
            a for a in record.get("author", []) if any(a.get(part, "").strip() for part in ("given", "family", "name"))
        ]
        # These three stand for nobody.
        people = [a for a in people if (a.get("name") or a.get("family")) not in ("NA", "Unknown", "al.")]
        authors = graph.authors(work)
        expected = [
            letters(
                re.sub(
                    r"(?i)(e-?mail: ?)?\S+@\S+",
                    "",
                    a.get("given", "") + " " + a.get("family", "") if "name" not in a else a["name"],
                )
            )
            for a in people
        ]
        assert [letters(graph.get(author, SCHEMA.name)[0]) for author in authors] == expected, work
        assert [[link[-19:] for link in graph.get(author, SCHEMA.sameAs)] for author in authors] == [
            [a["ORCID"][-19:]] if "ORCID" in a else [] for a in people
        ], work
        cited = {
            doi_iri(entry["DOI"]) for entry in record.get("reference", []) if len(entry.get("DOI", "").split()) == 1
        }
        assert set(graph.get(work, CITO.cites)) == cited, work
        assert graph.awards(work) == {
            re.sub("[^A-Za-z0-9]", "", n) if "&" not in n else letters(n)
            for f in record.get("funder", [])
            for n in f.get("award", [])
            if n.strip()
        }, work
        dated = [
            record[key]["date-parts"][0] for key in ("issued", "published-print", "published-online") if key in record
        ]
        dates = ["-".join(f"{part:02}" for part in parts) for parts in dated if parts[0]]
        if not dates and record.get("type") in ("dissertation", "standard") and "approved" in record:
            dates = ["-".join(f"{part:02}" for part in record["approved"]["date-parts"][0])]
        assert graph.get(work, SCHEMA.datePublished) == (dates[:1] if dated[0][0] else sorted(dates)[:1]), work


def test_openalex_works_say_what_their_records_say(publish, records):
    own = {record["id"]: record.get("doi") or record["ids"].get("doi") for record in records["openalex"]}
    dois = list(own.values())
    alone = [record for record in records["openalex"] if not own[record["id"]] or dois.count(own[record["id"]]) == 1]
    iris = {record["id"]: unquote(own[record["id"]] or "").lower() or record["id"] for record in alone}
    # Linking would merge the records that are one work under two ids.
    graph = Published(publish(*alone, link=False).folder)
    assert len(alone) > 950
    linked = offered = 0
    for record in alone:
        work = iris[record["id"]]
        if record.get("type") == "grant":
            continue
        assert list(map(letters, graph.get(work, SCHEMA.name))) == (
            [letters(record["title"])] if record.get("title") else []
        ), work
        authors = graph.authors(work)
        bylines = [entry.get("raw_author_name") or entry["author"]["display_name"] for entry in record["authorships"]]
        assert [letters(graph.get(author, SCHEMA.name)[0]) for author in authors] == list(map(letters, bylines)), work
        for author, entry in zip(authors, record["authorships"], strict=True):
            orcids = {link for link in graph.get(author, SCHEMA.sameAs) if "orcid" in link}
            given = {entry.get("raw_orcid"), entry["author"].get("orcid")} - {None}
            assert orcids <= given, work
            linked, offered = linked + len(orcids), offered + bool(given)
        assert set(graph.get(work, CITO.cites)) == {
            iris.get(cited, cited) for cited in record["referenced_works"] if cited != DELETED_WORK
        }, work
        numbers = [a["funder_award_id"] for a in record.get("awards", [])] + [
            g["award_id"] for g in record.get("grants", [])
        ]
        assert graph.awards(work) == {letters(number) for number in numbers if number}, work
        assert graph.get(work, SCHEMA.datePublished) == [re.sub("(-01)+$", "", record["publication_date"])], work
    assert offered - 10 < linked <= offered


@pytest.fixture(scope="module")
def sample(records, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    everything = records["crossref"] + records["openalex"]
    each_type = {("DOI" in record, record.get("type")): record for record in everything}
    chosen = [*each_type.values(), *random.Random(1).sample(everything, 200)]
    return bibgraph.build(write_lines(folder / "sample.jsonl", chosen), folder / "output", abstracts=True).output


def test_both_parsers_read_a_sample_alike_and_pyshacl_finds_no_violation(sample, monkeypatch):
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)
    graph, shapes = graph_of(sample), graph_of(ROOT / "shapes", [path.name for path in (ROOT / "shapes").iterdir()])
    by_rdflib = set(pyoxigraph.parse(graph.serialize(format="nt"), pyoxigraph.RdfFormat.N_TRIPLES))
    assert by_rdflib == {quad for name in DATA_FILES for quad in pyoxigraph.parse(path=sample / name)}
    conforms, _, text = pyshacl.validate(graph, shacl_graph=shapes, inference="none", allow_warnings=True)
    assert conforms, text


def test_shuffled_records_give_the_same_bytes_with_any_number_of_jobs(publish, records):
    shuffled = records["crossref"] + records["openalex"]
    random.Random(2).shuffle(shuffled)
    files = [path for source in records for path in shared("corpus", source).glob("*.gz")]
    one, other = publish(*files, jobs=2).report["files"], publish(*shuffled, jobs=3).report["files"]
    assert [one[name] for name in DATA_FILES] == [other[name] for name in DATA_FILES]
