"""The parameters that narrow a question to some of the works, and which works these are. Each is a facet."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from pyoxigraph import Literal

from bibgraph.config.tables import Tables, built_in_tables, type_word
from bibgraph.errors import QueryError, choices_for, shortened, suggestion
from bibgraph.model.facets import ACCESS_STATUSES, BG, FACTS, NEED_HOME, SUMMARY_FACETS, VERSIONS, Facet, facets_of
from bibgraph.model.iso_codes import country_code
from bibgraph.model.licences import licence_family
from bibgraph.model.text import fold
from bibgraph.sparql.binding import Parameter, chosen, full_iri, refuse_unknown
from bibgraph.sparql.collection import Collection, among_texts, in_full
from bibgraph.sparql.names import find, nearest, not_here
from bibgraph.sparql.things import FUNDER, INSTITUTION, KINDS, AskedThing

NONE_STATED = "none stated"

_YEARS = {"year": "=", "from": ">=", "until": "<="}
YES_OR_NO = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_SUMMARY_IRIS = "|".join(re.escape(facet.property) for facet in SUMMARY_FACETS)
_IN_SUMMARY = re.compile(rf"\?work (bg:workType|bg:access|<(?:{_SUMMARY_IRIS})>) ")
# A pattern with one given value, and one for a facet of which every work has exactly one value.
_ONE_VALUE = re.compile(r"\{ \?work (a|bg:\w+|<[^>]+>) [^?{}]+ }")
_ONE_FOR_EACH_WORK = re.compile(rf"\?work (bg:workType|bg:access|<{BG}isOpen>) ([^?]+) \. ?")
_MOST_CHOICES = 12
# Virtuoso takes only a few thousand values in a query. Oxigraph scans faster than it looks up more works than these.
_MOST_LISTED_ELSEWHERE = 1500
_SHARE_LOOKED_UP = 0.04


class Condition(NamedTuple):
    branches: tuple[str, ...]  # patterns, one of which a ?work must fit
    is_negated: bool = False

    @property
    def pattern(self) -> str:
        union = " UNION ".join(f"{{ {branch} }}" for branch in self.branches)
        # DISTINCT takes longer than the scan, and a work has a given value only once.
        distinct = "" if _ONE_VALUE.fullmatch(union) else "DISTINCT "
        return f"{'MINUS ' if self.is_negated else ''}{{ SELECT {distinct}?work WHERE {{ {union} }} }}"


_IS_PUBLICATION = Condition(("?work a bg:Publication",))
_IS_NO_OTHER_VERSION = Condition(("?work bg:versionOf ?counted",), is_negated=True)


@dataclass(frozen=True)
class Narrowing:
    things: tuple[AskedThing, ...]  # the institution, funder and so on that were asked for
    conditions: tuple[Condition, ...]  # one for each other parameter
    notes: tuple[str, ...]
    may_meet_grants: bool = True  # the record of a grant has a year and people, but no summary

    def __bool__(self) -> bool:
        return bool(self.things or self.conditions)

    @property
    def pattern(self) -> str:
        """Each ?work that fits, once."""
        conditions = [*(Condition((thing.pattern,)) for thing in self.things), *self.conditions]
        wanted = [found for found in conditions if not found.is_negated]
        if not wanted or (self.may_meet_grants and not any(_IN_SUMMARY.search(one.branches[0]) for one in wanted)):
            conditions.append(_IS_PUBLICATION)
        patterns = " ".join(condition.pattern for condition in sorted(conditions, key=lambda found: found.is_negated))
        return f"{{ SELECT ?work WHERE {{ {patterns} }} }}" if len(conditions) > 1 else patterns

    def works(self, collection: Collection) -> list[str]:
        """The IRIs of the works that fit, in order."""
        return collection.values("work", self.pattern)

    def few_works(self, collection: Collection) -> list[str] | None:
        """The works, unless they are so many that a query should not list them."""
        most = _MOST_LISTED_ELSEWHERE if collection.is_remote else int(collection.size * _SHARE_LOOKED_UP)
        return collection.few_values("work", self.pattern, most)

    def left_out(self, collection: Collection) -> str | None:
        """A MINUS of the works that do not fit, where that is quicker than a join with those that do. Else None."""
        if self.things or len(self.conditions) > 1 or len((only := self.conditions[0]).branches) > 1:
            return None
        found = _ONE_FOR_EACH_WORK.fullmatch(only.branches[0])
        if found and collection.count(found[0]) > collection.size / 2:
            only = Condition((f"?work {found[1]} ?other FILTER(!sameTerm(?other, {found[2]}))",), is_negated=True)
        return in_full(only.pattern) if only.is_negated else None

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


def is_none_stated(value: str) -> bool:
    return fold(value) == NONE_STATED


def narrowing_facets(tables: Tables) -> dict[str, Facet]:
    """By the parameter that narrows. A library's own field keeps its name where a later release added that facet."""
    facets = facets_of(tables.own_fields.values())
    return {name.removeprefix("own-"): facet for name, facet in facets.items()}


