"""Weeks of changes give the same publication, site and answers as a run from an empty cache."""

import os
import random
import shutil
import signal
import subprocess
import sys
from contextlib import nullcontext
from unittest.mock import patch

import pytest

from bibgraph import refresh
from bibgraph.system.workers import Inline
from bibgraph.web.site import write
from tests.faults.test_interruptions import AT_A_RENAME
from tests.link.test_versions import OPEN, article, preprint
from tests.support import crossref, run, snapshot, write_lines
from tests.web.weeks import CHANGES, Collection

pytestmark = pytest.mark.process

WEEKS = 6
ROUND = len(CHANGES) // WEEKS  # so many seeds have every kind of change between them
SEEDS = range(ROUND * (20 if os.environ.get("BIBGRAPH_SOAK") else 2))


def refreshed(project, monkeypatch):
    monkeypatch.setenv("BIBGRAPH_CACHE", str(project / "cache"))
    done = run("refresh", "--force", cwd=project)
    assert done.returncode in (0, 1) and "Wrote" in done.stderr, done.stderr
    return {name: snapshot(project / name) for name in ("output", "site")}


def from_nothing(project, place, monkeypatch):
    """The last publication is kept, since moved.ttl depends on it."""
    shutil.rmtree(place, ignore_errors=True)
    return refreshed(shutil.copytree(project, place, ignore=shutil.ignore_patterns("cache", "site")), monkeypatch)


def differing(one, other):
    return [
        (name, file) for name in one for file in one[name] | other[name] if one[name].get(file) != other[name].get(file)
    ]


