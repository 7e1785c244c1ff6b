"""A second record of a work removes no fact, and lists none twice."""

from collections import defaultdict

import pytest
from rdflib import URIRef

from bibgraph.config.tables import load_tables
from bibgraph.model.merge import best_first, merge
from bibgraph.model.merge_organizations import united_places
from bibgraph.model.merge_people import paired
from bibgraph.model.text import fold
from bibgraph.model.work import Organization
from bibgraph.sources.files.inputs import Inputs
from bibgraph.sources.records import read_entry
from tests.support import (
    BG,
    CITO,
    FRAPO,
    PRISM,
    ROOT,
    SCHEMA,
    contributors,
    crossref,
    doi,
    names,
    openalex,
    shared,
    values,
)

CASES = ROOT / "tests/cases/merging"
LAB = {"id": "I1", "display_name": "Example Lab", "ror": "https://ror.org/02twcfp32"}


def awards(graph):
    return sorted(
        (*values(graph, grant, SCHEMA.funder, SCHEMA.name), *values(graph, grant, FRAPO.hasGrantNumber))
        for grant in graph.objects(doi(), SCHEMA.funding)
    )


def test_the_affiliation_award_and_citations_of_three_records_stay_each_once(publish):
    graph = publish(*sorted(CASES.glob("one-work-*"))).graph
    assert values(graph, doi(), SCHEMA.author, SCHEMA.affiliation, SCHEMA.name) == [
        "Dept of Physics, Example University, Sendai, Japan"
    ]
    assert values(graph, doi(), SCHEMA.funder) == ["https://doi.org/10.13039/100010269"]
    assert awards(graph) == [("Wellcome Trust", "WT-123456")]
    assert values(graph, doi(), CITO.cites) == ["https://openalex.org/W2", "https://openalex.org/W3"]


def test_a_work_that_one_record_cites_by_doi_and_another_by_id_is_cited_once(publish):
    citing = crossref(reference=[{"DOI": "10.5555/b"}]), openalex(1, doi="10.5555/a", referenced_works=["W2", "W3"])
    graph = publish(*citing, openalex(2, doi="10.5555/b")).graph
    assert values(graph, doi(), CITO.cites) == [str(doi("b")), "https://openalex.org/W3"]


def test_the_dois_of_a_reference_list_that_is_passed_over_are_still_cited(publish, tmp_path):
    (tmp_path / "a.csv").write_text("Title,DOI,Cited References\nWork a,10.5555/a,Kites. doi:10.5555/c\n")
    graph = publish(tmp_path / "a.csv", crossref(reference=[{"DOI": "10.5555/b"}])).graph
    assert values(graph, doi(), CITO.cites) == [str(doi("b")), str(doi("c"))]


@pytest.mark.parametrize(
    "name",
    ["National Science Foundation", "NSF", "NSF (National Science Foundation)", "The National Science Foundation, NSF"],
)
def test_a_funder_that_two_records_name_has_the_ids_and_awards_of_both(publish, name):
    funder = {"id": "F1", "display_name": "National Science Foundation", "ror": "021nxhr62"}
    given = [{"funder_id": "F1", "funder_award_id": number} for number in ("AB123", "CD 456")]
    graph = publish(
        openalex(doi="10.5555/a", funders=[funder, {"id": "F2", "display_name": "Other Fund"}], awards=given),
        crossref(funder=[{"name": name, "DOI": "10.13039/1", "award": ["AB 123"]}]),
    ).graph
    in_full = "National Science Foundation" if name == "NSF" else name
    assert values(graph, doi(), SCHEMA.funder, SCHEMA.name) == sorted([in_full, "Other Fund"])
    assert values(graph, URIRef("https://doi.org/10.13039/1"), SCHEMA.sameAs) == ["https://ror.org/021nxhr62"]
    assert awards(graph) == [(in_full, "AB 123"), (in_full, "CD 456")]


def test_an_award_without_a_funder_gets_the_one_that_another_record_gives(publish):
    grant = {"funder": "F1", "funder_display_name": "Fund", "award_id": "G-1"}
    graph = publish(openalex(doi="10.5555/a", grants=[grant]), crossref(funder=[{"award": ["G-1"]}])).graph
    assert awards(graph) == [("Fund", "G-1")]


def test_an_affiliation_is_not_both_a_text_and_a_ror_node(publish):
    own = {"given": "Ann", "family": "Tester", "affiliation": [{"name": "Kite Unit, Example Lab"}, {"name": "Home"}]}
    other = {"raw_author_name": "Ann Tester", "institutions": [LAB]}
    graph = publish(crossref(author=[own]), openalex(doi="10.5555/a", authorships=[other])).graph
    assert values(graph, doi(), SCHEMA.author, SCHEMA.affiliation, SCHEMA.name) == ["Example Lab", "Home"]
    assert values(graph, doi(), SCHEMA.author, BG.affiliationText) == ["Kite Unit, Example Lab"]


