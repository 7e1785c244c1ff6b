"""surface.txt lists what a release has promised. A line may be added to it, and none may go."""

import dataclasses
import inspect
import re
from pathlib import Path
from typing import Any

import click
import httpx
import msgspec
import pytest

import bibgraph
from bibgraph.cli import bibgraph as command_line
from bibgraph.config.project import Appearance, Dataset, NamedInput, Project, Services, Source
from bibgraph.config.tables import load_tables
from bibgraph.corrections.file import ACTIONS, COLUMNS, FIELDS
from bibgraph.link import authorities
from bibgraph.link.staff.sheets import STAFF_COLUMNS, UNIT_COLUMNS
from bibgraph.sources.flat import record
from bibgraph.sources.known_formats import NAMES
from bibgraph.sparql.narrowing import narrowing_parameters
from bibgraph.sparql.stored import load_queries
from bibgraph.web.oai import records as oai
from tests.support import BG, ROOT, graph_of, report_of
from tests.web.hosts import serving

PROMISED = set(Path(__file__).with_name("surface.txt").read_text().splitlines())


def api():
    for name in bibgraph.__all__:
        found = getattr(bibgraph, name)
        yield f"api {name}"
        if inspect.isfunction(found):
            for number, (argument, p) in enumerate(inspect.signature(found).parameters.items()):
                place = "keyword" if p.kind is p.KEYWORD_ONLY else f"at {number}"
                yield f"api {name} takes {argument} {place}" + ("" if p.default is p.empty else f" = {p.default!r}")
        elif dataclasses.is_dataclass(found):
            members = {field.name for field in dataclasses.fields(found)} | {
                member for member in vars(found) if member[0] != "_"
            }
            yield from (f"api {name}.{member}" for member in members)
        else:
            yield f"api {name} is a {found.__base__.__name__}"


def flags():
    for name, command in command_line.commands.items():
        yield f"command {name}"
        for option in (param for param in command.params if isinstance(param, click.Option)):
            yield from (f"command {name} {flag}" for flag in (*option.opts, *option.secondary_opts))
            yield from (f"command {name} {option.opts[-1]} {choice}" for choice in getattr(option.type, "choices", ()))
    yield from (f"command build --from {name}" for name in NAMES)


def stored():
    for query in load_queries().values():
        columns = re.findall(
            r"\?(\w+)",
            re.sub(r"\((?!\?\w+ )[^\n]*? AS ", "(", re.search("^(SELECT|CONSTRUCT) .*", query.text, re.MULTILINE)[0]),
        )
        yield f"query {query.name} gives {' '.join(columns)}"
        yield from (f"query {query.name} takes {p.name}{'' if p.required else ' (optional)'}" for p in query.parameters)
    for table in (Project, Dataset, Services, Source, Appearance, NamedInput):
        yield from (f"setting {table.__name__} {field.encode_name}" for field in msgspec.structs.fields(table))
    tables = load_tables()
    lists = {
        "corrections column": COLUMNS,
        "corrections field": FIELDS,
        "corrections action": ACTIONS,
        "authorities column": authorities.COLUMNS,
        "authorities kind": (authorities.ORGANISATION, authorities.VENUE, authorities.PERSON),
        "staff column": STAFF_COLUMNS,
        "units column": UNIT_COLUMNS,
        "narrowing parameter": [parameter.name for parameter in narrowing_parameters(tables)],
        "oai format": oai.FORMATS,
        "oai set": oai.SET_NAMES,
    }
    yield from (f"{kind} {name}" for kind, names in lists.items() for name in names)
    yield from (
        f"mapping {path.name} {name}" for path in (ROOT / "mapping").glob("*.toml") for name in tables.names(path.stem)
    )
    yield from (f"kind {name}" for name in tables.kinds)
    # A user's mapping is refused if it names a field that is not one of these.
    yield from (f"column field {name}" for name in record.FIELDS)
    for name in tables.names("properties"):
        if "classes" in (table := tables.table("properties", name, dict[str, Any])):
            yield from (f"node {name} has {field}" for field in table)


def written():
    """What programs read in a publication. Another test holds that output/ is a build of today's code."""
    report = report_of(ROOT / "output")
    yield from (f"report {key}" for key in (*report, *(f"records.{name}" for name in report["records"])))
    for name in ("problems.csv", "review.csv", "duplicates.csv"):
        yield f"{name} has " + (ROOT / "output" / name).read_text(encoding="utf-8-sig").splitlines()[0]
    yield from (f"file {name}" for name in report["files"] if "/" not in name)
    terms = graph_of(ROOT / "output", ["terms.ttl"]).subjects(unique=True)
    yield from (f"term {term.removeprefix(BG)}" for term in terms if term.startswith(BG))
    for path in (ROOT / "src").rglob("*.py"):
        yield from (f"variable {name}" for name in re.findall(r'"(\w+_(?:KEY|TOKEN)|BIBGRAPH_\w+)"', path.read_text()))


def offered():
    return {*api(), *flags(), *stored(), *written()}


def test_nothing_promised_has_gone():
    now = offered()
    # A query may gain columns after those that it had.
    answers = [f"{line} " for line in now if " gives " in line]
    gone = (line for line in PROMISED - now if not any(answer.startswith(f"{line} ") for answer in answers))
    assert sorted(line for line in gone if not line.startswith("route ")) == []


def test_nothing_is_offered_without_being_promised():
    assert sorted(offered() - PROMISED) == []


@pytest.fixture(scope="module")
def server(examples):
    with serving(examples.folder) as running:
        yield running


@pytest.mark.parametrize("route", sorted(line.removeprefix("route ") for line in PROMISED if line.startswith("route ")))
def test_a_promised_route_answers(server, route):
    assert (
        httpx.get(server.url.rstrip("/") + route, follow_redirects=True, trust_env=False, timeout=60).status_code == 200
    )
