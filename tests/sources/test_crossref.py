import pytest
from rdflib import RDF, XSD, Literal, URIRef
from rdflib.namespace import DCTERMS

from tests.support import (
    BASE,
    BG,
    BIRO,
    CITO,
    FABIO,
    FRAPO,
    FRBR,
    PRISM,
    SCHEMA,
    contributors,
    crossref,
    doi,
    names,
    openalex,
    values,
)

PERSON = {"given": "A", "family": "Tester"}


def day(*parts):
    return {"date-parts": [list(parts)]}


def test_a_doi_with_forbidden_characters_is_encoded_only_in_its_iri(publish):
    graph = publish(crossref("(sici)1:2<3::aid-x4>3.0.co;2-z")).graph
    assert values(graph, doi("(sici)1:2%3C3::aid-x4%3E3.0.co;2-z"), PRISM.doi) == [
        "10.5555/(sici)1:2<3::aid-x4>3.0.co;2-z"
    ]


def test_prose_in_a_cited_doi_stays_text_and_is_reported(publish):
    built = publish(
        crossref(reference=[{"DOI": "10.5555/abc. Epub 2020"}, {"DOI": "10.5555/ abc", "unstructured": "Abc."}])
    )
    assert values(built.graph, doi(), FRBR.part, SCHEMA.text) == ["10.5555/abc. Epub 2020", "Abc."]
    assert values(built.graph, doi(), FRBR.part, BG.citedIdentifier) == ["10.5555/ abc", "10.5555/abc. Epub 2020"]
    assert values(built.graph, doi(), CITO.cites) == []
    assert [(p["file"], p["line"], p["work"], p["field"]) for p in built.problems] == [
        ("records.jsonl", "1", "10.5555/a", "reference 1"),
        ("records.jsonl", "1", "10.5555/a", "reference 2"),
    ]


def test_references_keep_their_order_even_with_one_key_and_one_doi(publish):
    cited = {"key": "r", "DOI": "10.5555/B", "doi-asserted-by": "crossref", "year": "1978a"}
    graph = publish(crossref(reference=[cited, cited, {"key": "only"}])).graph
    assert values(graph, doi(), FRBR.part, SCHEMA.position) == ["1", "2", "3"]
    assert values(graph, doi(), FRBR.part, BIRO.references) == [str(doi("b"))] * 2
    assert values(graph, doi(), FRBR.part, BG.citedYear) == ["1978a"] * 2
    assert (doi("b"), None, None) not in graph


@pytest.mark.parametrize("title", ["Kite", "Kite:"])
def test_title_and_subtitle_are_both_kept(publish, title):
    graph = publish(crossref(title=[title, "Drachen"], subtitle=["a scheduler"])).graph
    assert [values(graph, doi(), p) for p in (SCHEMA.name, FABIO.hasSubtitle, SCHEMA.alternateName)] == [
        [title],
        ["a scheduler"],
        ["Drachen"],
    ]


def test_a_group_author_keeps_its_position(publish):
    graph = publish(crossref(author=[{"name": "Example Consortium"}, PERSON], editor=[{"name": "Example Board"}])).graph
    assert [graph.value(node, RDF.type) for node in contributors(graph, doi())] == [SCHEMA.Organization, SCHEMA.Person]
    assert names(graph, doi(), "editor") == values(graph, doi(), SCHEMA.contributor, SCHEMA.name) == ["Example Board"]
    assert values(graph, doi(), SCHEMA.editor) == []


def test_a_nameless_author_is_reported_and_its_institution_kept(publish):
    built = publish(crossref(author=[{"affiliation": [{"name": "Example Lab"}]}, PERSON]))
    assert names(built.graph, doi()) == ["A Tester"]
    assert values(built.graph, doi(), SCHEMA.sourceOrganization, SCHEMA.name) == ["Example Lab"]
    assert built.kinds == ["nameless-contributor"]


def test_an_orcid_that_fails_its_checksum_is_dropped_with_a_warning(publish):
    good, bad = ({**PERSON, "ORCID": f"http://orcid.org/0000-0002-1825-009{digit}"} for digit in "78")
    built = publish(crossref(author=[good, bad]))
    assert values(built.graph, doi(), SCHEMA.author, SCHEMA.sameAs) == ["https://orcid.org/0000-0002-1825-0097"]
    assert [(p["kind"], p["field"]) for p in built.problems] == [("bad-orcid", "author 2")]
    assert built.result.ok


def test_an_affiliation_with_a_ror_id_is_shared_and_keeps_its_string(publish):
    place = {"name": "Example Lab, a@example.org", "id": [{"id": "https://ror.org/02twcfp32", "id-type": "ROR"}]}
    graph = publish(crossref(author=[{**PERSON, "affiliation": [place]}])).graph
    assert values(graph, doi(), SCHEMA.author, SCHEMA.affiliation) == ["https://ror.org/02twcfp32"]
    assert values(graph, doi(), SCHEMA.author, BG.affiliationText) == ["Example Lab"]


