import csv
import gzip
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from bibgraph.errors import BibgraphError
from tests.harvest.repository import deletion, field, header, thesis
from tests.harvest.services import HANG_UP, HTML
from tests.support import BIBGRAPH, SCHEMA, graph_of, problems_of, report_of, run, shared, snapshot

FILE = Path("records/r.harvest.xml.gz")


@pytest.fixture
def repository(services):
    services.repository.records = [thesis(number) for number in range(1, 6)]
    return services.repository


@pytest.fixture
def source(services):
    return f'name = "r"\noai = "{services.address}/oai/request/?verb=Identify"\n'


def titles():
    return [title.text for title in ElementTree.parse(gzip.open(FILE)).iterfind(".//{*}title")]


def asked(services, verb):
    return [request.query for request in services.requests if request.query["verb"] == verb]


def second_page_gets(services, *replies):
    waiting = list(replies)
    services.fault = lambda request: waiting.pop(0) if waiting and "resumptionToken" in request.query else None


@pytest.mark.parametrize(
    ("deletions", "more", "is_unannounced"),
    [("persistent", "", False), ("persistent", 'set = "theses"', True), ("transient", "", True), ("no", "", True)],
)
@pytest.mark.lengthy
def test_the_next_harvest_asks_for_changes_and_gives_the_bytes_of_a_first(
    services, repository, harvesting, source, deletions, more, is_unannounced
):
    repository.deletions = deletions
    assert harvesting(source + more)[0].records == 5
    repository.today, services.requests[:] = "2026-01-12", []
    removed = [] if is_unannounced else [deletion(2, "2026-01-08")]
    repository.records[:2] = [thesis(6, "2026-01-09"), thesis(1, "2026-01-04", "Mended"), *removed]
    assert harvesting(source + more)[0].records == 5
    assert titles() == ["Mended", "Thesis 3", "Thesis 4", "Thesis 5", "Thesis 6"]
    assert asked(services, "ListRecords")[0]["from"] == "2026-01-03"
    assert asked(services, "ListIdentifiers") and not asked(services, "GetRecord")
    second = FILE.read_bytes()
    FILE.unlink()
    repository.records.reverse()
    harvesting(source + more)
    assert FILE.read_bytes() == second
    repository.today = "2026-01-19"
    harvesting(source + more)
    harvesting(source + more)  # noRecordsMatch
    assert FILE.read_bytes() == second and asked(services, "ListRecords")[-1]["from"] == "2026-01-17"


@pytest.mark.parametrize("deletions", ["no", "persistent"])
def test_a_record_that_appears_with_an_old_stamp_is_fetched_alone(services, repository, harvesting, source, deletions):
    repository.deletions = deletions
    harvesting(source)
    repository.records.append(thesis(6, "2019-01-01"))
    harvesting(source)
    assert titles()[-1] == "Thesis 6" and len(asked(services, "GetRecord")) == 1


def test_a_repository_that_lists_no_identifiers_is_asked_for_all_records(services, repository, harvesting, source):
    services.fault = lambda request: repository.error("badVerb") if request.query["verb"] == "ListIdentifiers" else None
    harvesting(source)
    repository.records[0] = thesis(6, "2019-01-01")
    harvesting(source)
    assert titles() == [f"Thesis {number}" for number in range(2, 7)] and not asked(services, "GetRecord")


def test_a_short_list_is_noted_and_removes_only_what_is_really_gone(services, repository, harvesting, source):
    repository.deletions = "no"
    harvesting(source)
    del repository.records[0]
    cut = '<ListIdentifiers><resumptionToken completeListSize="4"/></ListIdentifiers>'
    services.fault = lambda request: repository.reply(cut) if request.query["verb"] == "ListIdentifiers" else None
    (result,) = harvesting(source)
    assert result.records == 4 and "up to 4 may be missing" in result.notes[0]


def test_records_that_a_list_skips_are_fetched(services, repository, harvesting, source):
    second_page_gets(services, repository.error("noRecordsMatch"))
    (result,) = harvesting(source)
    assert (result.records, result.notes) == (5, [])


@pytest.mark.parametrize("stated", ["YYYY-MM-DDThh:mm:ssZ", "YYYY-MM-DD"])
def test_seconds_are_sent_where_they_are_needed(services, repository, harvesting, source, stated):
    repository.granularity, repository.stated_granularity = "YYYY-MM-DDThh:mm:ssZ", stated
    harvesting(source)
    harvesting(source)
    assert asked(services, "ListRecords")[-1]["from"] == "2026-01-03T00:00:00Z"


