"""MétaCan's works, whose predictions are most of their triples, with each choice of --predictions."""

import json
import random
import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow import parquet

from benchmarks.building import build
from benchmarks.measure import table
from bibgraph.config.tables import load_tables

_EXAMPLE = Path(__file__).parents[1] / "examples" / "metacan-opencl-fpga.json"
_DATASET = 4_299_418
_ROWS_IN_GROUP = 10_000


def _records(works: int) -> Iterator[dict[str, Any]]:
    """The example, with ids, names and scores of their own."""
    example, chance = json.loads(_EXAMPLE.read_text()), random.Random(1)

    def rescored(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(rescored, value))
        return float(f"{chance.random() ** 4:.7g}") if isinstance(value, float) else value

    def word() -> str:
        return "".join(chance.choices("abdegiklmnoprstu", k=7))

    for number in range(1, works + 1):
        yield example | {
            "id": f"W{number}",
            "doi": f"10.5555/m{number}",
            "title": " ".join(word() for _ in range(10)).capitalize(),
            "year": 2000 + number % 26,
            "venue": f"Sample Letters {chance.randrange(works // 50 + 1)}",
            "ca_institutions": f"Example University {chance.randrange(200)}",
            "keywords": "; ".join(f"Keyword {n}" for n in chance.sample(range(works // 5 + 11), 11)),
            **{
                layer: {name: rescored(value) for name, value in example[layer].items()}
                for layer in ("prediction", "machine_scores")
            },
        }


def _frame_row(record: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": f"https://openalex.org/{record['id']}",
        "doi": f"https://doi.org/{record['doi']}",
        "publication_year": record["year"],
        "language": record["lang"],
        **{name: record[name] for name in ("title", "type", "is_retracted", "venue", "topic", "field")},
        "ca_institutions": record["ca_institutions"].split("; "),
        "keyword_names": record["keywords"].split("; "),
        "cited_by_count": record["cited_by"],
        "route_ca_aff": True,
    }


def _predictions_row(record: dict[str, Any]) -> dict[str, Any]:
    labels = load_tables().table("values", "metacan", dict[str, dict[str, tuple[str, ...]]])["metacan-v3-hybrid-"]
    row = {"id": record["id"]}
    for facet in ("category", "study_design"):
        for place, label in enumerate(labels[facet]):
            if label != "insufficient_payload":
                for teacher in ("codex", "gemma"):
                    row[f"score__{teacher}__{label}"] = record["prediction"][f"{facet}_scores_{teacher}"][place]
                is_chosen = label == record["prediction"]["study_design_candidate"]
                row[f"candidate_union__{label}"] = row[f"consensus_intersection__{label}"] = is_chosen
    return row


def _write_parquet(path: Path, rows: Iterator[dict[str, Any]]) -> Path:
    groups = map(pyarrow.Table.from_pylist, iter(lambda: list(islice(rows, _ROWS_IN_GROUP)), []))
    first = next(groups)
    schema = pyarrow.schema(f.with_type(pyarrow.float32()) if f.type == "double" else f for f in first.schema)
    with parquet.ParquetWriter(path, schema, compression="zstd") as writer:
        writer.write_table(first.cast(schema))
        for group in groups:
            writer.write_table(group.cast(schema))
    return path


def metacan(scratch: Path, works: int) -> None:
    lines, output, rows = scratch / "metacan.jsonl", scratch / "metacan", []
    with lines.open("w") as out:
        out.writelines(json.dumps(record) + "\n" for record in _records(works))
    tables = [
        _write_parquet(scratch / "frame.parquet", map(_frame_row, _records(works))),
        _write_parquet(scratch / "predictions.parquet", map(_predictions_row, _records(works))),
    ]
    for name, inputs, choice in (
        ("API records", [lines], "all"),
        ("API records", [lines], "labels"),
        ("Parquet", tables, "all"),
        ("Parquet", tables, "labels"),
        ("Parquet", tables, "none"),
    ):
        cost, published, triples = build(inputs, output, "--gzip", "--predictions", choice)
        assert published == works
        size, times = sum(path.stat().st_size for path in output.iterdir()), _DATASET / works
        measured = [f"{n:,.0f}" for n in (triples / works, cost.seconds, cost.megabytes)]
        scaled = [f"{n * times:,.1f}" for n in (triples / 1e9, cost.seconds / 3600, size / 1e9)]
        rows.append([name, f"`{choice}`", *measured, *scaled])
    shutil.rmtree(output)
    lines.unlink()
    table(
        f"{works:,} MétaCan works with --gzip; the last three columns are scaled to 4.3 million",
        ("Input", "`--predictions`", "Triples a work", "Seconds", "Peak MB", "Billion triples", "Hours", "Output GB"),
        rows,
    )
