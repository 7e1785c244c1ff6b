"""What each piece of evidence is worth, and how many points a match needs."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from bibgraph.link.registry import evidence, rivals

# A candidate with one of these may be the best guess, and is never a match.
_VETOES = frozenset(
    {
        "other country",
        "ties with a namesake",
        evidence.NO_MORE_THAN_A_KIND,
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
    lead: int
    """How far ahead a match must be of another organisation for the same words."""
    guess: int
    most: int | None

    def score(self, phrases: list[str]) -> int:
        total = sum([self.points.get(phrase, 0) for phrase in phrases])
        if _ENOUGH.issubset(phrases):
            total = max(total, self.sure)
        if total < self.sure and _STRAY_WORD in phrases:
            return min(total, self.guess - 1)
        return total if _VETOES.isdisjoint(phrases) else min(total, self.sure - self.lead)


AFFILIATION = Scale(_POINTS["affiliation"], sure=14, lead=7, guess=-15, most=None)
FUNDER = Scale(_POINTS["funder"], sure=10, lead=7, guess=-15, most=1)
