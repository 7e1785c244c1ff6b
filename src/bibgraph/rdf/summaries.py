"""A work's summary as Turtle, and back."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache

from bibgraph.config.tables import Tables
from bibgraph.model.facets import BG, DETAILS, SHARED_OUT, SUMMARY_FACETS, Summary
from bibgraph.rdf.read_nodes import value_of
from bibgraph.rdf.turtle import NEXT_OBJECT, NEXT_PROPERTY, NEXT_TRIPLE, decimal, quoted

_WRITTEN = (*DETAILS[:1], *SUMMARY_FACETS, *DETAILS[1:])

Shares = Mapping[tuple[str, str], float]
"""The fraction of a work that goes to each value of a facet."""


class SummaryForm:
    """A summary is the last node of its work's block in links.ttl."""

    def __init__(self, tables: Tables) -> None:
        self._prefixes = tables.prefixes
        self._names = {self._term(facet.property): facet.parameter for facet in _WRITTEN}
        writers: dict[str, Callable[[str], str]] = {"text": quoted, "node": "<{}>".format, "class": cache(self._term)}
        self._writers = [
            (facet.parameter, self._term(facet.property) + " ", writers.get(facet.kind, str)) for facet in _WRITTEN
        ]
        self._share_writers = {
            name: (self._term(SHARED_OUT[name]) + " ", write) for name, _, write in self._writers if name in SHARED_OUT
        }
        self._share_leads = self._term(BG + "shareOf"), self._term(BG + "fraction")

    def write_shares(self, subject: str, shares: Shares) -> str:
        """All who have the same fraction of a work are on one node, which keeps the nodes few."""
        holders: dict[str, list[str]] = {}
        for (name, value), fraction in sorted(shares.items()):
            lead, write = self._share_writers[name]
            holders.setdefault(f"{fraction:.9f}", []).append(lead + write(value))
        share_of, has_fraction = self._share_leads
        return "".join(
            f"w:share-{number}{NEXT_TRIPLE}{share_of} {subject}{NEXT_PROPERTY}{has_fraction} {_decimal(fraction)}"
            f"{NEXT_PROPERTY}{NEXT_PROPERTY.join(holders[fraction])} .\n"
            for number, fraction in enumerate(sorted(holders, reverse=True), 1)
        )

    def write(self, subject: str, summary: Mapping[str, Iterable[str]]) -> str:
        """A node under the base is given by its relative address."""
        lines = [
            lead + NEXT_OBJECT.join(map(write, values))
            for name, lead, write in self._writers
            if (values := summary.get(name))
        ]
        return f"{subject}{NEXT_TRIPLE}{NEXT_PROPERTY.join(lines)} .\n" if lines else ""

    def read(self, block: bytes | None, base: str) -> Summary:
        """From a work's block in links.ttl."""
        last = (block or b"").decode().removesuffix(" .\n").rpartition(" .\n")[2]
        lines = (line.partition(" ") for line in last.partition(NEXT_TRIPLE)[2].split(NEXT_PROPERTY))
        return {
            self._names[name]: tuple(self._value(term, base) for term in terms.split(NEXT_OBJECT))
            for name, _, terms in lines
            if name in self._names
        }

    def _term(self, iri: str) -> str:
        """A publication of an earlier format has no prefix for rdfs."""
        for prefix, namespace in self._prefixes.items():
            if iri.startswith(namespace) and iri[len(namespace) :].isalnum():
                return f"{prefix}:{iri[len(namespace) :]}"
        return f"<{iri}>"

    def _value(self, term: str, base: str) -> str:
        if term[0] == '"':
            return value_of(term)
        if term[0] == "<":
            return term[1:-1] if ":" in term else base + term[1:-1]
        prefix, is_prefixed, local = term.partition(":")
        return self._prefixes[prefix] + local if is_prefixed else term


@lru_cache(maxsize=1024)
def _decimal(digits: str) -> str | None:
    return decimal(float(digits))


@lru_cache(maxsize=4)
def summary_form(tables: Tables) -> SummaryForm:
    return SummaryForm(tables)
