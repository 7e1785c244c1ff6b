import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

from benchmarks.generate import write
from tests.support import BIBGRAPH, crossref, run, spawn, write_lines


@pytest.mark.process
def test_long_work_shows_progress_on_a_terminal_and_none_in_a_pipe(tmp_path):
    command, (ours, theirs), shown = (
        ["build", write(tmp_path / "in.jsonl", 1500), "-o", tmp_path / "out"],
        pty.openpty(),
        b"",
    )
    with subprocess.Popen(
        [*BIBGRAPH, *command],
        stderr=theirs,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "120", "TTY_INTERACTIVE": "1"},
    ):
        os.close(theirs)
        with suppress(OSError):  # how a terminal says that its other end has closed
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    assert b"Writing and checking" in shown and b"works/s" in shown and b"0:00:0" in shown
    assert "works/s" not in run(*command).stderr


@pytest.mark.process
def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "bibgraph", "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded and not loaded & {"rdflib", "pyshacl", "msgspec", "rich", "httpx", "jinja2", "pyoxigraph"}


@pytest.mark.process
def test_a_reader_that_has_seen_enough_gets_no_error(examples):
    with subprocess.Popen(
        [*BIBGRAPH, "export", "-d", examples.folder, "-f", "nt"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.process
def test_a_terminal_that_is_not_utf8_still_gets_its_table(tmp_path):
    run("build", write_lines(tmp_path / "in.jsonl", [crossref(title=["Größe"])]), cwd=tmp_path)
    assert (
        "Gr\\xf6\\xdfe" in spawn("query", "works", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    )


def test_many_warnings_of_one_kind_do_not_hide_another(tmp_path):
    records = [*(crossref(f"a{n}", title=None) for n in range(12)), crossref("z", ISSN=["1234-5678"])]
    path = write_lines(tmp_path / "in.jsonl", records)
    path.write_text(path.read_text() + '{"DOI": \n')
    lines = [line for line in run("build", path, cwd=tmp_path).stderr.splitlines() if "in.jsonl" in line]
    assert [line.partition(":")[0] for line in lines] == ["error", "warning", "warning"]
    assert "has no title" in lines[1] and lines[1].endswith("(and 11 more of this kind)") and "1234-5678" in lines[2]


def test_a_column_of_long_values_stays_in_line_in_a_pipe(examples):
    lines = run("query", "work", "-p", "doi=10.1145/3468044.3468053", "-d", examples.folder).stdout.splitlines()
    assert lines[0].index("author") == lines[2].index("Martin Svedin")
