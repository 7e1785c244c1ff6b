"""DataCite and CSL-JSON."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bibgraph.model.work import Award, Funding, Identifier, Organization, Relation
from tests import support
from tests.sources.formats.reading import ids, outcomes, people, warnings, work

ORCID, ROR = "0000-0002-1825-0097", "0abcdef12"
DATACITE = {
    "doi": "10.5555/KITE",
    "url": "https://example.org/kite",
    "types": {"resourceTypeGeneral": "Text", "resourceType": "Journal article", "ris": "RPRT"},
    "titles": [
        {"title": "Drachen", "titleType": "TranslatedTitle"},
        {"title": "Kites"},
        {"title": "At night", "titleType": "Subtitle"},
    ],
    "creators": [
        {
            "name": "Tester, Ada",
            "nameType": "Personal",
            "nameIdentifiers": [{"nameIdentifier": f"https://orcid.org/{ORCID}", "nameIdentifierScheme": "ORCID"}],
            "affiliation": [
                {"name": "Sample University", "affiliationIdentifier": f"https://ror.org/{ROR}"},
                "Kite Lab",
            ],
        },
        {"name": "(:unav)"},
        {"name": "Kite Makers", "nameType": "Organizational"},
        {"name": "Sample Botanic Garden"},
    ],
    "contributors": [{"givenName": "Bo", "familyName": "Sample", "contributorType": "Editor"}],
    "publisher": {"name": "Sample Press"},
    "publicationYear": 2021,
    "dates": [{"date": "2020-01-01", "dateType": "Created"}, {"date": "2021-03-04", "dateType": "Issued"}],
    "language": "ger",
    "container": {
        "type": "Journal",
        "title": "Sample Letters",
        "identifier": "0000-0019",
        "identifierType": "ISSN",
        "volume": "12",
        "firstPage": "45",
    },
    "subjects": [
        {"subject": "kites"},
        {"subject": "Wind", "subjectScheme": "Sample", "valueUri": "https://example.org/wind"},
    ],
    "identifiers": [{"identifier": "2101.00001", "identifierType": "arXiv"}],
    "relatedIdentifiers": [
        {"relatedIdentifier": "10.5555/Cited", "relatedIdentifierType": "DOI", "relationType": "Cites"},
        {"relatedIdentifier": "10.5555/all", "relatedIdentifierType": "DOI", "relationType": "IsVersionOf"},
    ],
    "relatedItems": [{"relationType": "IsPublishedIn", "titles": [{"title": "Sample Letters"}], "issue": "3"}],
    "rightsList": [
        {"rightsURI": "http://creativecommons.org/licenses/by/4.0/legalcode"},
        {"rightsUri": "info:eu-repo/semantics/openAccess"},
    ],
    "descriptions": [{"description": "They fly.", "descriptionType": "Abstract"}],
    "fundingReferences": [
        {
            "funderName": "Kite Fund",
            "funderIdentifier": "https://doi.org/10.13039/555",
            "awardNumber": "A-1",
            "awardTitle": "Up",
        }
    ],
    "citationCount": 7,
    "updated": "2022-01-01T00:00:00.000Z",
}
CSL = {
    "id": "tester2021",
    "type": "paper-conference",
    "title": "Kites",
    "author": [
        {"given": "Ada", "family": "Tester", "non-dropping-particle": "van", "suffix": "Jr.", "ORCID": ORCID},
        {"literal": "Example Consortium"},
        {"literal": "Bo Sample"},
    ],
    "editor": [{"given": "Cy", "family": "Mock", "affiliation": [{"name": "Kite Lab"}]}],
    "issued": {"date-parts": [["2021", 3]]},
    "container-title": "Kite Days",
    "collection-title": "Kite Series",
    "event-title": "Kite Days 2021",
    "event-date": {"date-parts": [[2021, 3, 4], [2021, 3, 6]]},
    "page": "45–67",
    "volume": 12,
    "ISSN": ["0000-0019"],
    "DOI": "https://doi.org/10.5555/KITE",
    "keyword": "kites, night",
    "note": "PMID: 123\nlent to a friend",
}


def test_datacite_is_read_in_depth():
    [outcome] = outcomes(DATACITE)
    found = outcome.work
    assert (found.doi, found.kind, found.issued, found.language) == (
        "10.5555/kite",
        "journal-article",
        "2021-03-04",
        "de",
    )
    assert (found.title, found.subtitle, found.other_titles) == ("Kites", "At night", ("Drachen",))
    assert people(found) == [("Ada", "Tester"), "Kite Makers", "Sample Botanic Garden"]
    assert people(found, "editor") == [("Bo", "Sample")]
    assert found.contributors[0].orcid == ORCID
    assert found.contributors[0].affiliations == (Organization("Sample University", ROR), Organization("Kite Lab"))
    assert (found.venue.titles, found.venue.issns, found.volume, found.issue) == (
        ("Sample Letters",),
        ("0000-0019",),
        "12",
        "3",
    )
    assert found.funding == (Funding(Organization("Kite Fund", doi="10.13039/555"), (Award("A-1", "Up"),)),)
    assert ([licence.in_force for licence in found.licences], found.is_open) == (
        ["https://creativecommons.org/licenses/by/4.0/"],
        True,
    )
    assert [reference.doi for reference in found.references] == ["10.5555/cited"]
    assert found.relations == (Relation("is-version-of", Identifier("doi", "10.5555/all")),)
    assert (found.keywords[0].label, found.topics[0].same_as) == ("kites", "https://example.org/wind")
    assert (ids(found), found.publisher, found.records[0].citation_count) == (
        {"arxiv": "2101.00001"},
        "Sample Press",
        7,
    )
    assert (warnings(outcome), outcome.reading.unmapped) == (["nameless-contributor"], {"dates of type Created"})


def test_a_datacite_record_is_the_same_in_any_envelope():
    resource = {"id": "10.5555/kite", "type": "dois", "attributes": DATACITE, "relationships": {}}
    for content in (resource, {"data": resource}, {"data": [resource], "meta": {"total": 1}}, [DATACITE]):
        assert work(content) == work(DATACITE)


def test_csl_is_read_in_depth():
    [outcome] = outcomes([CSL])
    found = outcome.work
    assert (found.doi, found.kind, found.title, found.issued) == (
        "10.5555/kite",
        "proceedings-article",
        "Kites",
        "2021-03",
    )
    assert people(found) == [("Ada", "van Tester"), "Example Consortium", ("Bo", "Sample")]
    assert (found.contributors[0].suffix, found.contributors[0].orcid) == ("Jr.", ORCID)
    assert (found.venue.titles, found.series.titles, found.series.issns) == (
        ("Kite Days",),
        ("Kite Series",),
        ("0000-0019",),
    )
    assert (found.event.start, found.event.end, found.pages.range, found.volume) == (
        "2021-03-04",
        "2021-03-06",
        "45-67",
        "12",
    )
    assert ([term.label for term in found.keywords], ids(found)) == (["kites", "night"], {"pmid": "123"})
    assert (warnings(outcome), outcome.reading.unmapped) == ([], set())


@pytest.mark.parametrize(
    ("issued", "expected"),
    [
        ({"raw": "4 March 2021"}, "2021-03-04"),
        ("2021-03", "2021-03"),
        ({"date-parts": [[2021, 21]]}, "2021"),
        ({"date-parts": [[None]]}, None),
        (2021.0, "2021"),
    ],
)
def test_a_csl_date_is_read_in_each_of_its_forms(issued, expected):
    assert work(CSL | {"issued": issued}).issued == expected


def test_crossrefs_csl_is_the_same_record_as_its_plain_form():
    plain = support.crossref(
        container_title=["Sample Letters"],
        short_container_title=["Sample Lett"],
        reference=[{"key": "r", "DOI": "10.5555/b"}],
    )
    flavour = {name: value for name, value in plain.items() if name != "short-container-title"}
    flavour |= {"title": "Work a", "container-title": "Sample Letters", "container-title-short": "Sample Lett"}
    [as_csl], [as_crossref] = outcomes(flavour), outcomes(plain)
    assert (as_csl.format, as_crossref.format) == ("csl", "crossref")
    assert as_csl.work == as_crossref.work and as_csl.work.references[0].doi == "10.5555/b"


@pytest.mark.parametrize("record", [DATACITE, CSL | {"abstract": "They fly."}])
def test_an_abstract_is_published_only_on_request_and_does_not_move_the_hash(record):
    [without], asked = outcomes(record), work(record, abstracts=True)
    assert (without.work.abstract, asked.abstract) == (None, "They fly.")
    assert without.reading.withheld and without.work.records == asked.records


def paths(value, path=()):
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [found for key, member in members for found in [(*path, key), *paths(member, (*path, key))]]


MISSING = object()
WRONG = [
    MISSING,
    None,
    True,
    0,
    -1,
    1e300,
    10**25,
    "",
    " ",
    "x",
    "a@example.org",
    [],
    [None],
    [[]],
    ["x", 1],
    {},
    {"name": []},
    [{"x": {}}],
]


def damaged(record, changes):
    record = copy.deepcopy(record)
    for path, value in sorted(changes, key=lambda change: -len(change[0])):
        holder = record
        for key in path[:-1]:
            holder = holder[key]
        if value is MISSING and isinstance(holder, dict):
            holder.pop(path[-1], None)
        else:
            holder[path[-1]] = None if value is MISSING else copy.deepcopy(value)
    return record


def damage_to(record):
    changes = st.lists(st.tuples(st.sampled_from(paths(record)), st.sampled_from(WRONG)), min_size=1, max_size=4)
    return changes.map(lambda found: damaged(record, found))


@settings(max_examples=500)
@given(damage_to(DATACITE) | damage_to(CSL))
@pytest.mark.lengthy
def test_any_field_missing_null_or_of_the_wrong_type_gives_a_work_or_a_finding(record):
    [outcome] = outcomes([record], abstracts=True)
    assert (outcome.work is None) == bool(outcome.error)


@pytest.mark.lengthy
def test_what_is_left_of_a_damaged_record_conforms(publish):
    records = [
        damaged(r, [(path, value)]) for r in (DATACITE, CSL) for path in paths(r) for value in (MISSING, "x", -1)
    ]
    for number, record in enumerate(records):
        record["doi" if "creators" in record or "titles" in record else "DOI"] = f"10.5555/{number}"
    built = publish(*records)
    assert (built.report["works"], built.report["records"]["rejected"]) == (len(records), 0)


def test_a_datacite_type_is_known_in_any_case():
    assert work(DATACITE | {"types": {"resourceTypeGeneral": "CONFERENCEPAPER"}}).kind == "proceedings-article"


def test_kinds_beyond_scholarly_text_conform(publish):
    kinds = ["magazine-article", "newspaper-article", "blog-post", "manuscript", "patent", "presentation", "poster"]
    kinds += ["image", "video", "audio", "collection"]
    built = publish(*(CSL | {"type": kind, "DOI": f"10.5555/{kind}"} for kind in kinds))
    assert (built.report["works"], built.report["records"]["rejected"]) == (len(kinds), 0)
    assert "unknown-type" not in built.kinds


def test_a_gap_in_a_date_moves_no_other_part_into_its_place():
    assert work(support.crossref(issued={"date-parts": [["n/a", 3, 4]]})).issued is None
    assert work(support.crossref(issued={"date-parts": [["2021", None, 4]]})).issued == "2021"
    assert work(CSL | {"event-date": {"date-parts": [[None], [2021, 3, 6]]}}).event.start is None
