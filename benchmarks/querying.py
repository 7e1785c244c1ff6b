"""Each stored query as a whole command, once the store is loaded, beside a released commit."""

from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks import generate
from benchmarks.building import generated_records, publication
from benchmarks.measure import BIBGRAPH, Cost, table
from benchmarks.release import Version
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


def queries(versions: Sequence[Version], works: int, folder: Path) -> None:
    """Each time is the better of two, since the first run reads the store from disk."""
    askers, names = [_asker(version, works, folder) for version in versions], [version.name for version in versions]
    flags = required_parameters(works)
    # These load each store, today's first without its details and then whole.
    loads = [askers[1]("ASK {}"), askers[1]("references", *flags["references"]), askers[0]("ASK {}")]
    print(f"\nLoading the store, unless it was kept: {', '.join(f'{load.seconds:.0f} s' for load in loads)}.")

    def seconds_of(*words: str) -> list[float]:
        return [min(ask(*words).seconds for _ in range(2)) for ask in askers]

    released = {path.stem for path in versions[0].root.glob("queries/*.rq")}
    seconds = {name: seconds_of(name, *given) for name, given in flags.items() if name in released}
    idle = seconds_of("ASK {}")
    totals = [sum(column) for column in zip(*seconds.values(), strict=True)]
    seconds[f"All {len(seconds)}"], count = totals, len(seconds)
    seconds["The same without start-up"] = [total - count * start for total, start in zip(totals, idle, strict=True)]
    rows = [[name, f"{old:.2f}", f"{new:.2f}", f"{old / new:.1f}"] for name, (old, new) in seconds.items()]
    for name in sorted(flags.keys() - released):
        rows.append([name, "", f"{askers[1](name, *flags[name]).seconds:.2f}", ""])
    table(f"Stored queries at {works:,} generated works, in seconds", ("Query", *names, "Times as fast"), rows)
    rows = []
    for name, parameter in NARROWED:
        pairs = zip(seconds_of(name, f"--param={parameter}"), seconds[name], strict=True)
        rows.append([name, parameter, *(f"{part:.2f} s, {part / whole:.2f} times" for part, whole in pairs)])
    table("A narrowed query, and against the same one whole", ("Query", "Parameter", *names), rows)


def _asker(version: Version, works: int, folder: Path) -> Callable[..., Cost]:
    cache = folder / f"cache-{version.name}"
    if version.root == Path.cwd():
        output = publication(folder, works)
    elif not (output := folder / f"generated-{works}-{version.name}").exists():
        version.run([*BIBGRAPH, "build", generated_records(folder, works), "-o", output], cache)
    return lambda *words: version.run([*BIBGRAPH, "query", "-d", output, "--format", "csv", *words], cache)
