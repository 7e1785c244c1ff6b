"""From a name to the institution, funder, person, venue or topic that it means."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from bibgraph.config.tables import built_in_tables
from bibgraph.errors import QueryError, counted, shortened
from bibgraph.model.text import fold
from bibgraph.sparql.collection import Collection, among_texts
from bibgraph.sparql.things import (
    FUNDER,
    INSTITUTION,
    LINKED_AND_ORCID,
    PERSON,
    STAFF,
    TOPIC,
    UNIT,
    AskedThing,
    ThingKind,
    iri_in,
    iri_of,
    is_id,
    is_mention,
    thing_of,
)


class CitedName(NamedTuple):
    family: str
    initials: str  # folded, with nothing between them


def cited_name(text: str) -> CitedName | None:
    """None unless the text is a family name with initials."""
    from bibgraph.model.names import is_initials, named  # slow to import, and few questions need it

    capitalised = " ".join(word.upper() if len(word.strip(".,")) == 1 else word for word in text.split())
    person = named("author", capitalised, built_in_tables().name_words)
    if person and person.family and person.given and all(map(is_initials, person.given.split())):
        return CitedName(person.family, _initials(person.given))
    return None


def fits(cited: CitedName, name: str) -> bool:
    """Whether a citation could shorten `name` so. Either may lack the later initials."""
    from bibgraph.model.names import named

    family = fold(cited.family)
    if family not in fold(name) or not (person := named("author", name, built_in_tables().name_words)):
        return False
    initials = _initials(person.given or "")
    is_family = f" {fold(person.family or '')}".endswith(f" {family}")
    return is_family and bool(initials) and (initials.startswith(cited.initials) or cited.initials.startswith(initials))


def _initials(given: str) -> str:
    from bibgraph.model.names import is_initials

    words = (
        fold(word).replace(" ", "") if is_initials(word) else fold(word)[:1] for word in given.replace("-", " ").split()
    )
    return "".join(words)


_MOST_NAMES = 60  # of the names that hold the given words, the shortest are tried
_MOST_LISTED = 8
_MOST_NEAR = 3
_MOST_UNITS_LISTED = 20
_ACRONYM = re.compile("[A-Z]{2,10}")
_FAR_MORE = 5  # an acronym means the organisation that has this many times the works of its rivals together


class Candidate(NamedTuple):
    value: str  # what to give the parameter
    name: str
    about: str = ""  # what tells it from the others


class UnclearName(QueryError):
    """A name that fits several things, or none but is near to some. A page offers the candidates as links."""

    def __init__(self, message: str, kind: str, value: str, candidates: Sequence[Candidate], are_near: bool) -> None:
        super().__init__(message, kind, value, candidates, are_near)
        self.message, self.kind, self.value = message, kind, value
        self.candidates, self.are_near = candidates, are_near

    def __str__(self) -> str:
        return self.message


class _Counted(NamedTuple):
    thing: AskedThing
    works: int

    def __str__(self) -> str:
        return f"{shortened(str(self.thing), 160)}: {counted(self.works, 'work')}"

    @property
    def candidate(self) -> Candidate:
        thing = self.thing
        about = f"{counted(self.works, 'work')} · {thing.iri or 'no id'}"
        return Candidate(thing.iri or thing.name, thing.name, about)


class FoundThing(NamedTuple):
    thing: AskedThing
    notes: tuple[str, ...] = ()  # what the user should know of how the name was taken


def find(collection: Collection, kind: ThingKind, value: str) -> FoundThing:
    """The one thing that an id or a name means. It has at least one work."""
    shown = f"{kind.name} {shortened(value, 100)}"
    if kind is UNIT:
        return FoundThing(_unit(collection, value))
    if kind is STAFF:
        if value.isdigit() and len(value) != 16:  # an ORCID can be typed without its hyphens
            raise QueryError(f"{shown}: personnel numbers are not published; give a name that by-staff lists")
        person, notes = find(collection, PERSON, value)
        if not person.iri or not collection.has(f"<{person.iri}> bg:staffOf ?home"):
            raise QueryError(f"{person} is not on the staff list; the query by-staff lists those who are")
        return FoundThing(replace(person, kind=STAFF), notes)
    if is_id(kind, value):
        thing = thing_of(collection, kind, checked_iri(collection, kind, kind.name, value))
        if not collection.has(thing.pattern):
            raise QueryError(f"{shown} is not in this collection")
        return FoundThing(thing)
    acronym = _as_acronym(collection, kind, value)
    things = (_spelt_out(collection, kind, acronym) if acronym else []) or _meanings(collection, kind, value)
    if not things:
        near = list(islice(_near_names(collection, kind, value), _MOST_NEAR))
        candidates = [Candidate(name, name) for name in near]
        raise UnclearName(str(not_here(shown, near)), kind.name, value, candidates, are_near=True)
    if kind is TOPIC and len({fold(thing.name) for thing in things}) == 1:
        # Several schemes have a subject of the same name.
        return FoundThing(replace(things[0], nodes=tuple(node for thing in things for node in thing.nodes)))
    if len(things) == 1:
        return FoundThing(things[0], tuple(_notes(collection, things[0], acronym or value)))
    rivals = _with_counts(collection, things)
    meant = _far_ahead(rivals) if acronym else _by_own_name(rivals, value)
    if not meant:
        message = f"{shown} fits several; give an id or a full name: {_listed(rivals)}"
        raise UnclearName(message, kind.name, value, [rival.candidate for rival in rivals], are_near=False)
    others = _listed([rival for rival in rivals if rival.thing is not meant])
    return FoundThing(
        meant, (*_notes(collection, meant, acronym or value), f"left out, though also called so: {others}")
    )


def _listed(rivals: Sequence[_Counted]) -> str:
    return "; ".join(map(str, rivals[:_MOST_LISTED])) + ("; and more" if len(rivals) > _MOST_LISTED else "")


def _far_ahead(rivals: Sequence[_Counted]) -> AskedThing | None:
    first, *others = rivals
    return first.thing if first.works >= _FAR_MORE * sum(other.works for other in others) else None


def _by_own_name(rivals: Sequence[_Counted], name: str) -> AskedThing | None:
    """JAMA means the journal of that name, though a record calls another journal so. People share names too often."""
    named_so = [thing for thing, _ in rivals if thing.kind is not PERSON and fold(thing.name) == fold(name)]
    return named_so[0] if len(named_so) == 1 else None


def is_acronym(name: str) -> bool:
    return bool(_ACRONYM.fullmatch(name))


def _as_acronym(collection: Collection, kind: ThingKind, value: str) -> str | None:
    """In capitals. A word in small letters is an acronym only if the collection has it in capitals."""
    capitals = value.replace(".", "").upper()
    if kind not in (INSTITUTION, FUNDER) or not is_acronym(capitals):
        return None
    if value.isupper():
        return capitals
    is_own_name = any(thing.iri and thing.name == value for thing in _things_named(collection, kind, [value]))
    return capitals if not is_own_name and _nodes_named(collection, [capitals]) else None


def _spelt_out(collection: Collection, kind: ThingKind, acronym: str) -> list[AskedThing]:
    """The organisations that an acronym may stand for. The registry's word goes first.

    Without that, a longer name counts if it has more works than whatever is called by the bare acronym.
    """
    bare = _things_named(collection, kind, [acronym])
    registered = collection.values("node", f'?node schema:alternateName "{acronym}"')
    if any(thing.iri in registered for thing in bare):
        things = [thing for thing in _identified(bare) if thing.iri in registered or thing.name == acronym]
        return _without_units(collection, things)
    known = _all_names(collection, kind)
    names = [name for name in known if acronym in name and _is_given_with(acronym, name)]
    # Initials fit by chance too often to count where no record uses the acronym.
    names += [name for name in known if _capitals(name) == acronym] if bare and len(acronym) > 2 else []
    names.sort(key=len)
    longer = [thing for thing in _things_named(collection, kind, names[:_MOST_NAMES]) if thing.name != acronym]
    least = max((works for _, works in _with_counts(collection, bare)), default=0)
    larger = [thing for thing, works in _with_counts(collection, longer) if works > least]
    things = [*bare, *larger]
    return _without_units(collection, _identified(things) if _identified(larger) or not larger else things) or bare


def _is_given_with(acronym: str, name: str) -> bool:
    """As in `KTH Royal Institute of Technology` and `Deutsche Forschungsgemeinschaft (DFG)`."""
    from bibgraph.catalogue.words import acronyms_in, plain

    return name.startswith(f"{acronym} ") or acronym.lower() in acronyms_in(name, [plain(name)])


def _capitals(name: str) -> str:
    return "".join(filter(str.isupper, name.removeprefix("The ")))


def _unit(collection: Collection, value: str) -> AskedThing:
    """By its id in units.csv, its name, or its address. Unlike other things, a unit may have no work."""
    units = collection.rows("SELECT ?unit ?id ?name WHERE { ?unit bg:unitId ?id ; bg:unitName ?name } ORDER BY ?id")
    iri = iri_of(collection, UNIT, value) if is_id(UNIT, value) else None
    for column, wanted in (("unit", iri), ("id", value), ("name", value)):
        fitting = [unit for unit in units if wanted and unit[column] == wanted]
        if fitting := fitting or [unit for unit in units if wanted and fold(unit[column]) == fold(wanted)]:
            break
    fitting = fitting or [unit for unit in units if set(fold(value).split()) <= set(fold(unit["name"]).split())]
    if len(fitting) == 1:
        return AskedThing(UNIT, fitting[0]["name"], fitting[0]["unit"], (fitting[0]["unit"],))
    choices = fitting or units
    if len(choices) > _MOST_UNITS_LISTED:
        near = nearest(value, (unit["name"] for unit in choices), _MOST_UNITS_LISTED, 0)
        choices = [unit for unit in choices if unit["name"] in near]
    listed = "; ".join(f"{unit['id']} ({unit['name']})" for unit in choices)
    cause = "fits several" if fitting else "is not one of the units"
    message = f"unit {shortened(value, 100)} {cause}; give one of: {listed}"
    candidates = [Candidate(unit["id"], unit["name"]) for unit in choices]
    raise UnclearName(message, UNIT.name, value, candidates, are_near=not fitting)


def checked_iri(collection: Collection, kind: ThingKind, parameter: str, value: str) -> str:
    if iri := iri_of(collection, kind, value):
        return iri
    raise QueryError(f"{parameter} must be {kind.ids} or a name, not {shortened(value)}")


def nearest(value: str, known: Iterable[str], most: int = 3, least_score: int = 60) -> list[str]:
    from rapidfuzz import fuzz, process

    near = process.extract(value, list(known), scorer=fuzz.WRatio, processor=fold, limit=most, score_cutoff=least_score)
    return [name for name, _, _ in near]


def not_here(what: str, near: Iterable[str]) -> QueryError:
    names = [shortened(name, 80) for name in islice(near, _MOST_NEAR)]
    return QueryError(f"{what} is not in this collection" + (f"; the nearest: {'; '.join(names)}" if names else ""))


def near_authors(collection: Collection, name: str) -> list[str]:
    """The names come as one text, which takes half the time of a row for each."""
    known = "{ SELECT DISTINCT ?name WHERE { ?work bg:authorName ?name } }"
    rows = collection.rows(f'SELECT (GROUP_CONCAT(?name; SEPARATOR="\\n") AS ?names) WHERE {{ {known} }}')
    return nearest(name, sorted(one for row in rows for one in row.get("names", "").splitlines()), least_score=75)


def _near_names(collection: Collection, kind: ThingKind, value: str) -> Iterator[str]:
    """First the names whose initials are the value, then the most similar ones."""
    known = _all_names(collection, kind)
    spelt_out = [name for name in known if _capitals(name) == value.upper()]
    shared = _shared_names(collection, kind.shared) if kind.shared else []
    seen = set()
    for name in (*spelt_out[:20], *nearest(value, shared, 10, 70), *nearest(value, known, 20)):
        for thing in _things_named(collection, kind, [name]):
            if thing.name not in seen:
                seen.add(thing.name)
                yield thing.name


def _meanings(collection: Collection, kind: ThingKind, name: str) -> list[AskedThing]:
    """A whole name goes before a part of one, and a thing with an id before one without. Cheap look-ups come first."""
    as_typed = _things_named(collection, kind, _spellings(kind, name))
    if found := _identified(as_typed):
        return found
    if kind.shared:
        whole, holding = _fitting(kind, name, _shared_names(collection, kind.shared))
        if found := _identified(_things_named(collection, kind, whole)):
            return found
        if not as_typed and (found := _identified(_things_named(collection, kind, holding))):
            return _without_units(collection, found)
    known = _all_names(collection, kind)
    whole, holding = _fitting(kind, name, known)
    if kind is PERSON and (cited := cited_name(name)):
        whole += [other for other in known if fits(cited, other)]
    named = _things_named(collection, kind, whole) or _things_named(collection, kind, holding)
    return _without_units(collection, _identified(named) or named)


def _spellings(kind: ThingKind, name: str) -> list[str]:
    if kind is TOPIC:  # its spellings differ from scheme to scheme, and all are wanted
        return []
    family, comma, given = name.partition(",")
    name = f"{given.strip()} {family}" if comma and kind is PERSON else name
    return sorted({name, name.title(), name.upper()})


def _shared_names(collection: Collection, nodes: str) -> list[str]:
    return collection.values("name", f"{{ {nodes} }} ?node schema:name|schema:alternateName ?name")


def _all_names(collection: Collection, kind: ThingKind) -> list[str]:
    """There are many, so they are scanned."""
    names = "SELECT ?node ?name WHERE { ?node schema:name|schema:alternateName ?name }"
    return collection.values("name", f"{{ SELECT ?node WHERE {{ {kind.nodes} }} }} {{ {names} }}")


def _fitting(kind: ThingKind, name: str, known: Iterable[str]) -> tuple[list[str], list[str]]:
    """The known names that are this one but for case, accents and punctuation, and those that hold its words."""
    words = fold(name).split()
    whole, holding = [], []
    for other in known:
        others = fold(other).split()
        if others == words or (kind is PERSON and sorted(others) == sorted(words)):
            whole.append(other)
        elif all(word in others for word in words):
            holding.append(other)
    return whole, sorted(holding, key=len)[:_MOST_NAMES]


def _things_named(collection: Collection, kind: ThingKind, spellings: Sequence[str]) -> list[AskedThing]:
    """The things of this kind that have one of these names, or that a mention with one leads to."""
    names: defaultdict[str, Counter[str]] = defaultdict(Counter)
    unlinked: defaultdict[str, list[dict[str, str]]] = defaultdict(list)
    for row in _nodes_named(collection, spellings):
        if iri := iri_in(row):
            names[iri][row["name"]] += 1
        else:
            unlinked[fold(row["name"])].append(row)
    things = [thing_of(collection, kind, iri, _commonest_first(names[iri])) for iri in sorted(names)]
    for rows in unlinked.values():
        spelt = tuple(_commonest_first(Counter(row["name"] for row in rows)))
        things.append(AskedThing(kind, spelt[0], None, tuple(sorted(row["node"] for row in rows)), spelt))
    distinct = {thing.iri or thing.name: thing for thing in things}
    return [distinct[key] for key in sorted(distinct) if collection.has(distinct[key].pattern)]


def _nodes_named(collection: Collection, spellings: Sequence[str]) -> list[dict[str, str]]:
    if not spellings:
        return []
    return collection.rows(
        f"""SELECT DISTINCT ?node ?name ?linked ?orcid WHERE {{
            {among_texts("name", spellings)} ?node schema:name|schema:alternateName ?name .
            {LINKED_AND_ORCID} }}"""
    )


def _commonest_first(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name.isupper(), name))


def _identified(things: Iterable[AskedThing]) -> list[AskedThing]:
    return [thing for thing in things if thing.iri]


def _without_units(collection: Collection, things: Sequence[AskedThing]) -> list[AskedThing]:
    """KTH means the university, though the name of its library holds the word too."""
    above = "schema:parentOrganization|skos:broader"
    wholes = (thing.iri for thing in things if thing.iri and thing.kind in (INSTITUTION, TOPIC) and len(things) > 1)
    units = {unit for whole in wholes for unit in collection.values("unit", f"?unit ({above})+ <{whole}>")}
    return [thing for thing in things if thing.iri not in units] or list(things)


def _with_counts(collection: Collection, things: Iterable[AskedThing]) -> list[_Counted]:
    return sorted((_Counted(thing, len(_works_of(collection, thing))) for thing in things), key=lambda c: -c.works)


def _works_of(collection: Collection, thing: AskedThing) -> list[str]:
    return [work for work in collection.values("work", thing.pattern) if not is_mention(work)]


def _notes(collection: Collection, thing: AskedThing, name: str) -> Iterable[str]:
    kind, shown = thing.kind, shortened(name, 100)
    if not thing.iri:
        yield f"{kind.name} {shown} has no id here, so only the works that give the name {thing.name} are taken"
        return
    if fold(thing.name) != fold(name):
        yield f"{kind.name} {shown} is taken as {thing}"
    others = [other for other in _things_named(collection, kind, _spellings(kind, name)) if not other.iri]
    if others:
        unlinked = {work for other in others for work in _works_of(collection, other)}
        if left_out := unlinked - set(_works_of(collection, thing)):
            yield f"left out: {counted(len(left_out), 'work')} where the name {shown} does not lead to {thing.iri}"
