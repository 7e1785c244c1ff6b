from pathlib import Path

import pytest

from bibgraph.config.project import load_project
from bibgraph.harvest import client
from bibgraph.harvest.run import harvest
from bibgraph.system.progress import no_progress


class Clock:
    """Time passes only by sleeping, which takes none."""

    def __init__(self):
        self.now, self.waits = 0.0, []

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.waits.append(seconds)
        self.now += seconds + 1e-9


@pytest.fixture(autouse=True)
def clock(services, monkeypatch):
    services.clock = Clock()
    monkeypatch.setattr(client, "time", services.clock)
    return services.clock


@pytest.fixture
def harvesting(services, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def go(*sources, retries=0, staff_ids=()):
        services.write_project(tmp_path, sources, retries=retries)
        project = load_project(Path("bibgraph.toml"))
        return harvest(project.sources, project.services, no_progress, staff_ids)

    return go
