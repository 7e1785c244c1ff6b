"""The servers that these tests start on loopback, and reading what they send."""

import os
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import psutil
from pyoxigraph import RdfFormat, parse, serialize

from bibgraph.catalogue.making import catalogue_folder
from bibgraph.publication.folder import Publication
from bibgraph.sparql.store import query_store
from bibgraph.system.progress import no_progress
from tests.support import BIBGRAPH, wait_until

ORCID = "0000-0002-1825-0097"
# The readers strip well-formed tags. These are tags only to a browser, so they reach the page.
HOSTILE_TITLE = '</script x><script/x>window.hit=1</script x> <!-- "quoted" {{ 7*7 }}'
SUB_BASE = "https://example.org/bib/"
# Endless in little memory. A plain cross product would meet the memory limit before the time limit.
RUNAWAY = """SELECT * { ?a ?b ?c FILTER EXISTS { ?d ?e ?f FILTER EXISTS { ?g ?h ?i
    FILTER(CONCAT(STR(?c), STR(?f), STR(?i)) = "never") } } }"""
_WITH_LIMITS = """
import sys
from pathlib import Path
from bibgraph.web.server.app import serve
from bibgraph.web.server.negotiation import Limits
say = lambda text: print(text, file=sys.stderr, flush=True)
serve(Path(sys.argv[1]), "127.0.0.1", 0, limits=Limits(**{limits!r}), tell=say, ready=say)
"""


@dataclass
class Server:
    url: str
    process: psutil.Popen
    client: httpx.Client
    log: Path

    def get(self, path, accept="*/*", **params):
        return self.client.get(path, params=params or None, headers={"Accept": accept})

    def ask(self, query, accept="*/*"):
        return self.client.post("sparql", data={"query": query}, headers={"Accept": accept})

    def busy_workers(self):
        """Those that have worked for longer than starting up takes."""
        try:
            return [child for child in self.process.children() if child.cpu_times().user > 1]
        except psutil.NoSuchProcess:
            return []


@contextmanager
def serving(folder, *options, **limits):
    """The real command; or, for limits that no option sets, the function that it calls."""
    command = [*BIBGRAPH, "serve", "-d", folder, "--port", "0", *options]
    if limits:
        command = [sys.executable, "-c", _WITH_LIMITS.format(limits=limits), folder]
    with tempfile.NamedTemporaryFile() as errors:
        log, process = Path(errors.name), psutil.Popen(list(map(str, command)), stderr=errors)
        try:
            wait_until(lambda: "http://" in log.read_text() or process.poll() is not None)
            found = re.search(r"http://\S+/", log.read_text())
            assert found, log.read_text()
            with httpx.Client(base_url=found[0], timeout=120, trust_env=False) as client:
                yield Server(found[0], process, client, log)
        finally:
            if process.poll() is None:
                process.terminate()
            try:
                process.wait(60)
            except (subprocess.TimeoutExpired, psutil.TimeoutExpired):
                process.kill()
                raise
        assert "Traceback" not in log.read_text() and "a fault in bibgraph" not in log.read_text(), log.read_text()


@contextmanager
def static_host(folder):
    """Gives its address, and the paths that it was asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as host:
        threading.Thread(target=partial(host.serve_forever, 0.02), daemon=True).start()
        yield f"http://127.0.0.1:{host.server_port}/", asked
        host.shutdown()


def statements(content, media_type="text/turtle"):
    """A document's triples, as N-Triples lines."""
    triples = parse(content, RdfFormat.from_media_type(media_type))
    return set(serialize(triples, format=RdfFormat.N_TRIPLES).decode().splitlines())


def html_of(site, path):
    return (site / path / "index.html").read_text(encoding="utf-8")


def text_of(html):
    """The words of a page's main part."""
    main = html.partition("<main")[2].partition(">")[2].partition("</main>")[0]
    return " ".join(unescape(re.sub(r"<[^>]*>", "", re.sub(r"</(p|li|dd|dt|td|th)>", " ", main))).split())


def links_of(html):
    return [unescape(link) for link in re.findall(r' (?:href|src|action)="([^"]*)"', html)]


def spoil_cache(folder):
    """Damage a publication's page catalogue and query store in a way that neither sizes nor times show."""
    with Publication(folder) as publication:
        catalogue, store = catalogue_folder(publication, no_progress), query_store(publication, no_progress)
    spoil([*catalogue.glob("*.sqlite"), *store.glob("*.sst")])


def spoil(files):
    assert files
    for path in files:
        state = path.stat()
        path.write_bytes(b"x" * state.st_size)
        os.utime(path, ns=(state.st_atime_ns, state.st_mtime_ns))