def test_passing_faults_are_waited_out(services, repository, harvesting, source, clock):
    cut = repository.reply(f"<ListRecords>{thesis(3)}</ListRecords>")[2][:-12]
    second_page_gets(services, (503, {"Retry-After": 90}, b""), HANG_UP, (200, {}, HTML), (200, {}, cut))
    assert harvesting(source, retries=4)[0].records == 5 and 89 < max(clock.waits) < 91


@pytest.mark.parametrize("expires", [False, True])
def test_an_interrupted_harvest_goes_on_or_begins_again(services, repository, harvesting, source, expires):
    second_page_gets(services, None, HANG_UP)
    with pytest.raises(BibgraphError, match=r"stopped after 4 records.*goes on from there"):
        harvesting(source)
    assert not FILE.exists()
    repository.epoch, repository.today, services.requests[:] = int(expires), "2026-01-06", []
    (result,) = harvesting(source)
    assert (result.records, result.resumed) == (5, not expires)
    assert len(asked(services, "ListRecords")) == (4 if expires else 1)
    harvesting(source)
    assert asked(services, "ListRecords")[-1]["from"] == "2026-01-03"


def test_a_changed_file_or_setting_fetches_everything(services, repository, harvesting, source):
    harvesting(source)
    FILE.write_bytes(gzip.compress(b"<OAI-PMH/>"))
    assert harvesting(source)[0].records == 5
    (result,) = harvesting(source + 'set = "thesis"')
    assert (result.records, result.kept) == (5, 5) and "no record in the set thesis" in result.notes[0]
    services.requests.clear()
    harvesting(source + 'set = "thesis"')
    assert "from" not in asked(services, "ListRecords")[0] and len(titles()) == 5


@pytest.mark.parametrize("more", ["", 'set = "theses"'])
@pytest.mark.parametrize("body", ['<error code="noRecordsMatch"/>', "<{verb}></{verb}>"])
def test_an_empty_answer_deletes_nothing(services, repository, harvesting, source, more, body):
    harvesting(source + more)
    before = FILE.read_bytes()
    services.fault = lambda request: (
        repository.reply(body.format(**request.query)) if request.query["verb"].startswith("List") else None
    )
    done = run("harvest")
    assert done.returncode == 1 and "did not give 5 records" in done.stderr and FILE.read_bytes() == before


def test_a_list_of_no_stated_size_that_breaks_off_removes_only_what_is_really_gone(
    services, repository, harvesting, source
):
    harvesting(source)
    del repository.records[4]
    first = f"<ListIdentifiers>{header(1, '2026-01-01')}<resumptionToken>more</resumptionToken></ListIdentifiers>"
    pages = [repository.reply(first), repository.error("noRecordsMatch")]
    services.fault = lambda request: pages.pop(0) if request.query["verb"] == "ListIdentifiers" else None
    assert harvesting(source)[0].records == 4


def test_a_repository_can_delete_all_its_records(repository, harvesting, source):
    harvesting(source)
    repository.records = [deletion(number, "2026-01-05") for number in range(1, 6)]
    (result,) = harvesting(source)
    assert (result.records, result.kept) == (0, 0)


def test_a_broken_record_is_saved_for_the_build_to_set_aside(services, repository, harvesting, source):
    records = thesis(1, title="Zoë") + thesis(2, title="R & D") + thesis("3&4")
    page = repository.reply(f"<ListRecords>{records}</ListRecords>")[2].decode().replace("UTF-8", "ISO-8859-1")
    reply = (200, {}, page.encode("latin-1") + b"<br>Warning")
    services.fault = lambda request: reply if request.query["verb"] == "ListRecords" else None
    assert harvesting(source)[0].records == 3
    assert run("build").returncode == 1
    assert "Zoë" in set(map(str, graph_of(Path("output")).objects(None, SCHEMA.name)))
    assert sum("not valid XML" in problem["message"] for problem in problems_of(Path("output"))) == 2


def test_what_cannot_be_harvested_says_why(services, repository, harvesting, source):
    def refuses(message, settings=source):
        with pytest.raises(BibgraphError, match=re.escape(message)):
            harvesting(settings)

    refuses("cannotDisseminateFormat (Sorry); its metadata prefixes are oai_dc", source + 'metadata-prefix = "mods"')
    refuses("takes only a set and a metadata prefix", source + "from-year = 2020")
    refuses("needs oai", 'set = "theses"')
    refuses("is not an http or https address", 'oai = "/oai/request"')
    refuses("has set= in it", source.replace("verb=Identify", "set=theses"))
    second_page_gets(services, *[repository.error("badResumptionToken")] * 2)
    refuses("answered ListRecords with badResumptionToken")
    endless = repository.reply(f"<ListRecords>{thesis(1)}<resumptionToken>a</resumptionToken></ListRecords>")
    services.fault = lambda request: endless if request.query["verb"] == "ListRecords" else None
    refuses("tokens that bring nothing new")
    secure = services.address.replace("http:", "https:") + "/oai/request"
    services.fault = lambda request: (301, {"Location": f"{secure}?verb=Identify"}, b"")
    refuses(f"leads on to {secure}; if")
    services.fault = lambda request: (200, {}, HTML)
    refuses("not OAI-PMH: 502 Bad Gateway")
    assert not FILE.exists()


