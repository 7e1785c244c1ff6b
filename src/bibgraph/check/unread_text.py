"""Leaving out of a document the text that no shape reads. Nine tenths of the native engine's time go into parsing."""

import re
from functools import lru_cache

from bibgraph.config.tables import Tables
from bibgraph.rdf.namespaces import SH
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.rdf.writer import NEXT_TRIPLE

# The nodes that have the most text, and about a third of all triples.
_FORMS = ("reference", "person", "link")
# With these, a shape can read a property that it does not name.
_READS_ANYTHING = (f"<{SH}closed>", f"<{SH}select>", f"<{SH}ask>")


def without_unread_text(turtle: bytes, shapes: str, tables: Tables) -> bytes:
    """`turtle` is as the writer makes it, and `shapes` is N-Triples. The findings stay the same.

    A line is dropped only if it is one string with no escape. Such a line is valid, so no syntax error is hidden.
    """
    lines = _unread_lines(shapes, tables)
    return lines.sub(b"", turtle) if lines else turtle


@lru_cache(maxsize=4)
def _unread_lines(shapes: str, tables: Tables) -> re.Pattern[bytes] | None:
    forms = vocabulary_of(tables).forms
    names = dict.fromkeys(name for form in _FORMS for names in forms[form].properties.values() for name in names)
    unread = [re.escape(name) for name in names if f"<{tables.expanded(name)}>" not in shapes]
    if not unread or any(term in shapes for term in _READS_ANYTHING):
        return None
    return re.compile(rf' ;{NEXT_TRIPLE}(?:{"|".join(unread)}) "[^"\\\n\r]*+"(?= [;.]\n)'.encode())
