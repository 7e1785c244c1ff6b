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

# With these, a shape can read a property that it does not name, or a node that no named property leads to.
_READS_ANYTHING = ("closed>", "select>", "ask>", "inversePath>", "targetNode>", f"path> <{RDF_TYPE}>")
OWN_NODE = "w:[a-z][a-z0-9-]*+"
PLAIN_IRI = (
    f"(?:{OWN_NODE}"
    r"|<https://doi\.org/(?:[a-z0-9._~/:;()@!$&'*,=-]++|%[0-9A-F]{2})++>"
    r"|<(?!/)[a-z0-9/._()~-]++(?:#[a-z0-9-]++|)>)"
)
"""A node of the work, a DOI's IRI, or one that lies under the base."""
_UNESCAPED = r"[ !#-\[\]-\xff]*+"  # any bytes but controls, the quotation mark and the backslash
_PLAIN_TERM = rf'(?:"{_UNESCAPED}(?:"|(?:\\["\\]{_UNESCAPED})++")(?:\^\^xsd:[A-Za-z]++|)|{PLAIN_IRI})'
PLAIN_VALUES = f"{_PLAIN_TERM}(?:{NEXT_OBJECT}{_PLAIN_TERM})*+"
"""Strings and IRIs that are certainly valid Turtle."""


@lru_cache(maxsize=4)
def reads_anything(shapes: str) -> bool:
    return any(SH + term in shapes for term in _READS_ANYTHING)


def without_unread_text(turtle: bytes, shapes: str, tables: Tables) -> bytes:
    """`turtle` is as the writer makes it, and `shapes` is N-Triples. The findings stay the same.

    Only what is certainly valid is dropped, so no syntax error is hidden.
    """
    return _unread_lines(shapes, tables).sub(b"", turtle)


@lru_cache(maxsize=4)
def _unread_lines(shapes: str, tables: Tables) -> re.Pattern[bytes]:
    if reads_anything(shapes):
        return re.compile(b"(?!)")
    vocabulary = vocabulary_of(tables)
    forms = (*vocabulary.forms.values(), *vocabulary.works.values())
    names = {name for form in forms for names in form.properties.values() for name in names}
    if tables.prefixes.get("bg") == BG:
        names |= {"bg:" + facet.property[len(BG) :] for facet in (*FACETS, *DETAILS) if facet.property.startswith(BG)}
    named = {*re.findall("<([^<>]*)>", shapes), RDF_TYPE, SUBCLASS_OF}
    unread = sorted(f"{name} " for name in names if tables.expanded(name) not in named)
    # The first semicolon stands outside the group, since a pattern that begins with a fixed character is found faster.
    return possessive(rf";(?:;?{NEXT_TRIPLE}{any_of(unread)}{PLAIN_VALUES} (?=[;.]\n))++".encode())


def any_of(words: Sequence[str]) -> str:
    """A pattern for sorted words, none the start of another. As a tree, it is much faster than a list of them."""
    if len(words) < 2:
        return re.escape(words[0]) if words else "(?!)"
    groups = groupby(words, key=lambda word: word[0])
    branches = [re.escape(first) + any_of([word[1:] for word in same]) for first, same in groups]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
