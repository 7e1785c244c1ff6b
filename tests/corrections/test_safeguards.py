"""What was hidden or excluded stays so, week after week."""

import re

import pytest

import bibgraph
from tests.support import crossref, snapshot, write_lines

ORCID = "0000-0002-1825-0097"
ADA, BO = {"given": "Ada", "family": "Quillfeather"}, {"given": "Bo", "family": "Sample"}
OTHER = crossref("other", author=[BO])
TITLE = "Confidental trials of kites on the northern coast"


@pytest.fixture
def week(tmp_path):
    """Builds into the same folder each time."""

    def build(rows, *records):
        corrections = tmp_path / "corrections.csv"
        corrections.write_text(f"action,work,author,value\n{rows}\n")
        given = write_lines(tmp_path / "records.jsonl", [OTHER, *records])
        return bibgraph.build(given, tmp_path / "out", corrections=None if rows is None else corrections, jobs=1)

    return build


def trials(**changes):
    return crossref(**{"DOI": None, "title": [TITLE], "author": [ADA], "container_title": ["Kites"]} | changes)


def exclusion(week, tmp_path):
    week("", trials())
    row = f"exclude,key:{re.search('work/key/([0-9a-f]+)', (tmp_path / 'out/works.ttl').read_text())[1]}"
    assert week(row, trials()).excluded == 1
    return row


@pytest.mark.parametrize(
    "change",
    [
        {"title": [TITLE.replace("ental", "ential")]},
        {"title": ["A wholly new name"]},
        {"issued": {"date-parts": [[2022]]}, "author": [BO], "DOI": "10.5555/new"},
    ],
)
def test_an_excluded_work_whose_record_changes_stops_the_build(week, tmp_path, change):
    row = exclusion(week, tmp_path)
    before = snapshot(tmp_path / "out")
    with pytest.raises(bibgraph.InputError, match=r"corrections\.csv:2: nothing was published.*may now be"):
        week(row, trials(**change))
    assert snapshot(tmp_path / "out") == before


def test_an_excluded_work_may_leave_and_is_known_when_it_comes_back(week, tmp_path):
    row, new = exclusion(week, tmp_path), trials(title=["Tails in gusts"], author=[BO])
    assert week(row, new).works == 2
    assert week(row, new, trials(title=["Spars"])).works == 3
    with pytest.raises(bibgraph.InputError, match="may now be"):
        week(row, new, trials(volume="7"))


def test_an_excluded_work_whose_doi_is_mended_stops_the_build(week):
    week("exclude,10.5555/wrong", trials(DOI="10.5555/wrong"))
    with pytest.raises(bibgraph.InputError, match=r"may now be 10\.5555/right"):
        week("exclude,10.5555/wrong", trials(DOI="10.5555/right"))


def test_a_work_that_left_is_not_taken_for_the_one_with_the_next_doi(week):
    week("exclude,10.5555/k1", trials(DOI="10.5555/k1"), crossref("k2"))
    assert week("exclude,10.5555/k1", crossref("k2")).works == 2


@pytest.mark.parametrize(
    "row",
    [
        "exclude,10.5555/trails",
        "exclude,10.5555/trial",
        "exclude,key:0123456789abcdef",
        "hide,10.5555/trails,Ada Quillfeather",
        "hide,10.5555/trials,Ada Quilfeather",
        *(f"hide,,{name}" for name in ("Ada Quilfeather", "Ada Quilfether", "Adda Quillfeather", "A. Quillfeathr")),
        *(
            f"hide,,{name}"
            for name in ("Quillfeather", "Ada Quillfeather-Probe", "Quilfeather Ada", "Ada Quillfeather Probe")
        ),
    ],
)
def test_a_row_that_nearly_matches_stops_the_build(week, row):
    with pytest.raises(bibgraph.InputError, match=r"corrections\.csv:2: nothing was published"):
        week(row, trials(DOI="10.5555/trials"), trials(title=["Tails"], author=[BO]))


