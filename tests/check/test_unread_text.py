import pytest
from pyoxigraph import RdfFormat, parse

from bibgraph.check.shapes import load_shapes
from bibgraph.check.unread_text import without_unread_text
from bibgraph.config.tables import load_tables
from bibgraph.rdf.namespaces import BG, SH

KEY = ' ;\n    bg:key "b1"'
REFERENCE = f'w:ref-1 a biro:BibliographicReference ;\n    schema:position "x"{KEY} .\n'


def thinned(turtle, more_shapes=""):
    return without_unread_text(turtle.encode(), load_shapes().ntriples + more_shapes, load_tables()).decode()


def test_text_that_no_shape_reads_is_left_out():
    assert thinned(REFERENCE) == REFERENCE.replace(KEY, "")


@pytest.mark.parametrize(
    ("shape", "kept"),
    [
        ("sh:targetClass biro:BibliographicReference ; sh:property [ sh:path bg:key ]", KEY),
        ("sh:targetClass biro:BibliographicReference ; sh:closed true", KEY),
        ("sh:targetClass bg:Publication ; sh:path ( frbr:part bg:key )", KEY),
        ("sh:targetClass bg:Publication ; sh:path frbr:part ; sh:node [ sh:path bg:key ]", KEY),
        ("sh:targetClass schema:Person ; sh:path ( [ sh:inversePath schema:author ] frbr:part bg:key )", KEY),
        ("sh:targetSubjectsOf bg:key", KEY),
        ("sh:targetObjectsOf frbr:part ; sh:path bg:key", KEY),
    ],
)
def test_what_a_shape_can_read_stays(shape, kept):
    prefixes = "".join(f"@prefix {name}: <{iri}> ." for name, iri in {**load_tables().prefixes, "sh": SH}.items())
    triples = parse(f"{prefixes} <urn:s> {shape} .", RdfFormat.TURTLE)
    assert kept in thinned(REFERENCE, "".join(f"{triple} .\n" for triple in triples))


@pytest.mark.parametrize(
    "value",
    [
        '"b1",\n        "b2"',
        '"2020"^^xsd:gYear',
        r'"a \"b\" \\"',
        "w:link-1",
        "<https://doi.org/10.5555/(a)>",
        "<term/a/#id>",
    ],
)
def test_plain_values_of_each_kind_are_left_out(value):
    assert thinned(REFERENCE.replace('"b1"', value)) == thinned(REFERENCE)


@pytest.mark.parametrize(
    "value",
    ['"b"1"', '"b\\q"', '"b\n1"', '"b1",\n        "b"2"', '"b\\"', "w:a b", "w:-a", "x:a", "<a b>", "<a%>", "<a#b#c>"],
)
def test_what_may_be_bad_syntax_is_left_to_the_parser(value):
    turtle = REFERENCE.replace('"b1"', value)
    assert thinned(turtle) == turtle


def test_a_summary_loses_only_plain_names_that_no_shape_reads():
    names = ' ;\n    bg:authorName "Ada",\n        "Bo"'
    summary = f'w:id\n    rdfs:label "Tides"{names} ;\n    bg:access "gold" ;\n    bg:venueName "A",\n        "B"C" .\n'
    assert thinned(summary) == summary.replace(names, "")
    assert thinned(summary, f"<urn:s> <{SH}path> <{BG}authorName> .") == summary
