"""What a staff list and units add to a first build: a member of staff for ten works, and a unit for ten of those."""

import random
from pathlib import Path

import msgspec

from benchmarks import generate
from benchmarks.building import build
from benchmarks.measure import table
from bibgraph.system.spreadsheets import csv_lines

_HOME = "University of Exampleton"
_ROR = "https://ror.org/026vcq606"


def write_inputs(scratch: Path, works: int) -> Path:
    """staff.csv, units.csv, and the records, whose path it gives."""
    staff, units = works // 10, works // 100
    records = _write_records(scratch / "at-home.jsonl", works, staff, units)
    sheets: dict[str, list[tuple[str, ...]]] = {
        "units": [
            ("id", "name", "parent", "ror"),
            ("HOME", _HOME, "", _ROR),
            *((f"U{n}", _unit(n), f"U{n // 20}" if n // 20 != n else "HOME", "") for n in range(units)),
        ],
        "staff": [
            ("id", "given", "family", "unit", "from", "orcid"),
            *((str(n + 1), *_name(n), f"U{n % units}", str(1990 + n % 30), _orcid(n)) for n in range(staff)),
        ],
    }
    for name, rows in sheets.items():
        (scratch / f"{name}.csv").write_text(csv_lines(rows), encoding="utf-8")
    return records


def cost(scratch: Path, works: int, rounds: int = 1) -> None:
    records, staff, units = write_inputs(scratch, works), works // 10, works // 100
    flags = [flag for name in ("units", "staff") for flag in (f"--{name}", str(scratch / f"{name}.csv"))]
    runs = [[build([records], scratch / "staffed", *given)[0] for given in ([], flags)] for _ in range(rounds)]
    without, with_staff = (min(costs, key=lambda cost: cost.processor) for costs in zip(*runs, strict=True))
    table(
        f"{staff:,} staff and {units:,} units, on {works:,} works",
        ["Build", "Seconds", "Processor seconds", "Peak MB", "Seconds added", "Processor added"],
        [
            [
                name,
                f"{cost.seconds:.1f}",
                f"{cost.processor:.1f}",
                f"{cost.megabytes:.0f}",
                f"{cost.seconds / without.seconds - 1:.0%}",
                f"{cost.processor / without.processor - 1:.0%}",
            ]
            for name, cost in (("Without", without), ("With staff and units", with_staff))
        ],
    )


def _write_records(path: Path, works: int, staff: int, units: int) -> Path:
    """The first two authors of every work are at home. A third of those are not in the list, as students are not."""
    chance, generator = random.Random(1), generate.Generator(works)
    with path.open("wb") as out:
        for number in range(works):
            record = generator.crossref(number)
            for author in record["author"][:2]:
                person = chance.randrange(staff) if chance.random() < 2 / 3 else staff + chance.randrange(3 * staff)
                given, family = _name(person)
                address = f"{_unit(person % units)}, {_HOME}, Exampleton {chance.randrange(20)}, UK"
                author.pop("ORCID", None)
                author |= {"given": given if chance.random() < 0.8 else given[0] + ".", "family": family}
                author["affiliation"] = [{"name": address}]
                if _orcid(person) and chance.random() < 0.5:
                    author["ORCID"] = _orcid(person)
            out.write(msgspec.json.encode(record) + b"\n")
    return path


def _name(person: int) -> tuple[str, str]:
    return generate.made_up_name(person * 13 + person // 1000), generate.made_up_name(person // 2, 2).replace(
        " ", ""
    ).title()


def _orcid(person: int) -> str:
    return generate.orcid(9_000_000 + person) if person % 2 else ""


def _unit(number: int) -> str:
    return f"Department of {generate.made_up_name(number, 2)}"