def test_a_hidden_person_may_leave_while_a_relative_stays(week):
    relative = crossref("b", author=[ADA | {"given": "Anton"}])
    week("hide,,Ada Quillfeather", crossref(author=[ADA]), relative)
    assert week("hide,,Ada Quillfeather", relative, crossref("c", author=[BO])).works == 3


@pytest.mark.parametrize(
    ("row", "now", "elsewhere"),
    [
        (f"hide,,,{ORCID}", ADA, []),
        (f"hide,10.5555/a,,{ORCID}", ADA, []),
        ("hide,,Ada Quillfeather", ADA | {"family": "Married", "ORCID": ORCID}, []),
        ("hide,,Ada Quillfeather", ADA | {"family": "Quilfeather"}, [crossref("b", author=[ADA])]),
    ],
)
def test_a_hidden_person_whose_record_changes_stops_the_build(week, row, now, elsewhere):
    week(row, crossref(author=[BO, ADA | {"ORCID": ORCID}]), *elsewhere)
    with pytest.raises(bibgraph.InputError, match=r"corrections\.csv:2: nothing was published.*10\.5555/a"):
        week(row, crossref(author=[BO, now]), *elsewhere)


@pytest.mark.parametrize("row", ["hide,,Ada Quillfeather", "exclude,10.5555/a"])
def test_only_removing_the_row_publishes_its_subject(week, tmp_path, row):
    week(row, crossref(author=[ADA]))
    assert not re.search("(?i)quill|5555", (tmp_path / "out/withheld.json").read_text())
    with pytest.raises(bibgraph.InputError, match="there is no corrections file now"):
        week(None, crossref(author=[ADA]))
    week("", crossref(author=[ADA]))
    assert "Quillfeather" in (tmp_path / "out/works.ttl").read_text()
    assert week(None, crossref(author=[ADA])).works == 2


def test_the_list_of_near_duplicates_does_not_describe_an_excluded_work(week, tmp_path):
    week("exclude,10.5555/a", trials(DOI="10.5555/a", container_title=["Secret Notes"]), trials())
    listed = (tmp_path / "out/duplicates.csv").read_text()
    assert "10.5555/a" in listed and "Secret" not in listed


@pytest.mark.parametrize("title", [TITLE, "Editorial"])
@pytest.mark.lengthy
def test_a_namesake_of_an_excluded_work_is_not_excluded_with_it(week, tmp_path, title):
    march, september = (trials(title=[title], issued={"date-parts": [[2021, month]]}) for month in (3, 9))
    week("", march)
    row = f"exclude,key:{re.search('work/key/([0-9a-f]+)', (tmp_path / 'out/works.ttl').read_text())[1]}"
    assert week(row, march).excluded == 1
    with pytest.raises(bibgraph.InputError, match=r"corrections\.csv:2: .* now describes 2 different works") as stop:
        week(row, march, september)
    row = f"exclude,{re.search(r'(key:[0-9a-f]+) is the record at records.jsonl:2', str(stop.value))[1]}"
    assert week(row, march, september).excluded == 1
    published = (tmp_path / "out/works.ttl").read_text()
    assert '"2021-09"' in published and '"2021-03"' not in published
    assert week(row, march).excluded == 1


@pytest.mark.lengthy
def test_an_excluded_editorial_stays_out_when_its_namesake_leaves(week, tmp_path):
    editorials = [trials(title=["Editorial"], issued={"date-parts": [[2021, month]]}) for month in (3, 9)]

    def keys(*records):
        week("", *records)
        return set(re.findall("Page <work/key/([0-9a-f]+)", (tmp_path / "out/works.ttl").read_text()))

    common = keys(editorials[0])
    (own_key,) = keys(*editorials) - common
    assert week(f"exclude,key:{own_key}", *editorials).excluded == 1
    published = (tmp_path / "out/works.ttl").read_text()
    excluded = editorials[1] if '"2021-03"' in published else editorials[0]
    assert week(f"exclude,key:{own_key}", excluded).excluded == 1