@pytest.mark.process
def test_a_killed_harvest_goes_on(services, repository, harvesting, source, tmp_path):
    services.write_project(tmp_path, [source])

    def kill_at_the_last_page(request):
        if request.query.get("resumptionToken", "").endswith("4"):
            process.kill()
            return HANG_UP
        return None

    services.fault = kill_at_the_last_page
    process = subprocess.Popen([*BIBGRAPH, "harvest"])
    assert process.wait(60) < 0
    services.fault = lambda request: None
    (result,) = harvesting(source)
    assert result.resumed and titles() == [f"Thesis {number}" for number in range(1, 6)]


def real_replies():
    """Each recorded list or record, with the number of records that it holds."""
    with shared("repositories", "SOURCES.tsv").open(encoding="utf-8") as rows:
        counts = {row[0]: int(row[1]) for row in csv.reader(rows, delimiter="\t") if row[0].startswith("oai/")}
    for name, count in counts.items():
        content = shared("repositories", name).read_bytes()
        yield Path(name).name.partition(".")[0], gzip.decompress(content) if name.endswith(".gz") else content, count


@pytest.mark.corpus
def test_real_replies_through_harvest_and_refresh(services, repository, tmp_path):
    replies = {name: (body.replace(b"GetRecord", b"ListRecords"), count) for name, body, count in real_replies()}
    del replies["arxiv-dc"]  # large, and like the others
    page_two, nothing = replies.pop("rcaap-page2")[0], (422, {}, replies["zenodo-error-norecords"][0])
    faults = [(503, {"Retry-After": 30}, b""), HANG_UP, (200, {}, HTML), (200, {}, page_two[:5000])]
    changes = {}

    def recorded(request):
        """Only one recording has its second page, so the other lists end short of their stated size."""
        if request.query["verb"] == "Identify":
            return None
        if "from" in request.query:
            return changes.get(request.path, nothing)
        if request.query.get("resumptionToken") == "2015-12-26T00:00:00Z/2015-12-28T23:59:59Z//oai_dc/100":
            if faults:
                return faults.pop()
            page = page_two
        elif "resumptionToken" in request.query:
            return nothing
        else:
            page = replies[request.path][0]
        if request.query["verb"] == "ListIdentifiers":
            page = re.sub(rb"(?s)<metadata>.*?</metadata>|</?record>", b"", page)
            page = page.replace(b"ListRecords", b"ListIdentifiers")
        return 200, {}, page

    services.fault = recorded
    sources = [f'name = "{name}"\noai = "{services.address}/oai/{name}"' for name in replies]
    services.write_project(tmp_path, sources, "link = false", retries=4)
    first = run("harvest", cwd=tmp_path)
    saved = {name: int(count) for count, name in re.findall(r"Saved (\d+) records? in records/([\w-]+)", first.stderr)}
    assert saved == {name: count for name, (_, count) in replies.items()} | {"rcaap-page1-token": 103}
    assert first.returncode == 0 and not faults
    # Tennessee's second page, DataCite's last, and Zenodo's two first.
    assert re.findall("up to (.*) may be missing", first.stderr) == ["287", "50", "8,091,625", "8,091,696"]
    files = snapshot(tmp_path / "records")

    assert run("refresh", "--jobs", 1, cwd=tmp_path).returncode == 0
    assert snapshot(tmp_path / "records") == files
    assert report_of(tmp_path / "output")["records"]["read"] == sum(saved.values())

    withdrawn = field(replies["dspace-mit-2014"][0].decode(), "identifier")
    deleted = re.sub(r"(?<=<identifier>)[^<]+", withdrawn, replies["dspace-mit-only-deleted"][0].decode())
    changes["dspace-mit-2014"] = (200, {}, deleted.encode())
    marked = re.sub(rb"<header>", b'<header status="deleted">', replies["dspace-mit-2014"][0], count=1)
    replies["dspace-mit-2014"] = marked, 0
    assert "1 removed" in run("refresh", "--jobs", 1, cwd=tmp_path).stdout
