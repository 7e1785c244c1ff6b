"""Records of one work, with their DOIs hidden. Every pair of records that end up in one work is scored."""

import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations
from pathlib import Path
from statistics import mean
from typing import Any

import pyoxigraph

from benchmarks.linking.scores import Row, built, labelled, scored

_LINK = "Duplicate records"
_REVIEWS = ("stroke", "haematology", "digital_work")
_TYPES = {"article": "article-journal", "inproceedings": "paper-conference", "incollection": "chapter", "book": "book"}
_MARK = "https://example.org/record/"

Pairs = set[tuple[int, int]]


def rows(scratch: Path) -> Iterator[Row]:
    found = {name: _rows_of(name, scratch / name) for name in (*_REVIEWS, "dblp_acm")}
    for name in _REVIEWS:
        yield from found[name]
    for part, data in enumerate(("mean of the three", "mean of the three, held out")):
        three = [found[name][part] for name in _REVIEWS]
        precision, recall = mean(row.precision for row in three), mean(row.recall for row in three)
        yield Row(_LINK, data, sum(row.true for row in three), precision, recall, (0.995, 0.93))
    yield from (row._replace(target=(0.97, 0.93)) for row in found["dblp_acm"])


def csl_record(item: dict[str, Any], separator: str = " and ") -> dict[str, Any]:
    year = item["year"]
    return {
        "id": str(item["id"]),
        "type": _TYPES.get(item.get("type", ""), "document"),
        "title": item["title"],
        "author": [_name(name) for name in item["author"].split(separator) if name.strip()],
        "issued": {"date-parts": [[int(year)]]} if year.isdigit() else None,
        "container-title": item["venue"],
        "volume": item.get("volume"),
        "issue": item.get("issue"),
        "page": item.get("pages"),
    }


def _rows_of(name: str, folder: Path) -> tuple[Row, Row]:
    """For the whole set, and for the third of its clusters that was held out of tuning."""
    items = labelled(f"duplicates/{name}")
    # A licence is united when records merge and is never compared, so it shows where each record went.
    records = ({**csl_record(item), "license": f"{_MARK}{number}"} for number, item in enumerate(items))
    works = _works_by_record(built(records, folder, format="csl"))
    made = _pairs([works.get(number, number) for number in range(len(items))])
    true = _pairs([item["cluster"] for item in items])

    def held_out(pairs: Pairs) -> Pairs:
        return {p for p in pairs if zlib.crc32(str(min(items[n]["cluster"] for n in p)).encode()) % 3 == 0}

    return scored(_LINK, name, made, true), scored(_LINK, f"{name}, held out", held_out(made), held_out(true))


def _works_by_record(publication: Path) -> dict[int, str]:
    return {
        int(quad.object.value.removeprefix(_MARK)): quad.subject.value.partition("#")[0]
        for quad in pyoxigraph.parse(path=publication / "works.ttl")
        if isinstance(quad.object, pyoxigraph.NamedNode) and quad.object.value.startswith(_MARK)
    }


def _pairs(labels: Sequence[Hashable]) -> Pairs:
    numbers = defaultdict(list)
    for number, label in enumerate(labels):
        numbers[label].append(number)
    return {pair for same in numbers.values() for pair in combinations(same, 2)}


def _name(name: str) -> dict[str, str]:
    family, comma, given = name.partition(",")
    if not comma:
        given, _, family = name.strip().rpartition(" ")
    return {"given": given.strip(), "family": family.strip()}
