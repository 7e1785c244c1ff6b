"""Where a query is narrowed: at each comment such as `# narrow ?work`, which any other program passes over."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from bibgraph.errors import QueryError
from bibgraph.rdf.sparql_tokens import Token, tokens

# A triple pattern may follow, to lead from the work to a variable that the group has.
_MARKER = re.compile(r"#[ \t]*narrow[ \t]+[?$](\w+)((?:[ \t]+\S+[ \t]+[?$]\w+)?)[ \t.]*")


@dataclass
class _Braces:
    """What stands between a pair of braces."""

    markers: list[re.Match[str]] = field(default_factory=list)
    variables: set[str] = field(default_factory=set)
    is_select: bool = False  # a subquery, which shows only the variables that it lists
    last: str = ""  # the latest token


def has_marker(text: str) -> bool:
    return any(_marker(token) for token in tokens(text))


def refuse_idle_marker(query: str, text: str) -> None:
    """A marker whose variable is not in its group would narrow nothing."""
    groups = [_Braces()]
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
            groups.append(_Braces())
        elif token.text == "}" and len(groups) > 1:
            _refuse_idle(query, groups.pop())
            if not groups[-1].is_select:
                groups[-1].variables |= group.variables
        if token.kind != "space":
            group.last = token.text.upper()
    if len(groups) == 1 and groups[0].markers:
        raise QueryError(f"{query}: `{groups[0].markers[0][0].strip()}` must stand inside the braces that find works")


def _refuse_idle(query: str, group: _Braces) -> None:
    for marker in group.markers:
        if group.variables.isdisjoint(re.findall(r"[?$](\w+)", marker[0])):
            raise QueryError(
                f"{query}: `{marker[0].strip()}` would narrow nothing, since its group has no ?{marker[1]}; "
                "give your variable for the work, or the way from it, as in `# narrow ?work schema:author ?person`"
            )


def narrowed(text: str, works: Callable[[str], str]) -> str:
    """`works` gives the pattern that limits a variable to the wanted works."""
    out = []
    for token in tokens(text):
        if marker := _marker(token):
            variable, pattern = marker.groups()
            out.append(works(variable) + (f" ?{variable}{pattern} ." if pattern else ""))
        else:
            out.append(token.text)
    return "".join(out)


def _marker(token: Token) -> re.Match[str] | None:
    return _MARKER.fullmatch(token.text) if token.kind == "space" else None
