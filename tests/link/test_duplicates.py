import csv
import random

import pytest
from rdflib import RDF

from bibgraph.config.tables import load_tables
from bibgraph.link.duplicates.compare import Grade
from bibgraph.link.duplicates.differences import compare_records
from bibgraph.link.duplicates.outline import outline_of
from bibgraph.model.venue_names import venue_fit
from bibgraph.sources.formats.crossref import read
from bibgraph.sources.reading import Reading
from tests.support import BG, SCHEMA, crossref, doi, openalex, snapshot, values

TITLE = "Tail length and the stability of diamond kites in gusts"
TABLES = load_tables(None)
BARE = {"volume": None, "issue": None, "page": None}


def paper(suffix=None, title=TITLE, year=2021, journal="Journal of Applied Kites", family="Carberry", **fields):
    """Without a suffix it has no DOI."""
    described = {
        "title": [title],
        "author": [{"given": "Josiah", "family": family}] if family else None,
        "container_title": [journal],
        "issued": {"date-parts": [[year]]},
        "volume": "12",
        "issue": "3",
        "page": "45-52",
    }
    return crossref(suffix, **described | ({} if suffix else {"DOI": None}) | fields)


def works(built):
    return set(built.graph.subjects(RDF.type, BG.Publication))


def are_one(*records):
    one, other = (outline_of(read(record, Reading(TABLES))) for record in records)
    is_one = compare_records(one, other).grade >= Grade.LIKE
    assert is_one == (compare_records(other, one).grade >= Grade.LIKE)
    return is_one


def listed(built):
    with (built.folder / "duplicates.csv").open(newline="", encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))


def key_of(publish, record):
    (iri,) = works(publish(record))
    return "key:" + iri.split("/")[-2]


@pytest.fixture
def corrections(tmp_path):
    def write(*rows):
        (tmp_path / "corrections.csv").write_text("action,work,field,author,value,note\n" + "\n".join(rows))
        return tmp_path / "corrections.csv"

    return write


def test_a_merged_record_keeps_its_source_record_and_its_iri_and_is_listed(publish):
    copy = paper(journal="J. Appl. Kites")
    (alone,) = works(publish(copy))
    built = publish(paper("a"), copy)
    assert (works(built), built.result.merged, built.report["sources"]) == ({doi("a")}, 1, {"crossref": 2})
    assert str(alone) in values(built.graph, doi("a"), SCHEMA.sameAs)
    (row,) = listed(built)
    assert (row["action"], row["work"], row["value"]) == ("separate", "key:" + alone.split("/")[-2], "10.5555/a")
    assert row["note"].startswith("merged: same title, volume and page") and TITLE in row["note"]
    assert any("1 duplicate was merged" in notice for notice in built.result.notices)


@pytest.mark.parametrize(
    "change",
    [
        {"title": TITLE.upper() + ". [Review] [45 refs]"},
        {"title": TITLE + ".[Erratum appears in J Appl Kites. 2021 May;12(5):99]"},
        {"title": TITLE.replace("stability", "stabilty"), **BARE},
        {"title": "Schwanzlänge und Stabilität von Rautendrachen"},
        {"year": 2020},
        {"family": "Carbérry", "journal": "J Appl Kites", **BARE},
        {"family": None},
    ],
)
def test_the_ways_in_which_databases_differ_do_not_keep_records_apart(change):
    assert are_one(paper("a"), paper(**change))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({}, {"suffix": "b"}),
        ({}, {"type": "posted-content", "subtype": "preprint", **BARE}),
        ({}, {"journal": "arXiv", **BARE}),
        ({}, {"title": "Erratum: " + TITLE}),
        ({}, {"title": TITLE + " - Reply", "page": "45"}),
        ({}, {"title": TITLE + " (vol 12, pg 45, 2021)", **BARE}),
        ({}, {"title": TITLE + " (Journal of Applied Kites (2021) 12 (45-52))", **BARE}),
        ({}, {"type": "dissertation", **BARE}),
        ({}, {"type": "proceedings-article", "journal": "Proceedings of the Kite Symposium", **BARE}),
        ({}, {"issue": "9", "page": "210"}),
        ({}, {"family": "Tester", **BARE}),
        ({}, {"year": 2022, **BARE}),
        ({"title": TITLE + ", part I", **BARE}, {"title": TITLE + ", part II", **BARE}),
        ({"title": TITLE + " flown by men", **BARE}, {"title": TITLE + " flown by women", **BARE}),
        ({"title": "Editorial"}, {"title": "Editorial", "journal": "J. Appl. Kites"}),
        ({"title": "Letter from the Editor", **BARE}, {"title": "Letter from the editor", **BARE}),
        ({"page": "45"}, {"page": "45", "title": "Bridles for box kites"}),
    ],
)
def test_works_that_are_alike_but_not_the_same_stay_apart(one, other):
    assert not are_one(paper("a", **one), paper(**other))


@pytest.mark.lengthy
def test_editorials_that_give_no_issue_stay_apart_and_one_keeps_the_old_iri(publish):
    records = [paper(title="Editorial", issued={"date-parts": [[2021, month]]}, **BARE) for month in (3, 6, 9)]
    built = publish(*records)
    assert len(works(built)) == 3 and works(publish(records[0])) < works(built)
    assert not set(built.graph.objects(None, SCHEMA.sameAs)) & works(built)


def test_a_record_that_is_like_two_dois_joins_neither_and_is_a_near_miss(publish):
    built = publish(paper("a"), paper("b"), paper())
    assert len(works(built)) == 3
    assert [row["action"] for row in listed(built)] == ["merge"] * 3


