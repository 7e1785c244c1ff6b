"""Precision and recall of each kind of link, measured through a real build on labelled data."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from benchmarks.linking.scores import labelled_data
from benchmarks.measure import table

KINDS = (
    "organizations",
    "duplicates",
    "references",
    "people",
    "staff",
    "versions",
)
"""The modules here. Each has `rows(scratch: Path) -> Iterable[Row]`."""


def linking(scratch: Path, kinds: Sequence[str] = KINDS) -> None:
    if not labelled_data():
        print("\nLinking is skipped: BIBGRAPH_SHARED does not name a folder with labelled data in linking/.")
        return
    rows = []
    for kind in kinds:
        (scratch / kind).mkdir()
        rows += [row.cells() for row in import_module(f"benchmarks.linking.{kind}").rows(scratch / kind)]
    table("Linking", ["Link", "Data", "True links", "Precision", "Recall", "Target"], rows)
