"""What earlier releases left in fixtures/, and the means to compare with it.

Each file in fixtures/results/ has commands after a `$`, each followed by its standard output in that release.
"""

import csv
import json
import os
import re
import shlex
import subprocess
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from rdflib import DCTERMS, RDF, Graph

from bibgraph.config.project import Services
from bibgraph.harvest.client import Client
from tests.support import BG, run

FIXTURES = Path(__file__).with_name("fixtures")


def recorded(name):
    """Each command, with what it printed."""
    text = (FIXTURES / "results" / f"{name}.txt").read_text(encoding="utf-8")
    return [tuple(step.split("\n", 1)) for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]]


def output_of(command):
    """The command must succeed. The caller puts the working folder back."""
    match shlex.split(command):
        case ["cd", folder]:
            os.chdir(folder)
            return ""
        case ["bibgraph", *arguments]:
            done = run(*arguments)
        case ["echo", text, "|", "bibgraph", *arguments]:
            done = run(*arguments, input=text)
        case _:
            done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}: {done.stderr}"
    return done.stdout


def losses(command, then, now):
    """What a program that read the old output would miss. Columns, members and files may have been added."""
    if "query --list" in command:
        return sorted({row[0] for row in _table(then)} - {row[0] for row in _table(now)})
    if re.search("bibgraph query|(-f|--format) csv", command):
        old, new = _table(then), _table(now)
        if "export" in command:  # a bibliography's columns are found by their headings
            new = [[dict(zip(new[0], row, strict=True)).get(name) for name in old[0]] for row in new]
        new = [row[: len(old[0])] for row in new]
        return [] if old == new else [[row for row in old if row not in new], [row for row in new if row not in old]]
    if re.search("(-f|--format) (json|csl)", command):
        return list(_json_losses(json.loads(then), json.loads(now)))
    then, now = (re.sub(r"\.ttl:\d+", ".ttl", text).splitlines() for text in (then, now))  # a finding's line can move
    return [line for line in then if line not in now]


def _table(text):
    """From CSV, or from the aligned text whose second line has dashes."""
    lines = text.removeprefix("\ufeff").splitlines()
    if len(lines) < 2 or lines[1].strip("- "):
        return list(csv.reader(lines))
    starts = [dashes.start() for dashes in re.finditer("-+", lines.pop(1))]
    return [[line[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=True)] for line in lines]


def _json_losses(then, now):
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from _json_losses(value, now.get(key))
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for pair in zip(then, now, strict=True):
            yield from _json_losses(*pair)
    elif then != now:
        yield then, now


def assert_as_recorded(name, revised=(), left_out=()):
    """`revised` has pairs of an old text and what it has become. Commands with a `left_out` text need only succeed."""
    found = {}
    for command, then in recorded(name):
        for old, new in revised:
            then = re.sub(old, new, then)
        now = output_of(command)
        if not any(text in command for text in left_out) and (lost := losses(command, then, now)):
            found[command] = lost
    assert found == {}


def harvesting_from(services):
    """Within it, every harvest asks this loopback server, whatever addresses the project has."""
    addresses = Services(retries=0, **{name: f"{services.address}/{name}" for name in services.records})

    def client(service, _, repository=None):
        return Client(service, addresses, repository and f"{services.address}/oai/request")

    return patch("bibgraph.harvest.run.Client", client)


def clock_at(checkpoint):
    """Within it, a harvest runs a minute after this checkpoint was saved."""
    now = json.loads(checkpoint.read_text())["saved_at"] + 60
    return patch("bibgraph.harvest.downloads.time", SimpleNamespace(time=lambda: now))


def moves(folder):
    """Each former address of a publication, with its successor."""
    graph = Graph().parse(folder / "moved.ttl") if (folder / "moved.ttl").exists() else Graph()
    return {node: graph.value(node, DCTERMS.isReplacedBy) for node in graph.subjects(RDF.type, BG.FormerAddress)}
