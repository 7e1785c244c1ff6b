"""Where a query is narrowed: at each comment such as `# narrow ?work`, which any other program passes over."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from bibgraph.errors import QueryError
from bibgraph.sparql.tokens import Token, tokens

# A triple pattern may follow, for a place where the query itself has no need of the work.
_MARKER = re.compile(r"#[ \t]*narrow[ \t]+[?$](\w+)((?:[ \t]+\S+[ \t]+[?$]\w+)?)[ \t.]*")
_SCAN = ["{", "SELECT", "*", "WHERE", "{"]


@dataclass
class _Group:
    """What stands between a pair of braces."""

    markers: list[re.Match[str]] = field(default_factory=list)
    variables: set[str] = field(default_factory=set)
    is_select: bool = False  # a subquery, which shows only the variables that it lists
    last: str = ""  # the latest token


def has_marker(text: str) -> bool:
    return any(_marker(token) for token in tokens(text))


def refuse_idle_marker(query: str, text: str) -> None:
    """A marker whose variable is not in its group would narrow nothing."""
    groups = [_Group()]
    for token in tokens(text):
        group = groups[-1]
        if marker := _marker(token):
            group.markers.append(marker)
        elif token.kind == "variable":
            group.variables.add(token.text[1:])
        elif token.text.upper() == "SELECT":
            group.is_select = True
        elif token.text == "*" and group.last in ("SELECT", "DISTINCT", "REDUCED"):
            group.is_select = False  # it hides no variable
        elif token.text == "{":
            groups.append(_Group())
        elif token.text == "}" and len(groups) > 1:
            _refuse_idle(query, groups.pop())
            if not groups[-1].is_select:
                groups[-1].variables |= group.variables
        if token.kind != "space":
            group.last = token.text.upper()
    if len(groups) == 1 and groups[0].markers:
        raise QueryError(f"{query}: `{groups[0].markers[0][0].strip()}` must stand inside the braces that find works")


def _refuse_idle(query: str, group: _Group) -> None:
    for marker in group.markers:
        if group.variables.isdisjoint(re.findall(r"[?$](\w+)", marker[0])):
            raise QueryError(
                f"{query}: `{marker[0].strip()}` would narrow nothing, since its group has no ?{marker[1]}; "
                "give your variable for the work, or the way from it, as in `# narrow ?work schema:author ?person`"
            )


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
