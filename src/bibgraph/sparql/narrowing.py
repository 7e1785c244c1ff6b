"""The parameters that narrow a question to some of the works, and which works these are."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from pyoxigraph import Literal

from bibgraph.config.tables import Tables
from bibgraph.errors import QueryError, shortened, suggestion
from bibgraph.model.fields import Field
from bibgraph.model.text import fold
from bibgraph.sparql.binding import Parameter, full_iri, refuse_unknown
from bibgraph.sparql.collection import Collection, among_iris, among_texts
from bibgraph.sparql.names import find, nearest, not_here
from bibgraph.sparql.things import KINDS, Thing

_FABIO = "http://purl.org/spar/fabio/"
_YEARS = {"year": "=", "from": ">=", "until": "<="}
_YES_OR_NO = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_STATUSES = ("diamond", "gold", "hybrid", "bronze", "green", "open", "closed", "not stated")
# The status as open-access.rq gives it.
_STATUS = """OPTIONAL { ?work bg:openAccessStatus ?stated }
    OPTIONAL { ?work schema:isAccessibleForFree ?free }
    OPTIONAL { ?work schema:license|bg:licenseTerm/bg:licenseName ?commons
        FILTER(REGEX(STR(?commons), "creative ?commons|^cc[ -]?(by|0|zero)", "i")) }
    BIND(IF(BOUND(?stated), STR(?stated), IF(BOUND(?free), IF(?free, "open", "closed"),
        IF(BOUND(?commons), "open", "not stated"))) AS ?status)"""


@dataclass(frozen=True)
class Narrowing:
    things: tuple[Thing, ...]  # the institution, funder and so on that were asked for
    conditions: tuple[str, ...]  # patterns for each other parameter, which a ?work must fit
    notes: tuple[str, ...]

    def __bool__(self) -> bool:
        return bool(self.things or self.conditions)

    @property
    def pattern(self) -> str:
        """Each ?work that fits, once."""
        groups = (f"{{ SELECT DISTINCT ?work WHERE {{ {thing.pattern} }} }}" for thing in self.things)
        return f"{{ SELECT DISTINCT ?work WHERE {{ {' '.join(groups)} {self._publications} }} }}"

    @property
    def _publications(self) -> str:
        return "?work a bg:Publication . " + " ".join(self.conditions)

    def works(self, collection: Collection) -> list[str]:
        """The IRIs of the works that fit, in order."""
        if collection.is_remote or not self.things:
            return collection.values("work", self.pattern)
        first, *others = (set(collection.values("work", thing.pattern)) for thing in self.things)
        return collection.values(
            "work", f"{among_iris('work', sorted(first.intersection(*others)))} {self._publications}"
        )


def narrowing_parameters(tables: Tables) -> tuple[Parameter, ...]:
    """A library's own field gives way to a parameter of the same name."""
    types = dict.fromkeys(_YEARS, "integer") | dict.fromkeys(("type", *KINDS, "open"), "text")
    for field in tables.own_fields.values():
        if field.property:
            types.setdefault(field.name, "integer" if field.kind == "integer" else "text")
    return tuple(Parameter(name, type, False, None) for name, type in types.items())


def matching_works(collection: Collection, values: Mapping[str, str]) -> list[str] | None:
    """The IRIs of the works that the parameters leave, in order. None if they narrow nothing."""
    narrowing = narrowing_of(collection, values)
    return narrowing.works(collection) if narrowing else None


def narrowing_of(collection: Collection, values: Mapping[str, str]) -> Narrowing:
    """An empty value narrows nothing, as a form sends one for each field that is left blank."""
    names = [parameter.name for parameter in narrowing_parameters(collection.tables)]
    refuse_unknown("there is", values, names)
    given = {name: value for name in names if (value := " ".join(values.get(name, "").split()))}
    conditions = [_years(given)] if given.keys() & _YEARS else []
    if "type" in given:
        conditions.append(_types(collection.tables, given["type"]))
    for number, (name, value) in enumerate(given.items()):
        if name not in (*_YEARS, *KINDS, "type", "open"):
            conditions.append(_own_field(collection, collection.own_fields[name], value, f"value{number}"))
    if "open" in given:
        conditions.append(_open(given["open"]))
    found = [find(collection, kind, given[name]) for name, kind in KINDS.items() if name in given]
    notes = tuple(note for one in found for note in one.notes)
    return Narrowing(tuple(one.thing for one in found), tuple(conditions), notes)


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


