"""Weeks of changes give the same publication, site and answers as a run from an empty cache."""

import os
import random
import shutil

import pytest

from tests.support import crossref, openalex, run, snapshot, write_lines

pytestmark = pytest.mark.process

PROJECT = 'base = "https://data.example.edu/"\nsite = "site"\nanswers = true\n'
ORCIDS = ("0000-0002-1825-0097", "0000-0001-5109-3700", None, None)
ISSNS = ("0028-0836", "0264-3561", "2049-3630")


def some_record(chance, number):
    pick = chance.choice
    authors = [
        {
            "given": pick(["Ada", "A.", "Bo"]),
            "family": family,
            "affiliation": [{"name": pick(["Kite Lab", "Wind Lab"])}],
        }
        | ({"ORCID": orcid} if orcid else {})
        for family, orcid in chance.sample(list(zip(("Tester", "Sample", "Probe", "Trial"), ORCIDS, strict=True)), 2)
    ]
    return crossref(
        f"w{number}",
        title=[f"Kites in {pick(['rain', 'wind', 'snow'])}, part {number}"],
        author=authors,
        issued={"date-parts": [[chance.randint(2019, 2022)]]},
        ISSN=chance.sample(ISSNS, pick([1, 1, 1, 1, 2])),
        container_title=[pick(["Kites", "Kite Letters"])],
        volume=str(chance.randint(1, 3)),
        funder=[pick([{"name": "Our Council"}, {"name": "NSF", "DOI": "10.13039/100000001"}])],
        reference=[{"key": "1", "DOI": f"10.5555/w{chance.randrange(16)}"}],
        update_to=[{"DOI": f"10.5555/w{chance.randrange(16)}", "type": "retraction"}]
        if chance.random() < 0.1
        else None,
    )


def a_week_later(records, chance, week):
    """One work is changed, one added and one removed, and one without a DOI merges with another."""
    changed, removed, merged = chance.sample(sorted(number for number in records if isinstance(number, int)), 3)
    records[changed], records[12 + week] = some_record(chance, changed), some_record(chance, 12 + week)
    del records[removed]
    records[f"alone {week}"] = openalex(week + 1)
    if week:
        records[f"alone {week - 1}"] = openalex(week, doi=f"https://doi.org/10.5555/w{merged}")


def refreshed(project, records, monkeypatch):
    monkeypatch.setenv("BIBGRAPH_CACHE", str(project / "cache"))
    write_lines(project / "records/works.jsonl", records.values())
    done = run("refresh", "--force", cwd=project)
    assert done.returncode == 0, done.stderr
    return {name: snapshot(project / name) for name in ("output", "site")}


def times(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("seed", range(5 if os.environ.get("BIBGRAPH_SOAK") else 1))
def test_every_week_has_the_bytes_of_a_run_from_nothing(tmp_path, monkeypatch, seed):
    chance, project = random.Random(seed), tmp_path / "weekly"
    project.mkdir()
    (project / "bibgraph.toml").write_text(PROJECT)
    records = {number: some_record(chance, number) for number in range(12)}
    before = refreshed(project, records, monkeypatch)
    for week in range(4):
        a_week_later(records, chance, week)
        # The last publication is kept, since moved.ttl depends on it.
        fresh = shutil.copytree(project, tmp_path / f"week-{week}", ignore=shutil.ignore_patterns("cache", "site"))
        written = times(project / "site")
        now = refreshed(project, records, monkeypatch)
        anew = refreshed(fresh, records, monkeypatch)
        for name in now:
            assert [file for file in now[name] | anew[name] if now[name].get(file) != anew[name].get(file)] == []
        touched = {
            str(p.relative_to(project / "site"))
            for p, time in times(project / "site").items()
            if written.get(p) != time
        }
        assert touched == {file for file, content in now["site"].items() if before["site"].get(file) != content}
        before = now


def test_a_week_with_no_change_touches_nothing_and_an_edited_page_is_mended(tmp_path, monkeypatch):
    (tmp_path / "bibgraph.toml").write_text(PROJECT.replace("true", "false"))
    records = {number: crossref(f"w{number}") for number in range(3)}
    whole = refreshed(tmp_path, records, monkeypatch)
    written = times(tmp_path / "site")
    assert refreshed(tmp_path, records, monkeypatch) == whole and times(tmp_path / "site") == written
    (tmp_path / "site/work/10.5555/w0/index.html").write_text("edited")
    (tmp_path / "site/work/10.5555/w1/index.ttl").unlink()
    for memos in (tmp_path / "cache").rglob("site.json"):
        memos.write_bytes(memos.read_bytes()[:-9])
    assert refreshed(tmp_path, records, monkeypatch) == whole