def facet_named(tables: Tables, name: str) -> Facet:
    facets = narrowing_facets(tables)
    for parameter, facet in facets.items():
        if fold(name) in (fold(parameter), fold(facet.label)):
            return facet
    raise QueryError(f"{shortened(name)} is not a facet; the facets are {', '.join(facets)}{suggestion(name, facets)}")


def require_home(collection: Collection, facet: Facet) -> None:
    if facet.parameter in NEED_HOME and not collection.has("?unit bg:unitId ?id"):
        raise QueryError(
            f"{facet.parameter} needs to know your institution; build with --units, or with --home and its ROR id"
        )


def narrowing_parameters(tables: Tables) -> tuple[Parameter, ...]:
    kinds = dict.fromkeys(_YEARS, "integer") | {name: facet.kind for name, facet in narrowing_facets(tables).items()}
    kinds.setdefault("versions", "text")
    return tuple(Parameter(name, kind if kind == "integer" else "text", False, None) for name, kind in kinds.items())


def narrowing_of(collection: Collection, values: Mapping[str, str]) -> Narrowing:
    """An empty value narrows nothing, as a form sends one for each field that is left blank."""
    names = [parameter.name for parameter in narrowing_parameters(collection.tables)]
    refuse_unknown("there is", values, names)
    given = {name: value for name in names if (value := " ".join(values.get(name, "").split()))}
    facets, things, conditions, notes = narrowing_facets(collection.tables), [], [], list[str]()
    for name, value in list(given.items()):
        if name in facets:
            require_home(collection, facets[name])
        if name in facets and is_none_stated(value):
            conditions.append(Condition((f"?work <{facets[name].property}> ?value",), is_negated=True))
            del given[name]
        elif name in facets and facets[name].kind == "node":
            thing, said = find(collection, KINDS[name], value)
            things.append(thing)
            notes += said
            notes += () if "unit" in given else note_on_own_unit(collection, thing)
        elif name == "type":
            conditions.append(Condition(tuple(_type_pattern(collection.tables, word) for word in value.split(","))))
            notes += _related_types(collection, value)
        elif name == "versions" and name not in facets:
            if chosen(name, value, VERSIONS) == "once" and collection.has(_IS_NO_OTHER_VERSION.branches[0]):
                conditions.append(_IS_NO_OTHER_VERSION)
        elif name not in _YEARS:
            conditions.append(Condition((_value_pattern(collection, facets[name], value),)))
    if given.keys() & _YEARS:
        conditions.append(Condition((_years(given),)))
    narrowing = Narrowing(tuple(things), tuple(conditions), ())
    if len(conditions) == 1 and not things and given.keys() & _YEARS and not collection.is_remote:
        narrowing = replace(narrowing, may_meet_grants=collection.count(_IS_PUBLICATION.branches[0]) != collection.size)
    for thing in things:
        notes += narrowing.funded_by_units(collection, thing) if thing.kind is FUNDER else ()
    return replace(narrowing, notes=tuple(notes))


def note_on_own_unit(collection: Collection, thing: AskedThing) -> Iterator[str]:
    """Asked for as an institution, the library's own or one of its units has other works than it has as a unit."""
    if thing.kind is not INSTITUTION:
        return
    unit = f"<{thing.iri}>" if thing.iri else f"?unit bg:unitName {Literal(thing.name)} ;"
    if ids := collection.values("id", f"{unit} bg:unitId ?id"):
        yield f"institution goes by affiliations alone; for the works counted as yours, give unit={ids[0]} or ours=yes"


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


