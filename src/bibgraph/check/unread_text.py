"""Leaving out of a document the text that no shape reads. Nine tenths of the native engine's time go into parsing."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import filterfalse

from bibgraph.config.tables import Tables
from bibgraph.rdf.namespaces import RDF_TYPE, SH
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.rdf.writer import NEXT_TRIPLE, Form
from bibgraph.system.patterns import possessive

# With these, a shape can read a property that it does not name.
_READS_ANYTHING = (f"<{SH}closed>", f"<{SH}select>", f"<{SH}ask>", f"<{SH}path> <{RDF_TYPE}>")
_NEXT = f" ;{NEXT_TRIPLE}"
_LINE_ENDS = r"(?= [;.]\n)"
_PLAIN_STRING = r'"[^"\\\n\r]*+"'
_OBJECTS = r"[^ ]++(?: {8}[^ ]++)*+"  # terms without a space, one to a line


def without_unread_text(turtle: bytes, shapes: str, tables: Tables) -> bytes:
    """`turtle` is as the writer makes it, and `shapes` is N-Triples. The findings stay the same.

    Only what is certainly valid is dropped, so no syntax error is hidden: a class, a string with no escape, and a
    list of objects that repeats the one before it.
    """
    for pattern in _patterns(shapes, tables):
        # What the pattern's groups match stays, and the rest of each match goes.
        turtle = b"".join(pattern.split(turtle))
    return turtle


@lru_cache(maxsize=4)
def _patterns(shapes: str, tables: Tables) -> list[re.Pattern[bytes]]:
    if any(term in shapes for term in _READS_ANYTHING):
        return []

    def is_read(name: str) -> bool:
        return f"<{tables.expanded(name)}>" in shapes

    vocabulary = vocabulary_of(tables)
    # References have the most text, and over half of all triples.
    patterns = [_node_pattern(vocabulary.forms["reference"], is_read)]
    cites = vocabulary.works["other"].properties["cites"]
    if len(cites) == 2 and not is_read(cites[1]):
        first, second = (f"{_NEXT}{re.escape(name)} " for name in cites)
        patterns.append(rf"({first})({_OBJECTS}){second}\2{_LINE_ENDS}")
    return [possessive(pattern.encode()) for pattern in patterns]


def _node_pattern(form: Form, is_read: Callable[[str], bool]) -> str:
    """Matches a node from its classes on, for as long as its lines are simple."""
    names = list(dict.fromkeys(name for names in form.properties.values() for name in names))
    read, unread = ("|".join(map(re.escape, group(is_read, names))) or "(?!)" for group in (filter, filterfalse))
    classes = list(form.classes)
    while len(classes) > 1 and not is_read(classes[-1]):
        classes.pop()
    head = " a " + ", ".join(classes)
    kept = rf"((?:{_NEXT}(?:{read}) (?:[^ ]++{_LINE_ENDS}|{_PLAIN_STRING}{_LINE_ENDS}))*+)"
    dropped = f"(?:{_NEXT}(?:{unread}) {_PLAIN_STRING}{_LINE_ENDS})*+"
    return f"({re.escape(head)}){re.escape(form.head.removeprefix(head))}(?= ;\n)" + (kept + dropped) * 2