@pytest.mark.parametrize(
    ("fields", "date", "kinds"),
    [
        ({"issued": None, "published_online": day(2015, 4)}, Literal("2015-04", datatype=XSD.gYearMonth), []),
        (
            {"issued": day(None), "published_online": day(2016), "published_print": day(2015, 4, 2)},
            Literal("2015-04-02", datatype=XSD.date),
            [],
        ),
        ({"issued": day(None), "deposited": day(2020, 1, 1)}, None, ["work-date"]),
        ({"issued": day(2021, 2, 30)}, Literal("2021-02", datatype=XSD.gYearMonth), ["bad-date"]),
    ],
)
def test_dates_are_never_padded_or_borrowed(publish, fields, date, kinds):
    built = publish(crossref(**fields))
    assert (built.graph.value(doi(), SCHEMA.datePublished), built.kinds) == (date, kinds)


def test_an_article_is_in_its_issue_volume_and_journal(publish):
    numbers = [{"type": "electronic", "value": "1476-4687"}, {"type": "print", "value": "0028-0836"}]
    journal = {"issn_type": numbers, "container_title": ["Example &amp; Sample"]}
    graph = publish(crossref("a", volume="77", issue="3-4", **journal), crossref("b", issue="2", **journal)).graph
    page = BASE + "venue/issn/0028-0836/"
    chain = [str(node) for node in graph.transitive_objects(doi(), FRBR.partOf)]
    assert chain[1:] == [page + "#v77-i3~2d4", page + "#v77", page + "#id"]
    assert values(graph, doi("b"), FRBR.partOf) == [page + "#y2021-i2"]
    assert values(graph, doi(), BG.venue, SCHEMA.issn) == ["0028-0836", "1476-4687"]
    assert values(graph, doi(), BG.venue, SCHEMA.name) == ["Example & Sample"]


def test_a_chapter_is_in_its_book_which_is_in_an_unnamed_series(publish):
    numbers = {
        "ISSN": ["0302-9743"],
        "isbn_type": [{"type": "print", "value": "0306406152"}],
        "ISBN": ["9780000000002"],
    }
    chapter = crossref("a", type="book-chapter", container_title=["The Series", "The Book"], volume="9", **numbers)
    graph = publish(chapter, crossref("b", type="book", title=["The Book"], ISBN=["9780306406157"])).graph
    book = URIRef(BASE + "venue/isbn/9780306406157/#id")
    assert graph.value(doi(), BG.venue) == graph.value(doi("b"), SCHEMA.sameAs) == book
    assert (values(graph, book, SCHEMA.name), values(graph, book, SCHEMA.alternateName)) == (
        ["The Book"],
        ["The Series"],
    )
    assert values(graph, book, FRBR.partOf, SCHEMA.issn) == ["0302-9743"]
    assert values(graph, book, FRBR.partOf, SCHEMA.name) == values(graph, doi(), SCHEMA.isbn) == []
    assert values(graph, doi(), PRISM.volume) == ["9"]


def test_schema_org_pages_go_only_on_works_that_they_fit(publish):
    graph = publish(
        crossref("a", page="S1–S6"), crossref("b", page="1-6", type="dataset"), crossref("c", page="1-6, 9")
    ).graph
    assert [values(graph, doi(suffix), SCHEMA.pageStart) for suffix in "abc"] == [["S1"], [], []]
    assert [values(graph, doi(suffix), PRISM.endingPage) for suffix in "abc"] == [["S6"], ["6"], []]


@pytest.mark.parametrize(
    ("url", "version", "year", "licence"),
    [
        ("http://creativecommons.org/licenses/by/4.0", "vor", 2021, ["https://creativecommons.org/licenses/by/4.0/"]),
        ("http://creativecommons.org/licenses/by/4.0", "am", 2021, []),
        ("http://creativecommons.org/licenses/by/4.0", "vor", 2027, []),
        ("https://www.springer.com/tdm", "vor", 2021, []),
    ],
)
def test_only_the_licence_in_force_for_the_work_is_its_licence(publish, url, version, year, licence):
    graph = publish(crossref(license=[{"URL": url, "content-version": version, "start": day(year, 1, 1)}])).graph
    assert values(graph, doi(), SCHEMA.license) == licence
    assert values(graph, doi(), BG.licenseTerm, BG.license) == [url]


def test_one_grant_for_each_funder_and_award(publish):
    funder = {"name": "Example Fund", "DOI": "10.13039/100000001", "award": ["007", "008"]}
    graph = publish(crossref(funder=[funder, funder, {"name": "Local Trust", "award": ["007"]}])).graph
    grants = [
        (values(graph, g, SCHEMA.funder, SCHEMA.name), values(graph, g, FRAPO.hasGrantNumber))
        for g in graph.objects(doi(), SCHEMA.funding)
    ]
    assert sorted(grants) == [(["Example Fund"], ["007"]), (["Example Fund"], ["008"]), (["Local Trust"], ["007"])]


