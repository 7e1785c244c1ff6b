"""What many tests need: records to start from, the real command, and the output as a graph."""

import csv
import gzip
import io
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import pytest
from click.testing import CliRunner
from rdflib import Graph, Namespace, URIRef

from bibgraph.cli import main

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
BIBGRAPH = [sys.executable, "-m", "bibgraph"]
DATA_FILES = ("works.ttl", "provenance.ttl", "predictions.ttl", "links.ttl")
BASE = "https://example.org/"

BG = Namespace("https://w3id.org/bibgraph/terms#")
BIRO = Namespace("http://purl.org/spar/biro/")
CITO = Namespace("http://purl.org/spar/cito/")
FABIO = Namespace("http://purl.org/spar/fabio/")
FRAPO = Namespace("http://purl.org/cerif/frapo/")
FRBR = Namespace("http://purl.org/vocab/frbr/core#")
PRISM = Namespace("http://prismstandard.org/namespaces/basic/2.0/")
PRO = Namespace("http://purl.org/spar/pro/")
SCHEMA = Namespace("https://schema.org/")


marks = set()
"""The markers of the test that is running."""


def _needs_mark(*names):
    if not marks & set(names):
        pytest.fail(f"this is too slow for the quick tier: add @pytest.mark.{names[0]} to the test")


def shared(*parts):
    """A path in the folder of real records and vocabularies. Skips the test where there is none."""
    _needs_mark("corpus")
    if not os.environ.get("BIBGRAPH_SHARED"):
        pytest.skip("BIBGRAPH_SHARED does not name a folder of real records and vocabularies")
    return Path(os.environ["BIBGRAPH_SHARED"], *parts)


def program(name):
    """A program on the PATH. Skips the test where there is none."""
    _needs_mark("process", "browser", "corpus")
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def run(*args, cwd=".", input=None, text=True):
    """Run the command line in this process, which saves its start-up. The result is as from `spawn`."""
    args = list(map(str, args))
    with (
        chdir(cwd),
        patch("sys.argv", ["bibgraph", *args]),
        patch("signal.signal"),
        CliRunner().isolation(input) as (out, err, _),
    ):
        with pytest.raises(SystemExit) as ended:
            main()
        sys.stdout.flush()
        sys.stderr.flush()
        said = [stream.getvalue() for stream in (out, err)]
    if text:
        said = [io.TextIOWrapper(io.BytesIO(data), "utf-8").read() for data in said]
    return _without_fault(subprocess.CompletedProcess(args, ended.value.code, *said))


def spawn(*args, **options):
    """Run the real command, in a process of its own."""
    options.setdefault("text", True)
    return _without_fault(subprocess.run([*BIBGRAPH, *map(str, args)], capture_output=True, timeout=300, **options))


def _without_fault(done):
    assert "Traceback" not in str(done.stderr) and "a fault in bibgraph" not in str(done.stderr), done.stderr
    return done


def crossref(suffix="a", **fields):
    """A small Crossref work. Underscores in field names stand for hyphens, and None removes a field."""
    record = {
        "DOI": f"10.5555/{suffix}",
        "type": "journal-article",
        "title": [f"Work {suffix}"],
        "member": "7822",
        "issued": {"date-parts": [[2021, 3, 4]]},
        "indexed": {"date-time": "2026-01-01T00:00:00Z"},
    } | {name.replace("_", "-"): value for name, value in fields.items()}
    return {name: value for name, value in record.items() if value is not None}


def openalex(number=1, **fields):
    record = {"id": f"https://openalex.org/W{number}", "type": "article", "title": f"Work {number}", "authorships": []}
    return record | {"publication_date": "2021-03-04", "updated_date": "2026-01-01T00:00:00"} | fields


def ror(number):
    """An invented ROR id with a valid checksum."""
    digits = f"{number:07}"
    return f"https://ror.org/{digits}{98 - int(digits, 32) * 100 % 97:02}"


def registered(ror, name, acronym=None, kind="education", country=None, **relations):
    """An organisation as ROR's data dump has it."""
    names = [{"value": name, "types": ["ror_display"]}, *[{"value": acronym, "types": ["acronym"]}] * bool(acronym)]
    relationships = [{"type": relation, "id": other} for relation, other in relations.items()]
    locations = [{"geonames_details": {"country_code": country}}] if country else []
    return {"id": ror, "names": names, "types": [kind], "relationships": relationships, "locations": locations}


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def read_lines(paths):
    return [json.loads(line) for path in sorted(paths) for line in gzip.decompress(path.read_bytes()).splitlines()]


def graph_of(folder, files=DATA_FILES):
    graph = Graph()
    for name in files:
        if name != "links.ttl" or (folder / name).exists():
            graph.parse(folder / name, format="turtle")
    return graph


def report_of(folder):
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


def problems_of(folder):
    with (folder / "problems.csv").open(encoding="utf-8", newline="") as rows:
        return list(csv.DictReader(rows))


def snapshot(folder):
    """Every file below a folder, with its bytes."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def doi(suffix="a"):
    return URIRef(f"https://doi.org/10.5555/{suffix}")


def values(graph, subject, *path):
    """What a chain of properties leads to, as sorted text."""
    nodes = [subject]
    for step in path:
        nodes = [value for node in nodes for value in graph.objects(node, step)]
    return sorted(map(str, nodes))


def contributors(graph, work, role="author"):
    """The nodes that hold a role, in order."""
    roles = [node for node in graph.objects(work, PRO.isDocumentContextFor) if (node, PRO.withRole, PRO[role]) in graph]
    roles.sort(key=lambda node: int(graph.value(node, SCHEMA.position)))
    return [graph.value(node, PRO.isHeldBy) for node in roles]


def names(graph, work, role="author"):
    return [str(graph.value(node, SCHEMA.name)) for node in contributors(graph, work, role)]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return found


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
