"""Affiliations and funders' names to ROR, and what the registry costs a build."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.building import build
from benchmarks.linking.scores import Row, built, labelled, labelled_data, links_of, scored
from benchmarks.measure import table

SETS = {
    "affiliations/crossref_2024": (0.95, 0.82),
    "affiliations/affilgood": None,
    "affiliations/crossref_publisher_2023": None,
    "affiliations/openalex_2023": None,
    "affiliations/ror_logs_2023": None,
    "affiliations/s2aff": None,
    "funders/crossref_publisher_2023": (0.91, 0.62),
}


def registry_file() -> Path:
    return Path(labelled_data() or "", "ror-data.json.gz")


def is_held_out(text: str) -> bool:
    """Half of the strings played no part in tuning."""
    return hashlib.sha256(text.encode()).digest()[0] % 2 == 1


def rows(scratch: Path) -> Iterator[Row]:
    with patch.dict(os.environ, BIBGRAPH_CACHE=str(scratch / "cache")):
        _costs(scratch)
        for name, target in SETS.items():
            kind, data = name.split("/")
            items = labelled(name)
            made = _links(items, kind, scratch / f"{kind}-{data}")
            true = {(number, ror) for number, item in enumerate(items) for ror in item["ror_ids"]}
            link = "Funder to ROR" if kind == "funders" else "Affiliation to ROR"
            yield scored(link, data, made, true, target)
            held_out = ({pair for pair in pairs if is_held_out(items[pair[0]]["text"])} for pairs in (made, true))
            yield scored(link, f"{data}, held out", next(held_out), next(held_out), target)


def _links(items: Sequence[dict[str, Any]], kind: str, folder: Path) -> set[tuple[int, str]]:
    """Each string is in a work of its own. The result pairs its number with each ROR id that it got."""
    records = (_record(number, item["text"], kind) for number, item in enumerate(items))
    links = links_of(built(records, folder, registry=registry_file()))
    node = "funder-1" if kind == "funders" else "affiliation-1"
    return {
        (number, target)
        for number in range(len(items))
        for target in links.get(f"https://example.org/work/10.5555/{number}/#{node}", ())
        if target.startswith("https://ror.org/")
    }


def _record(number: int, text: str, kind: str) -> dict[str, Any]:
    record = {"DOI": f"10.5555/{number}", "type": "journal-article", "title": [f"Work {number}"], "member": "7822"}
    if kind == "funders":
        return {**record, "funder": [{"name": text}]}
    return {**record, "author": [{"family": f"Author {number}", "affiliation": [{"name": text}]}]}


def _costs(scratch: Path) -> None:
    records = sorted((registry_file().parents[1] / "corpus" / "crossref").glob("*.jsonl*"))
    if not records:
        return
    with_registry = ("--registry", str(registry_file()))
    first, plain, again = (
        build(records, scratch / f"real-{n}", *flags)[0] for n, flags in enumerate([with_registry, (), with_registry])
    )
    costs = {"without the registry": plain, "with it, already indexed": again, "with it, the first time": first}
    cells = [
        [name, f"{cost.seconds:.1f}", f"{cost.seconds / plain.seconds:.2f}", f"{cost.megabytes:,.0f}"]
        for name, cost in costs.items()
    ]
    indexing = ["indexing (the difference)", f"{first.seconds - again.seconds:.1f}", "", ""]
    table("The registry's cost", ["Build of the real records", "Seconds", "Ratio", "Peak MB"], [*cells, indexing])
