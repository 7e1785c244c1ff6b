"""Rewriting a query before it runs: to narrow it, and to suit the embedded store.

A query is narrowed at each comment such as `# narrow ?work`, which any other program passes over.
"""

import re
from collections.abc import Callable, Sequence

from bibgraph.errors import QueryError
from bibgraph.model.facets import BG, SUMMARY_FACETS
from bibgraph.rdf.sparql_tokens import Group, Token, nested, tokens
from bibgraph.system.patterns import lazy

# A triple pattern may follow, to lead from the work to a variable that the group has.
_MARKER = re.compile(r"#[ \t]*narrow[ \t]+[?$](\w+)((?:[ \t]+\S+[ \t]+[?$]\w+)?)[ \t.]*")
# The narrowing's pattern finds only publications, so a group that has it need not look for them again.
_SCAN_OF_ALL_WORKS = re.compile(r"(?m)^( *# narrow \?work\n) *\{ SELECT \* WHERE \{ \?work a bg:Publication } }")
_IN_SUMMARY = "|".join(facet.property.removeprefix(BG) for facet in SUMMARY_FACETS)
_SCAN_OF_SUMMARIES = lazy(
    rf"(?m)^ *# narrow \?work\n( *\{{ SELECT \* WHERE \{{ \?work bg:(?:{_IN_SUMMARY}) \?\w+ }} }})"
)


def has_marker(text: str) -> bool:
    return any(_marker(token) for token in tokens(text))


def refuse_idle_marker(query: str, text: str) -> None:
    """A marker whose variable is not in its group would narrow nothing."""
    whole = nested(text)
    for marker in _markers(whole):
        raise QueryError(f"{query}: `{marker[0].strip()}` must stand inside the braces that find works")
    _variables_shown(query, whole)


def _variables_shown(query: str, group: Group) -> set[str]:
    """A subquery shows only the variables that it lists. This raises for an idle marker at any depth."""
    own = [item for item in group if isinstance(item, Token) and item.kind != "space"]
    variables = {token.text[1:] for token in own if token.kind == "variable"}
    inner = [_variables_shown(query, item) for item in group if isinstance(item, list)]
    if not re.match(r"(?i)SELECT (?!(DISTINCT |REDUCED )?\*)", " ".join(token.text for token in own[:3])):
        variables.update(*inner)
    for marker in _markers(group):
        if variables.isdisjoint(re.findall(r"[?$](\w+)", marker[0])):
            raise QueryError(
                f"{query}: `{marker[0].strip()}` would narrow nothing, since its group has no ?{marker[1]}; "
                "give your variable for the work, or the way from it, as in `# narrow ?work schema:author ?person`"
            )
    return variables


def _markers(group: Group) -> list[re.Match[str]]:
    return [marker for item in group if isinstance(item, Token) and (marker := _marker(item))]


def with_minus(text: str, minus: Callable[[], str | None]) -> str:
    """Where a marker stands before a scan of a facet, put the MINUS after the scan instead, if there is one."""
    return _SCAN_OF_SUMMARIES.sub(lambda scan: f"{scan[1]} {others}" if (others := minus()) else scan[0], text)


def narrowed(text: str, works: Callable[[str], str], scan: bool) -> str:
    """`works` gives the pattern that limits a variable to the wanted works. For `scan`, see with_scans."""
    out = []
    for token in tokens(_SCAN_OF_ALL_WORKS.sub(r"\1", text) if scan else text):
        if marker := _marker(token):
            variable, pattern = marker.groups()
            path = f" ?{variable}{pattern} ." if pattern else ""
            out.append(works(variable) + (f" {{ SELECT * WHERE {{{path} }} }}" if scan and path else path))
        else:
            out.append(token.text)
    return "".join(out)


def _marker(token: Token) -> re.Match[str] | None:
    return _MARKER.fullmatch(token.text) if token.kind == "space" else None


def with_scans(text: str) -> str:
    """The same query, faster on Oxigraph when it is about many works.

    Oxigraph looks a triple pattern up once for each row so far, but reads a subquery in one scan, which is about ten
    times as fast for each row. So in a group that has a marker and asks for no particular value, each lone triple
    pattern becomes a subquery.
    """
    found = [token for token in tokens(text) if token.kind != "space" or _marker(token)]
    if not any(map(_marker, found)):
        return text
    starts, ends = set[int](), set[int]()
    groups: list[list[list[int]]] = [[[]]]  # for each open brace, its statements, as places in `found`
    for place, token in enumerate(found):
        if token.text == "{":
            groups.append([[]])
        elif token.text == "}" and len(groups) > 1:
            inner = [statement for statement in groups.pop() if statement]
            is_optional = bool(groups[-1][-1]) and found[groups[-1][-1][-1]].text.upper() == "OPTIONAL"
            if is_optional:
                groups[-1][-1].pop()
            is_one_pattern = sum(found[statement[0]].text != "FILTER" for statement in inner) == 1
            groups[-1] += [*inner, []] if is_optional and is_one_pattern else [[]]
            if _asks_for_many([[found[n] for n in statement] for statement in inner]):
                lone = [statement for statement in inner if _is_lone_triple([found[n] for n in statement])]
                starts.update(statement[0] for statement in lone)
                ends.update(statement[-1] for statement in lone)
        elif token.text == "." or _marker(token):
            groups[-1] += [[place], []] if _marker(token) else [[]]
        elif token.text == "FILTER":
            groups[-1].append([place])
        else:
            groups[-1][-1].append(place)
    out, place = [], 0
    for token in tokens(text):
        is_found = token.kind != "space" or bool(_marker(token))
        before, after = is_found and place in starts, is_found and place in ends
        out.append(("{ SELECT * WHERE { " if before else "") + token.text + (" } }" if after else ""))
        place += is_found
    return "".join(out)


def _is_lone_triple(statement: Sequence[Token]) -> bool:
    if any(token.text == "schema:name" for token in statement):  # nearly every node has one, so a scan is long
        return False
    kinds = [token.kind for token in statement]
    if len(kinds) != 3 or kinds[0] != "variable":
        return False
    return statement[1].text == "a" or (kinds[1] in ("name", "iri") and kinds[2] in ("variable", "string"))


def _asks_for_many(statements: Sequence[Sequence[Token]]) -> bool:
    """Whether a group has a marker, and nothing in it begins at a given node or at the rows of a subquery."""
    marker = [n for n, statement in enumerate(statements) if _marker(statement[0])]
    patterns = (s for s in statements if s[0].kind in ("variable", "iri", "name") and "a" not in (t.text for t in s))
    return marker[:1] == [0] and all(s[0].kind == "variable" and s[-1].kind in ("variable", "string") for s in patterns)
