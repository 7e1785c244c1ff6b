"""Records that share an identifier and do not say the same."""

import pytest
from rdflib import RDF

from tests.support import BASE, BG, PRISM, ROOT, SCHEMA, crossref, doi, names, values

CASES = ROOT / "tests/cases/merging"
ANN = [{"given": "Ann", "family": "Tester"}]


def titles(graph):
    return sorted(str(graph.value(work, SCHEMA.name)) for work in graph.subjects(RDF.type, BG.Publication))


def of_kind(built, kind):
    return [problem for problem in built.problems if problem["kind"] == kind]


@pytest.mark.lengthy
def test_two_chapters_with_the_books_doi_are_two_works_and_neither_has_it(publish):
    built = publish(CASES / "shared-doi.csv")
    assert titles(built.graph) == ["Chapter one", "Chapter two"] and not list(built.graph.objects(None, PRISM.doi))
    warnings = of_kind(built, "contested-identifier")
    assert sorted((p["line"], p["value"]) for p in warnings) == [("2", "10.5555/book"), ("3", "10.5555/book")]
    assert all(f"shared-doi.csv:{5 - int(p['line'])}" in p["message"] for p in warnings)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Title,Authors,DOI\nStrings,Bo Sample,10.5555/a\n"),
        ("a.bib", "@article{a, title={Strings}, author={Sample, Bo}, doi={10.5555/a}}"),
        ("a.ris", "TY  - JOUR\nTI  - Strings\nAU  - Sample, Bo\nDO  - 10.5555/a\nER  - \n"),
        ("a.json", '[{"id":"a","type":"book","title":"Strings","author":[{"family":"Sample"}],"DOI":"10.5555/a"}]'),
    ],
)
def test_a_registry_keeps_its_doi_against_an_export(publish, saved, name, text):
    built = publish(saved(name, text), crossref(author=ANN))
    assert (titles(built.graph), names(built.graph, doi())) == (["Strings", "Work a"], ["Ann Tester"])
    assert len(of_kind(built, "contested-identifier")) == 1


def test_a_pubmed_id_is_contested_like_a_doi(publish, saved):
    built = publish(saved("a.csv", "Title,Authors,DOI,PMID\nKites,Ann Tester,10.5555/a,5\nStrings,Bo Sample,,5\n"))
    assert (titles(built.graph), values(built.graph, doi(), SCHEMA.name)) == (["Kites", "Strings"], ["Kites"])


def test_the_work_that_more_sources_agree_on_keeps_the_doi(publish, saved):
    sheet = saved("a.csv", "Title,Authors,DOI\nKites,Ann Tester,10.5555/a\nStrings,Bo Sample,10.5555/a\n")
    built = publish(sheet, saved("a.bib", "@article{a, title={Kites}, author={Tester, A.}, doi={10.5555/a}}"))
    assert (titles(built.graph), values(built.graph, doi(), SCHEMA.name)) == (["Kites", "Strings"], ["Kites"])


@pytest.mark.parametrize(
    "row",
    ["Drachen im Wind,Jan Müller", "Drachen im Wind,J. Mueller", "Змеи на ветру,Ян Мюллер", "Kites in wind,Bo Sample"],
)
def test_a_translation_a_transliteration_or_one_difference_alone_is_the_same_work(publish, saved, row):
    own = crossref(title=["Kites in the wind"], author=[{"given": "Jan", "family": "Müller"}])
    built = publish(saved("a.csv", f"Title,Authors,DOI\n{row},10.5555/a\n"), own)
    assert (titles(built.graph), of_kind(built, "contested-identifier")) == (["Kites in the wind"], [])


def test_a_row_for_each_author_is_warned_of_with_the_rows_and_the_names(publish):
    built = publish(CASES / "row-per-author.csv")
    lines = {"Ada Tester": "2", "Bo Sample": "3", "Cy Dee": "4"}
    (published,) = names(built.graph, doi())
    kept, warnings = lines.pop(published), of_kind(built, "records-disagree")
    assert {p["value"]: p["line"] for p in warnings} == lines
    assert all(p["field"] == "authors" and f"row-per-author.csv:{kept}" in p["message"] for p in warnings)


def test_two_exports_that_disagree_are_both_named_with_the_field(publish):
    warnings = of_kind(publish(CASES / "export-old.csv", CASES / "export-new.csv"), "records-disagree")
    assert [(p["work"], p["field"]) for p in warnings] == [("10.5555/a0", "title"), ("10.5555/a1", "title")]
    assert all(name in p["file"] + p["message"] for p in warnings for name in ("export-old.csv", "export-new.csv"))


@pytest.mark.lengthy
def test_spelling_and_precision_are_no_disagreement(publish, saved):
    rows = 'Kites,Ann Tester,2020,10.5555/a\nKITES.,"Tester, A.",2020-03-04,10.5555/a\n'
    assert of_kind(publish(saved("a.csv", "Title,Authors,Date,DOI\n" + rows)), "records-disagree") == []


def test_a_correction_settles_a_disagreement(publish, saved):
    rows = saved("corrections.csv", "action,work,field,value\nset,10.5555/a0,title,Right\n")
    built = publish(CASES / "export-old.csv", CASES / "export-new.csv", corrections=rows)
    assert [p["work"] for p in of_kind(built, "records-disagree")] == ["10.5555/a1"]


@pytest.mark.lengthy
def test_conference_papers_in_a_journal_are_in_that_journal(publish, saved):
    paper = crossref(type="proceedings-article", container_title=["Kites"], ISSN=["0028-0836"], volume="1", issue="2")
    ris = "TY  - CONF\nTI  - Tails\nT2  - Kites\nSN  - 0028-0836\nVL  - 1\nIS  - 2\nER  - \n"
    graph = publish(CASES / "conference-in-journal.csv", saved("a.ris", ris), paper).graph
    assert [str(venue) for venue in graph.objects(None, BG.venue)] == [BASE + "venue/issn/0028-0836/#id"] * 5
    assert not list(graph.subjects(RDF.type, SCHEMA.Book))
