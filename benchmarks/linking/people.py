"""Authors without an id. Three quarters of the people show theirs on half of their papers, and the rest are scored."""

import random
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.linking.scores import Row, built, labelled, links_of, scored
from bibgraph.model import identifiers

Mention = dict[str, Any]

# Who shows an id is a matter of chance, and one unlucky draw can cost dozens of links. Tuning used other seeds.
_SEEDS = (21, 22, 23, 24, 25)
_TARGETS = {"pubmed_orcid": (0.99, 0.70), "arnetminer": None}


def rows(scratch: Path) -> Iterator[Row]:
    for name, target in _TARGETS.items():
        mentions = [found for found in labelled(f"people/{name}") if found["name"] in found["authors"]]
        draws = [(seed, *outcome(mentions, scratch / name, seed)) for seed in _SEEDS]
        made = {(*pair, seed) for seed, pairs, _ in draws for pair in pairs}
        true = {(*pair, seed) for seed, _, pairs in draws for pair in pairs}
        yield scored("Author to person", name, made, true, target)
        held_out = {number for number, mention in enumerate(mentions) if is_held_out(mention)}
        made, true = ({pair for pair in pairs if pair[0] in held_out} for pairs in (made, true))
        yield scored("Author to person", f"{name}, held out", made, true, target)


def is_held_out(mention: Mention) -> bool:
    """A third of the names, which the points were not tuned on."""
    return zlib.crc32(mention["block"].encode()) % 3 == 0


def outcome(mentions: Sequence[Mention], folder: Path, seed: int) -> tuple[set[tuple[int, str]], set[tuple[int, str]]]:
    """The links that were made, and those that could be: each the number of a mention, and an ORCID."""
    orcids = {person: _orcid(number) for number, person in enumerate(sorted({m["person"] for m in mentions}))}
    shown = _shown(mentions, random.Random(seed))
    records: dict[str, dict[str, Any]] = {}
    nodes = {}
    for number, mention in enumerate(mentions):
        record = records.setdefault(mention["work"], _record(mention, len(records)))
        position = mention["authors"].index(mention["name"])
        author = record["author"][position]
        author["affiliation"] = [{"name": text} for text in mention["affiliations"]]
        if number in shown:
            author["ORCID"] = orcids[mention["person"]]
        else:
            nodes[number] = f"https://example.org/work/{record['DOI']}/#author-{position + 1}"
    links = links_of(built(records.values(), folder))
    known = {mentions[number]["person"] for number in shown}
    return (
        {(number, target) for number, node in nodes.items() for target in links.get(node, ())},
        {(number, orcids[mentions[number]["person"]]) for number in nodes if mentions[number]["person"] in known},
    )


def _shown(mentions: Sequence[Mention], chance: random.Random) -> set[int]:
    by_person = defaultdict(list)
    for number, mention in enumerate(mentions):
        by_person[mention["person"]].append(number)
    people = chance.sample(sorted(by_person), len(by_person) * 3 // 4)
    return {n for person in people for n in chance.sample(by_person[person], (len(by_person[person]) + 1) // 2)}


def _orcid(number: int) -> str:
    candidates = (identifiers.orcid(f"{10**7 + number:015}{check}") for check in "0123456789X")
    return "https://orcid.org/" + next(filter(None, candidates))


def _record(mention: Mention, number: int) -> dict[str, Any]:
    return {
        "DOI": f"10.5555/{number}",
        "type": "journal-article",
        "title": [mention["title"]],
        "container-title": [mention["venue"]],
        "issued": {"date-parts": [[int(mention["year"]) if mention["year"].isdigit() else None]]},
        "author": [_author(name) for name in mention["authors"]],
    }


def _author(name: str) -> dict[str, Any]:
    family, comma, given = name.partition(", ")
    if not comma:
        given, _, family = name.rpartition(" ")
    return {"given": given, "family": family or "?"}
