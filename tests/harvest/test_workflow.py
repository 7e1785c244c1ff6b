"""The manual's workflow for GitHub Actions. Its shell steps run here against a repository on disk."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import crossref, program, write_lines
from tests.test_manual import blocks

pytestmark = pytest.mark.process

(WORKFLOW,) = blocks("docs/how-to/harvest.md", "yaml")
STEPS = {step["id"]: step["run"] for step in yaml.safe_load(WORKFLOW)["jobs"]["refresh"]["steps"] if "id" in step}


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)


@pytest.fixture
def checkout(tmp_path):
    write_lines(tmp_path / "clone" / "records" / "in.jsonl", [crossref()])
    (tmp_path / "clone" / "bibgraph.toml").write_text('site = "site"')
    start = """git init -q --bare -b main ../origin; git init -q -b main; git remote add origin ../origin
        echo output > .gitignore; git add .; git -c user.name=a -c user.email=a@example.org commit -qm Start
        git push -qu origin main"""
    assert shell(start, tmp_path / "clone").returncode == 0
    return tmp_path / "clone"


def test_actionlint_passes_it(tmp_path):
    (tmp_path / "refresh.yml").write_text(WORKFLOW)
    done = subprocess.run([program("actionlint"), tmp_path / "refresh.yml"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_site_that_cannot_be_written_fails_the_job(checkout):
    (checkout / "site").write_text("in the way")
    done = shell(STEPS["refresh"], checkout)
    assert done.returncode == 1 and "Published 1 work" in done.stderr


def test_moved_addresses_are_pushed_and_go_before_the_cached_ones(checkout):
    (checkout / "output").mkdir()
    (checkout / "output" / "moved.ttl").write_text("# committed")
    assert shell(STEPS["commit"] * 2, checkout).returncode == 0
    assert shell("git rev-list --count main; git show main:output/moved.ttl", checkout.parent / "origin").stdout == (
        "2\n# committed"
    )
    (checkout / "output" / "moved.ttl").write_text("# cached")
    without_cache = shell(STEPS["refresh"], checkout)
    assert without_cache.returncode and "output/moved.ttl shows that there was one" in without_cache.stderr
    assert (checkout / "output" / "moved.ttl").read_text() == "# committed"
    assert shell("FORCE=yes\n" + STEPS["refresh"], checkout).returncode == 0
