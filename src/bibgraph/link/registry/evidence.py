"""What speaks for and against a candidate, as phrases. points.py says what each is worth."""

from collections.abc import Iterator

from bibgraph.link.registry.address import ParsedAddress, read_address
from bibgraph.link.registry.candidates import SAME, Candidate, find_candidates
from bibgraph.link.registry.lookup import Registry
from bibgraph.link.registry.neighbours import COMMON, role, word_after, word_before
from bibgraph.link.registry.rivals import (
    Contender,
    against_namesakes,
    among_others,
    runs_into_address,
    shortlist,
    takes_from_longer_name,
)
from bibgraph.link.registry.whereabouts import whereabouts
from bibgraph.link.registry.words import BREAKS, name_key

_RARE = 8  # a rare word is in the names of at most this many organisations
_COMMONEST = 600  # the commonest words are in more than this many
_LARGE = 8  # children and funder DOIs
NO_MORE_THAN_A_KIND = "two of the commonest words, and no place"
NUMBERED = "a French university, before a number"
TAIL = "the tail of a longer name"
_TYPES = ("education", "company", "healthcare", "government", "facility")


def weigh(registry: Registry, text: str) -> list[tuple[Candidate, list[str]]]:
    """Each candidate in a text, with its evidence."""
    address = read_address(registry, text)
    contenders = []
    for candidate in find_candidates(registry, address):
        profile = registry.profile(candidate.name.ror)
        same_spelling = address.written(candidate.start, candidate.end).lower() == candidate.name.written.lower()
        contenders.append(Contender(candidate, profile, whereabouts(address, candidate, profile), same_spelling))
    contenders = shortlist([one for one in contenders if one.where.fit != "other country" or one.candidate.way == SAME])
    contenders = [one for one in contenders if not runs_into_address(address, one, contenders)]
    contenders = [one for one in contenders if not takes_from_longer_name(one, contenders)]
    return [(one.candidate, list(_evidence(registry, address, one, contenders))) for one in contenders]


def _evidence(registry: Registry, address: ParsedAddress, one: Contender, contenders: list[Contender]) -> Iterator[str]:
    candidate, organization = one.candidate, one.profile.organization
    shape = _shape(registry, candidate)
    left, right = word_before(registry, address, candidate), word_after(registry, address, candidate)
    alone = left == "comma" and right in ("comma", "its place", "number", "legal form")
    whole = candidate.end - candidate.start == len(address.words)
    yield from (one.where.fit, f"after {left}", f"before {right}")
    yield from (f"{shape} name", f"{shape} name, {one.where.fit}")
    yield f"{shape} name, {'whole text' if whole else 'whole part' if alone else 'within a part'}"
    if one.where.other_city:
        yield "other city, for a generic name" if "generic" in shape else "other city"
    if any(named.start < edge < named.end for named in address.places for edge in candidate[:2]):
        yield "cuts through a place"
    if organization.country == "FR" and "univ" in candidate.name.stems and _before_small_number(address, candidate):
        yield NUMBERED
    if "one-word" in shape and right.endswith(" word"):
        yield "one word of a longer name"
    if _is_tail(address, one, left):
        yield TAIL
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
    if one.where.fit == "no place" and _says_nothing(registry, one):
        yield NO_MORE_THAN_A_KIND
    if "univ" in candidate.name.stems:
        yield "university"
    yield from (f"type {kind}" for kind in organization.types if kind in _TYPES)
    if "company" in organization.types and (alone or right == "legal form"):
        yield f"company, {'whole text' if whole else 'whole part'}"
    yield from _likeness(registry, address, one)
    yield from against_namesakes(one, contenders, address.stems[candidate.start : candidate.end])
    for phrase in sorted(among_others(one, contenders)):
        yield phrase
        if phrase.endswith("is named"):
            yield f"{phrase}, {'generic name' if 'generic' in shape else _first_kind(candidate)}"


def _is_tail(address: ParsedAddress, one: Contender, left: str) -> bool:
    """As "Retina Associates" in "Northern California Retina Associates", unless the address shows that it is there."""
    if one.where.fit in ("its city", "its region") or left not in ("place word", "rare word", "common word"):
        return False
    if place := next((named for named in address.places if named.end == one.candidate.start), None):
        return place.place.kind != "country"
    return one.candidate.name.kind == "alias"


def _says_nothing(registry: Registry, one: Contender) -> bool:
    """As "Research Council" and "University Hospital", each of which is some organisation's whole name."""
    stems = one.candidate.name.stems
    if len(stems) > 2 or (one.profile.size >= _LARGE and len(registry.names(name_key(stems))) <= _RARE):
        return False
    return all(registry.uses(stem) > _COMMONEST and stem not in registry.places for stem in stems)


def _before_small_number(address: ParsedAddress, candidate: Candidate) -> bool:
    """Paris 6 and Paris 7 are two universities, and neither is the one that is called Université de Paris."""
    following = address.words[candidate.end : candidate.end + 1]
    return any(word.before == "space" and word.stem.isdigit() and len(word.stem) < 3 for word in following)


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
    if rarest <= COMMON or any(stem in registry.places for stem in stems):
        return "distinctive" if stemmer.kinds.intersection(stems) or len(stems) > 2 else "two-word"
    if name.stems[0] in stemmer.units:
        return "unit"
    return "short generic" if len(stems) == 2 else "generic" if len(stems) == 3 else "long generic"


def _likeness(registry: Registry, address: ParsedAddress, one: Contender) -> Iterator[str]:
    candidate, way = one.candidate, one.candidate.way
    stems = address.stems[candidate.start : candidate.end]
    if way != SAME:
        yield from (way, f"{way}, {one.where.fit}", f"{way}, {min(len(stems), 5)} words")
    if one.same_spelling:
        yield "same spelling"
    if way.startswith("word") or way.endswith("missing"):
        odd = candidate.odd.split()
        kept = [stem for stem in candidate.name.stems if stem not in odd]
        yield f"{way}: {role(registry, candidate.odd)}"
        if kept != [stem for stem in stems if stem in kept]:
            yield "word off and reordered"
        if way.endswith("missing") and odd[0] in address.stems:
            yield "missing word is elsewhere"
        if min(map(registry.uses, kept), default=0) > COMMON:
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
