import gc
import gzip
import os
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

import bibgraph
from bibgraph.sparql import evaluate, run
from bibgraph.system.processes import Worker
from tests import support
from tests.harvest.services import Services

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# With thousands of tests in memory, the default has the collector take a tenth of the time.
gc.set_threshold(100_000)

MARK_OF_FIXTURE = {"corpus": "corpus", "corpus_sample": "corpus", "server": "process", "browser": "browser"}


def pytest_itemcollected(item):
    for fixture in MARK_OF_FIXTURE.keys() & set(item.fixturenames):
        item.add_marker(MARK_OF_FIXTURE[fixture])


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    support.marks = {mark.name for mark in item.iter_markers()}


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["BIBGRAPH_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("BIBGRAPH_DEBUG", None)


@pytest.fixture(scope="session", autouse=True)
def reused_query_workers():
    """Starting a worker takes longer than most tests' queries. Commands that run as processes still start their own."""
    idle = []

    def give_back(data, *_):
        if data._worker.is_alive():
            data._worker.call(evaluate._opened.cache_clear)
            idle.append(data._worker)
        else:
            data._worker.close()

    with (
        patch.object(run, "Worker", lambda fork=False: idle.pop() if idle else Worker()),
        patch.object(run.LocalData, "__exit__", give_back),
    ):
        yield
    for worker in idle:
        worker.close()


@dataclass
class Built:
    result: bibgraph.BuildResult
    folder: Path

    @cached_property
    def graph(self):
        return support.graph_of(self.folder)

    @cached_property
    def report(self):
        return support.report_of(self.folder)

    @cached_property
    def problems(self):
        return support.problems_of(self.folder)

    @property
    def kinds(self):
        return [problem["kind"] for problem in self.problems]


@pytest.fixture
def publish(tmp_path):
    """Builds JSON records and files into a new folder."""
    count = 0

    def build(*given, **options):
        nonlocal count
        count += 1
        inputs = [item for item in given if isinstance(item, Path)]
        if records := [item for item in given if not isinstance(item, Path)]:
            inputs.append(support.write_lines(tmp_path / f"in{count}" / "records.jsonl", records))
        result = bibgraph.build(inputs, tmp_path / f"out{count}", **options)
        return Built(result, result.output)

    return build


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    result = bibgraph.build(support.EXAMPLES, tmp_path_factory.mktemp("examples") / "output")
    return Built(result, result.output)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """The real Crossref and OpenAlex records. Too large to load into rdflib."""
    inputs = [support.shared("corpus", name) for name in ("crossref", "openalex")]
    result = bibgraph.build(inputs, tmp_path_factory.mktemp("corpus") / "output")
    return Built(result, result.output)


@pytest.fixture(scope="session")
def corpus_sample(tmp_path_factory):
    """Every sixth real record, for tests that go over each work many times. `make soak` takes them all."""
    folders = [support.shared("corpus", name) for name in ("crossref", "openalex")]
    files = sorted(path for folder in folders for path in folder.glob("*.jsonl.gz"))
    lines = [line for path in files for line in gzip.decompress(path.read_bytes()).splitlines()]
    folder = tmp_path_factory.mktemp("sample")
    (folder / "records.jsonl").write_bytes(b"\n".join(lines[:: 1 if os.environ.get("BIBGRAPH_SOAK") else 6]))
    result = bibgraph.build(folder / "records.jsonl", folder / "output")
    return Built(result, result.output)


@pytest.fixture
def services(monkeypatch):
    for variable in ("OPENALEX_API_KEY", "CROSSREF_PLUS_API_TOKEN"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with closing(Services()) as running:
        yield running
