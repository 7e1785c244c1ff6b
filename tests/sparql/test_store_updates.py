"""The query store follows a publication by the blocks that changed."""

import re

import pyoxigraph
import pytest

import bibgraph
from bibgraph.publication.cache import kept
from bibgraph.publication.folder import Publication
from bibgraph.sparql.details import may_match_details
from bibgraph.sparql.run import LocalData, opened
from bibgraph.sparql.store import query_store
from bibgraph.sparql.stored import load_queries
from tests.support import ROOT, crossref, run, write_lines

JOURNAL = {"ISSN": ["0028-0836"], "container_title": ["Kites"]}


@pytest.fixture
def stored(tmp_path):
    """Builds, and gives the store's folder and how it was made, once the store holds just what the files do."""

    def build(records, **options):
        bibgraph.build(write_lines(tmp_path / "in.jsonl", records), tmp_path / "output", **options)
        stages = set()
        with Publication(tmp_path / "output") as publication:
            folder = query_store(publication, lambda stage, *_: stages.add(stage.split()[0]))
            published = {quad for data in publication.data_files() for quad in publication.triples(data)}
        assert set(pyoxigraph.Store.read_only(str(folder))) == published
        return folder, stages - {"Copying"}

    return build


@pytest.mark.lengthy
def test_changed_added_and_removed_works_update_the_store_and_leave_the_served_one(stored):
    first, stages = stored([crossref(suffix, **JOURNAL) for suffix in "abc"])
    assert stages == {"Loading"}
    with kept(first):
        before = set(pyoxigraph.Store.read_only(str(first)))
        second, stages = stored(
            [crossref("a", title=["New"], volume="2", **JOURNAL), crossref("d"), crossref("b", **JOURNAL)]
        )
        assert stages == {"Updating"} and set(pyoxigraph.Store.read_only(str(first))) == before
    assert stored([crossref("d")], link=False)[1] == {"Updating"}
    assert not first.exists() and not second.exists()


@pytest.mark.lengthy
def test_another_base_or_a_damaged_last_store_is_loaded_anew(stored):
    stored([crossref()])
    folder, stages = stored([crossref()], base="https://data.example/")
    assert stages == {"Loading"}
    (folder / "block-copy.sqlite").write_bytes(b"damaged")
    assert stored([crossref("b")], base="https://data.example/")[1] == {"Loading"}


def cited(suffix, **more):
    entry = {"key": "r1", "DOI": "10.5555/cited", "year": "1999", "author": "Early", "article-title": "Kites ;\n ."}
    return crossref(suffix, reference=[entry, {"key": "r2", "unstructured": "A text, 2001."}], **more)


@pytest.mark.lengthy
def test_the_details_are_loaded_when_a_query_first_needs_them(tmp_path):
    def store_for(query, records):
        bibgraph.build(write_lines(tmp_path / "in.jsonl", records), tmp_path / "output")
        with Publication(tmp_path / "output") as publication:
            folder = query_store(publication, lambda *_: None, [query])
            published = {quad for data in publication.data_files() for quad in publication.triples(data)}
        held = set(pyoxigraph.Store.read_only(str(folder)))
        assert held <= published and len(list(folder.parent.glob("store*"))) == 1
        return {quad.predicate.value.replace("#", "/").rpartition("/")[2] for quad in published - held}

    details = store_for("ASK {}", [cited("a")])
    assert details > {"type", "key", "citedYear", "citation", "sha256"}
    assert details.isdisjoint({"citedTitle", "text", "references", "cites", "position", "year"})
    assert store_for("ASK {}", [cited("b"), cited("c")]) == details
    assert store_for("ASK { ?s ?p ?o }", [cited("b")]) == set()
    assert store_for("ASK {}", [cited("d")]) == set()


