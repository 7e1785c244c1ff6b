import itertools
import json
from pathlib import Path

import pytest

import bibgraph
from tests.harvest.services import HANG_UP, HTML
from tests.support import crossref, openalex, read_lines, run, shared, snapshot

ROR = "https://ror.org/02twcfp32"
JOURNAL = 'name = "journal"\nissn = "00280836"'
INSTITUTION = f'name = "us"\nror = "{ROR}"'


def in_journal(count):
    return [crossref(number, ISSN=["0028-0836"]) for number in range(count)]


def ours(number, **fields):
    return openalex(number, authorships=[{"raw_author_name": "A Tester", "institutions": [{"ror": ROR}]}], **fields)


def saved():
    return read_lines(Path("records").glob("*.gz"))


@pytest.mark.lengthy
def test_a_walk_follows_encoded_cursors_and_repeats_its_filter(services, harvesting):
    services.records["crossref"] = [*in_journal(2100), crossref("other")]
    harvesting(JOURNAL + "\nfrom-year = 2020\nuntil-year = 2021")
    assert saved() == in_journal(2100)
    assert [request.query["cursor"] for request in services.requests] == ["*", "ab+c/1000==", "ab+c/2000=="]
    assert "cursor=ab%2Bc%2F1000%3D%3D" in services.requests[1].raw_query
    assert {(r.query["filter"], r.query["mailto"]) for r in services.requests} == {
        ("issn:0028-0836,from-pub-date:2020-01-01,until-pub-date:2021-12-31", "library@example.org")
    }
    assert sorted(snapshot(Path("records"))) == ["journal.harvest.jsonl.gz"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["--orcid", "https://orcid.org/0000-0002-1825-0097"],
        ["--funder", "100000001"],
        ["--filter", "type:report"],
        ["--issn", "0028-0836", "--from-year", "2021"],
    ],
)
def test_each_condition_finds_its_works(services, tmp_path, arguments):
    wanted = crossref(
        "a",
        type="report",
        ISSN=["0028-0836"],
        author=[{"ORCID": "0000-0002-1825-0097"}],
        funder=[{"DOI": "10.13039/100000001"}],
    )
    services.records["crossref"] = [wanted, crossref("b", ISSN=["0028-0836"], issued={"date-parts": [[2020]]})]
    services.write_project(tmp_path, [])
    assert run("harvest", *arguments, cwd=tmp_path).returncode == 0
    assert read_lines(tmp_path.glob("records/*.gz")) == [wanted]


def test_dois_go_to_crossref_then_datacite_and_the_missing_are_named(services, tmp_path):
    services.records["crossref"] = [crossref("a"), crossref("b,c"), crossref("x<1>#?"), crossref("prime")]
    services.records["datacite"] = [{"id": "10.5555/data", "type": "dois", "attributes": {"doi": "10.5555/data"}}]
    services.aliases = {"10.5555/alias": "10.5555/prime"}
    services.write_project(tmp_path, [])
    (tmp_path / "list.txt").write_text(
        "DOI\nhttps://doi.org/10.5555/A\n\n# odd ones\n10.5555/b,c\n10.5555/x<1>#?\n10.5555/alias\n", encoding="utf-16"
    )
    done = run("harvest", "10.5555/data", "10.5555/gone", "--doi-file", "list.txt", cwd=tmp_path)
    assert (done.returncode, done.stderr.splitlines()[0]) == (1, "Not found at Crossref or DataCite: 10.5555/gone")
    found = {record.get("DOI") or record["id"] for record in read_lines(tmp_path.glob("records/*.gz"))}
    assert found == {f"10.5555/{suffix}" for suffix in ("a", "b,c", "x<1>#?", "prime", "data")}
    assert [request.path for request in services.asked("datacite")] == ["dois", "dois/10.5555/gone"]


