import re
import tomllib

import pytest

from bibgraph.config.project import load_project
from tests.support import crossref, report_of, run, snapshot, write_lines


@pytest.mark.lengthy
def test_init_starts_a_project_that_builds_and_never_overwrites_one(tmp_path):
    assert run("init", "--base", "https://data.example/lod", cwd=tmp_path).returncode == 0
    write_lines(tmp_path / "records" / "a.jsonl", [crossref()])
    assert [run(*command, cwd=tmp_path).returncode for command in (["build"], ["validate"], ["refresh"])] == [0, 0, 0]
    assert report_of(tmp_path / "output")["base"] == "https://data.example/lod/"
    before = snapshot(tmp_path)
    assert run("init", cwd=tmp_path).returncode == 2 and snapshot(tmp_path) == before


def test_every_setting_that_init_shows_in_a_comment_is_valid(tmp_path):
    run("init", tmp_path)
    path = tmp_path / "bibgraph.toml"
    path.write_text(re.sub(r"^# (?=[\w-]+ = |\[\[)", "", path.read_text(), flags=re.MULTILINE))
    assert load_project(path).sources[0].from_year == tomllib.loads(path.read_text())["sources"][0]["from-year"]


@pytest.mark.lengthy
def test_every_command_reads_the_project_and_flags_win(tmp_path):
    (tmp_path / "bibgraph.toml").write_text(
        'inputs = "mine"\noutput = "public"\ngzip = true\nqueries = ["q"]\n[dataset]\ntitle = "Ours"'
    )
    write_lines(tmp_path / "mine" / "a.jsonl", [crossref()])
    (tmp_path / "q").mkdir()
    (tmp_path / "q" / "any.rq").write_text("ASK { ?s ?p ?o }")
    run("build", cwd=tmp_path)
    assert (tmp_path / "public" / "works.ttl.gz").exists() and '"Ours"' in (
        tmp_path / "public" / "dataset.ttl"
    ).read_text()
    assert "true" in run("query", "any", cwd=tmp_path).stdout
    assert "Work a" in run("export", "-f", "ntriples", cwd=tmp_path).stdout
    run("build", "-o", "other", "--no-gzip", "--title", "Theirs", cwd=tmp_path)
    assert (tmp_path / "other" / "works.ttl").exists() and '"Theirs"' in (
        tmp_path / "other" / "dataset.ttl"
    ).read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('bsae = "x"', "did you mean base?"),
        ("[[sources]]\nfrom_year = 1", "did you mean from-year?"),
        ('[dataset]\nbase = "x"', "belongs above the first table"),
        ("gzip = 1", "gzip"),
        ("format = 2", "in format 2"),
        ("base =", "cannot be read as TOML"),
    ],
)
def test_a_slip_in_the_project_file_is_named(tmp_path, text, message):
    (tmp_path / "bibgraph.toml").write_text(text)
    done = run("build", cwd=tmp_path)
    assert done.returncode == 2 and message in done.stderr