def times(folder):
    return {str(path.relative_to(folder)): path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def without_answers(monkeypatch):
    """They take most of the time, and are all written anew each week."""
    monkeypatch.setattr(write, "load_queries", lambda _: {})
    monkeypatch.setattr(write, "query_store", lambda publication, *_: publication.folder / "no-store")
    monkeypatch.setattr(write, "WorkerPool", lambda _: Inline())
    monkeypatch.setattr(refresh, "early_workers", lambda *_: nullcontext())


@pytest.mark.parametrize("seed", SEEDS)
def test_every_week_has_the_bytes_of_a_run_from_nothing(tmp_path, monkeypatch, request, seed):
    """A week has one change, since others could hide a page that it fails to have written again."""
    if seed % (ROUND * 2):
        request.getfixturevalue("without_answers")
    chance, project = random.Random(seed), tmp_path / "weekly"
    collection, kinds = Collection(chance), random.Random(seed // ROUND).sample(CHANGES, len(CHANGES))
    collection.save(project)
    before = refreshed(project, monkeypatch)
    for kind in kinds[seed % ROUND :: ROUND]:
        collection.change(kind)
        collection.save(project)
        if chance.random() < 0.2:  # the catalogue gets a version ahead of the site
            monkeypatch.setenv("BIBGRAPH_CACHE", str(project / "cache"))
            assert run("build", "--force", cwd=project).returncode in (0, 1)
            assert run("export", "--format", "ris", cwd=project).returncode == 0
            collection.change(chance.choice(CHANGES))
            collection.save(project)
        written, anew = times(project / "site"), from_nothing(project, tmp_path / "anew", monkeypatch)
        now = refreshed(project, monkeypatch)
        assert differing(now, anew) == [], kind
        touched = {file for file, time in times(project / "site").items() if written.get(file) != time}
        assert touched == {file for file, content in now["site"].items() if before["site"].get(file) != content}
        before = now


def test_only_the_pages_that_show_a_changed_work_are_made_again(tmp_path, monkeypatch, without_answers):
    journal = {"ISSN": ["0028-0836"], "container_title": ["Kites"]}
    (tmp_path / "bibgraph.toml").write_text('base = "https://data.example.edu/"\nsite = "site"\n')
    others = [crossref("b", reference=[{"key": "1", "DOI": "10.5555/a"}]), crossref("c", **journal), crossref("d")]
    write_lines(tmp_path / "records/works.jsonl", [crossref("a", **journal), *others])
    refreshed(tmp_path, monkeypatch)
    write_lines(tmp_path / "records/works.jsonl", [crossref("a", title=["New"], **journal), *others])
    with patch.object(write, "_write_path", wraps=write._write_path) as made:
        refreshed(tmp_path, monkeypatch)
    versioned = {path for (_, _, path, versions, *_), _ in made.call_args_list if versions}
    assert versioned == {"work/10.5555/a/", "work/10.5555/b/", "venue/issn/0028-0836/"}


def test_pages_follow_the_ties_between_versions_as_they_come_and_go(tmp_path, monkeypatch, without_answers):
    project = tmp_path / "weekly"
    project.mkdir()
    (project / "bibgraph.toml").write_text('base = "https://data.example.edu/"\nsite = "site"\ncorrections = "c.csv"\n')
    untie, renamed = "untie,10.5555/preprint,10.5555/article", {"container-title": ["Kite Letters"]}
    weeks = [
        ([preprint()], "", None),
        ([preprint(), article()], "", ("Journal of Kites, 2021, 10.5555/article, the version that counts", "2020")),
        ([preprint(year=2021), article(**renamed)], "", ("Kite Letters, 2021", "2021, 10.5555/preprint<")),
        ([preprint(year=2021, license=OPEN), article(**renamed)], "", ("Kite Letters", "preprint, best open version")),
        ([preprint(year=2019, license=OPEN), article(**renamed)], "", ("Kite Letters", "2019, 10.5555/preprint")),
        ([preprint(), article()], untie, None),
        ([preprint(), article()], "", ("10.5555/article", "10.5555/preprint")),
        ([preprint()], "", None),
    ]
    for records, correction, shown in weeks:
        write_lines(project / "records/works.jsonl", [*records, crossref("other")])
        (project / "c.csv").write_text(f"action,work,value\n{correction}\n")
        anew, now = from_nothing(project, tmp_path / "anew", monkeypatch), refreshed(project, monkeypatch)
        assert differing(now, anew) == []
        for name, text in zip(("preprint", "article"), shown or [None], strict=False):
            page = (project / f"site/work/10.5555/{name}/index.html").read_text()
            section = page.partition('<section id="versions">')[2].partition("</section>")[0]
            assert text in section if text else not section


@pytest.mark.parametrize("moment", range(1, 42, 1 if os.environ.get("BIBGRAPH_SOAK") else 20))
def test_the_refresh_after_a_killed_one_is_right(tmp_path, monkeypatch, moment):
    """It is killed as it opens a database, or at a rename. tests/faults holds that each folder stays whole."""
    project, collection = tmp_path / "weekly", Collection(random.Random(moment))
    collection.save(project)
    refreshed(project, monkeypatch)
    collection.change("added")
    collection.save(project)
    script = AT_A_RENAME.replace('event == "os.rename"', 'event in ("os.rename", "os.link", "sqlite3.connect")')
    command = [sys.executable, "-c", script, str(moment), str(signal.SIGKILL.value), "refresh", "--force"]
    assert subprocess.run(command, cwd=project, capture_output=True, timeout=300).returncode == -signal.SIGKILL
    collection.change("removed")
    collection.save(project)
    now = refreshed(project, monkeypatch)
    assert differing(now, from_nothing(project, tmp_path / "anew", monkeypatch)) == []


def test_a_week_with_no_change_touches_nothing_and_an_edited_page_is_mended(tmp_path, monkeypatch):
    Collection(random.Random(0)).save(tmp_path)
    whole = refreshed(tmp_path, monkeypatch)
    written = times(tmp_path / "site")
    assert refreshed(tmp_path, monkeypatch) == whole and times(tmp_path / "site") == written
    (tmp_path / "site/work/10.5555/w0/index.html").write_text("edited")
    (tmp_path / "site/work/10.5555/w1/index.ttl").unlink()
    for memos in (tmp_path / "cache").rglob("site.json"):
        memos.write_bytes(memos.read_bytes()[:-9])
    assert refreshed(tmp_path, monkeypatch) == whole