@pytest.mark.corpus
def test_an_institutions_real_works_are_found_in_openalex_and_completed_from_crossref(services, harvesting):
    in_crossref = read_lines([shared("corpus", "crossref", "commonmeta-py.jsonl.gz")])
    in_openalex = read_lines([shared("corpus", "openalex", "commonmeta-py.jsonl.gz")])[:250]
    for record in in_openalex:
        record["authorships"].append({"raw_author_name": "A Tester", "institutions": [{"ror": ROR}]})
    services.records |= {"crossref": in_crossref, "openalex": in_openalex}
    harvesting(INSTITUTION + '\ncorpus = "all"')
    dois = {(record["doi"] or "").removeprefix("https://doi.org/") for record in in_openalex}
    both = sorted(
        (record for record in in_crossref if record["DOI"].lower() in dois), key=lambda record: record["DOI"].lower()
    )
    assert both and saved() == in_openalex + both
    result = bibgraph.build("records", "output")
    assert (result.read, result.rejected) == (250 + len(both), 0) and result.merged >= len(both)


def test_the_rate_in_the_headers_is_kept(services, harvesting):
    services.rate, services.records["crossref"] = 8, in_journal(3001)
    harvesting(JOURNAL)
    gaps = [later.at - earlier.at for earlier, later in itertools.pairwise(services.requests)]
    assert len(gaps) == 3 and min(gaps) >= 1 / 8


def test_passing_faults_are_waited_out(services, harvesting, clock):
    services.records["crossref"] = in_journal(3)
    faults = iter([(502, {}, HTML), (429, {"Retry-After": 30}, b""), (200, {}, HTML), HANG_UP])
    services.fault = lambda request: next(faults, None)
    harvesting(JOURNAL, retries=4)
    assert (len(saved()), clock.waits) == (3, pytest.approx([1, 30, 4, 8]))


@pytest.mark.parametrize(
    ("headers", "body"), [({"Retry-After": 1}, b""), ({}, {"message": "Rate limit exceeded: 100 requests per second."})]
)
def test_openalexs_limit_for_one_second_is_waited_out(services, harvesting, clock, headers, body):
    services.records["openalex"] = [ours(1)]
    faults = iter([(429, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 43200, **headers}, body)])
    services.fault = lambda request: next(faults, None)
    harvesting(INSTITUTION, retries=1)
    assert saved() == [ours(1)] and max(clock.waits) == pytest.approx(1)


@pytest.mark.parametrize("source", [JOURNAL, INSTITUTION, 'name = "list"\ndois = ["10.5555/0", "10.5555/data"]'])
def test_an_empty_answer_deletes_nothing(services, harvesting, source):
    data = {"id": "10.5555/data", "type": "dois", "attributes": {"doi": "10.5555/data"}}
    services.records |= {"crossref": in_journal(2), "openalex": [ours(1, doi="10.5555/0")], "datacite": [data]}
    harvesting(source)
    before = saved()
    services.records |= {"crossref": [], "openalex": [], "datacite": []}
    done = run("harvest")
    assert done.returncode == 1 and "did not give 2 records" in done.stderr and saved() == before


def test_a_work_that_a_shifting_list_skips_is_kept(services, harvesting):
    services.records["openalex"] = [ours(number) for number in range(1, 1002)]
    harvesting(INSTITUTION)
    services.records["openalex"][500] = ours(1)
    (result,) = harvesting(INSTITUTION)
    assert (result.records, result.kept) == (1001, 1) and saved()[-1] == ours(501)


def test_a_spent_budget_stops_at_once_and_the_next_run_goes_on(services, harvesting, clock):
    services.records["openalex"] = [ours(number) for number in range(1, 251)]
    spent = (429, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 7200}, b"")
    services.fault = lambda request: spent if request.query["cursor"] == "ab+c/200==" else None
    with pytest.raises(
        bibgraph.BibgraphError, match=r"after 200 records: today's OpenAlex budget is spent.* 2\.0 hours"
    ):
        harvesting(INSTITUTION, retries=3)
    assert clock.now < 1 and saved() == []
    with Path("records/.bibgraph-harvest/us.jsonl.gz").open("ab") as cut_short:
        cut_short.write(b"\x1f\x8b half a page")
    services.fault, services.requests = lambda request: None, []
    (result,) = harvesting(INSTITUTION)
    assert result.resumed and services.requests[0].query["cursor"] == "ab+c/200=="
    assert saved() == services.records["openalex"]


