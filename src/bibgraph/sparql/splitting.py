"""Splitting a query into parts that run side by side, since Oxigraph answers a query on one core.

The parts' rows together are the query's rows. That holds when a pattern's rows are shared out among the parts, as long
as the pattern is only joined, filtered and extended, and no SELECT round it groups, limits or drops repeats.
"""

from collections.abc import Callable
from itertools import takewhile

from bibgraph.rdf.sparql_tokens import Group, Token, as_text, nested
from bibgraph.system.patterns import lazy

# Searched for in a SELECT's words, as _word gives them. `SELECT *` takes no further column for a sort key.
_NEEDS_ALL_ROWS = lazy(r"DISTINCT|REDUCED|GROUP|HAVING|LIMIT|OFFSET|COUNT|SUM|MIN|MAX|AVG|SAMPLE|EXISTS|SELECT\?*\*")
_DIFFERS_EACH_RUN = lazy(r"(?i)(?<![a-z])(NOW|RAND|BNODE|(STR)?UUID)\s*\(")
_MOST_GROUPS = 200  # Python cannot follow braces to any depth
_LEAST_ROWS = 5000  # fewer are not worth a second run of the query's other scans


def parts_of(query: str, count: Callable[[str], int]) -> list[str]:
    """Empty if the SELECT query is best run whole. `count` gives the number of rows that a pattern has."""
    if query.count("{") > _MOST_GROUPS or _DIFFERS_EACH_RUN.search(query):
        return []
    return [as_text(part) for part in _parts(nested(query), count, is_whole_query=True)]


def _parts(group: Group, count: Callable[[str], int], is_whole_query: bool) -> list[Group]:
    """Copies of the group, each with one branch of its UNION or with half the rows of a leading subquery."""
    places = [n for n, item in enumerate(group) if _word(item)]
    words = [_word(group[n]) for n in places]
    if "SELECT" in words:
        if _NEEDS_ALL_ROWS.search("".join(words)):
            return []
        leading = [places[words.index("{}")]]
    else:
        leading = places[: len(list(takewhile(("{}", "UNION").__contains__, words)))]
    if "UNION" in words:
        # Only a group that begins with one UNION of all its braces.
        is_one_union = len(leading) == 2 * words.count("UNION") + 1 == 2 * words.count("{}") - 1
        # Each part runs the query's other groups again, which is worth it for two parts and no more.
        is_worth_it = is_whole_query or words.count("UNION") == 1
        return [[group[n], *group[leading[-1] + 1 :]] for n in leading[::2]] if is_one_union and is_worth_it else []
    for place in leading:
        inner = group[place]
        assert isinstance(inner, list)
        # The engine reads a subquery whole anyway. Of a plain group, it may look up only a few rows.
        if "SELECT" not in words and "SELECT" in map(_word, inner) and _is_one_scan(inner):
            parts = _halves(inner, count(as_text([inner])))
        else:
            parts = _parts(inner, count, is_whole_query and ("SELECT" in words or len(words) == 1))
        if parts:
            return [[*group[:place], part, *group[place + 1 :]] for part in parts]
    return []


def _halves(scan: Group, rows: int) -> list[Group]:
    """A store that is only read gives a scan's rows in the same order each time."""
    cuts = (f"LIMIT {rows // 2}", f"OFFSET {rows // 2}") if rows >= _LEAST_ROWS else ()
    return [nested(f"SELECT * WHERE {{ {as_text([scan])} }} {cut}") for cut in cuts]


def _is_one_scan(group: Group) -> bool:
    """Whether it reads a single triple pattern, and so is quick to count and to run twice."""
    words, inner = [word for word in map(_word, group) if word], [item for item in group if isinstance(item, list)]
    if inner:
        return len(inner) == 1 and (words[0] == "SELECT" or len(words) == 1) and _is_one_scan(inner[0])
    variables = sum(isinstance(item, Token) and item.kind == "variable" for item in group)
    return variables <= 2 and {"(", "+", "*"}.isdisjoint(words)  # no filter, and no path of any length


def _word(item: Token | Group) -> str:
    """A keyword or sign in capitals, {} for a group and ? for a term. Empty for a space or a full stop."""
    if isinstance(item, list):
        return "{}"
    if item.kind == "space" or item.text == ".":
        return ""
    return item.text.upper() if item.kind in ("word", "other") else "?"