@pytest.mark.parametrize(
    "pattern",
    [
        "?r bg:citedYear ?year",
        "?r part:Year ?year",
        "?r <https://w3id.org/bibgraph/terms#citedYear> ?year",
        "?w <https://schema.org/citation> ?cited",
        "?r a <http://purl.org/spar/biro/BibliographicReference>",
        "?r a ?class",
        "?r a bg:Publication, ?class",
        "?r <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> ?class",
        "?r (bg:x|a) ?class",
        "?class ^a ?r",
        "?class ^a <https://example.org/work/a/#ref-1>",
        "?r ?p ?o",
        '?r ?p "1999"',
        "?r bg:x ?y ; ?p [] ",
        "[ ?p _:o ]",
        "[] ?p ?o",
        "?r ?p 1999",
        "?r ?p -1",
        "?r ?p true.",
        "?a bg:x* ?b",
        "?a (bg:x|bg:y)? ?b",
        "{ SELECT ?a ?b { ?a bg:x?/bg:y* ?b } ORDER BY ?a }",
        "?r !bg:x ?o",
        "?r !(bg:x|bg:y) ?o",
        "{ SELECT ?a ?b { ?a bg:x ?b } ORDER BY ?a ?b } ?r ?p ?o",
        "VALUES (?a ?b ?c) { (1 2 3) } ?r ?p ?o",
    ],
)
def test_a_query_that_could_match_a_detail_is_known(pattern):
    prefixes = "PREFIX bg: <https://w3id.org/bibgraph/terms#> PREFIX part: <https://w3id.org/bibgraph/terms#cited>"
    assert may_match_details(f"{prefixes} SELECT * {{ {pattern} }}")
    assert may_match_details("DESCRIBE <https://doi.org/10.5555/a>")


def test_a_declared_field_can_have_the_property_of_a_detail(tmp_path):
    (tmp_path / "mapping").mkdir()
    (tmp_path / "mapping/fields.toml").write_text('[medium]\nproperty = "schema:encodingFormat"\n')
    (tmp_path / "in.csv").write_text("Title,Year,Medium\nKites,2020,Paper\nSails,2021,Film\n")
    bibgraph.build(tmp_path / "in.csv", tmp_path / "output", mapping=tmp_path / "mapping")
    with opened(tmp_path / "output") as collection:
        assert collection.values("medium", "?work schema:encodingFormat ?medium") == ["Film", "Paper"]


def test_a_store_is_kept_while_a_query_runs_on_it(tmp_path, monkeypatch):
    def while_a_server_starts(self, store, text, timeout):
        with Publication(tmp_path / "output") as publication:
            assert query_store(publication, lambda *_: None) != store
        return store.exists()

    bibgraph.build(write_lines(tmp_path / "in.jsonl", [crossref()]), tmp_path / "output")
    monkeypatch.setattr(LocalData, "_call", while_a_server_starts)
    with opened(tmp_path / "output") as collection:
        assert collection.ask("ASK {}") is True


def test_a_store_is_kept_while_a_site_is_written(tmp_path, monkeypatch):
    def while_a_server_starts(*_):
        with Publication(tmp_path / "output") as publication:
            stores.extend(query_store(publication, lambda *_: None).parent.glob("store*"))
        return 0, ()

    stores = []
    bibgraph.build(write_lines(tmp_path / "in.jsonl", [crossref()]), tmp_path / "output")
    monkeypatch.setattr("bibgraph.web.site.write._SiteJob._write", while_a_server_starts)
    assert run("site", "--jobs", "1", cwd=tmp_path).returncode == 0
    assert len(stores) == 2


def test_only_two_stored_queries_need_the_details():
    values = {"doi": "10.5555/a", "field": "https://example.org/f", "rows": "https://example.org/f"}
    values["columns"] = values["rows"]
    texts = {
        name: query.bound({p.name: values[p.name] for p in query.parameters if p.required})
        if name in ("cross", "by-field")
        else query.text
        for name, query in load_queries().items()
    }
    assert [name for name, text in texts.items() if may_match_details(text)] == ["describe-work", "references"]


def test_no_look_up_names_a_detail():
    for source in [*(ROOT / "src/bibgraph/sparql").glob("*.py"), *(ROOT / "src/bibgraph/reports").glob("*.py")]:
        names = re.findall(r"\b(?:bg|schema|pro):\w+", source.read_text()) if source.stem != "details" else []
        assert [name for name in names if may_match_details(name)] == [], source.name
