import json
import random
import shutil

import pyoxigraph
import pytest

from tests.support import DATA_FILES, ROOT, crossref, openalex, read_lines, run, shared

ANN, BO = {"given": "Ann", "family": "Tester"}, {"given": "Bo", "family": "Sample"}


def changes(old, new):
    done = run("diff", old.folder, new.folder, "--format", "json")
    assert done.returncode == 0
    return json.loads(done.stdout)


def store_of(built, graph=None):
    store = pyoxigraph.Store()
    for name in DATA_FILES:
        store.bulk_load(path=built.folder / name, to_graph=graph and pyoxigraph.NamedNode(graph))
    return store


@pytest.mark.parametrize(
    ("before", "after", "field", "old", "new"),
    [
        ({}, {"title": ["New"]}, "title", ["Work a"], ["New"]),
        ({}, {"issued": {"date-parts": [[2022]]}}, "date", ["2021-03-04"], ["2022"]),
        (
            {"author": [ANN, BO]},
            {"author": [BO, ANN]},
            "authors",
            ["Ann Tester", "Bo Sample"],
            ["Bo Sample", "Ann Tester"],
        ),
        (
            {"author": [ANN]},
            {"author": [ANN | {"affiliation": [{"name": "Lab"}]}]},
            "authors",
            ["Ann Tester"],
            ["Ann Tester (affiliation Lab)"],
        ),
        ({"publisher": "Old Press"}, {"publisher": "New Press"}, "publisher", ["Old Press"], ["New Press"]),
        ({"reference": [{"key": "a"}]}, {"reference": [{"key": "b"}]}, "details", ['bg:key "a"'], ['bg:key "b"']),
    ],
)
def test_a_change_names_its_field_with_before_and_after(publish, before, after, field, old, new):
    (changed,) = changes(publish(crossref(**before)), publish(crossref(**after), gzip=True))["changed"]
    assert (changed["work"], changed["fields"]) == (
        "https://doi.org/10.5555/a",
        [{"field": field, "before": old, "after": new}],
    )


@pytest.mark.lengthy
def test_a_new_count_index_date_or_base_is_no_change(publish):
    old = publish(crossref(is_referenced_by_count=1, author=[ANN], publisher="Press"))
    record = crossref(
        is_referenced_by_count=2, author=[ANN], publisher="Press", indexed={"date-time": "2026-05-05T00:00:00Z"}
    )
    for new in (publish(record), publish(record, base="https://data.example/")):
        assert changes(old, new)["counts"] == {
            "before": 1,
            "after": 1,
            "added": 0,
            "removed": 0,
            "changed": 0,
            "retracted": 0,
            "renamed": 0,
            "moved": 0,
        }


def test_a_work_does_not_change_when_one_that_it_cites_arrives_or_leaves(publish):
    def citing(*numbers):
        return openalex(1, referenced_works=[f"https://openalex.org/W{number}" for number in numbers])

    cited = openalex(2, doi="https://doi.org/10.5555/b")
    without, together = publish(citing(2, 3)), publish(citing(2, 3), cited)
    assert changes(without, together)["changed"] == changes(together, without)["changed"] == []
    (changed,) = changes(without, publish(citing(2, 4), cited))["changed"]
    assert changed["fields"][0]["after"] == ["https://doi.org/10.5555/b", "https://openalex.org/W4"]


@pytest.mark.lengthy
def test_a_changed_prediction_is_a_change(publish):
    old, new = (
        publish({"id": "W1", "title": "A", "prediction": {"genre_gemma": label}}) for label in ("review", "methods")
    )
    (changed,) = changes(old, new)["changed"]
    assert [difference["field"] for difference in changed["fields"]] == ["predictions"]


@pytest.mark.lengthy
def test_a_work_that_gains_a_doi_leads_on_to_its_new_iri(publish):
    found = changes(publish(openalex(1), openalex(2)), publish(openalex(1, doi="10.5555/a")))
    assert [(work["work"][-2:], work["now"]) for work in found["moved"]] == [("W1", "https://doi.org/10.5555/a")]
    assert [(work["work"][-2:], work.get("now")) for work in found["removed"]] == [("W2", None)]
    assert not found["added"]


