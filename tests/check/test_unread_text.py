import pytest

from bibgraph.check.shapes import load_shapes
from bibgraph.check.unread_text import without_unread_text
from bibgraph.config.tables import load_tables

KEY = ' ;\n    bg:key "b1"'
REFERENCE = f'w:ref-1 a biro:BibliographicReference ;\n    schema:position "x"{KEY} .\n'


def thinned(turtle, more_shapes=""):
    return without_unread_text(turtle.encode(), load_shapes().ntriples + more_shapes, load_tables()).decode()


def test_text_that_no_shape_reads_is_left_out():
    assert thinned(REFERENCE) == REFERENCE.replace(KEY, "")


@pytest.mark.parametrize(
    "shape",
    [
        "<urn:s> <http://www.w3.org/ns/shacl#path> <https://w3id.org/bibgraph/terms#key> .",
        '<urn:s> <http://www.w3.org/ns/shacl#closed> "true" .',
    ],
)
def test_text_that_a_shape_can_read_stays(shape):
    assert thinned(REFERENCE, shape) == REFERENCE


@pytest.mark.parametrize("value", ['"b"1"', '"b\\q"', '"b\n1"', '"b1",\n        "b2"'])
def test_what_may_be_bad_syntax_is_left_to_the_parser(value):
    turtle = REFERENCE.replace('"b1"', value)
    assert thinned(turtle) == turtle
