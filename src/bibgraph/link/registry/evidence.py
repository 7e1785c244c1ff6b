"""What speaks for and against a candidate, as phrases. points.py says what each is worth."""

from collections.abc import Iterator

from bibgraph.link.registry.address import Address, read_address
from bibgraph.link.registry.candidates import SAME, Candidate, find_candidates
from bibgraph.link.registry.lookup import Registry
from bibgraph.link.registry.rivals import Contender, against_namesakes, among_others
from bibgraph.link.registry.whereabouts import whereabouts
from bibgraph.link.registry.words import BREAKS

# A word is common when more organisations than this have it in a name, and rare when at most that many do.
_COMMON = 60
_RARE = 8
_COMMONEST = 600
_LARGE = 8
NO_MORE_THAN_A_KIND = "two of the commonest words, and no place"
_TYPES = ("education", "company", "healthcare", "government", "facility")


def weigh(registry: Registry, text: str) -> list[tuple[Candidate, list[str]]]:
    """Each candidate in a text, with its evidence."""
    address = read_address(registry, text)
    contenders = []
    for candidate in find_candidates(registry, address):
        profile = registry.profile(candidate.name.ror)
        same_spelling = address.written(candidate.start, candidate.end).lower() == candidate.name.written.lower()
        contenders.append(Contender(candidate, profile, whereabouts(address, candidate, profile), same_spelling))
    contenders = [one for one in contenders if one.where.fit != "other country" or one.candidate.way == SAME]
    return [(one.candidate, list(_evidence(registry, address, one, contenders))) for one in contenders]


def _evidence(registry: Registry, address: Address, one: Contender, contenders: list[Contender]) -> Iterator[str]:
    candidate, organization = one.candidate, one.profile.organization
    shape = _shape(registry, candidate)
    left, right = _left(registry, address, candidate), _right(registry, address, candidate)
    alone = left == "comma" and right in ("comma", "its place", "number", "legal form")
    whole = candidate.end - candidate.start == len(address.words)
    yield from (one.where.fit, f"after {left}", f"before {right}")
    yield from (f"{shape} name", f"{shape} name, {one.where.fit}")
    yield f"{shape} name, {'whole text' if whole else 'whole part' if alone else 'within a part'}"
    if one.where.other_city:
        yield "other city, for a generic name" if "generic" in shape else "other city"
    if candidate.start >= address.parts[-1][0] > 0:
        yield "in the last part"
    if one.profile.size >= _LARGE:
        yield "large, by its acronym" if "acronym" in shape else "large"
    if candidate.end < len(address.words) and address.is_hierarchy:
        yield "above another in a hierarchy"
    if one.same_spelling and alone:
        yield f"same spelling, {'whole text' if whole else 'whole part'}"
    if organization.status != "active":
        yield "inactive"
    if organization.name.endswith(" System") and "syst" not in candidate.name.stems:
        yield "a system of universities"
    if one.where.fit == "no place" and one.profile.size < _LARGE and _says_nothing(registry, candidate):
        yield NO_MORE_THAN_A_KIND
    if "univ" in candidate.name.stems:
        yield "university"
    yield from (f"type {kind}" for kind in organization.types if kind in _TYPES)
    if "company" in organization.types and (alone or right == "legal form"):
        yield f"company, {'whole text' if whole else 'whole part'}"
    yield from _likeness(registry, address, one)
    yield from against_namesakes(one, contenders)
    for phrase in sorted(among_others(one, contenders)):
        yield phrase
        if phrase.endswith("is named"):
            yield f"{phrase}, {'generic name' if 'generic' in shape else _first_kind(candidate)}"


def _says_nothing(registry: Registry, candidate: Candidate) -> bool:
    """As "Research Council" and "University Hospital", each of which is some organisation's whole name."""
    stems = candidate.name.stems
    return len(stems) <= 2 and all(registry.uses(stem) > _COMMONEST and stem not in registry.places for stem in stems)


