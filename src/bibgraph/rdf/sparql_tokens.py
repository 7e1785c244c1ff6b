"""SPARQL as tokens, so that a word inside a string, a comment or an IRI is never taken for a keyword."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from bibgraph.errors import QueryError
from bibgraph.system.patterns import possessive

_TOKEN = possessive(
    r"""(?P<space>\s++|\#[^\r\n]*+)
    |(?P<string>'''(?:[^'\\]++|\\.|'(?!''))*+'''|\"\"\"(?:[^"\\]++|\\.|"(?!""))*+\"\"\"
        |'(?:[^'\\\r\n]++|\\.)*+'|"(?:[^"\\\r\n]++|\\.)*+")
    |(?P<iri><(?:[^<>"{}|^`\\\x00-\x20]++|\\[uU])*+>)
    |(?P<variable>[?$]\w++)
    |(?P<name>(?:[^\W\d_][\w.-]*+)?+:(?:[\w:%-]++|\\.|\.++(?=[\w:%\\-]))*+)
    |(?P<word>[^\W\d_][\w.-]*+)
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_CODE_POINT = re.compile(r"\\u([0-9a-fA-F]{4})|\\U(000[0-9a-fA-F]{5})")
GRAPH_FORMS = ("CONSTRUCT", "DESCRIBE")
_UPDATES = frozenset({"INSERT", "DELETE", "LOAD", "CLEAR", "CREATE", "DROP", "COPY", "MOVE", "ADD", "WITH"})


class Token(NamedTuple):
    kind: str  # a group of _TOKEN
    text: str


def tokens(query: str) -> Iterator[Token]:
    """Every character is in exactly one token."""
    return (Token(match.lastgroup or "other", match[0]) for match in _TOKEN.finditer(query))


Group = list["Token | Group"]
"""What stands between a pair of braces, or a whole query."""


def nested(query: str) -> Group:
    groups: list[Group] = [[]]
    for token in tokens(query):
        if token.text == "{":
            groups[-1].append(inner := Group())
            groups.append(inner)
        elif token.text == "}" and len(groups) > 1:
            groups.pop()
        else:
            groups[-1].append(token)
    return groups[0]


def as_text(group: Group) -> str:
    return "".join(f"{{{as_text(item)}}}" if isinstance(item, list) else item.text for item in group)


def query_form(query: str) -> str:
    """SELECT, CONSTRUCT, DESCRIBE or ASK; empty if it is none of them."""
    return next((word for word in _words(query) if word in ("SELECT", "ASK", *GRAPH_FORMS)), "")


def refuse_update(query: str) -> None:
    first = next((word for word in _words(query) if word not in ("PREFIX", "BASE", "VERSION")), "")
    if first in _UPDATES:
        raise QueryError(f"{first} is an update, and a publication is read-only; change the records and build again")


def refuse_remote(query: str) -> None:
    """Refuse an update, and anything that would make an engine fetch from elsewhere."""
    unescaped = _CODE_POINT.sub(lambda match: chr(int(match[1] or match[2], 16)), query)
    if unescaped.upper().count("SERVICE") > query.upper().count("SERVICE"):
        raise QueryError("SERVICE is refused, also when it is spelt with escapes")
    for spelling in {query, unescaped}:
        refuse_update(spelling)
        capitals = spelling.upper()
        if "SERVICE" not in capitals and "FROM" not in capitals:
            continue  # a narrowed query can have a million tokens
        # Parsers need no space round a keyword, so `1SERVICE<…>` and `SERVICE:x` call a service too.
        if any("SERVICE" in word for word in _words(spelling)) or _service_before_name(spelling):
            raise QueryError("SERVICE is refused: a query sees only this publication")
        if any("FROM" in word for word in _words(spelling)):
            raise QueryError("FROM is refused: a query sees only this publication, as one default graph")


def _words(query: str) -> Iterator[str]:
    return (text.upper() for kind, text in tokens(query) if kind == "word")


def _service_before_name(query: str) -> bool:
    found = [token for token in tokens(query) if token.kind != "space"]
    return any(
        token.kind == "name" and "SERVICE" in token.text.upper().partition(":")[0] and following.text == "{"
        for token, following in pairwise(found)
    )
