"""What speaks for and against a candidate, as phrases. points.toml says what each is worth."""

from collections.abc import Iterator

from bibgraph.link.registry.candidates import SAME, Candidate, ParsedAddress, find_candidates, read_address
from bibgraph.link.registry.lookup import COMMON, Registry
from bibgraph.link.registry.rivals import (
    OTHER_STATE,
    Contender,
    against_namesakes,
    among_others,
    runs_into_address,
    shortlist,
    takes_from_longer_name,
    whereabouts,
)
from bibgraph.link.registry.words import BREAKS, name_key, stem_key

_RARE = 8  # a rare word is in the names of at most this many organisations
_COMMONEST = 600  # the commonest words are in more than this many
_LARGE = 8  # children and funder DOIs
ONLY_A_KIND = "two of the commonest words, and no place"
OTHER_NUMBER = "a number that its name does not have"
IN_OTHER_STATE = "a university or hospital, and another state"
TAIL = "the tail of a longer name"
_ADJECTIVE = ("ario", "aria", "ari", "aire", "air")  # Hospital Universitario de Salamanca
_NAMED = ("a university is named", "its parent is named", "its child is named")
_PAIRS = (
    ("university", ("alias", "label", "before and", "no place", "same spelling", "reordered", *_NAMED)),
    ("large", ("after common word and of", "after rare word and of", "after kind word and of", *_NAMED)),
    ("type facility", _NAMED),
    ("no place", _NAMED),
    ("alias", ("same spelling",)),
    ("no namesake", ("same spelling, whole part",)),
)
_TYPES = ("education", "company", "healthcare", "government", "facility")


def weigh(registry: Registry, text: str) -> list[tuple[Candidate, list[str]]]:
    """Each candidate in a text, with its evidence."""
    address = read_address(registry, text)
    contenders = []
    found = find_candidates(registry, address)
    for candidate in found:
        profile = registry.profile(candidate.name.ror)
        same_spelling = address.written(candidate.start, candidate.end).lower() == candidate.name.written.lower()
        where = whereabouts(address, candidate, profile, found)
        if candidate.way == SAME or not _has_other_number(registry, address, candidate):
            contenders.append(Contender(candidate, profile, where, same_spelling))
    contenders = shortlist([one for one in contenders if one.where.fit != "other country" or one.candidate.way == SAME])
    contenders = [one for one in contenders if not runs_into_address(address, one, contenders)]
    contenders = [one for one in contenders if not takes_from_longer_name(one, contenders)]
    return [(one.candidate, _combined(list(_evidence(registry, address, one, contenders)))) for one in contenders]


def _combined(phrases: list[str]) -> list[str]:
    """Adds the pairs of phrases that mean more, or less, together than apart."""
    given = set(phrases)
    return phrases + [
        f"{first}; {second}" for first, seconds in _PAIRS if first in given for second in seconds if second in given
    ]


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
    if one.where.fit == OTHER_STATE and not {"education", "healthcare"}.isdisjoint(organization.types):
        yield IN_OTHER_STATE
    if _has_other_number(registry, address, candidate):
        yield OTHER_NUMBER
    yield from _surroundings(registry, address, one, left, right)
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
    if one.where.fit == "no place" and _is_only_a_kind(registry, one):
        yield ONLY_A_KIND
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
    if address.words[one.candidate.start - 1].written in one.profile.organization.acronyms:
        return False
    if place := next((named for named in address.places if named.end == one.candidate.start), None):
        return place.place.kind != "country"
    return one.candidate.name.kind == "alias"


def _is_only_a_kind(registry: Registry, one: Contender) -> bool:
    """As "Research Council" and "University Hospital", each of which is some organisation's whole name."""
    stems = one.candidate.name.stems
    if len(stems) > 2 or (one.profile.size >= _LARGE and len(registry.names(name_key(stems))) <= _RARE):
        return False
    return all(registry.uses(stem) > _COMMONEST and stem not in registry.places for stem in stems)