def _types(tables: Tables, value: str) -> str:
    """A type is a FaBiO class as by-type names it, or a kind of work. Commas part several."""

    def full(name: str) -> str:
        prefix, _, local = name.partition(":")
        return tables.prefixes[prefix] + local if prefix in tables.prefixes else name.strip("<>")

    def key(name: str) -> str:
        return fold(name.removeprefix(_FABIO).removeprefix("fabio:")).replace(" ", "")

    kinds = {
        name: [full(found) for found in kind.classes] for name, kind in tables.kinds.items() if kind.node == "work"
    }
    known = {key(name): classes for name, classes in kinds.items()}
    known |= {key(found): [found] for classes in kinds.values() for found in classes if found.startswith(_FABIO)}
    branches = []
    for name in value.split(","):
        if key(name) not in known:
            advice = suggestion(name.strip().lower(), kinds) or "; by-type lists those that occur"
            raise QueryError(f"type must be a type of work, not {shortened(name.strip())}{advice}")
        classes = known[key(name)]
        branch = " ".join(f"?work a <{found}> ." for found in classes)
        if _FABIO + "Expression" in classes:  # which every work is
            narrower = f'STRSTARTS(STR(?class), "{_FABIO}") && ?class != <{_FABIO}Expression>'
            branch += f" FILTER NOT EXISTS {{ ?work a ?class FILTER({narrower}) }}"
        branches.append(branch)
    return branches[0] if len(branches) == 1 else " UNION ".join(f"{{ {branch} }}" for branch in branches)


def _open(value: str) -> str:
    word = fold(value)
    if word in _YES_OR_NO:
        is_open = '?status != "closed" && ?status != "not stated"'
        return f"{_STATUS} FILTER({is_open if _YES_OR_NO[word] else f'!({is_open})'})"
    if word in _STATUSES:
        return f'{_STATUS} FILTER(?status = "{word}")'
    raise QueryError(f"open must be yes, no or a status ({', '.join(_STATUSES)}), not {shortened(value)}")


def _own_field(collection: Collection, field: Field, value: str, variable: str) -> str:
    has = f"?work <{field.property}> ?{variable} ."
    if field.kind in ("text", "term"):
        return _named_value(collection, field, value, variable)
    if field.kind == "boolean" and value.lower() in _YES_OR_NO:
        return f"{has} FILTER({'' if _YES_OR_NO[value.lower()] else '!'}?{variable})"
    if field.kind == "integer" and re.fullmatch("[+-]?[0-9]{1,18}", value):
        return f"?work <{field.property}> {int(value)} ."
    if field.kind == "date" and re.fullmatch("[0-9]{4}(-[0-9]{2}){0,2}", value):
        return f"{has} FILTER(STRSTARTS(STR(?{variable}), {Literal(value)}))"
    if field.kind == "iri" and (iri := full_iri(value)):
        return f"?work <{field.property}> <{iri}> ."
    wanted = {"boolean": "yes or no", "integer": "a whole number", "date": "a date, such as 2024 or 2024-03"}
    raise QueryError(f"{field.name} must be {wanted.get(field.kind, 'a full IRI')}, not {shortened(value)}")


def _named_value(collection: Collection, field: Field, value: str, variable: str) -> str:
    """A value as it is written, or else one that differs only in case, accents and punctuation."""
    path = f"<{field.property}>" + ("/schema:name" if field.kind == "term" else "")
    known = collection.values("name", f"?work {path} ?name")
    spellings = [value] if value in known else [name for name in known if fold(name) == fold(value)]
    if not spellings:
        raise not_here(f"{field.name} {shortened(value, 100)}", nearest(value, known))
    return f"{among_texts(variable, spellings)} ?work {path} ?{variable} ."
