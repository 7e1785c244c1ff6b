"""Chooses among the candidates, and abstains when the evidence is weak or split."""

from typing import NamedTuple

from bibgraph.link.registry.candidates import Candidate
from bibgraph.link.registry.evidence import weigh
from bibgraph.link.registry.lookup import Registry
from bibgraph.link.registry.points import AFFILIATION, FUNDER, Scale


class Match(NamedTuple):
    """The ROR ids that a text surely names. Where there are none, there may be a best guess."""

    rors: tuple[str, ...]
    guess: str | None = None


Scored = tuple[float, Candidate]


def match_affiliation(registry: Registry, text: str) -> Match:
    return choose(_scored(registry, text, AFFILIATION), AFFILIATION)


def match_funder(registry: Registry, name: str) -> Match:
    return choose(_scored(registry, name, FUNDER), FUNDER)


def _scored(registry: Registry, text: str, scale: Scale) -> list[Scored]:
    return [(scale.score(phrases), candidate) for candidate, phrases in weigh(registry, text)]


def choose(scored: list[Scored], scale: Scale) -> Match:
    """The best first. Words that one organisation has taken are lost to the others."""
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
        return Match(tuple(sorted({candidate.name.ror for candidate in sure[: scale.most]})))
    return Match((), ranked[0][1].name.ror if ranked and ranked[0][0] >= scale.guess else None)
