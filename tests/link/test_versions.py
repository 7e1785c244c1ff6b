import csv
import json
import random

import pytest

import bibgraph
from benchmarks.linking.scores import links_of
from bibgraph.errors import BibgraphError
from bibgraph.link.duplicates.listing import doubtful_pairs
from bibgraph.model.facets import BG
from bibgraph.sparql.run import opened
from tests.sparql.linked import ask

TITLE = "Lift and drag of box kites in gusty coastal winds"
OPEN = [{"URL": "https://creativecommons.org/licenses/by/4.0/", "content-version": "vor"}]


def record(name, year=2021, title=TITLE, authors=("Ann Tester", "Bo Sample"), related=None, **more):
    return {
        "DOI": name if "/" in name else f"10.5555/{name}",
        "title": [title],
        "issued": {"date-parts": [[year]]},
        "author": [dict(zip(("given", "family"), author.split(), strict=True)) for author in authors],
        "relation": {type: [{"id-type": "doi", "id": f"10.5555/{to}"}] for type, to in (related or {}).items()},
    } | more


def article(name="article", **more):
    return record(name, **{"type": "journal-article", "container-title": ["Journal of Kites"]} | more)


def preprint(name="preprint", **more):
    return record(name, **{"type": "posted-content", "subtype": "preprint", "year": 2020} | more)


def talk(name="talk", **more):
    return record(name, **{"type": "proceedings-article", "container-title": ["Kite Days"], "year": 2020} | more)


def published(folder, records, corrections=None):
    folder.mkdir(exist_ok=True)
    (folder / "in.jsonl").write_text("".join(json.dumps(one) + "\n" for one in records))
    (folder / "corrections.csv").write_text(f"action,work,value\n{corrections or ''}\n")
    return bibgraph.build(folder / "in.jsonl", folder / "out", corrections=folder / "corrections.csv", jobs=1).output


def values(output, term="versionOf"):
    def short(iri):
        return iri.removeprefix("https://doi.org/").removeprefix("10.5555/")

    return {short(work): " ".join(sorted(map(short, found))) for work, found in links_of(output, BG + term).items()}


