import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rdflib import RDF, URIRef

from bibgraph.pipeline import write_pass
from tests.support import BASE, BG, CITO, DATA_FILES, SCHEMA, contributors, crossref, doi, names, openalex, values

ORCID = "https://orcid.org/0000-0002-1825-0097"


def work(number):
    return URIRef(f"https://openalex.org/W{number}")


def works(built):
    return set(built.graph.subjects(RDF.type, BG.Publication))


def pmid(number):
    return {"pmid": f"https://pubmed.ncbi.nlm.nih.gov/{number}"}


def test_two_spellings_of_a_doi_are_one_work_that_both_citations_reach(publish):
    citing = crossref("c", reference=[{"DOI": "10.5555/ABC"}, {"DOI": "doi:10.5555/abc"}])
    built = publish(crossref("AbC"), crossref(DOI="https://doi.org/10.5555/abc"), citing)
    assert (works(built), built.result.merged) == ({doi("abc"), doi("c")}, 1)
    assert values(built.graph, doi("c"), CITO.cites) == [str(doi("abc"))]


@pytest.mark.lengthy
def test_of_two_copies_only_the_newer_is_published(publish):
    old = openalex(1, authorships=[{"raw_author_name": "Jose Tester"}], doi="10.5555/withdrawn")
    new = openalex(1, authorships=[{"raw_author_name": "José Tester"}], updated_date="2026-02-01")
    for order in ((old, new), (new, old)):
        built = publish(*order, openalex(2, title="Work 1", type="preprint"))
        assert (works(built), names(built.graph, work(1))) == ({work(1), work(2)}, ["José Tester"])
        assert built.report["sources"] == {"openalex": 2}


def test_crossref_wins_and_each_source_keeps_its_count(publish):
    other = openalex(1, doi="10.5555/a", title="Other", language="de", cited_by_count=9, updated_date="2026-06-01")
    built = publish(other, crossref(is_referenced_by_count=4))
    assert (values(built.graph, doi(), SCHEMA.name), values(built.graph, doi(), SCHEMA.inLanguage)) == (
        ["Work a"],
        ["de"],
    )
    assert sorted(map(int, built.graph.objects(None, SCHEMA.value))) == [4, 9]
    assert built.report["passed_over"]["title"] == 1


def test_ids_are_added_to_a_contributor_only_where_position_and_name_agree(publish):
    place = [{"id": "I1", "display_name": "Example Lab", "ror": "https://ror.org/02twcfp32"}]
    others = [
        {"raw_author_name": name, "raw_orcid": orcid, "institutions": place}
        for name, orcid in (("Ann Tester", ORCID), ("Someone Else", "0000-0001-5109-3700"))
    ]
    own = [{"given": "A", "family": "Tester"}, {"given": "B", "family": "Sample"}]
    graph = publish(crossref(author=own), openalex(doi="10.5555/a", authorships=others)).graph
    linked = [
        (values(graph, node, SCHEMA.sameAs), values(graph, node, SCHEMA.affiliation))
        for node in contributors(graph, doi())
    ]
    assert linked == [([ORCID], ["https://ror.org/02twcfp32"]), ([], [])]


def test_an_orcid_does_not_pass_to_a_namesake_of_the_family(publish):
    own = [{"given": given, "family": "Wang"} for given in ("Wei", "Li")]
    others = [{"raw_author_name": "Li Wang", "raw_orcid": ORCID}, {"raw_author_name": "Wei Wang"}]
    graph = publish(crossref(author=own), openalex(doi="10.5555/a", authorships=others)).graph
    assert [values(graph, node, SCHEMA.sameAs) for node in contributors(graph, doi())] == [[], [ORCID]]


def test_a_publishers_orcid_is_not_credited_to_openalex(publish):
    others = [{"raw_author_name": "A Tester", "author": {"id": "A1", "display_name": "A Tester", "orcid": ORCID}}]
    graph = publish(
        crossref(author=[{"family": "Tester", "ORCID": ORCID}]), openalex(doi="10.5555/a", authorships=others)
    ).graph
    assert values(graph, doi(), SCHEMA.author, SCHEMA.sameAs) == ["https://openalex.org/A1", ORCID]
    assert values(graph, doi(), SCHEMA.author, BG.assertedBy) == []


@pytest.mark.lengthy
def test_copies_that_differ_and_have_no_date_are_reported(publish):
    record = {"id": "W1", "title": "A", "year": 2020, "type": "article", "cited_by": 0}
    assert (publish(record, record).kinds, publish(record, record | {"is_retracted": True}).kinds) == (
        [],
        ["differing-copies"],
    )


def test_a_repository_does_not_become_a_venue_through_metacan(publish):
    hosted = openalex(1, primary_location={"source": {"display_name": "Example Archive", "type": "repository"}})
    graph = publish(hosted, {"id": "W1", "type": "article", "venue": "Example Archive", "cited_by": 0}).graph
    assert (values(graph, work(1), BG.venue), values(graph, work(1), SCHEMA.provider, SCHEMA.name)) == (
        [],
        ["Example Archive"],
    )


