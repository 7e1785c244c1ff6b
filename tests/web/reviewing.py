"""A small project with a doubt for every queue, and `bibgraph review` running in it."""

import csv
import re
import signal
import subprocess
from contextlib import contextmanager

from tests.link.records import BROWN, KTH, author
from tests.support import BIBGRAPH, crossref, run, write_lines

HOME = "University of Exampleton"
HOSTILE = '=HYPERLINK("x")<img src=x onerror=window.hit=1>'
TITLE = "Measuring the lift of box kites in gusty coastal winds"
STAFF = "id,given,family\n7001,Ada,Tester\n7002,Alan,Tester\n7003,Zoë,Weißberg\n"


def paper(suffix, *authors, **fields):
    return crossref(suffix, author=list(authors), **fields)


def journal(name, issn=None, **more):
    return {"container_title": [name], "ISSN": issn and [issn]} | more


RECORDS = [
    paper("ada", author("Ada Tester", HOME), author("Bo Friend")),
    paper("alan", author("Alan Tester", HOME), author("Bo Friend")),
    *(paper(f"initial{n}", author("A. Tester", HOME), author("Bo Friend")) for n in range(3)),
    paper("unplaced", author("Z. Weißberg")),
    paper("student", author("Sam Student", HOME)),
    paper("known", author("Cy Other", ("Department of Kites", BROWN)), **journal("Kites", "0264-3561", member="1")),
    *(paper(f"unit{n}", author("Di Other", "Department of Kites"), **journal("Kites")) for n in range(2)),
    paper("hostile", author("Ed Other", HOSTILE), title=[HOSTILE], funder=[{"name": "Fondation Été"}]),
    paper("twin1", author("Fay Other"), title=["Tails and their drag"], volume="1"),
    paper("twin2", author("Fay Other"), title=["Tails and their drag"], volume="2"),
    paper("preprint", author("Gus Other"), title=[TITLE], type="posted-content", subtype="preprint"),
    paper("article", author("Gus Other"), title=[f"{TITLE}: a field study"], **journal("Winds", "2049-3630")),
]


def new_project(folder):
    write_lines(folder / "records" / "records.jsonl", RECORDS)
    (folder / "bibgraph.toml").write_text('inputs = ["records"]\n')
    (folder / "staff.csv").write_text(STAFF, encoding="utf-8")
    (folder / "units.csv").write_text(f"id,name,parent,ror\nU,{HOME},,{KTH}\nSAIL,Sail Loft,U,\n")
    assert run("build", cwd=folder).returncode == 0
    return folder


def saved(path, *columns):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(file)]


@contextmanager
def reviewing(folder):
    """Gives the link."""
    command = [*BIBGRAPH, "review", "--no-open", "--jobs", "1"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{32}/", link), process.stderr.read()
            yield link
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0 and "Traceback" not in process.stderr.read()
