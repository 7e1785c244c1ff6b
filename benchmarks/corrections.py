"""What a long corrections file adds to a build."""

import csv
import gzip
import json
import random
from collections import defaultdict
from pathlib import Path

from benchmarks import generate
from benchmarks.measure import BIBGRAPH, measure, table


def corrections(scratch: Path, works: int) -> None:
    records = generate.write(scratch / "corrected.jsonl.gz", works)
    rows, first = [], 0.0
    for count in (0, works // 100, works // 10):
        flags = ["--corrections", str(_write_rows(scratch / "rows.csv", records, works, count))] if count else []
        cost = measure([*BIBGRAPH, "build", records, "-o", scratch / f"corrected-{count}", "--jobs", "1", *flags])
        seconds = cost.processor
        first = first or seconds
        rows.append([f"{works:,}", f"{count:,}", f"{seconds:.1f}", f"{seconds / first:.2f}", f"{cost.megabytes:,.0f}"])
    table("A build with corrections", ("Works", "Rows", "Processor seconds", "Against none", "Peak MB"), rows)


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