def rows(output, name):
    with (output / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


TIED = {"preprint": "article"}
CASES = {
    "same title and authors": ([preprint(), article()], TIED),
    "another spelling": ([preprint(title=TITLE.upper().replace("WINDS", "WIND")), article()], TIED),
    "a spelt line break": ([preprint(title=TITLE.replace(" in", "\\n in")), article()], TIED),
    "an author more": ([preprint(authors=["A. Tester"]), article()], TIED),
    "SSRN's article": ([article("10.2139/ssrn.1", year=2020), article()], {"10.2139/ssrn.1": "article"}),
    "a relation": ([preprint(title="Kites", related={"is-preprint-of": "article"}), article()], TIED),
    "the article's relation": ([preprint(title="Kites"), article(related={"has-preprint": "preprint"})], TIED),
    "never chained": (
        [preprint("p/v1", DOI="10.5555/p/v1", title="Kites"), preprint("10.5555/p/v2"), article()],
        {"p/v1": "article", "p/v2": "article"},
    ),
    "the highest number": ([preprint("p.v9"), preprint("p.v10")], {"p.v9": "p.v10"}),
    "numbered articles": (
        [article("10.12688/f1000research.7.1"), article("10.12688/f1000research.7.2")],
        {"10.12688/f1000research.7.1": "10.12688/f1000research.7.2"},
    ),
    "the newest preprint": ([preprint("a", year=2021), preprint("b")], {"b": "a"}),
    "the journal before the conference": ([preprint(), talk(), article()], TIED),
    "a conference paper": ([talk(related={"is-version-of": "article"}), article()], {}),
    "a data set": ([record("data", type="dataset", related={"is-version-of": "article"}), article()], {}),
    "data sets of one title": ([record("a", type="dataset"), record("b", type="dataset")], {}),
    "a notice": ([preprint(), article(title=f"Correction to: {TITLE}")], {}),
    "a review report": ([preprint(), record("review", type="peer-review")], {}),
    "two preprints that went into an absent article": (
        [preprint(related={"is-preprint-of": "x"}), preprint("b", title="Tails", related={"is-preprint-of": "x"})],
        {},
    ),
    "other authors": ([preprint(authors=["Cy Other"]), article()], {}),
    "another part": ([preprint(title=f"{TITLE}, part 1"), article(title=f"{TITLE}, part 2")], {}),
    "a meeting's abstract": ([preprint("10.5194/egusphere-egu2020-1"), article()], {}),
    "numbered chapters": ([article("book.1"), article("book.2")], {}),
}


@pytest.mark.parametrize(("records", "expected"), CASES.values(), ids=CASES)
def test_only_versions_lead_to_the_one_that_counts(tmp_path, records, expected):
    assert values(published(tmp_path, records)) == expected


@pytest.mark.lengthy
def test_the_order_of_the_records_does_not_show(tmp_path):
    records = [preprint("p.v1"), preprint("p.v2"), preprint(), talk(), article(), preprint("old", year=2001)]
    first = published(tmp_path / "a", records)
    second = published(tmp_path / "b", random.Random(1).sample(records, len(records)))
    for name in ("links.ttl", "duplicates.csv"):
        assert (first / name).read_bytes() == (second / name).read_bytes()


@pytest.mark.parametrize("preprint_id", ["doi = {10.2139/ssrn.1}", "journal = {arXiv preprint arXiv:2101.00001}"])
def test_a_preprint_is_tied_to_its_article_and_not_merged_into_it(tmp_path, preprint_id):
    both = f"title = {{{TITLE}}}, author = {{Tester, Ann}}, year = 2021"
    (tmp_path / "in.bib").write_text(
        f"@article{{a, {both}, {preprint_id}}}\n@article{{b, {both}, journal = {{Kites}}}}"
    )
    result = bibgraph.build(tmp_path / "in.bib", tmp_path / "out", jobs=1)
    assert result.works == 2 and len(values(result.output)) == 1
    assert [row["action"] for row in rows(result.output, "duplicates.csv")] == ["untie"]
    assert "likely-duplicate" not in [row["kind"] for row in rows(result.output, "problems.csv")]


def test_an_articles_arxiv_id_ties_its_preprint_under_another_title(tmp_path):
    (tmp_path / "in.csv").write_text(
        "type,title,authors,year,journal,doi,arxiv\n"
        f"article,{TITLE},Ann Tester,2021,Kites,10.5555/article,2001.00002\n"
        "preprint,Tails,Ann Tester,2020,,10.48550/arXiv.2001.00002,\n"
    )
    output = bibgraph.build(tmp_path / "in.csv", tmp_path / "out", jobs=1).output
    assert values(output) == {"10.48550/arxiv.2001.00002": "article"}


@pytest.mark.parametrize(
    ("records", "row", "expected"),
    [
        ([preprint(), article()], "untie,10.5555/article,10.5555/preprint", {}),
        ([preprint(), article()], "untie,10.5555/preprint,", {}),
        ([talk(), article()], "tie,10.5555/talk,10.5555/article", {"talk": "article"}),
        ([preprint(), article()], "tie,10.5555/article,10.5555/preprint", {"article": "preprint"}),
        ([preprint(), article(), talk()], "tie,10.5555/preprint,10.5555/talk", {"preprint": "talk"}),
        ([preprint(), article(), talk(title="K")], "tie,10.5555/talk,10.5555/preprint", TIED | {"talk": "article"}),
        ([preprint(), article(), article("twin")], "untie,10.5555/preprint,10.5555/twin", TIED),
    ],
)
def test_a_correction_makes_or_breaks_a_tie(tmp_path, records, row, expected):
    output = published(tmp_path, records, row)
    assert values(output) == expected
    assert [pair for pair in doubtful_pairs(output) if pair.action == "tie"] == []


@pytest.mark.parametrize("more", ["", "\nexclude,10.5555/gone,"])
def test_a_tie_to_a_work_that_is_not_published_is_reported(tmp_path, more):
    records = [preprint(), *([article("gone")] if more else [])]
    output = published(tmp_path, records, f"tie,10.5555/preprint,10.5555/gone{more}")
    assert values(output) == {} and "unmatched-correction" in [row["kind"] for row in rows(output, "problems.csv")]


@pytest.mark.parametrize(
    ("records", "reason"),
    [
        ([preprint(year=2001), article()], "their years are far apart"),
        ([preprint(), article(title=f"{TITLE}: a field study")], "one title is longer"),
        ([preprint(), article(), article("twin")], "it fits several works equally"),
    ],
)
def test_a_doubtful_tie_is_listed_with_both_sides_in_words(tmp_path, records, reason):
    output = published(tmp_path, records)
    pair = next(pair for pair in doubtful_pairs(output) if pair.action == "tie")
    assert values(output) == {} and pair[:4] == ("tie", "10.5555/preprint", "10.5555/article", reason)
    assert pair.in_words[0].startswith(TITLE) and "Journal of Kites, 2021" in pair.in_words[1]


def test_queries_narrow_by_versions_and_by_an_open_version(tmp_path):
    output = published(tmp_path, [preprint(license=OPEN), article(), talk(title="Another paper")])
    assert values(output, "openVersion") == {"article": "preprint"} == values(output, "otherVersion")
    with opened(output) as collection:

        def works(**narrowing):
            return ask(collection, "totals", **narrowing).rows[0]["works"]

        assert (works(), works(versions="all"), works(versions="once")) == (3, 3, 2)
        assert (works(**{"open-version": "yes"}), works(**{"open-version": "no"})) == (1, 1)
        with pytest.raises(BibgraphError, match="versions must be one of once, all, not twice"):
            works(versions="twice")