def _first_kind(candidate: Candidate) -> str:
    kinds = (stem for stem in candidate.name.stems if stem in ("univ", "hosp", "lab", "ctr", "inst"))
    return next(kinds, "other kind")


def _shape(registry: Registry, candidate: Candidate) -> str:
    """How much the name says by itself."""
    name, stemmer = candidate.name, registry.stemmer
    if " ".join(name.stems) in registry.places:
        return "place"
    if name.kind == "acronym" or (len(name.stems) == 1 and name.written.isupper()):
        return "short acronym" if len(name.written) <= 3 else "acronym"
    missing = candidate.odd.split() if candidate.way.endswith("missing") else []
    stems = [stem for stem in name.stems if stem not in missing]
    rarest = min(map(registry.uses, stems), default=0)
    if len(stems) == 1:
        return "rare one-word" if rarest <= _RARE else "common one-word"
    if rarest <= _COMMON or any(stem in registry.places for stem in stems):
        return "distinctive" if stemmer.kinds.intersection(stems) or len(stems) > 2 else "two-word"
    if name.stems[0] in stemmer.units:
        return "unit"
    return "short generic" if len(stems) == 2 else "generic" if len(stems) == 3 else "long generic"


def _left(registry: Registry, address: Address, candidate: Candidate) -> str:
    before = address.words[candidate.start].before
    if before in BREAKS:
        return "comma"
    stem = address.stems[candidate.start - 1]
    if stem.isdigit() or len(stem) == 1:
        return "comma" if address.words[candidate.start - 1].before in BREAKS else "number"
    if before == "and":
        return before
    role = _role(registry, stem)
    return f"{role} and of" if before == "of" else role


def _right(registry: Registry, address: Address, candidate: Candidate) -> str:
    gap = address.words[candidate.end].before if candidate.end < len(address.words) else address.ending
    if gap in BREAKS:
        return gap
    word = address.words[candidate.end]
    if word.stem.isdigit():
        return "number"
    if word.before == "and":
        return "and"
    for named in address.places:
        if named.start == candidate.end:
            return "its place" if registry.profile(candidate.name.ror).areas & named.place.areas else "other place"
    role = _role(registry, word.stem)
    return f"of and {role}" if word.before == "of" else role


def _role(registry: Registry, stem: str) -> str:
    stemmer = registry.stemmer
    if stem in stemmer.grants:
        return "grant word"
    if stem in stemmer.units:
        return "unit word"
    if stem in ("univ", "hosp"):
        return stem
    if stem in stemmer.kinds:
        return "kind word"
    if stem in registry.places:
        return "place word"
    return "common word" if registry.uses(stem) > _COMMON else "rare word"


def _likeness(registry: Registry, address: Address, one: Contender) -> Iterator[str]:
    candidate, way = one.candidate, one.candidate.way
    stems = address.stems[candidate.start : candidate.end]
    if way != SAME:
        yield from (way, f"{way}, {one.where.fit}", f"{way}, {min(len(stems), 5)} words")
    if one.same_spelling:
        yield "same spelling"
    if way.startswith("word") or way.endswith("missing"):
        odd = candidate.odd.split()
        kept = [stem for stem in candidate.name.stems if stem not in odd]
        yield f"{way}: {_role(registry, candidate.odd)}"
        if kept != [stem for stem in stems if stem in kept]:
            yield "word off and reordered"
        if way.endswith("missing") and odd[0] in address.stems:
            yield "missing word is elsewhere"
        if min(map(registry.uses, kept), default=0) > _COMMON:
            yield "word off, and the rest are common"
    breaks = [start for start, _ in address.parts if candidate.start < start < candidate.end]
    if breaks:
        yield f"{way}, across punctuation"
        if address.words[candidate.start].before not in BREAKS:
            yield "across punctuation, from within a part"
    if any(candidate.start <= at < candidate.end for at in address.respelt):
        yield "respelt"
    if candidate.name.kind in ("alias", "label"):
        yield candidate.name.kind
