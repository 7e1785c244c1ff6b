"""Each stored query as a whole command, once the store is loaded."""

import os
from pathlib import Path

from benchmarks import generate
from benchmarks.measure import BIBGRAPH, measure, table
from bibgraph.sparql.stored import load_queries

# The generator makes low numbers the commonest, so these are its busiest person, institution and funder.
_VALUES = {"orcid": generate.orcid(0), "ror": generate.ror(0), "funder": generate.funder_doi(0), "text": "kalo"}
_VALUES |= {
    "grant": "G-1234",
    "name": "Ba Ba",
    "fact": "licence",
    "label": "empirical",
    "field": "https://schema.org/inLanguage",
    "rows": "https://w3id.org/bibgraph/terms#year",
    "columns": "https://w3id.org/bibgraph/terms#workType",
}
NARROWED = (
    ("by-year", f"person={generate.orcid(0)}"),
    ("by-year", f"funder={generate.funder_doi(0)}"),
    ("by-year", f"institution={generate.ror(0)}"),
    ("by-year", f"funder={generate.funder_name(1)}"),
    ("by-type", "year=2024"),
    ("by-venue", "open=yes"),
    ("works", f"institution={generate.ror(50)}"),
    ("coverage", "type=journal-article"),
)


def required_parameters(works: int) -> dict[str, list[str]]:
    """For each stored query, the flags that it needs on a collection of so many generated works."""
    # The first work that has a reference list. Being early, it is also among the most cited.
    with_references = next(r for r in generate.Generator(works).records() if len(r.get("reference", ())) > 20)
    values = _VALUES | {"doi": with_references["DOI"]}
    flags = {}
    for name, query in load_queries().items():
        required = [given.name for given in query.parameters if given.required]
        if unknown := [key for key in required if key not in values]:
            print(f"`{name}` is left out, because the benchmark has no value for {', '.join(unknown)}.")
        else:
            flags[name] = [f"--param={key}={values[key]}" for key in required]
    return flags


def queries(publication: Path) -> None:
    command = (*BIBGRAPH, "query", "-d", publication, "--format", "csv")
    load = measure([*command, "ASK {}"])
    size = sum(path.stat().st_size for path in Path(os.environ["BIBGRAPH_CACHE"]).rglob("*.sst"))
    rows = []
    for name, flags in required_parameters(100_000).items():
        required = [flag.split("=")[1] for flag in flags]
        cost = measure([*command, name, *flags])
        rows.append((f"`{name}`", ", ".join(required), f"{cost.output.count(chr(10)) - 1:,}", f"{cost.seconds:.2f}"))
    table("Stored queries", ("Query", "About one", "Rows", "Seconds"), sorted(rows, key=lambda row: not row[1]))
    rows = []
    for name, parameter in NARROWED:
        cost = measure([*command, name, f"--param={parameter}"])
        rows.append((f"`{name}`", f"`{parameter}`", f"{cost.output.count(chr(10)) - 1:,}", f"{cost.seconds:.2f}"))
    table("Narrowed queries", ("Query", "Parameter", "Rows", "Seconds"), rows)
    print(f"\nLoading the store: {load.seconds:.0f} s, peak {load.megabytes:,.0f} MB, {size / 1e6:,.0f} MB on disk.")
