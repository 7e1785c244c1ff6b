import pytest
from rdflib import RDF, URIRef

from tests.support import BG, FABIO, FRAPO, FRBR, SCHEMA, crossref, doi, names, openalex, values

W1 = URIRef("https://openalex.org/W1")
JOURNAL = {"display_name": "Example Journal", "issn_l": "0028-0836", "issn": ["1476-4687", "0028-0836"]}
FUNDER = {"funder_display_name": "Example Fund"}


@pytest.mark.parametrize(
    ("fields", "awards"),
    [
        ({"type": "journal-article", "host_venue": JOURNAL | {"type": "publisher"}}, []),
        (
            {
                "primary_location": {"source": JOURNAL | {"type": "journal"}},
                "grants": [FUNDER | {"funder": "F1", "award_id": "7"}],
            },
            ["7"],
        ),
        (
            {
                "primary_location": {"source": JOURNAL | {"type": "journal"}},
                "funders": [{"id": "F1", "display_name": "Example Fund", "ror": "https://ror.org/02twcfp32"}],
                "awards": [FUNDER | {"funder_id": "F1", "funder_award_id": "7"}],
            },
            ["7"],
        ),
    ],
)
def test_all_three_schemas_give_venue_and_awards(publish, fields, awards):
    graph = publish(openalex(**fields)).graph
    assert (W1, RDF.type, FABIO.JournalArticle) in graph
    assert values(graph, W1, BG.venue) == ["https://example.org/venue/issn/0028-0836/#id"]
    assert values(graph, W1, SCHEMA.funding, FRAPO.hasGrantNumber) == awards
    assert values(graph, W1, SCHEMA.funder, SCHEMA.name) == ["Example Fund"] * len(awards)


def test_a_profile_is_linked_only_when_it_agrees_with_the_byline(publish):
    orcid = "https://orcid.org/0000-0002-1825-0097"
    authors = [
        {
            "raw_author_name": "A. Tester",
            "author": {"id": "https://openalex.org/A1", "display_name": "Ann Tester", "orcid": orcid},
        },
        {
            "raw_author_name": "B. Sample",
            "author": {"id": "https://openalex.org/A2", "display_name": "Someone Else", "orcid": orcid},
        },
        {
            "raw_author_name": "C. Unknown",
            "author": {"id": "https://openalex.org/A9999999999", "display_name": "C. Unknown"},
        },
    ]
    built = publish(openalex(authorships=authors))
    assert names(built.graph, W1) == ["A. Tester", "B. Sample", "C. Unknown"]
    assert values(built.graph, W1, SCHEMA.author, SCHEMA.sameAs) == ["https://openalex.org/A1", orcid]
    assert values(built.graph, W1, SCHEMA.author, BG.assertedBy) == ["openalex"]
    assert built.kinds == ["profile-mismatch"]


@pytest.mark.parametrize(
    ("byline", "profile", "is_kept"),
    [
        ("Sami Al-Tester", "Sami Altester", True),
        ("A. Altester", "Ada B. Al Tester", True),
        ("Altester, Ada", "Ada Al‐Tester", True),
        ("M. A. Al-Tester .", "Mona Al-Tester", True),
        ("Eric M. Testerov", "Э. М. Тестеров", True),
        ("Panagiotis Doukas", "Π. Δούκας", True),
        ("Abdullah Al-Tester", "Abdulaziz Altester", False),
        ("Ada Al-Tester", "Ada Alsample", False),
        ("Boris Testerov", "Э. М. Тестеров", False),
        ("Eric Samplov", "Э. М. Тестеров", False),
        ("Bo Al-Tester Jr.", "Bo Altester Sr.", False),
    ],
)
def test_a_profile_is_kept_if_only_its_script_or_spacing_differs(publish, byline, profile, is_kept):
    author = {"raw_author_name": byline, "author": {"id": "https://openalex.org/A1", "display_name": profile}}
    built = publish(openalex(authorships=[author]))
    assert values(built.graph, W1, SCHEMA.author, SCHEMA.sameAs) == ["https://openalex.org/A1"] * is_kept


