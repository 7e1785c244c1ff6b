from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import pytest
from playwright.sync_api import expect, sync_playwright

import bibgraph
from bibgraph.sparql import evaluate
from bibgraph.system.workers import local_executor
from bibgraph.web.site.write import write_site
from tests.support import EXAMPLES, crossref, openalex, program, write_lines
from tests.web.hosts import HOSTILE_TITLE, ORCID, SUB_BASE, serving, static_host
from tests.web.tabs import tab

expect.set_options(timeout=60_000)
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync"]
CARBERRY = {"given": "Josiah", "family": "Carberry", "ORCID": f"https://orcid.org/{ORCID}"}
JOURNAL = {"container_title": ["Journal of Psychoceramics"], "volume": "5", "issue": "11"}
RECORDS = [
    crossref(
        "main",
        title=["Kite:"],
        subtitle=["a scheduler"],
        author=[
            {"given": "Zoë", "family": "Weißberg", "affiliation": [{"name": "Example Institute"}]},
            CARBERRY
            | {"affiliation": [{"id": [{"id": "https://ror.org/05gq02987", "id-type": "ROR"}], "name": "Brown"}]},
            {"name": "Example Consortium"},
        ],
        ISSN=["0264-3561", "2049-3630"],
        issn_type=[{"type": "print", "value": "0264-3561"}, {"type": "electronic", "value": "2049-3630"}],
        page="12-19",
        publisher="Example Press",
        issued={"date-parts": [[1999, 3]]},
        funder=[{"DOI": "10.13039/100000001", "name": "National Science Foundation", "award": ["AB-123"]}],
        license=[
            {
                "URL": "http://creativecommons.org/licenses/by/4.0/",
                "content-version": "vor",
                "start": {"date-parts": [[1999, 3, 1]]},
            }
        ],
        link=[{"URL": "https://example.com/kite.pdf", "content-type": "application/pdf"}],
        reference=[
            {"key": "1", "DOI": "10.5555/withdrawn"},
            {"key": "2", "DOI": "10.5555/elsewhere"},
            {"key": "3", "unstructured": "A letter, 1901"},
        ],
        **JOURNAL,
    ),
    crossref("withdrawn", title=["Cold pots"], author=[CARBERRY], ISSN=["2049-3630"], **JOURNAL),
    crossref("notice", update_to=[{"DOI": "10.5555/withdrawn", "type": "retraction"}]),
    crossref(
        "../../up",
        title=[HOSTILE_TITLE],
        author=[{"given": "=1+1", "family": '"><img src=x onerror=window.hit=1>'}],
        resource={"primary": {"URL": "javascript:window.hit=1"}},
        link=[{"URL": "javascript:window.hit=1", "content-type": "text/html"}],
        relation={"references": [{"id-type": "uri", "id": "javascript:window.hit=1"}]},
    ),
    crossref("grant", type="grant", title=["A grant for pots"]),
    crossref("bare", title=None, issued=None),
    crossref("kanji", title=["並列計算の研究"]),
    openalex(7, doi="https://doi.org/10.5555/notice"),
    openalex(8, title="Without a DOI", referenced_works=["https://openalex.org/W7", "https://openalex.org/W99"]),
    *(
        crossref(
            f"many{n}",
            title=[f"Glaze number {n}"],
            publisher="Busy Press",
            reference=[{"key": "1", "DOI": "10.5555/main"}],
        )
        for n in range(55)
    ),
]


@dataclass
class Published:
    folder: Path
    site: Path


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """The examples and RECORDS, under a base with a sub-path."""
    place = tmp_path_factory.mktemp("web")
    inputs = [EXAMPLES, write_lines(place / "records.jsonl", RECORDS)]
    about = {"title": "Pots & pans", "description": "Cracked pots.", "publisher": "Example Library"}
    licence = "https://creativecommons.org/publicdomain/zero/1.0/"
    assert bibgraph.build(inputs, place / "output", base=SUB_BASE, license=licence, **about).ok
    write_site(place / "output", place / "www" / "bib")
    return Published(place / "output", place / "www" / "bib")


@pytest.fixture(scope="module")
def small_sites_in_process():
    """For tests of what pages show, where starting a worker would take longer than the site.

    The fixture `published`, test_site_folder.py and test_weeks.py write theirs with real workers.
    """

    def executor(jobs):
        evaluate._opened.cache_clear()  # a new worker has no store open
        return local_executor(jobs)

    with (
        patch("bibgraph.web.site.write.WorkerPool", executor),
        patch("bibgraph.refresh.early_workers", lambda *_: nullcontext()),
    ):
        yield


@pytest.fixture(scope="session")
def server(published):
    with serving(published.folder) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET, "--disable-component-update"])


@pytest.fixture
def page(browser):
    with tab(browser) as opened:
        yield opened


@pytest.fixture(scope="module")
def site(published):
    with static_host(published.site.parent) as (url, _):
        yield url + "bib/"
