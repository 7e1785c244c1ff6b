import json
import shutil

import pytest

import bibgraph
from bibgraph.errors import InputError
from tests.addresses.weeks import JOURNAL, ORCID, TITLE, Weeks, article
from tests.support import BASE, DATA_FILES, ROOT, crossref, openalex, run, snapshot

DOI = "https://doi.org/10.5555/pots"
ISSN = BASE + "venue/issn/0264-3561/"
MISSPELT = TITLE.replace("thermal", "thermla")
IDENTIFIED = article(DOI="10.5555/pots", ISSN="0264-3561")


@pytest.mark.lengthy
def test_a_work_and_its_journal_volume_and_issue_lead_to_their_new_identifiers(weeks, tmp_path_factory):
    weeks.build(article(volume="5", issue="11"))
    assert weeks.moved() == {}
    (work,), venue = weeks.works(), weeks.venue().removesuffix("id")
    now = IDENTIFIED | {"volume": "5", "issue": "11"}
    weeks.build(now)
    assert weeks.moved() == {work: DOI} | {venue + part: f"{ISSN}#{part}" for part in ("id", "v5", "v5-i11")}
    assert bibgraph.validate([weeks.output / "moved.ttl"]).ok
    once = snapshot(weeks.output)
    weeks.build(now)
    assert snapshot(weeks.output) == once
    fresh = Weeks(tmp_path_factory.mktemp("fresh"))
    fresh.build(now)
    differing = {name for name, content in snapshot(fresh.output).items() if content != once[name]}
    assert differing == {"moved.ttl", "report.json"}


def test_a_work_is_found_by_its_description_although_its_journal_now_goes_by_another_name(weeks):
    index = article("Index", author=[], volume="5", page="84")
    weeks.build(index)
    (old,) = weeks.works()
    renamed = (article(f"Glaze {n}", DOI=f"10.5555/{n}", ISSN="0264-3561", container_title="Pots") for n in (1, 2))
    weeks.build(index | {"DOI": "10.5555/pots", "ISSN": "0264-3561"}, *renamed)
    assert weeks.moved()[old] == DOI


def year(number):
    return {"date-parts": [[number]]}


@pytest.mark.parametrize(
    ("before", "after", "is_followed"),
    [
        ({}, {"issued": year(2009), "DOI": "10.5555/pots"}, True),
        ({}, {"issued": year(2018)}, True),
        ({"page": "1-9"}, {"issued": year(2009), "volume": "5", "page": "211-219"}, True),
        ({}, {"issued": year(2009), "container_title": "Kiln Review"}, True),
        ({}, {"issued": year(2009), "title": TITLE + ": a survey"}, True),
        ({}, {"issued": year(2009), "title": TITLE.replace("pots", "post")}, True),
        ({"title": "Galzed pots"}, {"issued": year(2009), "title": "Glazed pots"}, True),
        ({}, {"type": "book", "DOI": "10.5555/pots"}, True),
        ({"volume": "5"}, {"issued": year(2009), "volume": "6"}, False),
        ({}, {"issued": year(2009), "author": [{"family": "Sample"}]}, False),
        ({}, {"issued": year(2009), "title": TITLE.replace("thermal", "sonic")}, False),
        ({}, {"issued": year(2009), "title": TITLE + ", part 2"}, False),
        ({"title": "Editorial"}, {"issued": year(2009), "title": "Editorial"}, False),
    ],
)
def test_an_address_outlives_a_small_fix_and_no_more(weeks, before, after, is_followed):
    weeks.build(article(**before))
    (old,) = weeks.works()
    weeks.build(article(**after))
    assert weeks.moved()[old] == (weeks.works()[0] if is_followed else None)


def test_last_years_report_does_not_lead_to_one_that_was_there_already(weeks):
    weeks.build(article(), article(issued=year(2009)))
    weeks.build(article(issued=year(2009), URL="https://example.org/report"))
    assert list(weeks.moved().values()) == [None]


