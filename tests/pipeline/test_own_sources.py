"""Named inputs, vendors' exports, and the ids and dates that flat records have of their own."""

import pytest
from rdflib import PROV, RDF

from tests.support import BG, SCHEMA, crossref, doi, graph_of, report_of, run, shared, values, write_lines

SCOPUS = "Title,Source title,EID,Source,Cited by,DOI\n{title},Kite Notes,2-s2.0-1,Scopus,4,10.5555/a\n"
ZOTERO = "Key,Item Type,Title,Date Added,Date Modified\nABCD1234,book,{title},2020-01-01 05:00:00,{day} 05:00:00\n"


def records(graph):
    return sorted(graph.subjects(RDF.type, BG.SourceRecord))


def sources(graph):
    return sorted(name for found in records(graph) for name in values(graph, found, PROV.wasAttributedTo, SCHEMA.name))


def titles(graph):
    return sorted(str(graph.value(work, SCHEMA.name)) for work in graph.subjects(RDF.type, BG.Publication))


@pytest.fixture
def project(tmp_path):
    write_lines(tmp_path / "records/crossref.jsonl", [crossref(volume="7")])
    (tmp_path / "records/faculty.csv").write_text("Title,DOI\nOur title,10.5555/a\n")

    def build(inputs):
        (tmp_path / "bibgraph.toml").write_text(f'inputs = ["records", {inputs}]\n', encoding="utf-8")
        return run("build", cwd=tmp_path)

    return build


@pytest.mark.parametrize(
    ("name", "rank", "title"), [("Faculty list", ", rank = 5", "Our title"), ("Список", "", "Work a")]
)
def test_a_named_input_is_shown_in_provenance_and_wins_by_its_rank(project, tmp_path, name, rank, title):
    assert project(f'{{ path = "records/faculty.csv", name = "{name}"{rank} }}').returncode == 0
    graph = graph_of(tmp_path / "output")
    assert (values(graph, doi(), SCHEMA.name), sources(graph)) == ([title], ["Crossref", name])
    assert report_of(tmp_path / "output")["records"]["read"] == 2


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ('{ path = "a.csv", name = "A", rnak = 1 }', "did you mean rank"),
        ('{ path = "a.csv", rank = 1 }', "`name`"),
        ('{ path = "records/gone.csv", name = "A" }', "no such file"),
        ('{ path = "a", name = "A", rank = 1 }, { path = "b", name = "A" }', "different ranks"),
        ('{ path = "a", name = "A" }, { path = "a", name = "B" }', "two names"),
    ],
)
def test_a_bad_named_input_is_refused(project, inputs, message):
    done = project(inputs)
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.lengthy
def test_a_vendors_record_is_named_for_it_and_keeps_its_iri_when_it_changes(publish, saved):
    one, other = (publish(saved(f"{title}.csv", SCOPUS.format(title=title))).graph for title in ("Ktie", "Kite"))
    assert sources(one) == ["Scopus"] and records(one) == records(other)


def test_undated_exports_of_one_record_are_merged_and_their_difference_is_reported(publish, saved):
    built = publish(*(saved(f"{title}.csv", SCOPUS.format(title=title)) for title in ("Ktie", "Kite")))
    assert len(records(built.graph)) == 2 and built.kinds.count("records-disagree") == 1


def test_a_vendors_later_export_replaces_the_earlier(publish, saved):
    days = {"Ktie": "2021-01-02", "Kite": "2021-03-04"}
    graph = publish(*(saved(f"{t}.csv", ZOTERO.format(title=t, day=day)) for t, day in days.items())).graph
    assert (titles(graph), values(graph, *records(graph), BG.indexedAt)) == (["Kite"], ["2021-03-04"])


@pytest.mark.lengthy
def test_a_sheets_own_id_keys_its_record_and_its_later_row_wins(publish, saved):
    old = saved("old.csv", "ID,Title,DOI,Type,Year,Last modified\n7,Ktie,10.5555/a,book,2020,2 Jan 2021\n")
    new = saved("new.csv", "ID,Title,DOI,Type,Year,Last modified\n7,Kite,10.5555/a,book,2020,2021-03-04\n")
    assert records(publish(old).graph) == records(publish(new).graph)
    built = publish(old, new)
    assert (titles(built.graph), built.kinds, built.report["not_mapped"]) == (["Kite"], [], {})


def test_a_row_number_in_two_sheets_is_no_shared_id(publish, saved):
    days = {"Kites": "2021-01-02", "Strings": "2021-03-04"}
    sheets = (saved(f"{title}.csv", f"ID,Title,Modified\n1,{title},{day}\n") for title, day in days.items())
    assert titles(publish(*sheets).graph) == ["Kites", "Strings"]


@pytest.mark.corpus
@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("csv/scopus-older.csv", "scopus"),
        ("ris/scopus.ris", "scopus"),
        ("bibtex/scopus.bib", "scopus"),
        ("csv/web-of-science.csv", "web-of-science"),
        ("bibtex/web-of-science.bib", "web-of-science"),
        ("csv/lens.csv", "lens"),
        ("csv/ieee.csv", "ieee-xplore"),
        ("bibtex/pure.bib", "bibtex"),
    ],
)
def test_real_exports_are_attributed_to_their_vendors(publish, file, source):
    assert list(publish(shared("corpus", file)).report["sources"]) == [source]
