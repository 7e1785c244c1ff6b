"""A project between two weeks: its old state on disk, and what each command should make of it."""

import os
import shutil
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import pytest

from benchmarks.generate import Generator
from tests.faults.states import as_seen
from tests.harvest.services import Services
from tests.support import run, write_lines

JOURNALS = ("0028-0836", "1476-4687")


@dataclass
class Step:
    arguments: list
    start: Path
    old: dict
    new: dict
    seconds: float
    renames: int

    def fresh(self, folder):
        return shutil.copytree(self.start, folder / "project")


@pytest.fixture(scope="session")
def steps(tmp_path_factory):
    root, made = tmp_path_factory.mktemp("weeks"), {}

    def week(seed):
        records = [Generator(20, seed + number).crossref(number) for number in range(20)]
        services.records["crossref"] = [
            record | {"ISSN": [JOURNALS[number % 2]]} for number, record in enumerate(records)
        ]

    def step(name, start, *flags):
        project, started = shutil.copytree(start, root / f"after-{name}"), time.monotonic()
        with patch("os.rename", wraps=os.rename) as rename, patch("os.replace", wraps=os.replace) as replace:
            assert run(name, *flags, cwd=project).returncode == 0
        seconds, renames = time.monotonic() - started, rename.call_count + replace.call_count
        made[name] = Step([name, *flags], start, as_seen(start), as_seen(project), seconds, renames)
        assert made[name].old != made[name].new
        return project

    with closing(Services()) as services:
        first = root / "first"
        write_lines(first / "records" / "mine.jsonl", [Generator(1).crossref(1000)])
        services.write_project(first, [f'issn = "{issn}"' for issn in JOURNALS], 'site = "site"')
        week(1)
        assert run("refresh", cwd=first).returncode == 0
        for name in ("output/NOTES", "site/CNAME", "site/work/mine.txt"):
            (first / name).write_text("mine")
        week(2)
        step("site", step("build", step("harvest", first), "--jobs", "2"), "--jobs", "2")
        step("refresh", first, "--jobs", "2")
        yield made
