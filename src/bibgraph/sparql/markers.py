"""Where a query is narrowed: at each comment such as `# narrow ?work`, which any other program passes over."""

import re
from collections.abc import Callable

from bibgraph.sparql.tokens import Token, tokens

# A triple pattern may follow, for a place where the query itself has no need of the work.
_MARKER = re.compile(r"#[ \t]*narrow[ \t]+[?$](\w+)((?:[ \t]+\S+[ \t]+[?$]\w+)?)[ \t.]*")
_SCAN = ["{", "SELECT", "*", "WHERE", "{"]


def has_marker(text: str) -> bool:
    return any(_marker(token) for token in tokens(text))


def narrowed(text: str, works: Callable[[str], str]) -> str:
    """`works` gives the pattern that keeps a variable to the wanted works."""
    out = []
    for token in tokens(text):
        if marker := _marker(token):
            variable, pattern = marker.groups()
            out.append(works(variable) + (f" ?{variable}{pattern} ." if pattern else ""))
        else:
            out.append(token.text)
    return "".join(out)


def with_lookups(text: str) -> str:
    """The same query, for when it is narrowed to few works.

    Oxigraph answers `{ SELECT * WHERE { … } }` with one scan, which is fastest for all works. Without the SELECT,
    it looks each work up.
    """
    found = list(tokens(text))
    places = [place for place, token in enumerate(found) if token.kind != "space"]
    words = [found[place].text.upper() for place in places]
    dropped: set[int] = set()
    opened: list[int] = []
    for number, word in enumerate(words):
        if word == "{":
            opened.append(number)
        elif word == "}" and opened:
            start = opened.pop() - 4
            if start >= 0 and words[start : start + 5] == _SCAN and words[number + 1 : number + 2] == ["}"]:
                dropped.update(places[start + 1 : start + 4])
    return "".join(token.text for place, token in enumerate(found) if place not in dropped)


def _marker(token: Token) -> re.Match[str] | None:
    return _MARKER.fullmatch(token.text) if token.kind == "space" else None
