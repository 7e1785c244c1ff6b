"""Gives points to the candidates and chooses among them. It abstains when the evidence is weak or split."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

from bibgraph.link.registry import evidence, rivals
from bibgraph.link.registry.candidates import Candidate
from bibgraph.link.registry.evidence import weigh
from bibgraph.link.registry.lookup import Registry

# A candidate with one of these may be the best guess, and is never a match.
_VETOES = frozenset(
    {
        "other country",
        "ties with a namesake",
        evidence.ONLY_A_KIND,
        evidence.IN_OTHER_STATE,
        evidence.OTHER_NUMBER,
        evidence.TAIL,
        rivals.OUT_OF_ORDER,
        rivals.NAMESAKE_IS_THERE,
        rivals.TOWN_UNEXPLAINED,
        rivals.TOWN_IN_TWO_COUNTRIES,
        rivals.MANY_BEARERS,
        rivals.ANOTHERS_MAIN_NAME,
    }
)
# These together make a match, as for "NIH". The labelled sets count each distinct string once, so they understate
# how often such a name means its best-known bearer.
_ENOUGH = frozenset({rivals.BEST_KNOWN, "same spelling, whole text"})
# As "Natural" in "Natural Science Foundation". As a guess it is right less than once in ten.
_STRAY_WORD = "common one-word name, within a part"

POINTS_FILE = Path(__file__).with_name("points.toml")
_POINTS = tomllib.loads(POINTS_FILE.read_text(encoding="utf-8"))


class Scale(NamedTuple):
    """Points are tenths of the log odds that a candidate is right."""

    points: dict[str, int]
    sure: int
    margin: int
    """How far ahead a match must be of another organisation for the same words."""
    guess: int
    most: int | None

    def score(self, phrases: list[str]) -> int:
        total = sum([self.points.get(phrase, 0) for phrase in phrases])
        if _ENOUGH.issubset(phrases):
            total = max(total, self.sure)
        if total < self.sure and _STRAY_WORD in phrases:
            return min(total, self.guess - 1)
        return total if _VETOES.isdisjoint(phrases) else min(total, self.sure - self.margin)


AFFILIATION = Scale(_POINTS["affiliation"], sure=14, margin=7, guess=-15, most=None)
FUNDER = Scale(_POINTS["funder"], sure=10, margin=7, guess=-15, most=1)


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
        close = (other for points, other in ranked[at + 1 :] if points > score - scale.margin)
        if not any(other[:2] == candidate[:2] for other in close):
            sure.append(candidate)
    if sure:
        return RegistryMatch(tuple(sorted({candidate.name.ror for candidate in sure[: scale.most]})))
    return RegistryMatch((), ranked[0][1].name.ror if ranked and ranked[0][0] >= scale.guess else None)
