"""The manual's offline commands run, and it leaves nothing out."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

import bibgraph
from bibgraph import limits
from bibgraph.cli import bibgraph as command_line
from bibgraph.config import project
from bibgraph.corrections.file import FIELDS
from tests.generated import current
from tests.support import EXAMPLES, ROOT, run

PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
# These install, wait for ever or need another machine. The server's own tests make the same requests.
LEFT_OUT = """
make() { :; }; pip() { :; }; git() { :; }; curl() { :; }; source() { :; }
bibgraph() { if [ "$1" = serve ]; then command bibgraph "$@" --help; else command bibgraph "$@"; fi; }
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


@pytest.mark.process
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh") or blocks(page, "python")])
def test_a_pages_commands_run(page, tmp_path):
    for name, source in {
        "examples": EXAMPLES,
        "records": EXAMPLES,
        "output": ROOT / "output",
        "demo": ROOT / "demo",
    }.items():
        shutil.copytree(source, tmp_path / name)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command in (
        ["bash", "-ec", LEFT_OUT + "".join(blocks(page, "sh"))],
        [sys.executable, "-c", "".join(blocks(page, "python"))],
    ):
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES)
def test_generated_tables_are_current(page):
    assert current(PAGES[page]) == PAGES[page], "run `make docs`"


def test_every_command_flag_query_setting_and_name_is_documented():
    assert set(re.findall(r"generated: command-(\w+)", PAGES["commands.md"])) == set(command_line.commands)
    assert "generated: queries" in PAGES["queries.md"]
    tables = (project.Project, project.Dataset, project.Services, project.Source, project.NamedInput)
    settings = {field.encode_name for table in tables for field in msgspec.structs.fields(table)}
    assert [
        name for name in settings if not re.search(rf"`\[*{name}\]*`", PAGES["refreshing.md"] + PAGES["harvesting.md"])
    ] == []
    assert [name for name in FIELDS if f"`{name}`" not in PAGES["corrections.md"]] == []
    assert [name for name in bibgraph.__all__ if f"`{name}" not in PAGES["api.md"]] == []


STATED_LIMITS = {
    "RECORD_BYTES": ("One record", "{megabytes} MB"),
    "FIELD_CHARACTERS": ("One text field", "{:,} characters"),
    "NESTING": ("Nesting", "{} levels"),
    "XML_ELEMENTS": ("Elements in", "{:,} elements"),
    "MARC_RECORD_BYTES": ("One binary MARC", "{:,} bytes"),
    "PARQUET_RATIO": ("Parquet's", "{:,} times"),
    "EXPANSION_RATIO": ("Expansion", "{} times"),
    "EXPANSION_ALLOWANCE": ("Expansion", "past {megabytes} MB"),
    "SHEET_ROWS": ("A sheet", "{:,} rows"),
    "SHEET_COLUMNS": ("A sheet", "{:,} columns"),
    "SHEET_CELLS": ("A sheet", "{:,} cells"),
    "WORKBOOK_PART_BYTES": ("A workbook's", "{megabytes} MB"),
    "ROWS_ABOVE_HEADER": ("Rows above", "{}"),
    "DOI_CHARACTERS": ("A DOI", "{:,} characters after"),
    "ADDRESS_CHARACTERS": ("A DOI", "prefix; {:,} characters"),
}


def test_every_limit_is_stated_in_its_own_row():
    numbers = {name for name, value in vars(limits).items() if isinstance(value, int)}
    assert numbers - {"MEGABYTE", "HEADER_ROWS"} == set(STATED_LIMITS)
    for name, (row, words) in STATED_LIMITS.items():
        [cell] = re.findall(rf"^\| {row}[^|]*\|([^|]*)", PAGES["limits.md"], re.MULTILINE)
        value = getattr(limits, name)
        assert re.search(rf" {words.format(value, megabytes=value // limits.MEGABYTE)},? ", cell), name


def test_the_readme_shows_real_turtle_and_a_real_answer():
    turtle = "".join((ROOT / "output" / name).read_text() for name in ("works.ttl", "links.ttl"))
    published = {line.rstrip(" ;.,") for line in turtle.splitlines()}
    assert {line.rstrip(" ;.,") for line in blocks("README.md", "turtle")[0].splitlines()} - published == set()
    typed, _, shown = blocks("README.md", "console")[0].partition("\n")
    assert run(*typed.split()[2:], "-d", ROOT / "output").stdout == shown


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        assert (ROOT / ("" if page == "README.md" else "docs") / target).exists(), target
        headings = re.findall("^#+ (.*)", PAGES.get(Path(target).name or page, ""), re.MULTILINE)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
        ], anchor
