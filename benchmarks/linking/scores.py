"""What every kind of link is measured with: the labelled data, a build, and the scores of its links."""

import gzip
import json
import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Set
from pathlib import Path
from typing import Any, NamedTuple

import pyoxigraph

import bibgraph

RESOLVES_TO = "https://w3id.org/bibgraph/terms#resolvesTo"


class Row(NamedTuple):
    link: str
    data: str
    true: int  # how many links there are to find
    precision: float
    recall: float
    target: tuple[float, float] | None = None

    def cells(self) -> list[str]:
        target = f"{self.target[0]:g}, {self.target[1]:g}" if self.target else ""
        return [self.link, self.data, f"{self.true:,}", f"{self.precision:.3f}", f"{self.recall:.3f}", target]


def scored(
    link: str, data: str, made: Set[Hashable], true: Set[Hashable], target: tuple[float, float] | None = None
) -> Row:
    right = len(made & true)
    return Row(link, data, len(true), right / len(made) if made else 1.0, right / len(true) if true else 1.0, target)


def labelled_data() -> Path | None:
    folder = Path(os.environ.get("BIBGRAPH_SHARED", ""), "linking")
    return folder if os.environ.get("BIBGRAPH_SHARED") and folder.is_dir() else None


def labelled(name: str) -> list[dict[str, Any]]:
    """The items of one set, such as `people/arnetminer`."""
    with gzip.open(Path(labelled_data() or "", f"{name}.jsonl.gz"), "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def built(records: Iterable[Mapping[str, Any]], folder: Path, **options: Any) -> Path:
    """The publication of some JSON records."""
    folder.mkdir(exist_ok=True)
    (folder / "records.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return bibgraph.build(folder / "records.jsonl", folder / "output", **options).output


def links_of(publication: Path, predicate: str = RESOLVES_TO) -> dict[str, set[str]]:
    """What links.ttl gives each subject under one property."""
    found = defaultdict(set)
    for quad in pyoxigraph.parse(path=publication / "links.ttl"):
        if quad.predicate.value == predicate:
            found[quad.subject.value].add(quad.object.value)
    return dict(found)
