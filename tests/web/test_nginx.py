"""The configurations in the manual, on a real nginx."""

import os
import re
import subprocess
from contextlib import contextmanager

import httpx
import pytest

from tests.support import ROOT, free_port, is_listening, program, wait_until
from tests.web.hosts import links_of

pytestmark = pytest.mark.process

STATIC, PROXY = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/how-to/publish.md").read_text(), re.DOTALL)
MAIN = "/bib/work/10.5555/main/"


@contextmanager
def nginx(configuration, folder):
    port = free_port()
    temporary = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    # As root, its workers would otherwise become a user who cannot read the test's folder.
    user = "user root;" if os.geteuid() == 0 else ""
    configuration = configuration.replace("listen 80;", f"listen 127.0.0.1:{port};")
    (folder / "nginx.conf").write_text(
        f"{user} daemon off; pid {folder}/pid; events {{}} http {{ access_log off; {temporary}\n{configuration} }}"
    )
    process = subprocess.Popen([program("nginx"), "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"])
    try:
        wait_until(lambda: is_listening(port) or process.poll() is not None)
        with httpx.Client(
            base_url=f"http://127.0.0.1:{port}", follow_redirects=True, trust_env=False, timeout=120
        ) as client:
            yield client
    finally:
        process.terminate()
        process.wait()


def test_nginx_negotiates_on_the_static_site(published, tmp_path):
    with nginx(STATIC.replace("/srv/www", str(published.site.parent)), tmp_path) as client:
        for accept, media_type, file in (
            ("text/html,application/xml;q=0.9,*/*;q=0.8", "text/html", "index.html"),
            ("*/*", "text/html", "index.html"),
            ("application/rdf+xml, text/turtle", "text/turtle", "index.ttl"),
            ("application/ld+json, text/turtle;q=0.9, */*;q=0.1", "application/ld+json", "index.jsonld"),
        ):
            reply = client.get(MAIN, headers={"Accept": accept})
            assert reply.headers["content-type"].startswith(media_type) and reply.headers["vary"] == "Accept"
            assert reply.content == (published.site / "work/10.5555/main" / file).read_bytes()
        assert "void:Dataset" in client.get("/.well-known/void", headers={"Accept": "text/turtle"}).text
        assert client.get("/bib/.bibgraph-site").status_code == 404
        missing = client.get("/bib/work/10.5555/nothing/")
        assert missing.status_code == 404 and "Page not found" in missing.text
        assert client.get(links_of(missing.text)[0]).headers["content-type"] == "text/css"


def test_serve_works_behind_nginx_under_a_sub_path(server, tmp_path):
    with nginx(PROXY.replace("http://127.0.0.1:8000/", server.url), tmp_path) as client:
        reply = client.get(MAIN[:-1])
        assert reply.url.path == MAIN and "Kite: a scheduler" in reply.text
        assert client.get(reply.url.join(links_of(reply.text)[0])).url.path == "/bib/static/site.css"
        assert client.get("/bib/sparql", params={"query": "ASK {} #" + "x" * 30_000}).json()["boolean"] is True
        assert "void:Dataset" in client.get("/.well-known/void", headers={"Accept": "text/turtle"}).text
