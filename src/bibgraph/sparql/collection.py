"""The graph that questions are put to, whether it is in the query store or on another server."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from pyoxigraph import Literal

from bibgraph.config.tables import Tables
from bibgraph.model.fields import Field
from bibgraph.rdf.sparql_tokens import tokens
from bibgraph.sparql.evaluate import Answer
from bibgraph.sparql.json_results import decode_results

_NAMESPACES = {
    "bg": "https://w3id.org/bibgraph/terms#",
    "pro": "http://purl.org/spar/pro/",
    "schema": "https://schema.org/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
}


@dataclass(frozen=True)
class Collection:
    ask: Callable[[str], Answer]
    """Runs SPARQL."""
    tables: Tables
    base: str | None
    size: int = 0  # how many works there are, if that is known
    is_remote: bool = False
    look_up: Callable[[str], Answer] | None = None
    """Stands in for `ask` in look-ups, which need the store's details only for a field that the library declared."""
    _answered: dict[str, list[dict[str, str]]] = field(default_factory=dict)

    def rows(self, select: str) -> list[dict[str, str]]:
        """A look-up's rows, without their unbound values. A look-up runs once, however many questions need it."""
        if select not in self._answered:
            answer = (self.look_up or self.ask)(in_full(select))
            found = decode_results(answer.content).results.bindings
            self._answered[select] = [{name: term.value for name, term in row.items()} for row in found]
        return self._answered[select]

    def values(self, variable: str, pattern: str) -> list[str]:
        """What the variable can stand for in the pattern, in order."""
        rows = self.rows(f"SELECT DISTINCT ?{variable} WHERE {{ {pattern} }}")
        return sorted(row[variable] for row in rows if variable in row)

    def few_values(self, variable: str, pattern: str, most: int) -> list[str] | None:
        """None if there are more."""
        first = f"SELECT DISTINCT ?{variable} WHERE {{ {pattern} }} LIMIT {most + 1}"
        # Counting is much quicker than reading each value.
        return sorted(row[variable] for row in self.rows(first)) if self.count(f"{{ {first} }}") <= most else None

    def count(self, pattern: str) -> int:
        return sum(int(row["count"]) for row in self.rows(f"SELECT (COUNT(*) AS ?count) WHERE {{ {pattern} }}"))

    def among_works(self, variable: str, works: Iterable[str]) -> str:
        """Outside a subquery, Oxigraph may go through the whole list for each row of a scan."""
        listed = among_iris(variable, works)
        return listed if self.is_remote else f"{{ SELECT ?{variable} WHERE {{ {listed} }} }}"

    def has(self, pattern: str) -> bool:
        return bool(self.rows(f"SELECT (1 AS ?found) WHERE {{ {pattern} }} LIMIT 1"))

    @property
    def own_fields(self) -> Mapping[str, Field]:
        return {name: found for name, found in self.tables.own_fields.items() if found.property}


def in_full(sparql: str) -> str:
    """With our prefixed names written out, so that it can stand in a query that has other prefixes."""
    return "".join(_written_out(text) if kind == "name" else text for kind, text in tokens(sparql))


def _written_out(name: str) -> str:
    prefix, _, local = name.partition(":")
    return f"<{_NAMESPACES[prefix]}{local}>"


def among_iris(variable: str, iris: Iterable[str]) -> str:
    """The IRIs must be valid ones. An engine gives no row for a count over an empty VALUES, so none is ever empty."""
    listed = " ".join(f"<{iri}>" for iri in iris)
    return f"VALUES ?{variable} {{ {listed or '<urn:bibgraph:nothing>'} }}"


def among_texts(variable: str, texts: Iterable[str]) -> str:
    return f"VALUES ?{variable} {{ {' '.join(str(Literal(text)) for text in texts)} }}"
