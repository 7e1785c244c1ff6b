"""What is wrong with a query, in words that say how to mend it."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple

from pyoxigraph import Store

from bibgraph.errors import QueryError, shortened, suggestion
from bibgraph.rdf import iris
from bibgraph.rdf.namespaces import OWL, RDF, RDFS, SH, XSD
from bibgraph.rdf.sparql_tokens import tokens
from bibgraph.sparql.binding import full_iri

KEYWORDS = """ABS AS ASC ASK AVG BASE BIND BNODE BOUND BY CEIL COALESCE CONCAT CONSTRUCT CONTAINS COUNT DATATYPE DAY
    DESC DESCRIBE DISTINCT ENCODE_FOR_URI EXISTS FILTER FLOOR GRAPH GROUP GROUP_CONCAT HAVING HOURS IF IN IRI ISBLANK
    ISIRI ISLITERAL ISNUMERIC ISURI LANG LANGMATCHES LCASE LIMIT MAX MD5 MIN MINUS MINUTES MONTH NOT NOW OFFSET OPTIONAL
    ORDER PREFIX RAND REDUCED REGEX REPLACE ROUND SAMETERM SAMPLE SECONDS SELECT SEPARATOR SHA1 SHA256 SHA384 SHA512 STR
    STRAFTER STRBEFORE STRDT STRENDS STRLANG STRLEN STRSTARTS STRUUID SUBSTR SUM TIMEZONE TZ UCASE UNDEF UNION URI UUID
    VALUES WHERE YEAR""".split()  # noqa: SIM905

_AGGREGATES = ("COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT")
_AS_IN_SQL = {"AND": "&&", "OR": "||", "LIKE": "CONTAINS(…) or REGEX(…)", "LOWER": "LCASE", "UPPER": "UCASE"}
_OMISSIONS = {".": "a full stop", ")": "a closing )", "}": "a closing }", "{": "an opening {"}
# The engine's words for a query that parses but breaks a rule, each with our fault and advice.
_RULES = {
    "variable that is unbound": (
        "a variable after SELECT is neither grouped nor aggregated",
        "name it in GROUP BY, or put it inside an aggregate such as SAMPLE",
    ),
    "not authorized with GROUP BY": (
        "SELECT * cannot be used with GROUP BY or an aggregate",
        "list the variables, and test an aggregate in HAVING",
    ),
    "overrides an existing variable": ("AS names a variable that is in use already", "choose a new name"),
}
# Queries use these by habit, whether or not the publication declares them.
_STANDARD_PREFIXES = {"owl": OWL, "rdf": RDF, "rdfs": RDFS, "sh": SH, "xsd": XSD}
_POSITION = re.compile(r"error at ([0-9]+):([0-9]+)")
_GAP = 100  # longer than any keyword
_MOST_TRIES = 40


class Mistake(NamedTuple):
    line: int
    quoted: str
    fault: str
    advice: str
    to_add: tuple[str, ...] = ()  # lines that mend it, at the top of the query


class InvalidQuery(QueryError):
    def __init__(self, mistake: Mistake) -> None:
        super().__init__(mistake)
        self.mistake = mistake

    def __str__(self) -> str:
        line, quoted, fault, advice, to_add = self.mistake
        where = f", in `{quoted}`" if quoted else ""
        addition = f": {' '.join(to_add)}" if to_add else ""
        return f"the query is not valid SPARQL: line {line}: {fault}{where}; {advice}{addition}"


class _Placed(NamedTuple):
    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def mistake_in(query: str, complaint: str, base: str | None, prefixes: Mapping[str, str]) -> Mistake:
    """`complaint` is the engine's. Its position is often a few words past the mistake, and its text lists rules."""
    placed = list(_placed(query))
    if not placed:
        return Mistake(1, "", "the query is empty", "begin with SELECT, ASK, CONSTRUCT or DESCRIBE")
    if broken := _broken_rule(query, placed, complaint):
        return broken
    index = _first_wrong(query, placed, _offset(query, complaint), base)
    if index == len(placed):
        texts = [token.text for token in placed]
        unclosed = next((close for start, close in ("()", "[]", "{}") if texts.count(start) > texts.count(close)), "")
        advice = f"add the closing {unclosed}" if unclosed else "write the rest of it"
        return _at(query, placed[-1], "the query ends too soon", advice)
    if placed[index].text == "}" and (found := _in_group(query, placed[:index], placed[index], base)):
        return found
    known = {**_STANDARD_PREFIXES, **prefixes}
    return _undeclared(query, placed, index, known) or _misplaced(query, placed, index, base)