def _value_pattern(collection: Collection, facet: Facet, value: str) -> str:
    has, word, name = f"?work <{facet.property}>", fold(value), facet.parameter.removeprefix("own-")
    if facet.kind == "boolean" and word in YES_OR_NO:
        return f"{has} {str(YES_OR_NO[word]).lower()} ."
    match facet.parameter:
        case "open" | "access":
            if word not in ACCESS_STATUSES:
                yes_or_no = "yes, no or " if name == "open" else ""
                raise QueryError(
                    f"{name} must be {yes_or_no}a status ({', '.join(ACCESS_STATUSES)}), not {shortened(value)}"
                )
            return f'?work bg:access "{word}" .'
        case "lacks":
            return f'{has} "{chosen(name, value, tuple(FACTS))}" .'
        case "country":
            if not (code := country_code(value)):
                raise QueryError(f"country must be a code such as SE, or a country's name, not {shortened(value)}")
            return f'{has} "{code}" .'
        case "license" if re.fullmatch("cc0|cc-by(-nc)?(-nd)?(-sa)?", code := licence_family(value)):
            return f'{has} "{code}" .'
    if facet.kind in ("text", "term"):
        return _named_value(collection, facet, value)
    if facet.kind == "integer" and re.fullmatch("[+-]?[0-9]{1,18}", value):
        return f"{has} {int(value)} ."
    if facet.kind == "date" and re.fullmatch("[0-9]{4}(-[0-9]{2}){0,2}", value):
        return f"{has} ?value . FILTER(STRSTARTS(STR(?value), {Literal(value)}))"
    if facet.kind == "iri" and (iri := full_iri(value)):
        return f"{has} <{iri}> ."
    wanted = {"boolean": "yes or no", "integer": "a whole number", "date": "a date, such as 2024 or 2024-03"}
    raise QueryError(f"{name} must be {wanted.get(facet.kind, 'a full IRI')}, not {shortened(value)}")


def _named_value(collection: Collection, facet: Facet, value: str) -> str:
    """A value as it is written, or else one that differs only in case, accents and punctuation."""
    if facet.kind == "term" and full_iri(value) and collection.has(pattern := f"?work <{facet.property}> <{value}> ."):
        return pattern
    path = f"<{facet.property}>" + ("/schema:name" if facet.kind == "term" else "")
    known = collection.values("name", f"?work {path} ?name")
    spellings = [value] if value in known else [name for name in known if fold(name) == fold(value)]
    if not spellings:
        shown = f"{facet.parameter.removeprefix('own-')} {shortened(value, 100)}"
        if len(known) > _MOST_CHOICES and (near := nearest(value, known)):
            raise not_here(shown, near)
        choices = "; ".join(shortened(name, 60) for name in known[:_MOST_CHOICES])
        choices += "; and more" if len(known) > _MOST_CHOICES else ""
        advice = suggestion(value, known[:_MOST_CHOICES])
        raise QueryError(f"{shown} is not in this collection, which has {choices or 'none'}{advice}")
    return f"{among_texts('value', spellings)} ?work {path} ?value ."


def _type_pattern(tables: Tables, word: str) -> str:
    fabio, *others = _type_classes(tables, word)
    is_shared = sum(classes[0] == fabio for classes in _kinds(tables).values()) > 1  # as by a review and a book review
    return f"?work bg:workType <{fabio}> . " + " ".join(f"?work a <{other}> ." for other in others if is_shared)


def _related_types(collection: Collection, value: str) -> Iterator[str]:
    """A note on the types here that a word seems to cover and does not, as `article` and `journal-article`."""
    tables, words = collection.tables, value.split(",")
    asked = [set(_type_classes(tables, word)) for word in words]
    for word in map(type_word, words):
        related = [
            name
            for name, classes in _kinds(tables).items()
            if name.endswith(f"-{word}") and not any(wanted.issubset(classes) for wanted in asked)
        ]
        if here := [name for name in related if collection.has(_type_pattern(tables, name))]:
            yield f"type {word} leaves out {', '.join(here)}; to take them in, give type={','.join([value, *here])}"


def _type_classes(tables: Tables, word: str) -> Sequence[str]:
    """The word is tried as a FaBiO class, then as a kind, then as a source's word. The FaBiO class comes first."""
    kinds, key = _kinds(tables), type_word(word)
    known = {type_word(kind): classes for kind, classes in kinds.items()}
    known |= {type_word(classes[0]): classes[:1] for classes in kinds.values()}
    if classes := known.get(key) or kinds.get(_source_words().get(key, "")):
        return classes
    advice = choices_for(word.strip().lower(), sorted(kinds))
    raise QueryError(f"type must be a type of work, not {shortened(word.strip())}{advice}")


def _kinds(tables: Tables) -> dict[str, list[str]]:
    """Each kind of work, with the IRIs of its classes. Its type is the first."""
    return {
        name: list(dict.fromkeys([tables.type_of(name), *map(tables.expanded, kind.classes)]))
        for name, kind in tables.kinds.items()
        if kind.node == "work"
    }


@cache
def _source_words() -> dict[str, str]:
    """The kind for each word, from the built-in tables, since a publication carries none. A sheet's word wins."""
    tables = built_in_tables()
    sources = sorted(set(tables.names("types")) - {"kinds"}, key=lambda source: (source == "spreadsheet", source))
    return {
        type_word(word): kind
        for source in sources
        for word, kind in tables.table("types", source, dict[str, str]).items()
        if kind in tables.kinds and "/" not in word and source != "datacite-relations"
    }
