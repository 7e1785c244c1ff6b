from pathlib import Path

import pytest

import bibgraph
from bibgraph.errors import BibgraphError
from bibgraph.model import identifiers
from tests.harvest.services import HANG_UP
from tests.link.staff.college import NAME, UNITS
from tests.support import crossref, openalex, read_lines, report_of, run

STAFF = "staff = true"
PROFILES = [f"A{5000 + number}" for number in range(150)]
ORCIDS = [
    found
    for number in range(120)
    for check in "0123456789X"
    if (found := identifiers.orcid(f"0000-0002-1825-{number:03}{check}"))
]


def by(number, *ids, **fields):
    authors = [{"id": f"https://openalex.org/{i}"} if i[0] == "A" else {"orcid": f"https://orcid.org/{i}"} for i in ids]
    return openalex(number, authorships=[{"author": author} for author in authors], **fields)


def saved():
    return read_lines(Path("records").glob("staff-*.gz"))


def test_the_staff_are_asked_for_in_batches_and_a_shared_work_is_saved_once(services, harvesting):
    wanted = [by(1, ORCIDS[0], ORCIDS[-1], PROFILES[0]), by(2, ORCIDS[-1]), by(3, PROFILES[-1])]
    services.records["openalex"] = [*wanted, by(4, "A9"), by(5, PROFILES[0], publication_date="2001-01-01")]
    (result,) = harvesting(STAFF + "\nfrom-year = 2020", staff_ids=[*PROFILES, *ORCIDS, "https://openalex.org/A5000"])
    assert saved() == wanted and result.ok
    filters = [request.query["filter"] for request in services.requests if request.query["cursor"] == "*"]
    assert [text.count("|") + 1 for text in filters] == [100, 20, 100, 50]


def test_crossref_is_asked_for_the_orcids(services, harvesting):
    services.records["crossref"] = [crossref(number, author=[{"ORCID": ORCIDS[number]}]) for number in (0, 60, 119)]
    for _ in range(2):
        services.requests.clear()
        harvesting(STAFF + '\nservice = "crossref"', staff_ids=[*ORCIDS, *PROFILES])
        assert saved() == services.records["crossref"]
        assert [request.query["filter"].count("orcid:") for request in services.requests] == [50, 50, 20]


def test_somebody_who_joins_gets_their_old_works_and_somebody_who_leaves_takes_theirs(services, harvesting):
    old = by(2, "A2", publication_date="1999-01-01", updated_date="2015-01-01T00:00:00")
    services.records["openalex"] = [by(1, "A1"), old]
    harvesting(STAFF, staff_ids=["A1"])
    harvesting(STAFF, staff_ids=["A1", "A2"])
    assert saved() == [by(1, "A1"), old]
    harvesting(STAFF, staff_ids=["A2", ORCIDS[0]])
    assert saved() == [old]


def test_an_empty_answer_for_one_batch_deletes_nothing(services, harvesting):
    services.records["openalex"] = [by(1, ORCIDS[0]), by(2, "A2")]
    harvesting(STAFF, staff_ids=[ORCIDS[0], "A2"])
    del services.records["openalex"][0]
    assert harvesting(STAFF, staff_ids=[ORCIDS[0], "A2"])[0].kept == 1
    assert saved() == [by(1, ORCIDS[0]), by(2, "A2")]


def test_an_interrupted_harvest_goes_on_within_its_batch(services, harvesting):
    services.records["openalex"] = [by(n, "A1", *ORCIDS[: n < 60]) for n in range(1, 151)]
    services.fault = lambda r: HANG_UP if "author.id" in r.query["filter"] and r.query["cursor"] != "*" else None
    with pytest.raises(BibgraphError, match="after 100 records"):
        harvesting(STAFF, staff_ids=[ORCIDS[0], "A1"])
    services.fault, services.requests = lambda request: None, []
    harvesting(STAFF, staff_ids=[ORCIDS[0], "A1"])
    assert saved() == services.records["openalex"] and services.requests[0].query["cursor"] == "ab+c/100=="


@pytest.mark.parametrize(("ids", "message"), [([], "needs a staff list"), (["W1"], "W1 is not an ORCID or")])
def test_a_list_without_usable_ids_is_refused(harvesting, ids, message):
    with pytest.raises(BibgraphError, match=message):
        harvesting(STAFF, staff_ids=ids)


@pytest.mark.lengthy
def test_a_refresh_fetches_and_publishes_the_works_of_the_list_and_of_a_newcomer(services, tmp_path):
    def by_one(number, name, **ids):
        author = {"author": {"display_name": name, **ids}, "raw_affiliation_strings": [NAME]}
        return openalex(number, title=f"The kites of {name}", authorships=[author])

    def works_by_staff_after_refresh(rows):
        (tmp_path / "staff.csv").write_text("id,name,unit,orcid,openalex\n" + rows)
        refreshed = run("refresh", "--jobs", 1, cwd=tmp_path)
        assert refreshed.returncode == 0, refreshed.stderr
        answer = bibgraph.query("by-staff", tmp_path / "output")
        return report_of(tmp_path / "output")["works"], {row["name"]: row["works"] for row in answer.rows}

    services.records["openalex"] = [
        by_one(1, "Ada Tester", orcid=f"https://orcid.org/{ORCIDS[0]}"),
        by_one(2, "Bo Sample", id="https://openalex.org/A5002"),
        by_one(3, "Cy Probe", id="https://openalex.org/A5003"),
    ]
    services.write_project(tmp_path, [STAFF])
    (tmp_path / "units.csv").write_text(UNITS)
    ada, bo = f"7100001,Ada Tester,PHYS,{ORCIDS[0]},\n", "7100002,Bo Sample,CHEM,,A5002\n"
    assert works_by_staff_after_refresh(ada) == (1, {"Ada Tester": 1})
    assert works_by_staff_after_refresh(ada + bo) == (2, {"Ada Tester": 1, "Bo Sample": 1})
    assert "7100001" not in repr([request.query for request in services.requests])