@pytest.mark.lengthy
def test_chains_are_shortened_and_an_address_that_comes_back_is_live(weeks):
    weeks.build(article(MISSPELT))
    (first,) = weeks.works()
    weeks.build(article())
    (second,) = weeks.works()
    weeks.build(article(DOI="10.5555/pots"))
    assert weeks.moved() == {first: DOI, second: DOI}
    venue = weeks.venue()
    weeks.build()
    assert weeks.moved() == dict.fromkeys([first, second, DOI, venue])
    weeks.build(article(DOI="10.5555/pots"))
    assert weeks.moved() == {first: DOI, second: DOI}
    weeks.build(article())
    assert weeks.moved() == {first: second, DOI: second}


def test_a_record_that_is_merged_leads_to_the_work_even_once_it_is_gone(weeks):
    weeks.build(openalex(7))
    weeks.build(openalex(7, doi=DOI, title="Quite another title"))
    assert weeks.moved() == {"https://openalex.org/W7": DOI}
    weeks.build(crossref("pots"))
    assert weeks.moved() == {"https://openalex.org/W7": DOI}


@pytest.mark.lengthy
def test_what_only_took_the_place_of_another_is_not_its_successor(weeks):
    def record(suffix, journal, subject, orcid):
        author = [{"given": "Josiah", "family": "Carberry", "ORCID": orcid}]
        return crossref(suffix, title=[TITLE], container_title=[journal], subject=[subject], author=author)

    weeks.build(record("a", "Physical Review A", "Organic Chemistry", ORCID))
    weeks.build(record("a", "Physical Review B", "Inorganic Chemistry", "0000-0001-5109-3700"))
    assert len(weeks.moved()) == 3
    weeks.build(record("b", "Physical Review B", "Inorganic Chemistry", "0000-0001-5109-3700"))
    assert {"https://doi.org/10.5555/a", "https://orcid.org/" + ORCID} < weeks.moved().keys()
    assert set(weeks.moved().values()) == {None}


def test_organisations_people_and_terms_follow_the_works_that_had_them(weeks):
    def records(publisher, subject, funder, author):
        authorships = [{"author": {"display_name": "Josiah Carberry"} | author}]
        funders = [{"name": "Brown University"} | funder]
        return crossref(publisher=publisher, subject=[subject], funder=funders), openalex(authorships=authorships)

    ror = {"id": [{"id": "https://ror.org/05gq02987", "id-type": "ROR"}]}
    weeks.build(*records("Exmaple Press", "Cermaics", ror, {"id": "https://openalex.org/A1"}))
    weeks.build(*records("Example Press", "Ceramics", {"DOI": "10.13039/100006418"}, {"orcid": ORCID}))
    moved = weeks.moved()
    assert moved.pop("https://ror.org/05gq02987") == "https://doi.org/10.13039/100006418"
    assert moved.pop("https://openalex.org/A1") == "https://orcid.org/" + ORCID
    assert sorted(old.split("/")[3] for old in moved) == ["org", "term"]
    assert all(f"<{new.removeprefix(BASE)}> a " in (weeks.output / "works.ttl").read_text() for new in moved.values())


@pytest.mark.parametrize("link", [True, False])
def test_a_person_who_is_still_on_an_unchanged_work_has_not_gone(weeks, link):
    author = [{"given": "Josiah", "family": "Carberry", "ORCID": ORCID}]
    weeks.build(crossref("a", editor=author), crossref("b", author=author), link=link)
    weeks.build(crossref("a", editor=author), link=link)
    assert weeks.moved() == {"https://doi.org/10.5555/b": None}


@pytest.mark.parametrize("row", ["hide,,,Josiah Carberry,", f"hide,,,,{ORCID}", "hide,10.5555/a,,Josiah Carberry,"])
@pytest.mark.lengthy
def test_a_hidden_persons_ids_are_not_listed(weeks, row):
    author = {"display_name": "Josiah Carberry", "id": "https://openalex.org/A1"}
    weeks.build(openalex(doi="10.5555/a", authorships=[{"author": author}]))
    now = openalex(doi="10.5555/a", authorships=[{"author": {"display_name": "Josiah Carberry", "orcid": ORCID}}])
    weeks.build(now)
    for _ in range(2):
        weeks.build(now, corrections=[row])
        assert weeks.moved() == {BASE + "#hidden-people": None}
        assert ORCID not in (weeks.output / "moved.ttl").read_text()