@pytest.mark.parametrize(
    ("one", "other", "kept"),
    [
        ("Example University", "Dept of Physics, Example University", [1]),
        ("Department of Physics, Example University, Sendai", "Example Univ, Dept Phys, Sendai", [0]),
        ("York University", "New York University", [0, 1]),
        ("Dept of Physics, Example University", "Dept of Chemistry, Example University", [0, 1]),
    ],
)
def test_of_two_spellings_of_an_affiliation_the_fuller_stays(one, other, kept):
    places, _ = united_places([Organization(one)], [Organization(other)])
    assert [place.name for place in places] == [(one, other)[number] for number in kept]


def test_an_author_is_found_in_a_list_that_is_shifted(publish):
    own = [{"name": "Kite Consortium"}, {"given": "A.", "family": "Tester"}]
    other = [{"raw_author_name": "Ann Tester", "institutions": [LAB]}]
    graph = publish(crossref(author=own), openalex(doi="10.5555/a", authorships=other)).graph
    assert [values(graph, node, SCHEMA.affiliation) for node in contributors(graph, doi())] == [[], [LAB["ror"]]]


@pytest.mark.parametrize(("listed", "authors"), [("Ann Tester", []), ("Bo Sample", ["Bo Sample"])])
def test_authors_are_added_beside_editors_unless_they_are_the_editors(publish, listed, authors):
    own = crossref(editor=[{"given": "Ann", "family": "Tester"}])
    graph = publish(own, openalex(doi="10.5555/a", authorships=[{"raw_author_name": listed}])).graph
    assert (names(graph, doi()), names(graph, doi(), "editor")) == (authors, ["Ann Tester"])


def test_a_lesser_record_completes_a_list_that_was_cut_short(publish, tmp_path):
    (tmp_path / "a.bib").write_text("@article{a, doi={10.5555/a}, title={Kites}, author={Tester, Ann and others}}")
    (tmp_path / "a.csv").write_text("Title,DOI,Authors\nKites,10.5555/a,Ann Tester; Bo Sample\n")
    graph = publish(tmp_path / "a.bib", tmp_path / "a.csv").graph
    assert (names(graph, doi()), values(graph, doi(), BG.authorsTruncated)) == (["Ann Tester", "Bo Sample"], [])


def test_a_lesser_record_makes_a_date_pages_and_a_venue_more_exact(publish):
    source = {"display_name": "Kite Notes", "issn_l": "0028-0836", "type": "journal"}
    graph = publish(
        crossref(issued={"date-parts": [[2021]]}, page="3", container_title=["Kite notes"]),
        openalex(doi="10.5555/a", biblio={"first_page": "3", "last_page": "9"}, primary_location={"source": source}),
    ).graph
    paths = [SCHEMA.datePublished], [PRISM.endingPage], [BG.venue, SCHEMA.issn]
    assert [values(graph, doi(), *path) for path in paths] == [["2021-03-04"], ["9"], ["0028-0836"]]


@pytest.fixture(scope="module")
def in_both():
    """The records of each work that the corpus has from Crossref and from OpenAlex, best first."""
    tables, by_doi = load_tables(), defaultdict(dict)
    for source in ("openalex", "crossref"):
        for document in Inputs([shared("corpus", source)], never=[]).documents(tables, None):
            for entry in document.entries:
                for work in (found.work for found in read_entry(entry, document.format, None, tables, False)):
                    if work and work.doi and (source == "openalex" or work.doi in by_doi):
                        by_doi[work.doi][work.records[0].name] = work
    works = [best_first(records.values(), tables.ranks) for records in by_doi.values()]
    return [records for records in works if {work.records[0].source for work in records} >= {"crossref", "openalex"}]


def facts(work):
    funders = [entry.funder for entry in work.funding if entry.funder]
    return {
        *(("cites", found.value) for found in work.cites),
        *(("cites", reference.doi) for reference in work.references if reference.doi),
        *(("funder", found) for funder in funders for found in (funder.doi, funder.ror) if found),
        *(("award", fold(a.number).replace(" ", "")) for entry in work.funding for a in entry.awards if a.number),
    }


@pytest.mark.corpus
def test_real_works_lose_no_fact_and_list_none_twice(in_both):
    assert len(in_both) >= 25
    for records in in_both:
        work = merge(records, [])
        assert facts(work) == set().union(*map(facts, records))
        funders = [fold(entry.funder.name) for entry in work.funding if entry.funder]
        assert len(funders) == len(set(funders))
        for person in work.contributors:
            texts = set(map(fold, person.affiliation_texts))
            listed = [place.ror or fold(place.name) for place in person.affiliations]
            assert len(listed) == len(set(listed)) and texts.isdisjoint(listed)
        for record in records:
            pairs = paired(record.contributors, work.contributors)
            assert len(pairs) == len(record.contributors)
            for given, merged in ((record.contributors[at], work.contributors[to]) for at, to in pairs.items()):
                assert given.orcid in (None, merged.orcid)
                assert {place.ror for place in given.affiliations} <= {None, *(p.ror for p in merged.affiliations)}
                said = [*merged.affiliation_texts, *(place.name for place in merged.affiliations)]
                for place in (place for place in given.affiliations if not place.ror):
                    assert any(set(fold(place.name).split()) <= set(fold(text).split()) for text in said)