def test_terms_that_differ_by_a_sign_stay_apart(publish):
    assert values(publish(crossref(subject=["C", "C++", "C#"])).graph, doi(), SCHEMA.about, SCHEMA.name) == [
        "C",
        "C#",
        "C++",
    ]


@pytest.mark.lengthy
def test_a_list_cut_short_is_marked_until_crossref_completes_it(publish):
    cut = openalex(doi="10.5555/a", authorships=[{"raw_author_name": f"Tester {n}"} for n in range(100)])
    assert values(publish(cut).graph, doi(), BG.authorsTruncated) == ["true"]
    graph = publish(cut, crossref(author=[{"family": f"Tester {n}"} for n in range(120)])).graph
    assert (len(names(graph, doi())), values(graph, doi(), BG.authorsTruncated)) == (120, [])


def test_a_record_without_a_doi_joins_the_one_work_that_its_ids_lead_to(publish):
    built = publish(
        openalex(1, doi="10.5555/a", ids=pmid(5)), openalex(2, ids=pmid(5)), openalex(3, referenced_works=["W2", "W9"])
    )
    assert works(built) == {doi(), work(3)}
    assert str(work(2)) in values(built.graph, doi(), SCHEMA.sameAs)
    assert set(built.graph.objects(work(3), CITO.cites)) == {doi(), work(9)}


def test_two_dois_never_merge_and_a_record_between_them_joins_neither(publish):
    built = publish(
        openalex(1, doi="10.5555/a", ids=pmid(5)), openalex(2, doi="10.5555/b", ids=pmid(5)), openalex(3, ids=pmid(5))
    )
    assert (works(built), built.kinds) == ({doi("a"), doi("b"), work(3)}, ["several-dois"])


def test_records_without_ids_merge_on_their_description_and_that_is_reported(publish):
    built = publish(crossref(DOI=None, title=["A Title"]), crossref(DOI=None, title=["A title."]))
    (only,) = works(built)
    assert only.startswith(BASE + "work/key/") and built.kinds == ["merged-by-description"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"volume": "6016"}, {"volume": "6017"}),
        ({"issue": "1", "page": "1"}, {"issue": "2", "page": "1"}),
        ({"subtitle": ["Tails"]}, {"subtitle": ["Strings"]}),
        ({"edition_number": "1"}, {"edition_number": "2"}),
        ({"version": {"version": "1.0"}}, {"version": {"version": "1.1"}}),
    ],
)
def test_works_of_one_title_and_no_identifier_stay_apart_if_their_descriptions_differ(publish, one, other):
    built = publish(
        *(crossref(DOI=None, title=["Kites"], author=[{"family": "Tester"}], **own) for own in (one, other))
    )
    assert len(works(built)) == 2 and built.kinds == ["likely-duplicate"]


def test_a_subtitle_gives_one_key_in_the_title_or_beside_it(publish):
    built = publish(crossref(DOI=None, title=["Kites: tails"]), crossref(DOI=None, title=["Kites"], subtitle=["Tails"]))
    assert len(works(built)) == 1 and built.kinds == ["merged-by-description"]


@pytest.mark.lengthy
def test_likely_duplicates_are_listed_and_not_merged(publish):
    built = publish(
        *(
            crossref(suffix, title=[title], author=[{"family": "Tester"}])
            for suffix, title in zip("ab", ("Kites", "KITES."), strict=True)
        )
    )
    assert [(p["kind"], p["work"], p["value"]) for p in built.problems] == [
        ("likely-duplicate", "10.5555/b", "10.5555/a")
    ]
    assert len(works(built)) == 2


@pytest.mark.parametrize(("titles", "name", "others"), [(["B", "C", "C"], "C", ["B"]), (["C", "B"], "B", ["C"])])
def test_the_commonest_name_of_a_shared_node_wins_across_batches(publish, monkeypatch, titles, name, others):
    monkeypatch.setattr(write_pass, "_BATCH_WEIGHT", 1)
    graph = publish(*(crossref(n, ISSN=["0028-0836"], container_title=[title]) for n, title in enumerate(titles))).graph
    journal = URIRef(BASE + "venue/issn/0028-0836/#id")
    assert (values(graph, journal, SCHEMA.name), values(graph, journal, SCHEMA.alternateName)) == ([name], others)


FEW = st.integers(1, 3)
DOI = st.none() | FEW.map("10.5555/{}".format)
RECORD = st.builds(
    openalex,
    st.integers(1, 5),
    doi=DOI,
    ids=FEW.map(pmid),
    title=st.sampled_from("xy"),
    referenced_works=st.lists(FEW.map("W{}".format), max_size=2),
) | st.builds(crossref, FEW, title=st.sampled_from([["x"], ["z"]]), subject=st.lists(st.sampled_from("sS"), max_size=1))


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(RECORD, min_size=3, max_size=8).flatmap(
        lambda records: st.tuples(st.just(records), st.permutations(records))
    )
)
@pytest.mark.lengthy
def test_merging_ignores_order(publish, orders):
    one, other = (publish(*records).folder for records in orders)
    assert [(one / name).read_bytes() for name in DATA_FILES] == [(other / name).read_bytes() for name in DATA_FILES]