def test_a_person_who_left_before_they_were_hidden_by_name_is_not_listed(weeks):
    weeks.build(crossref(author=[{"given": "Ada", "family": "Leaver", "ORCID": ORCID}]))
    weeks.build(crossref())
    assert "https://orcid.org/" + ORCID in weeks.moved()
    weeks.build(crossref(), corrections=["hide,,,Ada Leaver,"])
    assert weeks.moved() == {BASE + "#hidden-people": None}


@pytest.mark.lengthy
def test_a_correction_follows_its_work_in_the_build_that_moves_it_and_later(weeks):
    weeks.build(article(MISSPELT))
    (old,) = weeks.works()
    for record in (article(), article(), IDENTIFIED):
        result = weeks.build(record, corrections=[f"set,{old},volume,,77"])
        assert "#v77>" in (weeks.output / "works.ttl").read_text()
        assert weeks.moved()[old] == weeks.works()[0]
        assert any("follows that work" in notice for notice in result.notices)


def test_an_exclusion_by_an_old_address_holds_week_after_week(weeks):
    weeks.build(article(MISSPELT))
    (old,) = weeks.works()
    for _ in range(2):
        assert weeks.build(IDENTIFIED, corrections=[f"exclude,{old},,,"], strict=True).excluded == 1
        assert weeks.moved()[old] is None


def test_diff_reports_a_move_and_refresh_lets_it_pass(weeks):
    weeks.build(article(MISSPELT), gzip=True)
    shutil.copytree(weeks.output, weeks.place / "before")
    (weeks.place / "records.jsonl").write_text((weeks.place / "records.jsonl").read_text().replace(MISSPELT, TITLE))
    (weeks.place / "bibgraph.toml").write_text('inputs = ["records.jsonl"]\n')
    done = run("refresh", cwd=weeks.place)
    assert done.returncode == 0 and "0 added, 0 removed, 1 moved" in done.stdout + done.stderr
    found = json.loads(run("diff", "before", "output", "--format", "json", cwd=weeks.place).stdout)
    ((old, new),) = weeks.moved().items()
    fields = [{"field": "title", "before": [MISSPELT], "after": [TITLE]}]
    assert found["moved"] == [{"work": old, "title": MISSPELT, "fields": fields, "now": new}]
    assert found["added"] == found["removed"] == []


def test_the_addresses_of_a_format_1_publication_are_kept(weeks):
    shutil.copytree(ROOT / "tests/promise/fixtures/format-1/output", weeks.output)
    works = weeks.works()
    with pytest.raises(bibgraph.InputError, match="there is no corrections file now"):
        weeks.build(crossref("a"), base="https://data.example.edu/bib/")
    rows = ["exclude,10.5555/gone,,,"]
    assert not weeks.build(crossref("a"), corrections=rows, base="https://data.example.edu/bib/").notices
    assert set(works) - weeks.moved().keys() == {"https://doi.org/10.5555/a"}