def test_one_link_for_each_address_and_version_and_none_that_runs_code(publish):
    link = {"URL": "https://a.example/x", "content-version": "vor", "content-type": "unspecified"}
    links = [link | {"intended-application": use} for use in ("text-mining", "syndication")]
    built = publish(crossref(link=[*links, {"URL": "javascript:alert(1)"}]))
    assert values(built.graph, doi(), SCHEMA.encoding, SCHEMA.contentUrl) == ["https://a.example/x"]
    assert values(built.graph, doi(), SCHEMA.encoding, BG.intendedApplication) == ["syndication", "text-mining"]
    assert built.kinds == ["bad-url"]


@pytest.mark.parametrize(
    ("type", "link", "status"),
    [
        ("retraction", CITO.retracts, ["Retracted"]),
        ("erratum", CITO.corrects, []),
        ("partial_retraction", CITO.updates, []),
    ],
)
def test_only_a_retraction_retracts(publish, type, link, status):
    graph = publish(crossref("a"), crossref("notice", update_to=[{"DOI": "10.5555/A", "type": type}])).graph
    assert graph.value(doi("notice"), link) == doi()
    assert values(graph, doi(), SCHEMA.creativeWorkStatus) == status
    assert values(graph, doi("notice"), SCHEMA.creativeWorkStatus) == []


def test_a_record_can_say_itself_that_it_is_retracted(publish):
    own = crossref("a", update_to=[{"DOI": "10.5555/a", "type": "retraction"}])
    graph = publish(own, crossref("b", updated_by=[{"DOI": "10.5555/notice", "type": "retraction"}])).graph
    assert set(graph.subjects(SCHEMA.creativeWorkStatus)) == {doi("a"), doi("b")}
    assert (None, CITO.retracts, None) not in graph
    assert values(graph, doi("b"), BG.update, BG.notice) == [str(doi("notice"))]


def test_relations_have_a_node_and_a_shortcut(publish):
    relation = {
        "is-preprint-of": [{"id": "10.5555/B", "id-type": "doi"}],
        "references": [{"id": "X1", "id-type": "accession"}],
    }
    graph = publish(crossref(relation=relation)).graph
    assert graph.value(doi(), DCTERMS.hasVersion) == graph.value(doi(), DCTERMS.relation) == doi("b")
    assert values(graph, doi(), BG.relation, BG.target) == ["accession:X1", str(doi("b"))]


def test_a_grant_counts_as_a_work_but_is_no_publication(publish):
    project = {
        "project-title": [{"title": "A project"}],
        "funding": [{"funder": {"name": "Example Fund"}}],
        "lead-investigator": [PERSON],
    }
    built = publish(crossref(type="grant", title=None, award="G-1", project=[project], language="en"))
    assert set(built.graph.objects(doi(), RDF.type)) == {FRAPO.Grant, SCHEMA.Grant}
    assert (values(built.graph, doi(), SCHEMA.name), values(built.graph, doi(), FRAPO.hasGrantNumber)) == (
        ["A project"],
        ["G-1"],
    )
    assert (built.result.works, built.report["not_written"]) == (1, {"grant: language": 1})


def test_an_unknown_type_is_a_plain_work_with_a_warning(publish):
    built = publish(crossref(type="hologram"))
    assert set(built.graph.objects(doi(), RDF.type)) == {BG.Publication, FABIO.Expression, SCHEMA.CreativeWork}
    assert (list(built.graph.objects(None, BG.sourceType)), built.kinds) == ([Literal("hologram")], ["unknown-type"])


def test_abstracts_are_withheld_and_counted_unless_asked_for(publish):
    record = crossref(abstract="<jats:p>It works.</jats:p>")
    assert publish(record).report["withheld"] == {"crossref": {"abstract": 1}}
    assert values(publish(record).graph, doi(), SCHEMA.abstract) == []
    assert values(publish(record, abstracts=True).graph, doi(), SCHEMA.abstract) == ["It works."]


def test_fields_that_are_neither_read_nor_ignored_are_counted(publish):
    built = publish(
        crossref(novelty=1, empty=[], prefix="10.5555", author=[{**PERSON, "sequence": "first", "shoe": 42}])
    )
    assert built.report["not_mapped"] == {"crossref": {"author.shoe": 1, "novelty": 1}}


def test_a_value_of_the_wrong_type_is_mended_or_reported(publish):
    built = publish(crossref(title="Plain", volume=7, author={"family": "Tester"}, publisher={"name": "?"}))
    assert (values(built.graph, doi(), SCHEMA.name), values(built.graph, doi(), PRISM.volume)) == (["Plain"], ["7"])
    assert names(built.graph, doi()) == ["Tester"]
    assert [(p["kind"], p["field"]) for p in built.problems] == [("wrong-type", "publisher")]


def test_a_shortened_last_page_is_written_out_whatever_the_source(publish):
    biblio = {"first_page": "1001", "last_page": "04"}
    graph = publish(crossref("a", page="619-28"), openalex(doi="10.5555/b", biblio=biblio)).graph
    assert [values(graph, doi(suffix), PRISM.endingPage) for suffix in "ab"] == [["628"], ["1004"]]
    assert values(graph, doi("a"), PRISM.pageRange) == ["619-28"]
