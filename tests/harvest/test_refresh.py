import json
import shutil
from pathlib import Path

import pyoxigraph
import pytest

from bibgraph.web.site.write import SiteResult
from tests.harvest.services import HANG_UP
from tests.support import DATA_FILES, EXAMPLES, crossref, openalex, run, snapshot, write_lines

ROR = "https://ror.org/02twcfp32"
PLACE = [{"raw_author_name": "A Tester", "institutions": [{"ror": ROR}]}]
SEED = json.loads((EXAMPLES / "crossref-gpu-lineage.json").read_text())["message"]


def add(services, number, record):
    services.records["crossref"].append(record)
    services.records["openalex"].append(
        openalex(number, doi=record["DOI"], title=record["title"][0], authorships=PLACE)
    )


def store_of(folder):
    store = pyoxigraph.Store()
    for name in DATA_FILES:
        store.load(path=folder / name)
    return store


@pytest.mark.process
def test_three_weeks_in_the_life_of_a_library(services, tmp_path):
    project = tmp_path / "project"
    assert run("init", project).returncode == 0
    services.write_project(project, [f'ror = "{ROR}"'], 'base = "https://data.example/"\nsite = "site"')
    add(services, 1, SEED)
    for number in range(2, 131):
        add(services, number, crossref(number, is_referenced_by_count=1, author=[{"given": "A", "family": "Tester"}]))

    first = run("refresh", cwd=project)
    assert first.returncode == 0 and "Published 130 works" in first.stderr and "first publication" in first.stdout
    week_one = shutil.copytree(project / "output", tmp_path / "week-one")

    records = services.records["crossref"]
    records[1] |= {"title": ["A better title"], "indexed": {"date-time": "2026-01-07T00:00:00Z"}}
    records[3] |= {"is-referenced-by-count": 2, "indexed": {"date-time": "2026-01-08T00:00:00Z"}}
    add(services, 131, crossref("notice", update_to=[{"DOI": "10.5555/3", "type": "retraction"}]))
    with (project / "corrections.csv").open("a", encoding="utf-8") as corrections:
        corrections.write("set,10.5555/5,orcid,A Tester,0000-0002-1825-0097,a sample id\n")
    second = run("refresh", cwd=project)
    assert second.returncode == 0
    assert "1 added, 0 removed, 3 changed, 1 newly retracted" in second.stdout
    assert 'title: "Work 2" -> "A better title"' in second.stdout and "10.5555/4" not in second.stdout
    assert "A better title" in (project / "site/work/10.5555/2/index.html").read_text()
    store = store_of(week_one)
    store.update(run("diff", week_one, "output", "--format", "sparql", cwd=project).stdout)
    assert set(store) == set(store_of(project / "output")) != set(store_of(week_one))

    week_two = {name: snapshot(project / name) for name in ("output", "site")}
    add(services, 132, crossref("late"))
    services.fault = lambda request: HANG_UP if request.query.get("cursor", "*") != "*" else None
    third = run("refresh", cwd=project)
    assert third.returncode == 2 and "The old publication stays" in third.stderr and "--force" in third.stderr
    assert {name: snapshot(project / name) for name in week_two} == week_two

    services.fault = lambda request: None
    fourth = run("refresh", cwd=project)
    assert fourth.returncode == 0 and "going on from an earlier run" in fourth.stderr
    assert "1 added, 0 removed, 0 changed, 0 newly retracted" in fourth.stdout
    assert "0000-0002-1825-0097" in run("query", "work", "-p", "doi=10.5555/5", cwd=project).stdout


@pytest.mark.lengthy
def test_a_tenth_of_the_works_may_vanish_but_no_more_unless_forced(services, tmp_path):
    services.write_project(tmp_path, ['issn = "0028-0836"'])

    def refresh(works, *flags):
        services.records["crossref"] = [crossref(number, ISSN=["0028-0836"]) for number in range(works)]
        return run("refresh", *flags, cwd=tmp_path)

    assert (refresh(20).returncode, refresh(18).returncode) == (0, 0)
    before, refused = snapshot(tmp_path / "output"), refresh(16)
    assert refused.returncode == 2 and "2 of 18 works would vanish" in refused.stderr and "--force" in refused.stderr
    assert snapshot(tmp_path / "output") == before
    assert "2 removed" in refresh(16, "--force").stdout
    services.fault = lambda request: HANG_UP
    forced = refresh(1, "--force")
    assert forced.returncode == 1 and "Published 16 works" in forced.stderr


@pytest.mark.lengthy
def test_what_is_harvested_is_built_and_a_dropped_sources_file_is_named(services, tmp_path):
    services.records["crossref"] = [crossref("a"), crossref("b")]
    for name in "ab":
        services.write_project(tmp_path, [f'name = "{name}"\ndois = ["10.5555/{name}"]'], f'inputs = ["{EXAMPLES}"]')
        done = run("refresh", cwd=tmp_path)
    assert "Published 7 works" in done.stderr and "a.harvest.jsonl.gz is from no source" in done.stderr


def test_the_sites_notices_are_passed_on(tmp_path, monkeypatch):
    write_lines(tmp_path / "records" / "in.jsonl", [crossref()])
    (tmp_path / "bibgraph.toml").write_text('site = "site"')
    written = SiteResult(Path("site"), 1, "https://example.org/", ("an answer is too large",), 100)
    monkeypatch.setattr("bibgraph.refresh.write_site", lambda *_, **__: written)
    assert "Note: an answer is too large." in run("refresh", cwd=tmp_path).stderr


def test_a_publication_that_was_edited_is_replaced_only_by_force(tmp_path):
    write_lines(tmp_path / "records" / "in.jsonl", [crossref()])
    (tmp_path / "bibgraph.toml").write_text("")
    run("refresh", cwd=tmp_path)
    with (tmp_path / "output" / "works.ttl").open("a") as works:
        works.write("# mine\n")
    refused = run("refresh", cwd=tmp_path)
    assert refused.returncode == 2 and "was edited after it was built" in refused.stderr and "--force" in refused.stderr
    assert "cannot be listed" in run("refresh", "--force", cwd=tmp_path).stdout
    assert "# mine" not in (tmp_path / "output" / "works.ttl").read_text()
