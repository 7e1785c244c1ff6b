import shutil
from pathlib import Path

import pytest

from tests.promise.recorded import FIXTURES, harvesting_from


@pytest.fixture
def project(stored, tmp_path, monkeypatch):
    """A copy of the stored project, as the working folder."""
    monkeypatch.chdir(shutil.copytree(FIXTURES / stored, tmp_path / "project"))
    return Path.cwd()


@pytest.fixture
def loopback(services):
    with harvesting_from(services):
        yield services
