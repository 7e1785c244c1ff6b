"""Each shape catches a fault, in both engines."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode, Triple, parse
from rdflib import RDF, SH, Graph

from bibgraph.check.engines import NATIVE, PYSHACL, check
from bibgraph.check.shapes import load_shapes
from bibgraph.config.tables import load_tables
from bibgraph.rdf.namespaces import BG_SHAPE
from bibgraph.rdf.turtle import header
from bibgraph.rdf.vocabulary import vocabulary_of
from tests.support import BASE, ROOT

SHAPES = load_shapes()
GRAPH = Graph().parse(data=SHAPES.ntriples, format="nt")
TWO = '"a", "b"'

# By the class of the faulty node: each property shape, and what breaks it. Nothing breaks a required property.
FAULTS = {
    "bg:Publication": {
        "work-title": "",
        "work-one-title": f"schema:name {TWO}",
        "work-date": "",
        "work-valid-date": 'schema:datePublished "20x1"^^xsd:gYear',
        "work-author": 'schema:author "A Tester"',
        "work-url": "schema:url <javascript:alert>",
        "work-license": 'schema:license "cc-by"',
        "work-language": 'schema:inLanguage "German"',
        "publication-page": "",
        "publication-doi": 'prism:doi "10.5555/ABC"',
        "publication-year": 'bg:year "2021"',
        "publication-likely-year": "bg:year 2554",
        "publication-subtitle": 'fabio:hasSubtitle "a"@en',
        "publication-venue": "bg:venue <nowhere>",
        "publication-role": "pro:isDocumentContextFor <nowhere>",
        "publication-reference": "frbr:part <nowhere>",
        "publication-cites": 'cito:cites "10.5555/b"',
        "publication-pmid": 'fabio:hasPubMedId "PMID:1"',
        "publication-status": f"schema:creativeWorkStatus {TWO}",
    },
    "schema:Chapter": {"article-issn": 'schema:issn "0028-0836"', "article-isbn": 'schema:isbn "9780306406157"'},
    "fabio:PrintObject": {"embodiment-date": 'prism:publicationDate "2021\\n"^^xsd:gYear'},
    "schema:Person": {
        "person-name": "",
        "person-one-name": f"schema:name {TWO}",
        "person-same-as": "schema:sameAs <http://orcid.org/0000-0002-1825-0097>",
        "person-affiliation": 'schema:affiliation "Example Lab"',
    },
    "pro:RoleInTime": {"role-role": "", "role-holder": "", "role-position": "schema:position 0"},
    "schema:Organization": {"organization-name": "", "organization-one-name": f"schema:name {TWO}"},
    "schema:Periodical": {"venue-one-name": f"schema:name {TWO}", "venue-issn": 'schema:issn "00280836"'},
    "schema:Book": {"venue-isbn": 'schema:isbn "0-306-40615-2"'},
    "schema:PublicationVolume": {"volume-number": "schema:volumeNumber 7", "volume-container": "frbr:partOf <a>, <b>"},
    "schema:PublicationIssue": {"issue-number": f"schema:issueNumber {TWO}", "issue-container": 'frbr:partOf "a"'},
    "schema:ConferenceEvent": {
        "event-name": "",
        "event-start": 'schema:startDate "2021"',
        "event-end": 'schema:endDate "2021-13"^^xsd:gYearMonth',
    },
    "schema:Grant": {
        "grant-funder": "",
        "grant-described-funder": "schema:funder <nowhere>",
        "grant-number": "frapo:hasGrantNumber 7",
    },
    "bg:LicenseTerm": {"license-which": "", "license-url": 'bg:license "cc-by"', "license-start": "bg:startDate 2021"},
    "schema:MediaObject": {"link-url": "schema:contentUrl <file:///a.pdf>"},
    "biro:BibliographicReference": {
        "reference-position": 'schema:position "1"',
        "reference-cited": "biro:references <a>, <b>",
    },
    "bg:Update": {"update-type": "", "update-target": 'bg:target "10.5555/b"', "update-date": 'dcterms:date "soon"'},
    "bg:Relation": {"relation-type": "", "relation-target": ""},
    "schema:DefinedTerm": {"term-name": "", "term-scheme": ""},
    "skos:ConceptScheme": {"scheme-name": ""},
    "bg:SourceRecord": {
        "record-work": "",
        "record-source": "prov:wasAttributedTo <nowhere>",
        "record-sha256": 'bg:sha256 "abc"',
    },
    "schema:Observation": {"count-value": "schema:value -1", "count-record": ""},
    "bg:FormerAddress": {
        "former-address-fate": "",
        "former-address-successor": "dcterms:isReplacedBy <former-address-fate>",
    },
    "prov:Agent": {"agent-name": ""},
    "bg:Prediction": {
        **dict.fromkeys(
            ("prediction-target", "prediction-facet", "prediction-value", "prediction-status", "prediction-model"), ""
        ),
        "prediction-score": 'bg:score "high"',
    },
    # These shapes target the subjects of a property, whatever their class.
    "schema:Thing": {
        "match-target": 'bg:resolvesTo "a"',
        "match-unchained": "bg:resolvesTo <match-target>",
        "match-method": "bg:resolvesTo <a>",
        "standing-country": 'bg:country "Sweden"',
        "standing-parent": 'schema:parentOrganization "a"',
        "unit-id": "bg:unitId 7",
        "unit-name": 'bg:unitId "PHYS"',
        "unit-parent": 'bg:unitId "PHYS" ; org:subOrganizationOf <a>, <b>',
        "staff-institution": 'bg:staffOf "a"',
        "staff-unit": 'bg:staffOf <a> ; org:memberOf "PHYS"',
        "authorship-unit": 'bg:inUnit "PHYS"',
        "summary-label": 'bg:isOpen true ; rdfs:label "a", "b"',
        "summary-type": 'bg:workType "article"',
        "summary-access": 'bg:access "free"',
        "summary-open": 'bg:isOpen "yes"',
        "summary-licence": "bg:isOpen true ; bg:licenseCode <a>",
        "summary-country": 'bg:isOpen true ; bg:fromCountry "Sweden"',
        "summary-flags": 'bg:isOpen true ; bg:isOurs "yes"',
        "version-counted": "bg:versionOf <a>, <b>",
        "version-unchained": "bg:versionOf <a> ; bg:otherVersion <b>",
        "share-fraction": "bg:shareOf <a> ; bg:fraction 1.5",
        "summary-things": 'bg:isOpen true ; bg:fundedBy "a"',
    },
    "dcat:Dataset": {"dataset-title": "", "dataset-triples": 'void:triples "many"'},
    "void:Dataset": {"partition-entities": "void:entities 1, 2"},
    "schema:DataDownload": {"download-url": ""},
}
CASES = {shape: f"<{shape}> a {kind} ; {fault} ." for kind, faults in FAULTS.items() for shape, fault in faults.items()}


@pytest.fixture(scope="module", params=[NATIVE, PYSHACL])
def findings(request):
    return check(header(BASE, load_tables().prefixes) + "\n".join(CASES.values()), SHAPES, request.param)


@pytest.mark.parametrize("shape", CASES)
def test_a_shape_catches_its_fault_and_says_what_to_do(findings, shape):
    messages = {
        found.message for found in findings if (found.focus, found.shape) == (f"<{BASE}{shape}>", BG_SHAPE + shape)
    }
    assert (
        messages
        == {str(message) for node, message in GRAPH.subject_objects(SH.message) if str(node) == BG_SHAPE + shape}
        != set()
    )


def test_every_constraint_has_a_case_a_severity_and_a_message():
    constraints = set(GRAPH.objects(None, SH.property))
    assert {str(node).removeprefix(BG_SHAPE) for node in constraints} == set(CASES)
    assert all(
        (node, SH.severity, None) in GRAPH and (node, RDF.type, SH.PropertyShape) in GRAPH for node in constraints
    )


def test_every_kind_of_node_has_a_shape():
    vocabulary, targets = vocabulary_of(load_tables()), set(map(str, GRAPH.objects(None, SH.targetClass)))
    forms = {name: form for name, form in {**vocabulary.forms, **vocabulary.works}.items() if form.classes}
    assert [name for name, form in forms.items() if not targets & set(map(vocabulary.expanded, form.classes))] == []


TRIPLES = [
    quad.triple
    for name in ("works", "provenance")
    for quad in parse(path=ROOT / "output" / f"{name}.ttl")
    if "3468044" in quad.subject.value
]
TRIPLES = [triple for triple in TRIPLES if "#ref-" not in str(triple) or "#ref-2>" in str(triple)]
XSD = "http://www.w3.org/2001/XMLSchema#"
ODD_VALUES = [
    NamedNode(BASE + "x"),
    Literal(""),
    Literal("x", language="en"),
    Literal(-1),
    Literal(1.5),
    Literal("2021-13", datatype=NamedNode(XSD + "gYearMonth")),
]
DAMAGE = st.tuples(
    st.sampled_from(TRIPLES),
    st.sampled_from(["drop", "replace", "add"]),
    st.sampled_from(ODD_VALUES + [t.object for t in TRIPLES]),
)


@settings(max_examples=30)
@given(st.lists(DAMAGE, min_size=5, max_size=30))
@pytest.mark.lengthy
def test_both_engines_agree_on_damaged_graphs(damages):
    triples = set(TRIPLES)
    for triple, how, value in damages:
        triples -= {triple} if how != "add" else set()
        triples |= {Triple(triple.subject, triple.predicate, value)} if how != "drop" else set()
    text = "".join(f"{triple} .\n" for triple in sorted(triples, key=str))
    assert check(text, SHAPES, NATIVE) == check(text, SHAPES, PYSHACL)