def test_a_repository_provides_a_work_but_does_not_contain_it(publish):
    location = {"source": {"display_name": "Example Archive", "type": "repository"}, "license": "cc-by"}
    graph = publish(openalex(primary_location=location)).graph
    assert values(graph, W1, SCHEMA.provider, SCHEMA.name) == ["Example Archive"]
    assert values(graph, W1, FRBR.partOf) == values(graph, W1, SCHEMA.license) == []
    assert values(graph, W1, BG.licenseTerm, BG.licenseName) == ["cc-by"]


def test_a_series_is_never_a_chapters_venue(publish):
    location = {"source": JOURNAL | {"type": "book series"}, "raw_source_name": "Example Journal, New Series"}
    graph = publish(openalex(type="book-chapter", primary_location=location)).graph
    assert (values(graph, W1, BG.venue), values(graph, W1, FRBR.partOf, SCHEMA.name)) == ([], ["Example Journal"])


def test_padded_dates_are_cut_back(publish):
    graph = publish(openalex(1, publication_date="2001-01-01"), openalex(2, publication_date="2001-03-01")).graph
    assert sorted(map(str, graph.objects(None, SCHEMA.datePublished))) == ["2001", "2001-03"]


def test_an_abstract_is_put_back_in_order_and_a_gap_reported(publish):
    built = publish(openalex(abstract_inverted_index={"be": [1, 4], "to": [0, 3]}), abstracts=True)
    assert (values(built.graph, W1, SCHEMA.abstract), built.kinds) == (["to be to be"], ["abstract-gaps"])


def test_a_topics_scheme_says_that_a_machine_assigned_it(publish):
    graph = publish(openalex(topics=[{"id": "https://openalex.org/T1", "display_name": "Kites"}])).graph
    assert values(graph, W1, SCHEMA.about) == ["https://example.org/term/openalex-topic/t1/#id"]
    assert values(graph, W1, SCHEMA.about, SCHEMA.inDefinedTermSet, SCHEMA.description) == ["Assigned by machine."]


def test_the_placeholder_for_deleted_works_is_not_cited(publish):
    built = publish(openalex(referenced_works=["W2", "https://openalex.org/W4285719527"]))
    assert values(built.graph, W1, SCHEMA.citation) == ["https://openalex.org/W2"]
    assert list(built.report["not_mapped"]["openalex"].values()) == [1]


@pytest.mark.parametrize(
    ("fields", "is_notice"),
    [
        ({"title": "Retraction Note: Kites"}, True),
        ({"title": "Retraction notice to “Kites”"}, True),
        ({"title": "Kites", "type": "retraction"}, True),
        ({"title": "RETRACTED ARTICLE: Kites"}, False),
        ({"title": "Notice of Retraction: Kites"}, False),
        ({"title": "Retraction forces in kite strings"}, False),
        ({"title": "Retraction of the eyelid in kite flyers"}, False),
    ],
)
def test_the_notice_of_a_retraction_is_not_itself_retracted(publish, fields, is_notice):
    graph = publish(openalex(is_retracted=True, **fields)).graph
    assert values(graph, W1, SCHEMA.creativeWorkStatus) == ([] if is_notice else ["Retracted"])
    assert ((W1, RDF.type, FABIO.RetractionNotice) in graph) is is_notice


def test_an_escaped_line_break_is_a_space_and_tex_stays(publish):
    graph = publish(openalex(title=r"Kites and\n  the $\nu$ mass")).graph
    assert values(graph, W1, SCHEMA.name) == [r"Kites and the $\nu$ mass"]


def test_a_word_for_a_missing_name_is_no_person(publish):
    nobody = {"raw_author_name": "Not Provided", "author": {"id": "A1", "display_name": "Not Provided"}}
    built = publish(
        openalex(authorships=[nobody, {"raw_author_name": "Na Li"}]),
        crossref("a", author=[{"given": "Not", "family": "Provided"}, {"name": "Unknown"}, {"family": "Na"}]),
    )
    assert values(built.graph, W1, SCHEMA.author, SCHEMA.name) == ["Na Li"]
    assert values(built.graph, doi("a"), SCHEMA.author, SCHEMA.name) == ["Na"]
    assert "nameless-contributor" in built.kinds