@pytest.mark.lengthy
def test_a_work_that_joins_another_is_removed_and_leads_there(publish):
    found = changes(publish(openalex(1), crossref()), publish(openalex(1, doi="10.5555/a"), crossref()))
    assert [work["now"] for work in found["removed"]] == ["https://doi.org/10.5555/a"]


def test_a_work_with_only_a_pmid_leads_on_too(publish):
    old, new = (
        publish({"title": "A", "authorships": [], "ids": {"pmid": "5"}, "doi": doi}) for doi in (None, "10.5555/a")
    )
    assert [work["now"] for work in changes(old, new)["moved"]] == ["https://doi.org/10.5555/a"]


@pytest.mark.lengthy
def test_a_renamed_journal_is_listed_once(publish):
    old, new = (
        publish(*(crossref(suffix, ISSN=["0028-0836"], container_title=[name]) for suffix in "ab"))
        for name in ("One", "Two")
    )
    assert [node["fields"] for node in changes(old, new)["renamed"]] == [
        [{"field": "name", "before": ["One"], "after": ["Two"]}]
    ]


def test_the_update_can_be_for_a_named_graph_and_can_be_empty(publish):
    old, new = publish(crossref(title=['"} ; DROP ALL \\'])), publish(crossref("b"), base="https://data.example/")
    store = store_of(old, "urn:x:works")
    for one, other in ((old, old), (old, new)):
        store.update(run("diff", one.folder, other.folder, "-f", "sparql", "--graph", "urn:x:works").stdout)
        assert set(store) == set(store_of(other, "urn:x:works"))


@pytest.mark.corpus
def test_the_update_is_exact_on_real_records(publish):
    records = read_lines([shared("corpus", source, "commonmeta-py.jsonl.gz") for source in ("crossref", "openalex")])
    old, new = (publish(*random.Random(seed).sample(records, 400)) for seed in (1, 2))
    store = store_of(old)
    store.update(run("diff", old.folder, new.folder, "-f", "sparql").stdout)
    assert set(store) == set(store_of(new))
    counts = changes(old, new)["counts"]
    assert counts["before"] + counts["added"] - counts["removed"] == counts["after"] and counts["changed"]


@pytest.mark.lengthy
def test_a_summary_makes_no_work_changed_but_the_update_has_it(publish):
    records = [crossref("a", ISSN=["0028-0836"], container_title=["Kites"]), crossref("b", container_title=["Kites"])]
    old, new = publish(*records, link=False), publish(*records)
    assert (old.folder / "links.ttl").read_bytes() != (new.folder / "links.ttl").read_bytes()
    assert not changes(old, new)["changed"]
    store = store_of(old)
    store.update(run("diff", old.folder, new.folder, "-f", "sparql").stdout)
    assert set(store) == set(store_of(new))


@pytest.mark.lengthy
def test_a_publication_of_format_2_is_replaced_with_no_work_changed(tmp_path):
    fixture = ROOT / "tests/promise/fixtures/format-2"
    project = shutil.copytree(fixture, tmp_path / "project")
    assert run("build", "--jobs", 1, cwd=project).returncode == 0
    found = json.loads(run("diff", fixture / "output", project / "output", "-f", "json").stdout)
    assert found["changed"] == found["removed"] == found["added"] == []


@pytest.mark.lengthy
def test_who_corresponds_is_a_change_only_if_both_publications_can_say_it(publish, tmp_path):
    (tmp_path / "mapping").mkdir()
    (tmp_path / "mapping" / "properties.toml").write_text("[person]\ncorresponding = []\n")
    unmarked, marked = (
        openalex(authorships=[{"raw_author_name": "Ann Tester", "is_corresponding": mark}]) for mark in (False, True)
    )
    new = publish(marked)
    assert changes(publish(unmarked), new)["changed"][0]["fields"][0]["after"] == ["Ann Tester (corresponding)"]
    assert not changes(publish(marked, mapping=tmp_path / "mapping"), new)["changed"]


def test_an_edited_publication_is_not_compared(publish):
    old, new = publish(crossref()), publish(crossref())
    (old.folder / "works.ttl").write_text("")
    done = run("diff", old.folder, new.folder)
    assert done.returncode == 2 and "was edited" in done.stderr
