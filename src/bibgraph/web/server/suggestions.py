"""The values that a form suggests for a parameter. Each is one that the parameter takes, and means just that thing."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.config.tables import Tables
from bibgraph.errors import counted
from bibgraph.model.facets import FACETS, NEED_HOME, Facet
from bibgraph.model.text import fold
from bibgraph.sparql.collection import Collection
from bibgraph.sparql.cross_tables import value_name
from bibgraph.sparql.names import is_acronym
from bibgraph.sparql.narrowing import narrowing_facets
from bibgraph.sparql.things import FUNDER, INSTITUTION, KINDS, PERSON, ThingKind, is_id

_MOST_OFFERED = 12
_SAME_VALUES = {"ror": "institution", "orcid": "person", "from": "year", "until": "year", "columns": "rows"}
_PREDICTED = ("label", "facet", "predictor")
_ACCESS = next(facet for facet in FACETS if facet.parameter == "access")
_FABIO = "http://purl.org/spar/fabio/"


class Suggestion(NamedTuple):
    value: str
    label: str = ""  # Firefox shows it in place of the value, so it has the name too


class Suggestions:
    """A parameter's values are gathered when they are first wanted, and kept."""

    def __init__(self, catalogue: Catalogue, tables: Tables) -> None:
        self._catalogue, self._tables = catalogue, tables
        self._known: dict[str, list[tuple[str, Suggestion]]] = {}

    @cached_property
    def facets(self) -> dict[str, Facet]:
        """By parameter, without those that need a staff list or units which this publication lacks."""
        return {
            name: facet
            for name, facet in narrowing_facets(self._tables).items()
            if facet.parameter not in NEED_HOME or self._catalogue.counts(facet.parameter)
        }

    def fitting(self, parameter: str, typed: str = "") -> list[Suggestion]:
        """Those in which each typed word begins a word, with most works first."""
        starts = [f" {word}" for word in fold(typed).split()]
        fit = (offer for words, offer in self._with_words(parameter) if all(start in words for start in starts))
        return list(islice(fit, _MOST_OFFERED))

    def every(self, parameter: str) -> list[Suggestion]:
        return [offer for _, offer in self._with_words(parameter)]

    def _with_words(self, parameter: str) -> list[tuple[str, Suggestion]]:
        parameter = parameter if parameter in self.facets else _SAME_VALUES.get(parameter, parameter)
        if parameter not in self._known and (found := list(self._gathered(parameter))):
            self.keep(parameter, found)
        return self._known.get(parameter, [])

    def keep(self, parameter: str, found: Iterable[Suggestion]) -> None:
        self._known[parameter] = [(f" {fold(one.value)} {fold(one.label.rpartition(' · ')[0])}", one) for one in found]

    def pattern(self, parameter: str) -> str:
        """The SPARQL pattern for a parameter's values. Empty if they are known already, or come from the catalogue."""
        is_wanted = parameter in _PREDICTED and parameter not in self._known and parameter not in self.facets
        return f"?prediction bg:{parameter} ?value" if is_wanted else ""

    def _gathered(self, parameter: str) -> Iterable[Suggestion]:
        if parameter == "doi":
            works = (entry for entry in self._catalogue.all_entries() if entry.kind == "work")
            return [
                Suggestion(work.iri.removeprefix("https://doi.org/"), f"{work.name} · cited by {work.works:,}")
                for work in sorted(works, key=lambda entry: (-entry.works, entry.name))
            ]
        if parameter == "rows":
            return [Suggestion(name, facet.label) for name, facet in self.facets.items()]
        if parameter == "field":
            return [Suggestion(name, field.label) for name, field in self._tables.own_fields.items() if field.property]
        if facet := self.facets.get(parameter):
            return self._of_facet(facet)
        if parameter == "versions":
            return [Suggestion("once", "Count a work once"), Suggestion("all", "Count every version")]
        return []

    def _of_facet(self, facet: Facet) -> Iterator[Suggestion]:
        counts = self._catalogue.counts(facet.parameter)
        if facet.kind == "node":
            yield from self._things(KINDS[facet.parameter], counts)
        elif facet.kind == "class":
            classes = {self._tables.type_of(name) for name, kind in self._tables.kinds.items() if kind.node == "work"}
            for label, works in counts.items():
                # The catalogue counts several classes as "Other", and no one value takes them all.
                match [iri for iri in classes if self._catalogue.class_labels.get(iri) == label]:
                    case [iri]:
                        yield _offer(_type_word(iri), label, works)
        elif facet.kind == "boolean":
            for value, word in (("true", "yes"), ("false", "no")):
                if value in counts:
                    yield _offer(word, value_name(facet, value), counts[value])
        else:
            # `year` takes only four digits.
            usable = (value for value in counts if value and (facet.parameter != "year" or len(value) == 4))
            yield from (_offer(value, value_name(facet, value), counts[value]) for value in usable)
        if facet.parameter == "open":
            yield from self._of_facet(_ACCESS)

    def _things(self, kind: ThingKind, counts: dict[str, int]) -> Iterator[Suggestion]:
        """By name, or by id where the name could be taken for something else."""
        catalogue = self._catalogue
        entries = [entry for page in counts if (entry := catalogue.entry(page))]
        entries.sort(key=lambda entry: (-counts[entry.path], entry.name))
        if kind.name == "topic":
            # A name stands for the topics of all schemes that have it.
            names: dict[str, str] = {}
            for entry in entries:
                names.setdefault(fold(entry.name), entry.name)
            yield from (Suggestion(name) for name in names.values() if not is_id(kind, name))
            return
        if kind.name == "unit":
            for entry in entries:
                unit = catalogue.thing(entry.iri)
                yield _offer(unit.one("unit_id") or entry.iri, unit.one("unit_name") or entry.name, counts[entry.path])
            return
        is_person = kind.name in ("person", "staff")
        if is_person:
            # A person's name is unclear if any other person has published under it.
            people = catalogue.counts("person")
            bearers = Counter(name for page in people for name in set(map(fold, self._spellings(page))))
        else:
            bearers = Counter(fold(entry.name) for entry in entries)
        for entry in entries:
            thing = catalogue.thing(entry.iri)
            is_clear = bearers[fold(entry.name)] == 1 and thing.name == entry.name
            is_clear = is_clear and not is_id(PERSON if is_person else kind, entry.name)
            acronyms = []
            if kind in (INSTITUTION, FUNDER):
                is_clear = is_clear and not is_acronym(entry.name.replace(".", ""))
                acronyms = list(filter(is_acronym, thing.every("other_name")))
            notes = [*acronyms, *([] if is_clear or not entry.identifier else [entry.identifier])]
            name = f"{entry.name} ({', '.join(notes)})" if notes else entry.name
            yield _offer(entry.name if is_clear else entry.iri, name, counts[entry.path])

    def _spellings(self, page: str) -> list[str]:
        entry = self._catalogue.entry(page)
        return [*([entry.name] if entry else []), *self._catalogue.spellings(page)]


def _offer(value: str, name: str, works: int) -> Suggestion:
    return Suggestion(value, f"{name} · {counted(works, 'work')}")


def _type_word(iri: str) -> str:
    """journal-article, for FaBiO's JournalArticle."""
    name = iri.removeprefix(_FABIO)
    return iri if name == iri else re.sub("(?<=[a-z])(?=[A-Z])", "-", name).lower()


def stored_values(collection: Collection, pattern: str) -> list[Suggestion]:
    """This runs in a worker."""
    select = f"SELECT ?value WHERE {{ {pattern} }} GROUP BY ?value ORDER BY DESC(COUNT(*)) ?value"
    return [Suggestion(row["value"]) for row in collection.rows(select) if "value" in row]