@pytest.mark.parametrize("change", [{"cursor": "expired"}, {"saved_at": 0}, {"records": 7}])
def test_a_walk_that_cannot_be_resumed_starts_again(services, harvesting, change):
    services.records["openalex"] = [ours(number) for number in range(1, 151)]
    services.fault = lambda request: HANG_UP if request.query["cursor"] != "*" else None
    with pytest.raises(bibgraph.BibgraphError, match="goes on from there"):
        harvesting(INSTITUTION)
    checkpoint = Path("records/.bibgraph-harvest/us.json")
    checkpoint.write_text(json.dumps(json.loads(checkpoint.read_text()) | change))
    services.fault = lambda request: None
    assert not harvesting(INSTITUTION)[0].resumed
    assert saved() == services.records["openalex"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, {}, {"meta": {"count": 150, "next_cursor": None}, "results": []}), "ended the list after 100 of 150"),
        ((200, {}, {"meta": {"count": 0, "next_cursor": None}, "results": []}), "ended the list after 100 of 150"),
        (
            (200, {}, {"meta": {"count": 150, "next_cursor": "again"}, "results": [ours(1)]}),
            "ended the list after 100 of 150",
        ),
        ((200, {}, {"error": "oops"}), "no list of works"),
        ((503, {}, HTML), "503: 502 Bad Gateway nginx"),
    ],
)
def test_an_incomplete_walk_replaces_nothing_not_even_another_sources_file(services, harvesting, reply, message):
    services.records |= {"crossref": in_journal(2), "openalex": [ours(number) for number in range(1, 151)]}
    harvesting(JOURNAL, INSTITUTION)
    before = saved()
    services.records["crossref"] = in_journal(3)
    services.fault = lambda request: reply if request.service == "openalex" and request.query["cursor"] != "*" else None
    with pytest.raises(bibgraph.BibgraphError, match=message):
        harvesting(JOURNAL, INSTITUTION)
    assert saved() == before


@pytest.mark.parametrize("reply", [(400, {}, b"no"), (404, {}, b"no"), None])
def test_a_look_up_that_is_refused_or_finds_nothing_is_no_complete_harvest(services, harvesting, reply):
    services.records["openalex"] = [ours(number, doi=f"10.5555/{number}") for number in range(1, 51)]
    services.fault = lambda request: reply if request.service == "crossref" else None
    with pytest.raises(bibgraph.BibgraphError, match="Crossref"):
        harvesting(INSTITUTION)
    assert saved() == []


def test_a_key_goes_in_a_header_to_its_own_service_and_nowhere_else(services, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENALEX_API_KEY", "s3cret-key")
    services.records["openalex"] = [ours(number, doi="10.5555/a") for number in range(1, 151)]
    services.write_project(tmp_path, [INSTITUTION])
    services.fault = lambda request: (
        (401, {}, b"bad key s3cret-key") if request.query.get("cursor", "*") != "*" else None
    )
    failed = run("harvest", cwd=tmp_path)
    assert failed.returncode == 2 and "check OPENALEX_API_KEY" in failed.stderr and "s3cret" not in failed.stderr
    assert not any(b"s3cret" in content for content in snapshot(tmp_path).values())
    services.fault = lambda request: None
    assert run("harvest", cwd=tmp_path).returncode == 0
    carrying = {(request.service, request.headers["Authorization"]) for request in services.requests}
    assert carrying == {("openalex", "Bearer s3cret-key"), ("crossref", None), ("datacite", None)}
    assert not any("s3cret" in request.raw_query for request in services.requests)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('orcid = "0000-0002-1825-0098"', "valid checksum"),
        ('ror = "05gq02978"', "05gq02978 is not a ROR id with a valid checksum"),
        ('dois = ["10.5555/a"]', "needs a name"),
        ('name = "x"\ndois = ["10.5555/a"]\nfrom-year = 2020', "takes no condition"),
        ("from-year = 2020", "needs DOIs"),
        (f'ror = "{ROR}"\nservice = "crossref"', "searched in OpenAlex"),
        ('issn = "0028-0836"\nservice = "crossref"\ncorpus = "all"', "only OpenAlex"),
        ('name = "../x"\nissn = "0028-0836"', "only letters"),
        ('name = "x"\nfilter = "colour:red"', "400.*colour"),
    ],
)
def test_a_source_that_makes_no_sense_is_refused(services, harvesting, source, message):
    services.records["crossref"] = in_journal(1)
    with pytest.raises(bibgraph.BibgraphError, match=message):
        harvesting(source)