class TestAnOutputFolderThatWasTouched:
    @pytest.fixture
    def old(self, weeks):
        weeks.build(article())
        (old,) = weeks.works()
        weeks.build(article(DOI="10.5555/pots"))
        return old

    def test_a_new_base_is_named_and_the_paths_are_carried_over(self, weeks, old):
        (notice,) = weeks.build(article(DOI="10.5555/pots"), base="https://data.example/").notices
        assert f"the base was {BASE} and is now https://data.example/" in notice
        assert weeks.moved() == {old.replace(BASE, "https://data.example/"): DOI}

    @pytest.mark.parametrize(
        ("text", "cause"),
        [
            (None, "is missing"),
            ("<work/key/1/#id> <", "damaged"),
            ("<work/key/1/#id> a <x> .", "needs either"),
            ("<work/key/1/#id> <x> 1 .", "unknown property"),
            ("<org/../../x/#id> <https://w3id.org/bibgraph/terms#withdrawn> true .", "is not the IRI of"),
        ],
    )
    def test_a_lost_or_damaged_list_stops_the_build(self, weeks, old, text, cause):
        path = weeks.output / "moved.ttl"
        path.write_text(text) if text else path.unlink()
        before = snapshot(weeks.output)
        with pytest.raises(InputError, match=f"moved.ttl.*{cause}.*restore it"):
            weeks.build(IDENTIFIED)
        assert snapshot(weeks.output) == before

    def test_a_list_that_was_edited_is_taken_with_a_note(self, weeks, old):
        path = weeks.output / "moved.ttl"
        path.write_text(path.read_text().replace("pots", "kites"), encoding="utf-8-sig", newline="\r\n")
        (notice,) = weeks.build(article(DOI="10.5555/pots")).notices
        assert "was edited" in notice and weeks.moved() == {old: "https://doi.org/10.5555/kites"}

    def test_the_list_is_carried_on_if_it_alone_was_kept(self, weeks, old):
        for path in set(weeks.output.iterdir()) - {weeks.output / "moved.ttl"}:
            path.unlink()
        (notice,) = weeks.build(article(DOI="10.5555/pots")).notices
        assert "not the last publication" in notice and weeks.moved() == {old: DOI}

    def test_what_can_be_read_of_edited_data_is_compared(self, weeks, old):
        venue, path = weeks.venue(), weeks.output / DATA_FILES[0]
        path.write_text(path.read_text().replace("kites> a ", "kites> a owl:Thing, ").replace(JOURNAL, JOURNAL.upper()))
        (notice,) = weeks.build(IDENTIFIED).notices
        assert "edited or damaged" in notice
        assert weeks.moved() == {old: DOI, venue: ISSN + "#id"}


@pytest.mark.lengthy
def test_an_old_address_returns_to_its_work_when_a_merge_is_undone(weeks):
    weeks.build(article())
    (old,) = weeks.works()
    weeks.build(article(DOI="10.5555/pots"))
    volume = f"set,{old},volume,,77"
    for _ in range(2):
        weeks.build(article(DOI="10.5555/pots"), corrections=["merge,10.5555/kites,,,10.5555/pots"])
        assert weeks.moved()[old] == "https://doi.org/10.5555/kites"
        assert bibgraph.validate([weeks.output / "moved.ttl"]).ok
    weeks.build(article(DOI="10.5555/pots"), corrections=[volume])
    assert weeks.moved()[old] == DOI and "lastKnownAs" not in (weeks.output / "moved.ttl").read_text()
    assert f"<{weeks.venue().removeprefix(BASE).removesuffix('id')}v77>" in (weeks.output / "works.ttl").read_text()


@pytest.mark.parametrize(("journal", "is_followed"), [("Glia", True), ("Kite Letters", False)])
def test_a_common_title_is_followed_by_its_place_in_the_journal(weeks, journal, is_followed):
    place = {"author": [], "volume": "43", "page": "353-356"}
    weeks.build(article("Index of Subejcts and Authors", container_title="Gila", **place))
    (work,), venue = weeks.works(), weeks.venue()
    weeks.build(article("Index of Subjects and Authors", container_title=journal, **place))
    expected = (weeks.works()[0], weeks.venue()) if is_followed else (None, None)
    assert (weeks.moved()[work], weeks.moved()[venue]) == expected


def test_a_journals_name_leads_to_the_namesake_that_now_has_its_works(weeks):
    namesake = article("Glazes", DOI="10.5555/glazes", ISSN="0028-0836")
    weeks.build(article(), namesake)
    weeks.build(IDENTIFIED, namesake)
    assert [new for old, new in weeks.moved().items() if "/venue/" in old] == [ISSN + "#id"]


def test_diff_agrees_with_a_move_that_only_a_correction_could_follow(weeks):
    weeks.build(article(MISSPELT, volume="5"))
    (old,) = weeks.works()
    shutil.copytree(weeks.output, weeks.place / "before")
    weeks.build(article(volume="5"), corrections=[f"set,{old},volume,,999"])
    summary = run("diff", weeks.place / "before", weeks.output).stdout
    assert "0 added, 0 removed, 1 moved" in summary and f"(now {weeks.moved()[old]})" in summary
    assert "Addresses that ended: 1 with a successor, 1 withdrawn." in summary
