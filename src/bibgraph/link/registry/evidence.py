"""What speaks for and against a candidate, as phrases. points.py says what each is worth."""

from collections.abc import Iterator

from bibgraph.link.registry.address import Address
from bibgraph.link.registry.candidates import Candidate
from bibgraph.link.registry.lookup import Profile, Registry


def evidence(registry: Registry, address: Address, candidate: Candidate, rivals: list[Candidate]) -> list[str]:
    profile = registry.profile(candidate.name.ror)
    shape = _shape(registry, candidate)
    where = _where(address, candidate, profile)
    left, right = _left(registry, address, candidate), _right(registry, address, candidate)
    alone = left == "comma" and right in ("comma", "its place", "number")
    whole = candidate.end - candidate.start == len(address.words)
    return [
        f"{shape} name",
        f"{shape} name, {where}",
        f"{shape} name, {'whole text' if whole else 'whole part' if alone else 'within a part'}",
        where,
        f"after {left}",
        f"before {right}",
        *_likeness(registry, address, candidate, where),
        *_standing(candidate, profile, where),
        *_overlaps(candidate, rivals),
    ]


def _shape(registry: Registry, candidate: Candidate) -> str:
    """How much the name says by itself."""
    name, stemmer = candidate.name, registry.stemmer
    if " ".join(name.stems) in registry.places:
        return "place"
    if name.kind == "acronym" or (len(name.stems) == 1 and name.written.isupper()):
        return "short acronym" if len(name.written) <= 3 else "acronym"
    rarest = min(map(registry.uses, name.stems))
    if len(name.stems) == 1:
        return "rare one-word" if rarest <= 8 else "common one-word"
    if any(stem in registry.places for stem in name.stems) or rarest <= 60:
        return "distinctive" if stemmer.kinds.intersection(name.stems) or len(name.stems) > 2 else "two-word"
    if name.stems[0] in stemmer.units:
        return "unit"
    return "short generic" if len(name.stems) == 2 else "generic" if len(name.stems) == 3 else "long generic"


def _where(address: Address, candidate: Candidate, profile: Profile) -> str:
    """Whether the rest of the text puts it where the registry does."""
    outside = [named for named in address.places if named.end <= candidate.start or named.start >= candidate.end]
    # A place that runs on into other words is more likely part of a name than of the address.
    ends = {end for _, end in address.parts} | {named.start for named in outside}
    stated = [named for named in outside if named.end in ends or address.stems[named.end].isdigit()]
    countries = [named.place.areas for named in stated if named.place.kind == "country"]
    in_country = any(profile.areas & named.place.areas for named in outside if named.place.kind != "city")
    in_country = in_country or bool(profile.areas & address.coded_areas)
    if countries and not in_country:
        return "other country"
    if any(named.stems in profile.cities for named in outside):
        return "its city"
    if in_country or any(profile.areas & named.place.areas for named in stated):
        regions = {area for area in profile.areas if area[:3] in ("US-", "CA-", "AU-")}
        named_areas = address.coded_areas.union(*(named.place.areas for named in stated))
        if regions & named_areas:
            return "its region"
        if profile.cities and any(named.place.kind == "city" for named in stated):
            return "other city"
        return "its country"
    return "other place" if stated else "no place"


def _left(registry: Registry, address: Address, candidate: Candidate) -> str:
    before = address.words[candidate.start].before
    if before == "comma":
        return before
    stem = address.stems[candidate.start - 1]
    if stem.isdigit() or len(stem) == 1:
        return "comma" if address.words[candidate.start - 1].before == "comma" else "number"
    if before == "and":
        return before
    role = _role(registry, stem)
    return f"{role} and of" if before == "of" else role


def _right(registry: Registry, address: Address, candidate: Candidate) -> str:
    if candidate.end == len(address.words) or address.words[candidate.end].before == "comma":
        return "comma"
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
    return "common word" if registry.uses(stem) > 60 else "rare word"


def _likeness(registry: Registry, address: Address, candidate: Candidate, where: str) -> Iterator[str]:
    words = address.words[candidate.start : candidate.end]
    commas = any(word.before == "comma" for word in words[1:])
    if candidate.way != "same":
        yield candidate.way
        yield f"{candidate.way}, {where}"
        yield f"{candidate.way}, {min(len(words), 5)} words"
    elif " ".join(word.written for word in words).lower() == candidate.name.written.lower():
        yield "same spelling"
    if candidate.odd_stem:
        yield f"{candidate.way}: {_role(registry, candidate.odd_stem)}"
        kept = [stem for stem in candidate.name.stems if stem != candidate.odd_stem]
        if kept != [word.stem for word in words if word.stem != candidate.odd_stem]:
            yield "word off and reordered"
        if candidate.way == "word missing" and candidate.odd_stem in address.stems:
            yield "missing word is elsewhere"
        if min(map(registry.uses, kept), default=0) > 60:
            yield "word off, and the rest are common"
    if commas:
        yield f"{candidate.way}, across punctuation"
    if any(candidate.start <= at < candidate.end for at in address.respelt):
        yield "respelt"
    if candidate.name.kind in ("alias", "label"):
        yield candidate.name.kind


def _standing(candidate: Candidate, profile: Profile, where: str) -> Iterator[str]:
    organization = profile.organization
    if candidate.namesakes > 1:
        yield f"{'few' if candidate.namesakes < 4 else 'many'} namesakes, {where}"
    if organization.status != "active":
        yield "inactive"
    if "univ" in candidate.name.stems:
        yield "university"
    for kind in organization.types:
        if kind in ("education", "company", "healthcare", "government", "facility"):
            yield f"type {kind}"


def _overlaps(candidate: Candidate, rivals: list[Candidate]) -> set[str]:
    found = set()
    for other in rivals:
        if other.start >= candidate.end or other.end <= candidate.start or other.name.ror == candidate.name.ror:
            continue
        if (other.start, other.end) == (candidate.start, candidate.end):
            if other.way == "place apart" and candidate.way != "place apart":
                found.add("a place completes another name")
            elif other.way == "same" and candidate.way == "reordered":
                found.add("another name has this order")
        elif other.start <= candidate.start and other.end >= candidate.end:
            found.add("inside a longer name" if other.way == "same" else "inside a near name")
        elif other.way == "same" and (other.start < candidate.start or other.end > candidate.end):
            found.add("overlaps a name")
    return found
