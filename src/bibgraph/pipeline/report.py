"""report.json, and the result that a build gives its caller."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bibgraph.model.problem import Problem
from bibgraph.pipeline.batches import Counts
from bibgraph.pipeline.problems import ProblemLog
from bibgraph.pipeline.read_pass import ReadCounts
from bibgraph.publication.folder import read_problems
from bibgraph.publication.layout import FORMAT, PROBLEMS


@dataclass(frozen=True, kw_only=True)
class BuildResult:
    """Always `read == works + merged + rejected + excluded`."""

    output: Path
    read: int
    works: int
    merged: int
    rejected: int
    excluded: int
    triples: int
    warnings: int
    violations: int
    skipped: Mapping[str, str]
    """The files that were passed over, each with the reason."""
    notices: tuple[str, ...]
    links: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """For each kind of mention, its `total` and how many are `linked`. Empty if linking was off."""

    @property
    def ok(self) -> bool:
        """Whether nothing was set aside and no shape was violated."""
        return not (self.rejected or self.violations)

    def problems(self) -> Iterator[Problem]:
        """The rows of problems.csv, errors and violations first."""
        with (self.output / PROBLEMS).open("rb") as stream:
            yield from read_problems(stream)


def make_report(
    read: ReadCounts,
    written: Counts,
    logs: Sequence[ProblemLog],
    *,
    links: Mapping[str, Mapping[str, int]],
    base: str,
    engine: str,
    skipped: Mapping[str, str],
) -> dict[str, Any]:
    problems = sum((log.counts for log in logs), Counter[tuple[str, str]]())
    return {
        "format": FORMAT,
        "records": {
            "read": read.read,
            "merged": read.superseded + written.merged,
            "rejected": read.rejected + written.rejected,
            "excluded": read.excluded,
        },
        "works": written.works,
        "triples": written.triples,
        "base": base,
        "sources": _sorted(written.sources),
        "links": links,
        "engine": engine,
        "checked": _sorted(written.checked),
        "problems": _nested(problems),
        "not_mapped": _nested(read.unmapped),
        "withheld": _nested(read.withheld),
        "not_written": _sorted(written.unwritten),
        "passed_over": _sorted(+written.passed_over),
        "skipped": _sorted(skipped),
    }


def encode_report(report: Mapping[str, Any]) -> bytes:
    return (json.dumps(report, indent=2, ensure_ascii=False) + "\n").encode()


def result_of(report: Mapping[str, Any], output: Path, notices: Sequence[str]) -> BuildResult:
    return BuildResult(
        output=output,
        works=report["works"],
        triples=report["triples"],
        warnings=sum(report["problems"].get("warning", {}).values()),
        violations=sum(report["problems"].get("violation", {}).values()),
        skipped=report["skipped"],
        notices=tuple(notices),
        links=report["links"],
        **report["records"],
    )


def _sorted(values: Mapping[str, Any]) -> dict[str, Any]:
    return dict(sorted(values.items()))


def _nested(counts: Mapping[tuple[str, str], int]) -> dict[str, dict[str, int]]:
    nested: dict[str, dict[str, int]] = {}
    for (outer, inner), count in sorted(counts.items()):
        nested.setdefault(outer, {})[inner] = count
    return nested
