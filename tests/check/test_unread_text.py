import pytest

from bibgraph.check.shapes import load_shapes
from bibgraph.check.unread_text import without_unread_text
from bibgraph.config.tables import load_tables

KEY = ' ;\n    bg:key "b1"'
CLASS = ", schema:CreativeWork"
REFERENCE = f'w:ref-1 a biro:BibliographicReference{CLASS} ;\n    schema:position "x"{KEY} .\n'
CITED = "<https://doi.org/10.5555/a;b>,\n        <https://doi.org/10.5555/c>"


def thinned(turtle, more_shapes=""):
    return without_unread_text(turtle.encode(), load_shapes().ntriples + more_shapes, load_tables()).decode()


def test_text_that_no_shape_reads_is_left_out():
    assert thinned(REFERENCE) == REFERENCE.replace(KEY, "").replace(CLASS, "")


def test_a_list_that_no_shape_reads_is_left_out_only_if_it_repeats_one_that_stays():
    start = f"w:id a bg:Publication ;\n    cito:cites {CITED}"
    assert thinned(f"{start} ;\n    schema:citation {CITED} .\n") == f"{start} .\n"
    longer = f"{start} ;\n    schema:citation {CITED},\n        <no iri> .\n"
    assert thinned(longer) == longer


def test_a_class_that_a_shape_names_stays():
    assert CLASS in thinned(REFERENCE, "<urn:s> <http://www.w3.org/ns/shacl#class> <https://schema.org/CreativeWork> .")


@pytest.mark.parametrize(
    "shape",
    [
        "<urn:s> <http://www.w3.org/ns/shacl#path> <https://w3id.org/bibgraph/terms#key> .",
        '<urn:s> <http://www.w3.org/ns/shacl#closed> "true" .',
    ],
)
def test_text_that_a_shape_can_read_stays(shape):
    assert KEY in thinned(REFERENCE, shape)


@pytest.mark.parametrize("value", ['"b"1"', '"b\\q"', '"b\n1"', '"b1",\n        "b2"'])
def test_what_may_be_bad_syntax_is_left_to_the_parser(value):
    turtle = REFERENCE.replace('"b1"', value)
    assert thinned(turtle) == turtle.replace(CLASS, "")
