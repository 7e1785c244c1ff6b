"""The server under load, and a harvest of it."""

import http.client
import json
import random
import re
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.measure import BIBGRAPH, table

CLIENTS = 20
TIME_LIMIT = 5
LOAD_SECONDS = 8
# Endless in little memory. A plain cross product would meet the memory limit before the time limit.
RUNAWAY = """SELECT * { ?a ?b ?c FILTER EXISTS { ?d ?e ?f FILTER EXISTS { ?g ?h ?i
    FILTER(CONCAT(STR(?c), STR(?f), STR(?i)) = "never") } } }"""
SAMPLE = """SELECT ?page ?work {
    ?work <http://prismstandard.org/namespaces/basic/2.0/doi> ?doi ; <https://schema.org/mainEntityOfPage> ?page
} LIMIT 2000"""

Call = tuple[str, str]  # a path and its Accept header


@contextmanager
def _serving(publication: Path) -> Iterator[int]:
    """Gives the port."""
    command = [*BIBGRAPH, "serve", "-d", str(publication), "--port", "0", "--timeout", str(TIME_LIMIT)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            line = process.stderr.readline()
            if not (address := re.search(r"http://127\.0\.0\.1:([0-9]+)/", line)):
                raise SystemExit(f"bibgraph serve failed: {line}")
            yield int(address[1])
        finally:
            process.terminate()


def oai(publication: Path) -> None:
    """A whole harvest of each list. Then its first and last page are asked for in turns, so that they fare alike."""
    lists = [("ListRecords", "oai_dc"), ("ListRecords", "oai_openaire"), ("ListIdentifiers", "oai_dc")]
    with _serving(publication) as port, closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as link:

        def ask(**arguments: str) -> tuple[float, bytes]:
            started = time.perf_counter()
            while (reply := _get(link, ("/oai?" + urlencode(arguments), "*/*")))[0] == 503:
                pass
            if reply[0] != 200 or b"<error" in reply[1]:
                raise SystemExit(f"/oai failed: {reply[1][:1000]!r}")
            return time.perf_counter() - started, reply[1]

        first_reply, rows = ask(verb="Identify")[0], []
        for verb, prefix in lists:
            first = last = {"verb": verb, "metadataPrefix": prefix}
            seconds, records = 0.0, 0
            while True:
                taken, page = ask(**last)
                seconds, records = seconds + taken, records + page.count(b"<header")
                if not (token := re.search(rb">([^<>]+)</resumptionToken>", page)):
                    break
                last = {"verb": verb, "resumptionToken": token[1].decode()}
            turns = [(ask(**first)[0], ask(**last)[0]) for _ in range(21)]
            of_first, of_last = (1000 * statistics.median(times) for times in zip(*turns, strict=True))
            figures = f"{records:,}", f"{seconds:.1f}", f"{of_first:.0f}", f"{of_last:.0f}", f"{of_last / of_first:.2f}"
            rows.append([f"{verb}, {prefix}", *figures])
    table(
        f"OAI-PMH: the very first request waits {first_reply:.1f} s for the datestamps",
        ("List", "Records", "Whole harvest (s)", "First page (ms)", "Last page (ms)", "Last / first"),
        rows,
    )


def serve(publication: Path) -> None:
    """The clients share the machine's cores with the server."""
    with _serving(publication) as port:
        base = json.loads((publication / "report.json").read_bytes())["base"]
        rows = json.loads(_once(port, SAMPLE)[1])["results"]["bindings"]
        pages = ["/" + row["page"]["value"].removeprefix(base) for row in rows]
        look_ups = ["/sparql?" + urlencode({"query": f"SELECT * {{ <{r['work']['value']}> ?p ?o }}"}) for r in rows]
        loads = {
            "Work pages as HTML": [(page, "text/html") for page in pages],
            "Work pages as Turtle": [(page, "text/turtle") for page in pages],
            "SPARQL look-ups": [(path, "*/*") for path in look_ups],
        }
        results = [[name, *_load(port, calls)] for name, calls in loads.items()]
    table(
        f"Server: {CLIENTS} clients for {LOAD_SECONDS} s, while a runaway query meets a limit of {TIME_LIMIT} s",
        ("Requests", "A second", "Median (ms)", "99th percentile (ms)", "Errors", "The runaway query"),
        results,
    )


def _load(port: int, calls: Sequence[Call]) -> list[object]:
    with ThreadPoolExecutor(CLIENTS + 1) as threads:
        started = time.perf_counter()
        runaway = threads.submit(lambda: (_once(port, RUNAWAY)[0], time.perf_counter() - started))
        clients = [threads.submit(_client, port, calls, seed, started + LOAD_SECONDS) for seed in range(CLIENTS)]
        replies = [reply for client in clients for reply in client.result()]
        seconds = time.perf_counter() - started
    times = [1000 * taken for is_good, taken in replies if is_good]
    status, stopped = runaway.result()
    return [
        f"{len(times) / seconds:,.0f}",
        f"{statistics.median(times):,.0f}",
        f"{statistics.quantiles(times, n=100)[-1]:,.0f}",
        len(replies) - len(times),
        f"{status} after {stopped:.1f} s",
    ]


def _client(port: int, calls: Sequence[Call], seed: int, until: float) -> list[tuple[bool, float]]:
    choose, replies = random.Random(seed).choice, []
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as link:
        while (started := time.perf_counter()) < until:
            try:
                is_good = _get(link, choose(calls))[0] == 200
            except (OSError, http.client.HTTPException):
                is_good = False
                link.close()
            replies.append((is_good, time.perf_counter() - started))
    return replies


def _once(port: int, query: str) -> tuple[int, bytes]:
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as link:
        return _get(link, ("/sparql?" + urlencode({"query": query}), "*/*"))


def _get(link: http.client.HTTPConnection, call: Call) -> tuple[int, bytes]:
    link.request("GET", call[0], headers={"Accept": call[1]})
    reply = link.getresponse()
    return reply.status, reply.read()
