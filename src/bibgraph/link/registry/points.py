"""What each piece of evidence is worth, and how many points a match needs."""

import tomllib
from pathlib import Path
from typing import NamedTuple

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
        return sum(self.points.get(phrase, 0) for phrase in phrases)


AFFILIATION = Scale(_POINTS["affiliation"], sure=5, lead=7, guess=-25, most=None)
FUNDER = Scale(_POINTS["funder"], sure=5, lead=7, guess=-25, most=1)