def _has_other_number(registry: Registry, address: ParsedAddress, candidate: Candidate) -> bool:
    """Paris 12 is not Université de Paris, and a Third Affiliated Hospital is not the Second."""
    start, end, name = candidate[:3]
    own = {stem for stem in name.stems if stem.isdigit()}
    given = {stem for stem in address.stems[start:end] if stem.isdigit()}
    if start and address.words[start].before == "space" and _is_ordinal(address, start - 1):
        given.add(address.stems[start - 1])
    if end < len(address.words) and address.words[end].before == "space":
        stem, written, _ = address.words[end]
        if stem == "no" and address.stems[end + 1 :] and "hosp" in name.stems:
            stem, written = address.stems[end + 1], "No"
        # Figures after a name are mostly a footnote or a house number, unless the name is one of a numbered series.
        if stem.isdigit() and len(stem) < 3 and not own & given and registry.stemmer.kinds.intersection(name.stems):
            is_numeral = written.isalpha() and (written.isupper() or written == "No") and len(written) < 5
            key = name_key(other for other in name.stems if other not in own)
            is_series = any(key + stem_key(str(number)) in registry.keys for number in range(1, 14))
            is_plain = len(name.stems) == 2 or "hosp" in name.stems  # Paris-Sud XI is Paris-Sud, by its number
            is_french = "univ" in name.stems and registry.profile(name.ror).organization.country == "FR"
            if is_series or own or (is_plain and (is_numeral or is_french)):
                given.add(stem)
    # Nor is a hospital with no number one of its numbered siblings.
    return bool(given - own) or bool(own - given and "hosp" in name.stems)


def _is_ordinal(address: ParsedAddress, at: int) -> bool:
    """As Third, 3rd and No. 3. Plain figures before a name are a footnote."""
    stem, written, _ = address.words[at]
    is_word = written[-2:].lower() in ("st", "nd", "rd", "th")
    return stem.isdigit() and (is_word or address.stems[at - 1 : at] == ("no",))


def _surroundings(registry: Registry, address: ParsedAddress, one: Contender, left: str, right: str) -> Iterator[str]:
    """Further signs that the words are, or are not, only a piece of another organisation's name."""
    candidate, stemmer = one.candidate, registry.stemmer
    start, end, name = candidate[:3]
    exact = "exact" if candidate.way == SAME else "near"
    if left.endswith(" word") or left in ("hosp", "univ"):
        ahead = address.stems[max(first for first, _ in address.parts if first <= start) : start]
        if stemmer.units.intersection(ahead) or stemmer.kinds.intersection(ahead[:-1]):
            yield f"{exact} name, run on from a unit"
        elif address.words[start - 1].written in one.profile.organization.acronyms:
            yield "after its acronym"
        else:
            yield f"{exact} name, after {'one word' if len(ahead) == 1 else 'words'} of no unit"
    if left == "hosp" and name.stems[0] == "univ" and address.words[start].written.lower().endswith(_ADJECTIVE):
        yield "the adjective in the name of a university hospital"
    edges = [address.words[at - 1 : at + 1] for at in (start, end) if 0 < at < len(address.words)]
    if any(a.written == b.written and a.stem != b.stem for a, b in edges):  # CHU has two stems
        yield "cuts through a word"
    if one.where.other_city and name.kind == "alias":
        yield "other city, for an alias"
    for kind in (kind for kind in one.profile.organization.types if kind in _TYPES):
        yield f"type {kind}, {'other city' if one.where.other_city else one.where.fit}"
    if one.where.has_town:
        yield f"a town that is not known to be its own, {one.where.fit}"
    if candidate.way == SAME and name.kind != "acronym":
        yield f"{min(end - start, 6)} words"
        if "univ" in name.stems and any(start <= named.start < end for named in address.places):
            yield "a university with a place in its name"
    if candidate.way == "reordered" and len(name.stems) <= 3 and {"univ", "hosp"} & {name.stems[0], name.stems[-1]}:
        yield "reordered, as University of X and X University"
    if candidate.way == SAME and name.kind != "acronym" and left == "comma" and right in ("comma", "legal form"):
        rare = sum(registry.uses(stem) <= _RARE for stem in name.stems)
        yield f"whole part, {'with' if rare else 'without'} a rare word, {one.where.fit}"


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


def word_before(registry: Registry, address: ParsedAddress, candidate: Candidate) -> str:
    """What stands to the left of a candidate. A footnote's mark counts as punctuation."""
    before = address.words[candidate.start].before
    if before in BREAKS:
        return "comma"
    stem = address.stems[candidate.start - 1]
    if stem.isdigit() or len(stem) == 1:
        return "comma" if address.words[candidate.start - 1].before in BREAKS else "number"
    if before == "and":
        return before
    return role(registry, stem) + (" and of" if before == "of" else "")


def word_after(registry: Registry, address: ParsedAddress, candidate: Candidate) -> str:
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
    return ("of and " if word.before == "of" else "") + role(registry, word.stem)


def role(registry: Registry, stem: str) -> str:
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
    return "common word" if registry.uses(stem) > COMMON else "rare word"
