"""The parameters that narrow a question to some of the works, and which works these are."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from pyoxigraph import Literal

from bibgraph.config.tables import Tables
from bibgraph.errors import QueryError, shortened
from bibgraph.model.fields import Field
from bibgraph.model.licences import CREATIVE_COMMONS
from bibgraph.model.text import fold
from bibgraph.model.work import OPEN_STATUSES
from bibgraph.sparql.binding import Parameter, full_iri, refuse_unknown
from bibgraph.sparql.collection import Collection, among_texts
from bibgraph.sparql.names import find, nearest, not_here
from bibgraph.sparql.things import FUNDER, KINDS, AskedThing
from bibgraph.sparql.work_types import related_types, type_patterns

_YEARS = {"year": "=", "from": ">=", "until": "<="}
_YES_OR_NO = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_STATUSES = (*(status for status in OPEN_STATUSES if status != "closed"), "open", "closed", "not stated")
_MOST_LISTED = 1500  # works in a query for another server; Virtuoso takes only a few thousand

# As in open-access.rq: a stated status goes before a plain yes or no, and that before a Creative Commons licence.
_STATED = "?work bg:openAccessStatus ?status ."
_FREE = "?work schema:isAccessibleForFree ?free . FILTER NOT EXISTS { ?work bg:openAccessStatus ?status }"
_COMMONS = tuple(
    f"""?work {path} ?licence . FILTER(REGEX(STR(?licence), "{CREATIVE_COMMONS.pattern}", "i"))
    FILTER NOT EXISTS {{ ?work bg:openAccessStatus|schema:isAccessibleForFree ?stated }}"""
    for path in ("schema:license", "bg:licenseTerm/bg:licenseName")
)


class Condition(NamedTuple):
    branches: tuple[str, ...]  # patterns, one of which a ?work must fit
    is_negated: bool = False

    def pattern(self, within: str) -> str:
        union = " UNION ".join(f"{{ {within} {branch} }}" for branch in self.branches)
        return f"{'MINUS ' if self.is_negated else ''}{{ SELECT DISTINCT ?work WHERE {{ {union} }} }}"


_IS_PUBLICATION = Condition(("?work a bg:Publication",))


@dataclass(frozen=True)
class Narrowing:
    things: tuple[AskedThing, ...]  # the institution, funder and so on that were asked for
    conditions: tuple[Condition, ...]  # one for each other parameter
    notes: tuple[str, ...]

    def __bool__(self) -> bool:
        return bool(self.things or self.conditions)

    @property
    def pattern(self) -> str:
        """Each ?work that fits, once."""
        things = " ".join(Condition((thing.pattern,)).pattern("") for thing in self.things)
        return f"{{ SELECT DISTINCT ?work WHERE {{ {things} {self._conditions('')} }} }}"

    def works(self, collection: Collection) -> list[str]:
        """The IRIs of the works that fit, in order."""
        if collection.is_remote or not self.things:
            return collection.values("work", self.pattern)
        first, *others = (set(collection.values("work", thing.pattern)) for thing in self.things)
        theirs = sorted(first.intersection(*others))
        among = collection.among_works("work", theirs)
        is_few = len(theirs) <= collection.most_looked_up
        return collection.values("work", self._conditions(among) if is_few else f"{among} {self._conditions('')}")

    def listed_works(self, collection: Collection) -> list[str] | None:
        """The works, unless they are too many to list in a query."""
        if collection.is_remote:
            return collection.few_values("work", self.pattern, _MOST_LISTED)
        return self.works(collection)

    def funded_by_units(self, collection: Collection, funder: AskedThing) -> Iterator[str]:
        """A note on the works that would fit too if a funder took in its units, as an institution does."""
        units = collection.values("unit", f"?unit schema:parentOrganization+ <{funder.iri}>") if funder.iri else []
        if not units:
            return
        others = (thing for thing in self.things if thing != funder)
        theirs = replace(self, things=(replace(funder, nodes=tuple(units)), *others)).works(collection)
        if more := len(set(theirs).difference(collection.values("work", funder.pattern))):
            works = "1 more work was" if more == 1 else f"{more:,} more works were"
            yield f"left out: {works} funded by units of {funder}; the query funders lists them"

    def _conditions(self, within: str) -> str:
        return " ".join(condition.pattern(within) for condition in (_IS_PUBLICATION, *self.conditions))


def narrowing_parameters(tables: Tables) -> tuple[Parameter, ...]:
    """If an own field has the name of a built-in parameter, the built-in one wins."""
    types = dict.fromkeys(_YEARS, "integer") | dict.fromkeys(("type", *KINDS, "open"), "text")
    for field in tables.own_fields.values():
        if field.property:
            types.setdefault(field.name, "integer" if field.kind == "integer" else "text")
    return tuple(Parameter(name, type, False, None) for name, type in types.items())


def narrowing_of(collection: Collection, values: Mapping[str, str]) -> Narrowing:
    """An empty value narrows nothing, as a form sends one for each field that is left blank."""
    names = [parameter.name for parameter in narrowing_parameters(collection.tables)]
    refuse_unknown("there is", values, names)
    given = {name: value for name in names if (value := " ".join(values.get(name, "").split()))}
    conditions = [Condition((_years(given),))] if given.keys() & _YEARS else []
    notes: list[str] = []
    if "type" in given:
        conditions.append(Condition(type_patterns(collection.tables, given["type"])))
        notes += related_types(collection, given["type"])
    for name, value in given.items():
        if name not in (*_YEARS, *KINDS, "type", "open"):
            conditions.append(Condition((_own_field(collection, collection.own_fields[name], value),)))
    if "open" in given:
        conditions.append(_open(given["open"]))
    found = [find(collection, kind, given[name]) for name, kind in KINDS.items() if name in given]
    notes += (note for one in found for note in one.notes)
    narrowing = Narrowing(tuple(one.thing for one in found), tuple(conditions), ())
    for thing in narrowing.things:
        notes += narrowing.funded_by_units(collection, thing) if thing.kind is FUNDER else ()
    return replace(narrowing, notes=tuple(notes))


def _years(given: Mapping[str, str]) -> str:
    years = {name: given[name] for name in _YEARS if name in given}
    for name, value in years.items():
        if not re.fullmatch("[0-9]{4}", value):
            advice = "; for several years give from and until" if name == "year" else ""
            raise QueryError(f"{name} must be a whole number of four digits, not {shortened(value)}{advice}")
    if years.get("from", "0000") > years.get("until", "9999"):
        raise QueryError(f"from ({years['from']}) is after until ({years['until']})")
    if list(years) == ["year"]:
        return f"?work bg:year {int(years['year'])} ."
    tests = " && ".join(f"?year {_YEARS[name]} {int(value)}" for name, value in years.items())
    return f"?work bg:year ?year . FILTER({tests})"


def _open(value: str) -> Condition:
    word = fold(value)
    is_free, is_not_free = f"{_FREE} FILTER(?free)", f"{_FREE} FILTER(!?free)"
    if word in _YES_OR_NO:
        return Condition((f'{_STATED} FILTER(?status != "closed")', is_free, *_COMMONS), not _YES_OR_NO[word])
    if word == "not stated":
        return Condition((_STATED, _FREE, *_COMMONS), is_negated=True)
    if word in _STATUSES:
        others = {"open": (is_free, *_COMMONS), "closed": (is_not_free,)}.get(word, ())
        return Condition((f'?work bg:openAccessStatus "{word}"', *others))
    raise QueryError(f"open must be yes, no or a status ({', '.join(_STATUSES)}), not {shortened(value)}")


def _own_field(collection: Collection, field: Field, value: str) -> str:
    has = f"?work <{field.property}> ?value ."
    if field.kind in ("text", "term"):
        return _named_value(collection, field, value)
    if field.kind == "boolean" and value.lower() in _YES_OR_NO:
        return f"{has} FILTER({'' if _YES_OR_NO[value.lower()] else '!'}?value)"
    if field.kind == "integer" and re.fullmatch("[+-]?[0-9]{1,18}", value):
        return f"?work <{field.property}> {int(value)} ."
    if field.kind == "date" and re.fullmatch("[0-9]{4}(-[0-9]{2}){0,2}", value):
        return f"{has} FILTER(STRSTARTS(STR(?value), {Literal(value)}))"
    if field.kind == "iri" and (iri := full_iri(value)):
        return f"?work <{field.property}> <{iri}> ."
    wanted = {"boolean": "yes or no", "integer": "a whole number", "date": "a date, such as 2024 or 2024-03"}
    raise QueryError(f"{field.name} must be {wanted.get(field.kind, 'a full IRI')}, not {shortened(value)}")


def _named_value(collection: Collection, field: Field, value: str) -> str:
    """A value as it is written, or else one that differs only in case, accents and punctuation."""
    path = f"<{field.property}>" + ("/schema:name" if field.kind == "term" else "")
    known = collection.values("name", f"?work {path} ?name")
    spellings = [value] if value in known else [name for name in known if fold(name) == fold(value)]
    if not spellings:
        raise not_here(f"{field.name} {shortened(value, 100)}", nearest(value, known))
    return f"{among_texts('value', spellings)} ?work {path} ?value ."
