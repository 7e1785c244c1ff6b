"""Chooses among the candidates, and abstains when the evidence is weak or split."""

import re
from typing import NamedTuple

from bibgraph.link.registry.candidates import Candidate
from bibgraph.link.registry.evidence import weigh
from bibgraph.link.registry.lookup import Registry
from bibgraph.link.registry.points import AFFILIATION, FUNDER, Scale


class RegistryMatch(NamedTuple):
    """The ROR ids that a text surely names. Where there are none, there may be a best guess."""

    rors: tuple[str, ...]
    guess: str | None = None


Scored = tuple[int, Candidate]

# The work grows with the square of a text's length, so a long list of affiliations is matched in pieces.
_PIECE = re.compile(r".{1,600}$|.{1,600};|.{1,600},|.{1,600}", re.DOTALL)
_LONGEST_TEXT = 20_000


def match_affiliation(registry: Registry, text: str) -> RegistryMatch:
    matches = [_match(registry, piece, AFFILIATION) for piece in _PIECE.findall(text[:_LONGEST_TEXT])]
    if rors := {ror for match in matches for ror in match.rors}:
        return RegistryMatch(tuple(sorted(rors)))
    return next((match for match in matches if match.guess), RegistryMatch(()))


def match_funder(registry: Registry, name: str) -> RegistryMatch:
    """At most one organisation."""
    piece = _PIECE.match(name)
    return _match(registry, piece[0], FUNDER) if piece else RegistryMatch(())


def _match(registry: Registry, text: str, scale: Scale) -> RegistryMatch:
    return choose([(scale.score(phrases), candidate) for candidate, phrases in weigh(registry, text)], scale)


def choose(scored: list[Scored], scale: Scale) -> RegistryMatch:
    """Takes the best candidates first, and skips any that overlaps one already taken."""
    ranked = sorted(scored, key=lambda pair: (-pair[0], pair[1]))
    taken: list[Candidate] = []
    sure: list[Candidate] = []
    for at, (score, candidate) in enumerate(ranked):
        if score < scale.sure:
            break
        if any(candidate.overlaps(other) for other in taken):
            continue
        taken.append(candidate)
        close = (other for points, other in ranked[at + 1 :] if points > score - scale.lead)
        if not any(other[:2] == candidate[:2] for other in close):
            sure.append(candidate)
    if sure:
        return RegistryMatch(tuple(sorted({candidate.name.ror for candidate in sure[: scale.most]})))
    return RegistryMatch((), ranked[0][1].name.ror if ranked and ranked[0][0] >= scale.guess else None)
