"""A reader that goes away, as with `| head`, changes no outcome."""

import os
import subprocess

import pytest

from tests.support import BIBGRAPH, crossref, run, write_lines

pytestmark = pytest.mark.process

EVERY_NAME_IS_WRONG = """@prefix sh: <http://www.w3.org/ns/shacl#> .
<urn:x:s> a sh:NodeShape ; sh:targetSubjectsOf <https://schema.org/name> ; sh:nodeKind sh:Literal ."""


def unread(*args, cwd):
    """The exit code when nobody reads either stream."""
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        return subprocess.run([*BIBGRAPH, *map(str, args)], cwd=cwd, stdout=pipe, stderr=pipe).returncode


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("streams")
    write_lines(folder / "good.jsonl", [crossref(number) for number in range(150)])
    write_lines(folder / "bad.jsonl", [crossref(), {"what": "?"}])
    (folder / "rule.ttl").write_text(EVERY_NAME_IS_WRONG)
    assert run("build", "good.jsonl", "-j", 1, cwd=folder).returncode == 0
    return folder


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("validate output --shapes rule.ttl", 1),
        ("build bad.jsonl -o other", 1),
        ("build missing.jsonl", 2),
        ("build --no-such-flag", 2),
        ("query works", 0),
        ("export -f nt", 0),
        ("--help", 0),
    ],
)
def test_the_exit_code_is_the_same_when_nobody_reads(folder, command, code):
    assert unread(*command.split(), cwd=folder) == code


def test_a_refresh_that_nobody_reads_still_writes_the_site(tmp_path):
    write_lines(tmp_path / "records" / "in.jsonl", [crossref()])
    (tmp_path / "bibgraph.toml").write_text('site = "site"')
    assert unread("refresh", cwd=tmp_path) == 0
    assert (tmp_path / "site/work/10.5555/a/index.html").exists()


def test_streams_that_are_closed_from_the_start(folder):
    command = ["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *BIBGRAPH, "validate", "output", "--shapes", "rule.ttl"]
    assert subprocess.run(command, cwd=folder).returncode == 1


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="this system has no device that is always full")
def test_an_answer_that_cannot_be_written_is_an_error(folder):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*BIBGRAPH, "query", "--list"], cwd=folder, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"Error: No space left on device\n")
