"""`bibgraph review`: what the first answers do for recall, and how soon its pages come."""

import html
import os
import re
import signal
import statistics
import subprocess
import time
from collections import Counter
from contextlib import chdir, closing
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from benchmarks import staff as generated
from benchmarks.linking import staff as college
from benchmarks.measure import BIBGRAPH, measure, table
from bibgraph.rdf.iris import DEFAULT_BASE
from bibgraph.web.review.questions import Answer, StaffQuestion
from bibgraph.web.review.state import ReviewState

_ITEMS = 30
_DECISIONS = 20  # in each queue


def review(scratch: Path, works: int) -> None:
    recall(scratch / "college")
    speed(large_project(scratch / "large", works))


def recall(project: Path) -> None:
    """One answer an item: the member whom most of its labels name, for those works. With no such label, reject."""
    if not (labelled := college.labelled_college()):
        return
    college.write_inputs(labelled, project, has_ids=False)
    (project / "bibgraph.toml").write_text('inputs = ["records.jsonl"]\n')
    measure([*BIBGRAPH, "build"], project)
    numbers = {row[college.PROFILE]: row["Employee No"] for row in labelled.staff}
    labels = {one.node: numbers.get(one.profile) for one in labelled.authorships}

    def scores(answers: int) -> list[str]:
        made = college.matches(project / "output", labelled.staff)
        _, precision, found = college.score(labelled.authorships, made, labelled.staff)
        return [str(answers), f"{len(made):,}", f"{precision:.3f}", f"{found:.3f}"]

    before = scores(0)
    with chdir(project), closing(ReviewState()) as desk:
        for question in list(desk.queues["staff"].questions.values())[:_ITEMS]:
            assert isinstance(question, StaffQuestion)
            whose = {
                work.page + work.author: labels.get(
                    f"{DEFAULT_BASE}{work.page}#author-{work.author.rpartition('#')[2]}"
                )
                for work in question.open_works(desk.decided)
            }
            member = next(iter(Counter(filter(None, whose.values())).most_common(1)), (None,))[0]
            ticked = [work for work, label in whose.items() if label == member]
            if ticked:
                desk.answer("staff", question.id, Answer(member or "", works=ticked), "")
        desk.apply().join()
        assert desk.rebuild and not desk.rebuild.error, desk.rebuild
    columns = ["Staff items answered", "Authorships linked", "Precision", "Recall"]
    table("One college by names alone, with answers simulated from its labels", columns, [before, scores(_ITEMS)])


def large_project(project: Path, works: int) -> Path:
    project.mkdir()
    (project / "bibgraph.toml").write_text(f'inputs = ["{generated.write_inputs(project, works).name}"]\n')
    measure([*BIBGRAPH, "build"], project)
    return project


def speed(project: Path) -> None:
    """A decision lasts from the key until the next question has arrived."""
    rows, opener = [], build_opener(ProxyHandler({}))

    def fetch(address: str, form: list[tuple[str, str]] | None = None) -> str:
        with opener.open(address, urlencode(form).encode() if form else None) as response:
            return str(response.read().decode())

    def decisions(link: str, queue: str) -> list[float]:
        page, seconds = fetch(link + queue), list[float]()
        while len(seconds) < _DECISIONS and (fields := re.findall(r'name="(item|work)" value="([^"]*)"', page)):
            choice = re.findall(r'name="choice" value="([^"]*)"', page)[-(len(seconds) % 2)]  # accept, or reject
            form = [(name, html.unescape(value)) for name, value in (*fields, ("choice", choice))]
            start = time.perf_counter()
            page = fetch(link + queue, form)
            seconds.append(time.perf_counter() - start)
        return seconds

    for run in ("First, with an empty cache", "Later"):
        start = time.perf_counter()
        command = [*BIBGRAPH, "review", "--no-open"]
        with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            try:
                assert process.stdout
                fetch(link := process.stdout.readline().decode().strip())
                opened, opening = time.perf_counter() - start, _processor_seconds(process.pid)
                seconds = [
                    one for queue in ("staff", "institutions", "funders", "unlisted") for one in decisions(link, queue)
                ]
                each = (_processor_seconds(process.pid) - opening) / len(seconds)
                while "true" in fetch(link + "status"):
                    time.sleep(1)
            finally:
                process.send_signal(signal.SIGINT)
        times = (statistics.median(seconds), max(seconds), each)
        rows.append([run, f"{opened:.1f}", f"{opening:.1f}", len(seconds), *(f"{one:.3f}" for one in times)])
    columns = ["Run", "Seconds to the first page", "Processor", "Decisions", "Median seconds", "Slowest", "Processor"]
    table("Review", columns, rows)


def _processor_seconds(pid: int) -> float:
    """Of the server alone, without the process that makes the catalogue meanwhile."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
