"""What a long corrections file adds to a build. `python -m benchmarks.corrections WORKS` runs it at another size."""

import csv
import gzip
import json
import random
import resource
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks import generate
from benchmarks.measure import BIBGRAPH, measure, table


def corrections(scratch: Path, works: int = 50_000) -> None:
    records = generate.write(scratch / "corrected.jsonl.gz", works)
    rows, first = [], 0.0
    for count in (0, works // 100, works // 10):
        flags = ["--corrections", str(_write_rows(scratch / "rows.csv", records, works, count))] if count else []
        before = _processor_seconds()
        cost = measure([*BIBGRAPH, "build", records, "-o", scratch / f"corrected-{count}", "--jobs", "1", *flags])
        seconds = _processor_seconds() - before
        first = first or seconds
        rows.append([f"{works:,}", f"{count:,}", f"{seconds:.1f}", f"{seconds / first:.2f}", f"{cost.megabytes:,.0f}"])
    table("A build with corrections", ("Works", "Rows", "Processor seconds", "Against none", "Peak MB"), rows)


def _processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _write_rows(path: Path, records: Path, works: int, count: int) -> Path:
    """Eight rows in ten hide a person in every work, one excludes a work, and one sets a title."""
    orcids = defaultdict(set)
    with gzip.open(records) as lines:
        for author in (author for line in lines for author in json.loads(line).get("author", ())):
            if author.get("given") and author.get("family"):
                orcids[f"{author['family']}, {author['given']}"].add(author.get("ORCID", ""))
    chance = random.Random(1)
    people = chance.sample(sorted(orcids), count * 8 // 10)
    dois = [generate.work_doi(number) for number in chance.sample(range(works), count - len(people))]
    with path.open("w", encoding="utf-8", newline="") as out:
        rows = csv.writer(out)
        rows.writerow(["action", "work", "field", "author", "value"])
        rows.writerows(["hide", "", "", name, max(orcids[name])] for name in people)
        rows.writerows(["exclude", doi, "", "", ""] for doi in dois[::2])
        rows.writerows(["set", doi, "title", "", f"The right title of {doi}"] for doi in dois[1::2])
    return path


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        corrections(Path(folder), int(sys.argv[1]))