def hints(query: str, prefixes: Mapping[str, str]) -> tuple[str, ...]:
    """A query that has http for https, or the reverse, is valid and finds nothing."""
    found = []
    for right in sorted({*prefixes.values(), iris.ORCID, iris.ROR, iris.DOI}):
        scheme, _, rest = right.partition("://")
        wrong = f"{'http' if scheme == 'https' else 'https'}://{rest}"
        is_used = f"<{wrong}" in query and wrong not in prefixes.values()
        if is_used and any(kind == "iri" and text.startswith(f"<{wrong}") for kind, text in tokens(query)):
            found.append(f"this publication writes {right}, and {wrong} is another IRI; change the query to {scheme}")
    return tuple(found)


def _placed(query: str) -> Iterator[_Placed]:
    start = 0
    for kind, text in tokens(query):
        # White space that SPARQL does not know comes with text that is pasted from a page.
        odd = re.search(r"[^ \t\r\n]", text) if kind == "space" and not text.startswith("#") else None
        if odd:
            yield _Placed(kind, odd[0], start + odd.start())
        elif kind != "space":
            yield _Placed(kind, text, start)
        start += len(text)


def _offset(query: str, complaint: str) -> int:
    found = _POSITION.search(complaint)
    if not found:
        return len(query)
    return sum(len(line) + 1 for line in query.split("\n")[: int(found[1]) - 1]) + int(found[2]) - 1


def _can_go_on(start: str, base: str | None) -> bool:
    """Whether a valid query can begin so. If it can, the parser fails only at a NUL that we put far behind it."""
    probe = start + "\n" * _GAP + "\0"
    try:
        Store().query(probe, base_iri=base)
    except SyntaxError as error:
        return _offset(probe, error.msg) >= len(start) + _GAP
    return True


def _first_wrong(query: str, placed: list[_Placed], reached: int, base: str | None) -> int:
    read = sum(token.end <= reached for token in placed)
    counts = range(read, max(read - _MOST_TRIES, 0), -1)
    return next((count for count in counts if _can_go_on(query[: placed[count - 1].end], base)), counts.stop)


def _broken_rule(query: str, placed: list[_Placed], complaint: str) -> Mistake | None:
    for words, (fault, advice) in _RULES.items():
        if words in complaint:
            return _at(query, _last_select(placed, _offset(query, complaint)), fault, advice)
    return None


def _last_select(placed: list[_Placed], reached: int) -> _Placed:
    """The SELECT whose query or subquery ends where the parser stopped."""
    open_selects: list[list[_Placed]] = [[]]
    for token in placed:
        if token.start >= reached:
            break
        if token.text == "{":
            open_selects.append([])
        elif token.text == "}" and len(open_selects) > 1:
            open_selects.pop()
        elif token.text.upper() == "SELECT":
            open_selects[-1].append(token)
    return next((selects[-1] for selects in reversed(open_selects) if selects), placed[0])


def _at(query: str, token: _Placed, fault: str, advice: str, to_add: tuple[str, ...] = ()) -> Mistake:
    line_start = query.rfind("\n", 0, token.start) + 1
    start = line_start if token.start - line_start < 100 else token.start - 40
    quoted = shortened(query[start:].partition("\n")[0].strip(), 160)
    return Mistake(query.count("\n", 0, token.start) + 1, "…" * (start > line_start) + quoted, fault, advice, to_add)