def test_a_record_joins_the_one_of_two_namesakes_whose_pages_it_has(publish):
    built = publish(paper("a"), paper("b", **BARE), paper(journal="J Appl Kites"))
    assert [row["value"] for row in listed(built) if row["action"] == "separate"] == ["10.5555/a"]


def random_papers(chance, count):
    records = []
    for number in range(count):
        title = chance.choice([TITLE, TITLE[:-1], TITLE + ": a trial", "Bridles and lines for large box kites"])
        place = chance.choice([{}, BARE, {"page": "45"}, {"volume": "13"}])
        suffix = str(number) if chance.random() < 0.15 else None
        year = chance.choice([2020, 2021]) + 3 * chance.randrange(8)
        records.append(paper(suffix, title, year, chance.choice(["J Appl Kites", "J. of Applied Kites"]), **place))
    return records


@pytest.mark.parametrize("seed", range(4))
def test_two_dois_never_join_however_the_records_between_them_are_alike(publish, seed):
    records = random_papers(random.Random(seed), 60)
    built = publish(*records)
    assert {doi(record["DOI"].partition("/")[2]) for record in records if "DOI" in record} <= works(built)
    assert any(row["action"] == "separate" for row in listed(built))


@pytest.mark.process
def test_the_result_ignores_the_order_of_records_and_the_number_of_jobs(publish):
    records = random_papers(random.Random(9), 120)
    one, other = snapshot(publish(*records, jobs=1).folder), snapshot(publish(*records[::-1], jobs=2).folder)
    assert all(one[name] == other[name] for name in ("works.ttl", "provenance.ttl", "duplicates.csv"))


def test_copies_are_found_among_many_works_of_one_title(publish):
    crowd = [paper(str(number), volume=str(100 + number)) for number in range(60)]
    built = publish(*crowd, paper(volume="130"))
    assert [row["value"] for row in listed(built) if row["action"] == "separate"] == ["10.5555/30"]


def test_a_listed_merge_is_undone_by_its_own_row_and_the_other_copies_stay(publish, corrections):
    records = paper("a"), paper(), paper(journal="J Appl Kites")
    first, second = listed(publish(*records))
    built = publish(*records, corrections=corrections(f"separate,{first['work']},,,{first['value']},"))
    assert len(works(built)) == 2 and listed(built) == [second] and "likely-duplicate" not in built.kinds


def test_separate_with_no_value_keeps_a_record_from_every_merge(publish, corrections):
    built = publish(paper("a"), paper(), corrections=corrections(f"separate,{key_of(publish, paper())},,,,"))
    assert (len(works(built)), listed(built)) == (2, [])


def test_separate_says_that_it_cannot_part_records_with_one_identifier(publish, corrections):
    built = publish(crossref(), openalex(1, doi="10.5555/a"), corrections=corrections("separate,W1,,,10.5555/a,"))
    assert len(works(built)) == 1 and "unmatched-correction" in built.kinds


def test_a_near_miss_is_merged_by_its_own_row(publish, corrections):
    records = paper("a"), paper(journal="Sailing Monthly", **BARE)
    (row,) = listed(publish(*records))
    assert row["note"].startswith("not merged: their venues differ")
    built = publish(*records, corrections=corrections(f"merge,{row['work']},,,{row['value']},"))
    assert (works(built), listed(built)) == ({doi("a")}, [])


def test_a_declared_merge_and_a_match_together_do_not_join_two_dois(publish, corrections):
    row = f"merge,10.5555/b,,,{key_of(publish, paper())},"
    assert works(publish(paper("a"), crossref("b"), paper(), corrections=corrections(row))) == {doi("a"), doi("b")}


@pytest.mark.lengthy
def test_a_correction_that_names_the_merged_record_applies_to_the_work(publish, corrections):
    built = publish(paper("a"), paper(), corrections=corrections(f"set,{key_of(publish, paper())},title,,Kites,"))
    assert values(built.graph, doi("a"), SCHEMA.name) == ["Kites"]


@pytest.mark.lengthy
def test_an_exclusion_takes_the_duplicate_too_and_says_so(publish, corrections):
    row = f"exclude,{key_of(publish, paper())},,,,"
    built = publish(paper("a"), paper(), crossref("c"), corrections=corrections(row))
    assert (works(built), built.result.excluded, built.kinds) == ({doi("c")}, 2, ["excluded-duplicate"])


def test_without_linking_nothing_is_merged_or_listed(publish):
    built = publish(paper("a"), paper(), link=False)
    assert len(works(built)) == 2 and not (built.folder / "duplicates.csv").exists()


@pytest.mark.parametrize(
    ("one", "other", "fit"),
    [
        ("N Engl J Med", "The New England Journal of Medicine", "same"),
        ("Proc Natl Acad Sci", "Proceedings of the National Academy of Sciences", "same"),
        ("Stroke", "Stroke; a journal of cerebral circulation", "same"),
        ("VLDB", "Very Large Data Bases", "same"),
        ("SIGMOD Conference", "International Conference on Management of Data", "unknown"),
        ("SIGMOD Conference", "SIGMOD Record", "different"),
        ("Nature", "Nature Genetics", "different"),
    ],
)
def test_a_venue_is_known_by_its_abbreviations(one, other, fit):
    assert venue_fit(one, other) == venue_fit(other, one) == fit


def test_a_near_miss_shows_the_values_that_differ(publish):
    (row,) = listed(publish(paper("a"), paper(volume="13")))
    assert row["note"].startswith("not merged: their volumes differ (12 and 13)")
