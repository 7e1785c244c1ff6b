"""Leaving out of a document what no shape reads. Nine tenths of the native engine's time go into parsing."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from bibgraph.config.tables import Tables
from bibgraph.model.facets import DETAILS, FACETS
from bibgraph.rdf.namespaces import BG, RDF_TYPE, SH, SUBCLASS_OF
from bibgraph.rdf.turtle import NEXT_OBJECT, NEXT_TRIPLE
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.system.patterns import possessive

# With these, a shape can read a property that it does not name.
_READS_ANYTHING = (f"<{SH}closed>", f"<{SH}select>", f"<{SH}ask>", f"<{SH}path> <{RDF_TYPE}>")
# A string with no escape, a node of the work, or a plain IRI that is a DOI's or lies under the base.
_VALID_TERM = (
    r'(?:"[^"\\\n\r]*+"(?:\^\^xsd:[A-Za-z]++|)'
    r"|w:[a-z][a-z0-9-]*+"
    r"|<(?:https://doi\.org/|(?!/))[a-z0-9/._()~-]++(?:#[a-z0-9-]++|)>)"
)


def without_unread_text(turtle: bytes, shapes: str, tables: Tables) -> bytes:
    """`turtle` is as the writer makes it, and `shapes` is N-Triples. The findings stay the same.

    Only what is certainly valid is dropped, so no syntax error is hidden.
    """
    if any(term in shapes for term in _READS_ANYTHING):
        return turtle
    # References are most of the nodes, so the classes that they have besides their first are worth a pass of their own.
    first, *others = vocabulary_of(tables).forms["reference"].classes
    if others and not any(f"<{tables.expanded(name)}>" in shapes for name in others):
        lines = f" ;{NEXT_TRIPLE}"
        turtle = turtle.replace(f" a {', '.join([first, *others])}{lines}".encode(), f" a {first}{lines}".encode())
    return _unread_lines(shapes, tables).sub(b"", turtle)


@lru_cache(maxsize=4)
def _unread_lines(shapes: str, tables: Tables) -> re.Pattern[bytes]:
    vocabulary = vocabulary_of(tables)
    forms = (*vocabulary.forms.values(), *vocabulary.works.values())
    names = {name for form in forms for names in form.properties.values() for name in names}
    if tables.prefixes.get("bg") == BG:
        names |= {"bg:" + facet.property[len(BG) :] for facet in (*FACETS, *DETAILS) if facet.property.startswith(BG)}
    named = {*re.findall("<([^<>]*)>", shapes), RDF_TYPE, SUBCLASS_OF}
    unread = sorted(f"{name} " for name in names if tables.expanded(name) not in named)
    line = rf";{NEXT_TRIPLE}{_any_of(unread)}{_VALID_TERM}(?:{NEXT_OBJECT}{_VALID_TERM})*+ (?=[;.]\n)"
    return possessive(f"{line}(?:{line})*+".encode())


def _any_of(words: Sequence[str]) -> str:
    """A pattern for sorted words, none the start of another. As a tree, it is much faster than a list of them."""
    if len(words) < 2:
        return re.escape(words[0]) if words else "(?!)"
    groups = groupby(words, key=lambda word: word[0])
    branches = [re.escape(first) + _any_of([word[1:] for word in same]) for first, same in groups]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
