"""An institution's harvest: within the services' limits, as fast as they allow, and costing what changed."""

import itertools
import threading
from pathlib import Path

import pytest

import bibgraph
from bibgraph.config.project import Services, Source
from bibgraph.harvest.run import harvest
from bibgraph.system.progress import no_progress
from tests.harvest.services import HANG_UP
from tests.harvest.test_harvest import INSTITUTION, JOURNAL, ROR, in_journal, ours, saved
from tests.support import crossref, run

LISTED = 'name = "listed"\ndoi-file = "dois.txt"'
NEXT_WEEK = {"indexed": {"date-time": "2026-01-08T00:00:00Z"}}


def data_sets(services, count):
    dois = [f"10.5555/data{number:04}" for number in range(count)]
    services.records["datacite"] = [{"id": doi, "type": "dois", "attributes": {"doi": doi}} for doi in dois]
    Path("dois.txt").write_text("\n".join(dois))
    return dois


def hold(services, works):
    """Each way of harvesting finds these."""
    services.records["crossref"] = works
    services.records["openalex"] = [ours(number, doi=work["DOI"]) for number, work in enumerate(works, 1)]
    Path("dois.txt").write_text("\n".join(work["DOI"] for work in works))
    services.requests, services.sent = [], 0


def fetched_whole(services):
    filters = [r.query["filter"] for r in services.asked("crossref") if r.path == "works" and "select" not in r.query]
    return sorted(part.removeprefix("doi:") for filter in filters for part in filter.split(","))


def test_datacite_is_asked_in_batches_with_the_address(services, harvesting):
    data_sets(services, 600)
    harvesting(LISTED)
    assert saved() == services.records["datacite"]
    assert len(services.asked("datacite")) < 10 and len(services.requests) < 30
    assert {request.query["mailto"] for request in services.asked("datacite")} == {"library@example.org"}


@pytest.mark.process
def test_single_requests_stay_within_datacites_limit(services, harvesting, clock):
    dois = data_sets(services, 600)
    services.fault = lambda request: (400, {}, b"no") if request.path == "dois" else None
    addresses = {name: f"{services.address}/{name}" for name in services.records}
    harvest([Source(name="data", dois=tuple(dois))], Services(retries=0, **addresses), no_progress)
    assert saved() == services.records["datacite"] and 300 < clock.now < 420


def test_a_limit_that_others_have_spent_is_waited_out(services, harvesting, clock):
    data_sets(services, 3)
    services.fault = lambda request: (429, {}, b"") if request.service == "datacite" and clock.now < 299 else None
    harvesting(LISTED, retries=1)
    assert len(saved()) == 3


def test_crossref_gets_as_many_requests_at_once_as_it_grants_and_no_more(services, harvesting):
    hold(services, in_journal(280))
    services.at_once, services.rate = 3, 3
    together, inside, counts = threading.Barrier(3, timeout=20), [], []

    def meet(request):
        inside.append(request)
        counts.append(len(inside))
        if len(services.requests) > 1:
            together.wait()
        inside.remove(request)

    services.fault = meet
    harvesting(LISTED)
    assert max(counts) == 3 and saved() == sorted(in_journal(280), key=lambda work: work["DOI"])
    assert services.clock.now >= (len(services.requests) - 1) / 3


def test_a_fault_in_one_of_several_requests_stops_the_harvest_which_then_goes_on(services, harvesting):
    hold(services, in_journal(280))
    services.at_once = 3
    services.fault = lambda request: HANG_UP if "doi:10.5555/250" in request.query["filter"] else None
    with pytest.raises(bibgraph.BibgraphError, match="after 40 records"):
        harvesting(LISTED, retries=1)
    services.fault = lambda request: None
    assert harvesting(LISTED)[0].resumed and len(saved()) == 280


@pytest.mark.parametrize("source", [JOURNAL, INSTITUTION, LISTED])
def test_a_second_harvest_fetches_what_changed_and_has_the_bytes_of_a_first(services, harvesting, source):
    works = in_journal(130)
    hold(services, works)
    harvesting(source)
    works[5] |= NEXT_WEEK | {"title": ["Corrected"]}
    works[6] |= {"is-referenced-by-count": 3}
    hold(services, [*works[1:], crossref("new", ISSN=["0028-0836"])])
    (result,) = harvesting(source)
    assert fetched_whole(services) == ["10.5555/5", "10.5555/6", "10.5555/new"]
    second = result.path.read_bytes()
    result.path.unlink()
    harvesting(source)
    assert result.path.read_bytes() == second


def test_a_listed_doi_that_crossref_no_longer_has_is_named_and_keeps_its_record(services, harvesting):
    hold(services, in_journal(3))
    harvesting(LISTED)
    del services.records["crossref"][1]
    assert harvesting(LISTED)[0].not_found == ["10.5555/1"] and len(saved()) == 3


def test_a_damaged_last_harvest_is_not_trusted(services, harvesting):
    hold(services, in_journal(50))
    (result,) = harvesting(LISTED)
    whole = result.path.read_bytes()
    result.path.write_bytes(whole[:-6])
    services.requests = []
    harvesting(LISTED)
    assert len(fetched_whole(services)) == 50 and result.path.read_bytes() == whole


def test_refused_stamps_cost_lists_and_not_single_requests(services, harvesting):
    hold(services, in_journal(50))
    harvesting(LISTED)
    services.fault = lambda request: (400, {}, b"no") if "select" in request.query else None
    harvesting(LISTED)
    assert len(saved()) == 50 and {request.path for request in services.requests} == {"works"}


def test_a_changed_work_that_cannot_be_fetched_is_not_dropped(services, harvesting):
    hold(services, in_journal(5))
    harvesting(JOURNAL)
    services.records["crossref"][0] |= NEXT_WEEK
    services.fault = lambda request: (
        None if "cursor" in request.query else (400 if request.path == "works" else 404, {}, b"")
    )
    with pytest.raises(bibgraph.BibgraphError, match="after 4 of 5 works"):
        harvesting(JOURNAL)
    assert saved() == in_journal(5)


def test_an_interrupted_second_search_goes_on(services, harvesting):
    hold(services, in_journal(1100))
    harvesting(JOURNAL)
    services.records["crossref"][1050] |= NEXT_WEEK
    faults = itertools.chain([None, HANG_UP], itertools.repeat(None))
    services.fault = lambda request: next(faults)
    with pytest.raises(bibgraph.BibgraphError, match="after 1,000 records"):
        harvesting(JOURNAL)
    assert harvesting(JOURNAL)[0].resumed and saved() == services.records["crossref"]


def test_a_source_can_ask_for_all_of_openalex(services, harvesting):
    services.records["openalex"] = [ours(1), ours(2, is_xpac=True)]
    assert harvesting(INSTITUTION)[0].records == 1
    assert harvesting(INSTITUTION + '\ncorpus = "all"')[0].records == 2
    assert "Saved 2 records" in run("harvest", "--ror", ROR, "--corpus", "all").stderr
