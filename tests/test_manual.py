"""The manual's offline commands run and print what it shows, and it leaves nothing out."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bibgraph
from bibgraph import limits
from bibgraph.config.project import Project, load_project
from bibgraph.corrections.file import FIELDS
from bibgraph.model.facets import FACTS
from bibgraph.sources.flat import record
from bibgraph.sources.known_formats import NAMES
from tests.generated import current
from tests.support import EXAMPLES, ROOT, report_of, run

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text()
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
TUTORIAL = "docs/tutorial.md"
# These install, wait for ever or need another machine. The server's own tests make the same requests.
LEFT_OUT = """
make() { :; }; pip() { :; }; git() { :; }; curl() { :; }; source() { :; }
bibgraph() { if [ "$1" = serve ]; then command bibgraph "$@" --help; else command bibgraph "$@"; fi; }
"""
NEXT_STEP = "--- next step ---"
ENVIRONMENT = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "PYTHONUNBUFFERED": "1"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def steps(page):
    """Each command with the output that the page shows for it. A block of `sh` is one step, and shows none."""
    for language, text in re.findall(r"^```(sh|console)\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL):
        if language == "sh":
            yield text, "…"
        else:
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                yield command, shown


def fits(shown, printed):
    """… stands for any text, and on a line of its own for any number of lines."""
    pattern = re.escape(shown).replace(re.escape("…\n"), "(?:.*\n)?").replace("…", ".*")
    return re.fullmatch(pattern, printed, re.DOTALL)


def output_of(command, folder):
    environment = os.environ | ENVIRONMENT
    done = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0, done.stdout.decode()
    return done.stdout.decode()


def follow(page, folder):
    """Runs the page's commands in one shell, as a reader would."""
    script = LEFT_OUT + f"\necho '{NEXT_STEP}'\n".join(command for command, _ in steps(page))
    outputs = output_of(["bash", "-ec", script], folder).split(f"{NEXT_STEP}\n")
    for (command, shown), printed in zip(steps(page), outputs, strict=True):
        assert fits(shown, printed), f"$ {command}\n{printed}"


@pytest.fixture(scope="module")
def tutorial_project(tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    shutil.copytree(EXAMPLES, clone / "examples")
    shutil.copytree(ROOT / "demo", clone / "demo")
    follow(TUTORIAL, clone)
    return clone / "library"


@pytest.mark.process
def test_the_tutorial_ends_with_a_report_and_a_site(tutorial_project):
    assert "RIKEN Center for Computational Science" in (tutorial_project / "report.html").read_text()
    assert "PERKS" in (tutorial_project / "site/person/staff/peng-chen/index.html").read_text()
    turtle = "".join((tutorial_project / "output" / name).read_text() for name in ("works.ttl", "links.ttl"))
    published = {line.rstrip(" ;.,") for line in turtle.splitlines()}
    assert {line.rstrip(" ;.,") for line in "".join(blocks(TUTORIAL, "turtle")).splitlines()} - published == set()


@pytest.mark.process
@pytest.mark.parametrize("page", [page for page in PAGES if page.count("/") == 2 and any(steps(page))])
def test_a_pages_commands_run_in_the_tutorials_project(page, tutorial_project, tmp_path):
    follow(page, shutil.copytree(tutorial_project, tmp_path / "library"))


@pytest.mark.process
def test_the_python_example_runs(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "records")
    (example,) = blocks("docs/reference/api.md", "python")
    assert "Martin Svedin" in output_of([sys.executable, "-c", example], tmp_path)


def test_the_readme_shows_a_real_answer():
    *_, (typed, shown) = steps("README.md")
    assert run(*typed.split()[1:], "-d", ROOT / "output").stdout == shown


def test_the_sample_corrections_and_authorities_are_understood(tmp_path):
    sheets = {}
    for page, name in (("docs/how-to/correct.md", "corrections"), ("docs/reference/sheets.md", "authorities")):
        sheets[name] = tmp_path / f"{name}.csv"
        sheets[name].write_text("\n".join(dict.fromkeys("".join(blocks(page, "csv")).splitlines())))
    sheets |= {name: ROOT / "demo" / f"{name}.csv" for name in ("staff", "units")}
    assert bibgraph.build(EXAMPLES, tmp_path / "output", jobs=1, **sheets).works == 5


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "toml")])
def test_the_sample_settings_are_understood(page, tmp_path):
    for text in blocks(page, "toml"):
        (tmp_path / "bibgraph.toml").write_text(text)
        assert load_project(tmp_path / "bibgraph.toml") != Project()


@pytest.mark.parametrize("page", [page for page in PAGES if "<!-- generated:" in PAGES[page]])
def test_generated_tables_are_current(page):
    assert current(PAGES[page]) == PAGES[page], "run `make docs`"


def test_what_no_table_generates_is_documented():
    report = report_of(ROOT / "output")
    names = {
        "sheets": FIELDS,
        "queries": FACTS,
        "api": bibgraph.__all__,
        "inputs": [*NAMES, *record.FIELDS],
        "files": [*report, *(name for name in report["files"] if "/" not in name)],
    }
    for page, expected in names.items():
        assert [name for name in expected if not re.search(rf"`{name}[`(]", PAGES[f"docs/reference/{page}.md"])] == []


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
        [cell] = re.findall(rf"^\| {row}[^|]*\|([^|]*)", PAGES["docs/reference/limits.md"], re.MULTILINE)
        value = getattr(limits, name)
        assert re.search(rf" {words.format(value, megabytes=value // limits.MEGABYTE)},? ", cell), name


def links(page):
    """The path that each link leads to, with its anchor."""
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        yield os.path.normpath(Path(page).parent / target) if target else page, anchor


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert (ROOT / target).exists(), target
        headings = re.findall("^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
        assert not anchor or anchor in anchors, f"{target}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {target for target, _ in links("README.md")} == {"README.md"}
