"""Every term of the mapping, shapes and queries exists in its vocabulary, and fits its domain."""

import gzip
import re

import pyshacl
import pytest
from rdflib import OWL, RDF, RDFS, SH, Graph, URIRef
from rdflib.collection import Collection

from bibgraph.config.tables import load_tables
from bibgraph.model.facets import DETAILS, FACETS, SHARED_OUT
from bibgraph.rdf import moves
from bibgraph.rdf.sparql_tokens import tokens
from bibgraph.rdf.vocabulary import vocabulary_of
from tests.support import BG, FABIO, FRBR, ROOT, SCHEMA, shared

MAPPING = vocabulary_of(load_tables())
FORMS = {**MAPPING.forms, **{f"work of kind {kind}": form for kind, form in MAPPING.works.items()}}
# These vocabularies' domains say what a subject is inferred to be, and exclude nothing that we write.
OPEN_DOMAINS = {
    "http://xmlns.com/foaf/0.1/Document",
    "http://www.w3.org/2000/01/rdf-schema#Resource",
    str(OWL.Thing),
    "http://www.w3.org/ns/prov#Entity",
}
# What another vocabulary calls the same class. Units and staff have the properties of both.
SAME_CLASSES = {"schema:Organization": "org:Organization", "foaf:Person": "schema:Person"}


@pytest.fixture(scope="module")
def vocabularies():
    graph = Graph().parse(ROOT / "mapping" / "terms.ttl")
    for path in shared("vocab").glob("*.ttl*"):
        graph.parse(
            data=gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes(), format="turtle"
        )
    return graph


def shapes_graph():
    graph = Graph()
    for path in (ROOT / "shapes").glob("*.ttl"):
        graph.parse(path)
    return graph


def term(name):
    return URIRef(MAPPING.expanded(name))


def properties(form):
    return {term(lead.split()[1]) for leads in form.leads.values() for lead in leads if lead}


def mapped_terms():
    found = {found for form in FORMS.values() for found in (*map(term, form.classes), *properties(form))}
    return (
        {URIRef(facet.property) for facet in FACETS + DETAILS}
        | {BG.shareOf, BG.fraction, *map(URIRef, SHARED_OUT.values())}
        | found
        | set(map(term, MAPPING.individuals.values()))
        | moved_terms()
    )


def moved_terms():
    written = [moves.Move("org/name/1/#id", "org/name/2/", None, "org/name/3/#id", 2, True), moves.Move("a", "b", "c")]
    graph = Graph().parse(data=b"".join(moves.moved_file(written, "https://example.org/")), format="turtle")
    return {*graph.predicates(), *graph.objects(None, RDF.type)} - {RDF.type}


def query_terms():
    found = set()
    for path in (ROOT / "queries").glob("*.rq"):
        text = path.read_text()
        prefixes = dict(re.findall(r"PREFIX (\w+): <(.*)>", text))
        names = (name.partition(":") for kind, name in tokens(text) if kind == "name" and name[-1] != ":")
        found |= {URIRef(prefixes[prefix] + local) for prefix, _, local in names if prefix != "xsd"}
    return found


def shape_terms():
    found = {node for triple in shapes_graph() for node in triple if isinstance(node, URIRef)}
    return {node for node in found if not re.search("bibgraph/shapes#|XMLSchema#|rdf-syntax-ns#", node)}


def ancestors(graph, classes):
    return {above for name in classes for above in graph.transitive_objects(term(name), RDFS.subClassOf)}


@pytest.mark.corpus
def test_every_term_exists(vocabularies):
    used = mapped_terms() | query_terms() | shape_terms()
    assert len(used) > 200
    assert sorted(found for found in used if (found, RDF.type, None) not in vocabularies) == []


def test_shapes_and_queries_use_only_what_the_mapping_writes():
    assert sorted(found for found in (query_terms() | shape_terms()) - mapped_terms() if found not in SH) == []


def test_terms_ttl_defines_exactly_the_bg_terms_in_use():
    defined = set(Graph().parse(ROOT / "mapping" / "terms.ttl").subjects(RDFS.comment))
    assert {found for found in defined if found.startswith(BG)} == {
        found for found in mapped_terms() if found.startswith(BG)
    }


@pytest.mark.corpus
def test_every_property_fits_the_classes_that_it_is_written_on(vocabularies):
    misfits = []
    for name, form in FORMS.items():
        own = ancestors(vocabularies, [*form.classes, *filter(None, map(SAME_CLASSES.get, form.classes))])
        for found in properties(form):
            domains = [set(vocabularies.objects(found, SCHEMA.domainIncludes))]
            for domain in vocabularies.objects(found, RDFS.domain):
                # frbr:Endeavour is defined as the union of Work, Expression, Manifestation and Item.
                defined = (domain, *vocabularies.objects(domain, OWL.equivalentClass))
                union = next(filter(None, (vocabularies.value(node, OWL.unionOf) for node in defined)), None)
                domains.append(set(Collection(vocabularies, union)) if union else {domain})
            # Anything is a schema:Thing.
            allowed = own | {SCHEMA.Thing} | set(map(URIRef, OPEN_DOMAINS))
            misfits += [(name, found) for domain in domains if domain and not domain & allowed]
    assert not misfits, " ".join({f"{name.split()[0]}:{found}" for name, found in misfits})


@pytest.mark.corpus
def test_a_publication_is_an_expression_and_nothing_disjoint_with_that(vocabularies):
    for kind, row in load_tables().kinds.items():
        if row.node == "work":
            above = ancestors(vocabularies, row.classes)
            assert {FABIO.Expression, SCHEMA.CreativeWork} <= above, kind
            assert not above & {FRBR.Work, FRBR.Manifestation, FRBR.Item}, kind


@pytest.mark.corpus
def test_the_shapes_are_well_formed_shacl():
    conforms, _, text = pyshacl.validate(shapes_graph(), shacl_graph=str(shared("vocab", "shacl-shacl.ttl")))
    assert conforms, text
