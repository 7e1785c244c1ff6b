"""What a project keeps through a careless build or a lost folder."""

import shutil

import pytest

from tests.addresses.weeks import TITLE, Weeks, article, page
from tests.support import crossref, report_of, run, snapshot, write_lines

COPY = ".bibgraph-last-publication"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bibgraph.toml").write_text("")
    return Weeks(tmp_path)


def publish(project, records, *command):
    write_lines(project.place / "records" / "in.jsonl", records)
    return run(*(command or ["build"]), "--jobs", 1)


def move_a_work(project):
    publish(project, [article(TITLE.replace("thermal", "thermla"))])
    (old,) = project.works()
    publish(project, [article()])
    return old


@pytest.mark.lengthy
def test_a_build_that_would_lose_over_a_tenth_needs_force(project):
    records = [crossref(number) for number in range(20)]
    assert publish(project, records).returncode == publish(project, records[:18]).returncode == 0
    before, refused = snapshot(project.output), publish(project, records[:2])
    assert refused.returncode == 2 and "16 of 18 works would vanish" in refused.stderr and "--force" in refused.stderr
    assert snapshot(project.output) == before
    shutil.rmtree(project.output)
    assert publish(project, records[:2]).returncode == 2 and not project.output.exists()
    assert publish(project, records[:2], "build", "--force").returncode == 0
    assert report_of(project.output)["works"] == 2


@pytest.mark.parametrize("lost", ["*", "moved.ttl", "works.ttl", "report.json"])
@pytest.mark.lengthy
def test_addresses_outlive_a_lost_output_and_cache(project, monkeypatch, tmp_path_factory, lost):
    first = move_a_work(project)
    (second,) = project.works()
    for path in project.output.glob(lost):
        path.unlink()
    monkeypatch.setenv("BIBGRAPH_CACHE", str(tmp_path_factory.mktemp("cache")))
    done = publish(project, [article(DOI="10.5555/pots")], "refresh")
    assert done.returncode == 0 and f"taken from {COPY}" in done.stderr and "1 moved" in done.stdout
    assert project.moved() == dict.fromkeys([first, second], "https://doi.org/10.5555/pots")
    assert snapshot(project.place / COPY) == snapshot(project.output) | {".gitignore": b"*\n"}


@pytest.mark.lengthy
def test_with_only_the_site_left_the_build_stops_and_force_keeps_its_addresses(project):
    old = move_a_work(project)
    (project.place / "site").mkdir()
    shutil.copy(project.output / "moved.ttl", "site")
    for folder in (project.output, COPY):
        shutil.rmtree(folder)
    refused = publish(project, [article()])
    assert refused.returncode == 2 and "site/moved.ttl shows that there was one" in refused.stderr
    assert publish(project, [article()], "build", "--force").returncode == 0
    assert project.moved() == {old: project.works()[0]}


def test_a_file_of_the_users_own_is_not_taken_for_part_of_a_lost_publication(project):
    publish(project, [article()])
    for path in project.output.iterdir():
        path.unlink()
    (project.output / "works.ttl").write_text("mine")
    assert publish(project, [article()]).returncode == 2
    assert snapshot(project.output) == {"works.ttl": b"mine"}


@pytest.mark.lengthy
def test_a_site_keeps_its_redirects_from_a_publication_that_was_built_without_them(weeks, monkeypatch):
    monkeypatch.chdir(weeks.place)
    weeks.build(article())
    (old,) = weeks.works()
    weeks.build(article(DOI="10.5555/pots"))
    assert run("site", "--jobs", 1).returncode == 0
    shutil.rmtree(weeks.output)
    weeks.build(article(DOI="10.5555/pots"))
    refused = run("site", "--jobs", 1)
    assert refused.returncode == 2 and "copy site/moved.ttl into output" in refused.stderr
    shutil.copy("site/moved.ttl", weeks.output)
    weeks.build(article(DOI="10.5555/pots"))
    assert run("site", "--jobs", 1).returncode == 0
    assert "10.5555/pots" in (weeks.place / "site" / page(old) / "index.html").read_text()