def _undeclared(query: str, placed: list[_Placed], index: int, known: Mapping[str, str]) -> Mistake | None:
    token = placed[index]
    declared = {name.text[:-1] for word, name in pairwise(placed) if word.text.upper() == "PREFIX"}
    prefix = token.text.partition(":")[0]
    if token.kind != "name" or prefix in declared:
        return None
    if query.startswith("//", token.end):
        return _at(query, token, "an IRI has no angle brackets", "write it as <https://…>")
    fault = f"the prefix {shortened(prefix, 40)}: is not declared"
    if prefix not in known:
        near = suggestion(f"{prefix.lower()}:", (f"{name}:" for name in {*known, *declared}))
        return _at(
            query, token, fault, near.removeprefix("; ") or f"add PREFIX {shortened(prefix, 40)}: <…> at the top"
        )
    used = {other.text.partition(":")[0] for other in placed if other.kind == "name"}
    lines = tuple(f"PREFIX {name}: <{known[name]}>" for name in sorted(used - declared) if name in known)
    return _at(query, token, fault, f"add {'this line' if len(lines) == 1 else 'these lines'} at the top", lines)


def _misplaced(query: str, placed: list[_Placed], index: int, base: str | None) -> Mistake:
    token = placed[index]
    if known := _well_known(query, placed, index):
        return _at(query, token, *known)
    shown = shortened(token.text, 40)
    for omitted, name in _OMISSIONS.items():
        if (
            index
            and omitted + token.text != "{}"
            and _can_go_on(f"{query[: token.start]} {omitted} {token.text}", base)
        ):
            return _at(query, placed[index - 1], f"{name} is missing before {shown}", "add it")
    return _at(query, token, f"{shown} is not expected here", "remove it, or add what is missing before it")


def _well_known(query: str, placed: list[_Placed], index: int) -> tuple[str, str] | None:
    """Habits from SQL, Turtle and word processors, and slips of the finger."""
    kind, text, start = placed[index]
    word, before = text.upper(), [token.text.upper() for token in placed[:index]]
    if kind == "space":
        return f"there is a special space (U+{ord(text):04X})", "type a plain space in its place"
    if text in "“”‘’„":
        return f"{text} is a typographic quote", 'use the straight one, "'
    if text in "\"'":
        return "a string is not closed", f"add the closing {text}"
    is_open_iri = any(t.text == "<" and query.startswith("<http", t.start) for t in placed[: index + 1])
    if is_open_iri or (kind == "iri" and "://" in text and not full_iri(text[1:-1])):
        return (
            "an IRI is not closed, or has a character that no IRI can have",
            "end it with >, and write a space as %20",
        )
    if query.startswith("@prefix", start) or (text == "." and before[-3:-2] == ["PREFIX"]):
        return "a prefix is declared as in Turtle", "write PREFIX name: <…>, with no @ and no full stop"
    if before[-1:] == ["SELECT"] and word in ("{", "WHERE"):
        return "SELECT names no variable", "list the variables, or write *"
    if text == "," and "{" not in before:
        return "there is a comma between variables", "part them with spaces only"
    if word in _AGGREGATES and "{" not in before:
        return f"{word} needs brackets and a name", f"write ({word}(…) AS ?name)"
    if word in ("GROUP", "HAVING", "ORDER") and {"LIMIT", "OFFSET", "BY"} & set(before[-4:]):
        return f"{word} comes too late", "the order is GROUP BY, HAVING, ORDER BY, LIMIT"
    if word in _AS_IN_SQL:
        return f"SPARQL has no {word}", f"write {_AS_IN_SQL[word]}"
    if kind == "word" and word not in KEYWORDS and text not in ("a", "true", "false"):
        near = get_close_matches(word, KEYWORDS, n=1, cutoff=0.75)
        advice = f"did you mean {near[0]}?" if near else "begin a variable with ?, and put text in quotes"
        return f"{shortened(text, 40)} is no word of SPARQL", advice
    return None


def _in_group(query: str, before: list[_Placed], closing: _Placed, base: str | None) -> Mistake | None:
    """The parser notices a fault of BIND or of a subquery only at the end of its group."""
    named = [variable for word, variable in pairwise(before) if word.text.upper() == "AS"]
    for variable in named[-_MOST_TRIES:]:
        if _can_go_on(f"{query[: variable.end]}_renamed{query[variable.end : closing.end]}", base):
            return _at(query, variable, f"{shortened(variable.text, 40)} has a value already", "choose a new name")
    start = query[: closing.start]
    try:
        # This much may be a whole query, which must not get to call a service.
        if not re.search(r"(?i)service|\\u", start):
            Store().query(start, base_iri=base)
    except SyntaxError as error:
        return _broken_rule(query, before, error.msg)
    return None
