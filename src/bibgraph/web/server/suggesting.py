"""Values to offer for a parameter: the names in this publication that fit what has been typed."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from bibgraph.catalogue.lookup import Catalogue, PageEntry
from bibgraph.config.tables import Tables
from bibgraph.errors import counted
from bibgraph.model.text import fold
from bibgraph.model.work import OPEN_STATUSES
from bibgraph.sparql.collection import Collection
from bibgraph.sparql.things import KINDS
from bibgraph.web.pages.page import last_page

_MOST_OFFERED = 12
_DIRECTORIES = {
    "institution": "org/",
    "funder": "org/funder/",
    "person": "person/",
    "venue": "venue/",
}
_KINDS = {"ror": "institution", "orcid": "person"}
_PREDICTED = ("label", "facet", "predictor")


class Suggestion(NamedTuple):
    value: str
    label: str = ""


class Suggestions:
    """A parameter's values are gathered when they are first wanted, and kept."""

    def __init__(self, catalogue: Catalogue, tables: Tables) -> None:
        self._catalogue, self._tables = catalogue, tables
        self._known: dict[str, list[tuple[str, Suggestion]]] = {}

    def fitting(self, parameter: str, typed: str = "") -> list[Suggestion]:
        """Those in which each typed word begins a word, with most works first."""
        kind = _KINDS.get(parameter, parameter)
        if kind not in self._known and (found := self._gathered(kind)):
            self.keep(kind, found)
        starts = [f" {word}" for word in fold(typed).split()]
        fit = (offer for words, offer in self._known.get(kind, ()) if all(start in words for start in starts))
        return list(islice(fit, _MOST_OFFERED))

    def keep(self, parameter: str, found: Iterable[Suggestion]) -> None:
        self._known[parameter] = [(f" {fold(one.value)} {fold(one.label.rpartition(' · ')[0])}", one) for one in found]

    def pattern(self, parameter: str) -> str:
        """The SPARQL pattern for a parameter's values. Empty if they are known already, or come from the catalogue."""
        field = self._tables.own_fields.get(parameter)
        if parameter in self._known or parameter in KINDS:
            return ""
        if field and field.property and field.kind in ("text", "term"):
            return f"?work <{field.property}>{'/schema:name' if field.kind == 'term' else ''} ?value"
        return f"?prediction bg:{parameter} ?value" if parameter in _PREDICTED else ""

    def _gathered(self, kind: str) -> list[Suggestion]:
        catalogue = self._catalogue
        if kind == "topic":
            # A name stands for the topics of all schemes that have it. Keywords are no topics.
            topics = _most_first(entry for entry in self._pages("term") if "keyword/" not in entry.path)
            names = (topic.name for topic in topics if topic.name and "topic" in catalogue.roles(topic.path))
            return [Suggestion(name) for name in dict.fromkeys(names)]
        if kind == "doi":
            return [
                Suggestion(work.iri.removeprefix("https://doi.org/"), f"{work.name} · cited by {work.works:,}")
                for work in _most_first(self._pages("work"))
            ]
        if directory := _DIRECTORIES.get(kind):
            numbers = range(1, last_page(catalogue.list_length(directory)) + 1)
            listed = [entry for number in numbers for entry in catalogue.listed(directory, number)]
            counts = catalogue.counts(kind)
            return _by_name([entry._replace(works=counts.get(entry.path, 0)) for entry in listed])
        return [Suggestion(value) for value in self._fixed(kind)]

    def _pages(self, kind: str) -> list[PageEntry]:
        return [entry for entry in self._catalogue.entries(0, self._catalogue.page_count()) if entry.kind == kind]

    def _fixed(self, parameter: str) -> Iterable[str]:
        if parameter == "type":
            return [name for name, kind in self._tables.kinds.items() if kind.node == "work"]
        if parameter == "field":
            return [name for name, field in self._tables.own_fields.items() if field.property]
        return ("yes", "no", *OPEN_STATUSES) if parameter == "open" else ()


def stored_values(collection: Collection, pattern: str) -> list[Suggestion]:
    """This runs in a worker."""
    select = f"SELECT ?value WHERE {{ {pattern} }} GROUP BY ?value ORDER BY DESC(COUNT(*)) ?value"
    return [Suggestion(row["value"]) for row in collection.rows(select) if "value" in row]


def _most_first(entries: Iterable[PageEntry]) -> list[PageEntry]:
    return sorted(entries, key=lambda entry: (-entry.works, entry.name))


def _by_name(entries: list[PageEntry]) -> list[Suggestion]:
    """Namesakes are offered by their ids, since the name would fit several."""
    names = Counter(fold(entry.name) for entry in entries)
    offers = []
    for entry in _most_first(entry for entry in entries if entry.works and entry.name):
        works = counted(entry.works, "work")
        is_unique = names[fold(entry.name)] == 1
        offers.append(Suggestion(entry.name, works) if is_unique else Suggestion(entry.iri, f"{entry.name} · {works}"))
    return offers
