"""The words on either side of a candidate, which tell a whole name from a piece of a longer one."""

from bibgraph.link.registry.address import ParsedAddress
from bibgraph.link.registry.candidates import Candidate
from bibgraph.link.registry.lookup import COMMON, Registry
from bibgraph.link.registry.words import BREAKS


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
