import csv
import json
import re
from html import unescape
from xml.etree import ElementTree

import pytest
from rdflib import RDF

from bibgraph.sparql.stored import load_queries
from bibgraph.web.pages.charts import timeline
from bibgraph.web.pages.sitemaps import SITEMAP_URLS
from bibgraph.web.site.write import write_site
from tests.support import BASE, BG, crossref, problems_of
from tests.web.hosts import HOSTILE_TITLE, ORCID, SUB_BASE, html_of, links_of, statements, text_of

pytestmark = pytest.mark.usefixtures("small_sites_in_process")

MAIN = "work/10.5555/main"


@pytest.fixture
def page(published):
    return lambda path: html_of(published.site, path)


def test_a_work_reads_like_a_landing_page(page):
    text = text_of(page(MAIN))
    assert re.search("Kite: a scheduler.*Zoë Weißberg.*Josiah Carberry.*Example Consortium.*Institute Brown", text)
    assert "Journal of Psychoceramics, vol. 5, no. 11, pp. 12–19 · March 1999" in text
    for fact in ("Example Press", "CC BY 4.0", "National Science Foundation · AB-123", "A letter, 1901", "Crossref"):
        assert fact in text
    assert '<time datetime="1999-03">' in page(MAIN)
    wanted = {f"person/orcid/{ORCID}/", "org/ror/05gq02987/", "org/funder/100000001/", "venue/issn/0264-3561/"}
    assert {f"../../../{path}" for path in wanted} | {f"https://orcid.org/{ORCID}"} <= set(links_of(page(MAIN)))


def test_references_lead_inside_the_site_where_it_describes_them(page):
    first, second, third = sorted(re.findall(r'<li id="ref-\d".*', page(MAIN)))
    assert links_of(first) == ["../../../work/10.5555/withdrawn/"] and "Retracted" in first
    assert links_of(second) == ["https://doi.org/10.5555/elsewhere"]
    assert not links_of(third)


def test_a_citation_by_openalex_id_reaches_the_work_with_the_doi(page):
    assert "../../../work/10.5555/notice/" in links_of(page("work/openalex/w8"))
    assert "Cited by 1 in this collection Without a DOI" in text_of(page("work/10.5555/notice"))


def test_the_head_has_citation_tags_and_signposts(page):
    tags = re.findall(r'<meta name="citation_(\w+)" content="([^"]*)">', page(MAIN))
    assert [value for name, value in tags if name == "author"] == [
        "Zoë Weißberg",
        "Josiah Carberry",
        "Example Consortium",
    ]
    wanted = {"title": "Kite: a scheduler", "publication_date": "1999", "journal_title": "Journal of Psychoceramics"}
    wanted |= {"issn": "0264-3561", "volume": "5", "issue": "11", "firstpage": "12", "doi": "10.5555/main"}
    assert wanted.items() <= set(tags)
    assert set(re.findall(r'<link rel="([\w-]+)" href="([^"]*)"', page(MAIN))) >= {
        ("cite-as", f"{SUB_BASE}{MAIN}/"),
        ("related", "https://doi.org/10.5555/main"),
        ("author", f"https://orcid.org/{ORCID}"),
        ("license", "https://creativecommons.org/licenses/by/4.0/"),
        ("item", "https://example.com/kite.pdf"),
        ("type", "https://schema.org/ScholarlyArticle"),
        ("type", "https://schema.org/AboutPage"),
        ("describedby", "index.ttl"),
        ("canonical", f"{SUB_BASE}{MAIN}/"),
    }


def test_a_retraction_comes_first_and_shows_in_lists(page):
    html = page("work/10.5555/withdrawn")
    assert text_of(html).startswith("This work has been retracted") and "<title>Retracted: Cold pots" in html
    assert "../../../work/10.5555/notice/" in links_of(html.partition('role="alert"')[2].partition("</div>")[0])
    assert "Retracted Cold pots" in text_of(page(f"person/orcid/{ORCID}"))
    assert "has been retracted" not in page("work/10.5555/notice")


def test_predictions_are_only_in_their_own_box(page):
    html = page("work/10.1109/ipdpsw55747.2022.00026").partition("<main")[2]
    box = re.search('<section class="predictions">.*?</section>', html, re.DOTALL)[0]
    assert "Unvalidated" in box and "Bench or experimental" in box
    assert "or experimental" not in html.replace(box, "").replace("_", " ")
    labels = text_of(f"<main>{box}").partition("Scores")[0]
    assert "About Canada’s research system No Lenient rule, Strict rule" in labels and "either of two models" in labels
    assert labels.count("Study design") == 1


def test_the_open_share_of_each_year_is_a_chart_that_leads_to_its_works(page):
    chart, table = page("query/open-access-by-year").split("<table")
    assert "1999 1 of 1" in text_of(chart) and "../../explore/?open=yes&year=1999" in links_of(chart)
    assert "../../explore/?year=1999&open=yes" in links_of(table)
    assert {"../../explore/?open=yes", "../../explore/?notice=retracted"} <= set(links_of(page("query/totals")))
    assert "Open, route not stated" in text_of(page("query/open-access"))


def test_a_long_timeline_can_be_skipped(page):
    assert re.search(r'href="#after-chart-1">Skip the chart.*\?year=1999.*id="after-chart-1"', page(""), re.DOTALL)


def test_the_directory_of_topics_says_that_it_counts_schemes(page):
    assert re.match(r"Topics in \d+ schemes", text_of(page("term")))


def test_record_text_stays_text(published):
    (folder,) = published.site.glob("work/10.5555/*up")
    html = (folder / "index.html").read_text()
    assert html.count("<script") == html.count("</script") == 2 and "<img" not in html and "<!--" not in html
    assert HOSTILE_TITLE in text_of(html)
    assert not [link for link in links_of(html) if "javascript" in link]
    assert [path.name for path in published.site.parent.iterdir()] == ["bib"]
    assert "'=1+1" in (published.site / "query/by-author-name/answer.csv").read_text()


def test_a_merged_records_page_leads_on_to_the_work(published, page):
    assert 'content="0; url=../../../work/10.5555/notice/"' in page("work/openalex/w7")
    assert statements((published.site / "work/openalex/w7/index.ttl").read_bytes()) == {
        "<https://doi.org/10.5555/notice> <https://schema.org/sameAs> <https://openalex.org/W7> ."
    }


@pytest.mark.lengthy
def test_a_former_key_of_a_work_gets_a_page_that_leads_on(publish, tmp_path):
    item = {"id": "x", "type": "article-journal", "title": "Work a", "PMID": "123456"}
    alone = publish(item)
    merged = publish(item, item | {"id": "y", "DOI": "10.5555/a"})
    former = str(next(alone.graph.subjects(RDF.type, BG.Publication)))
    write_site(merged.folder, tmp_path / "site")
    page = former.removeprefix(BASE).removesuffix("#id")
    assert page.startswith("work/key/") and "url=../../../work/10.5555/a/" in html_of(tmp_path / "site", page)


def test_journals_that_share_an_issn_are_one(page):
    assert re.search("Works 2 Retracted Cold pots.*Kite: a scheduler", text_of(page("venue/issn/0264-3561")))
    assert 'id="v5-i11"' in page("venue/issn/0264-3561")
    assert "url=../../../venue/issn/0264-3561/" in page("venue/issn/2049-3630")
    assert text_of(page("venue")).count("Journal of Psychoceramics") == 1


@pytest.mark.parametrize("pattern", ["org/name/*", MAIN])
def test_a_long_list_is_paged_and_misses_nothing(published, pattern):
    (second,) = published.site.glob(f"{pattern}/index.2.html")
    both = second.with_name("index.html").read_text() + second.read_text()
    assert sorted(map(int, re.findall(r"Glaze number (\d+)", both))) == list(range(55))


def test_a_grant_has_a_page_and_is_counted_apart(page):
    assert text_of(page("work/10.5555/grant")).startswith("Grant A grant for pots")
    assert "67 Works 1 Grant record " in text_of(page(""))
    assert text_of(page("work")).startswith("Works 67") and "A grant for pots" in page("work/grant")
    assert "A grant for pots" not in page("work") + page("") and "citation_title" not in page("work/10.5555/grant")


def test_a_work_without_a_title_is_given_none(published, page):
    assert "Untitled (10.5555/bare)" in text_of(page("work/10.5555/bare"))
    assert "citation_title" not in page("work/10.5555/bare")
    assert b"Untitled" not in (published.site / "work/10.5555/bare/index.ttl").read_bytes()


def test_the_home_page_describes_the_dataset(page):
    text = text_of(page(""))
    assert "Pots & pans Cracked pots. Published by Example Library · Licence: CC0 1.0" in text
    assert re.search("Works by year.*By type.*By venue Journal of Psychoceramics 2.*By funder.*works.ttl", text)
    markup = json.loads(re.search(r'<script type="application/ld\+json">(.*?)</script>', page(""), re.DOTALL)[1])
    (dataset,) = (node for node in markup["@graph"] if node["@id"] == f"{SUB_BASE}#dataset")
    assert "schema:Dataset" in dataset["@type"] and dataset["schema:name"] == "Pots & pans"


def test_each_query_without_parameters_has_a_page_and_csv(published, page):
    answerable = {name: query for name, query in load_queries().items() if query.is_answerable}
    assert {path.parent.name for path in published.site.glob("query/*/answer.csv")} == answerable.keys()
    for name, query in answerable.items():
        assert query.header.summary in unescape(page(f"query/{name}")) and query.text in unescape(page(f"query/{name}"))
    assert ["1999", "1"] in list(csv.reader((published.site / "query/by-year/answer.csv").open()))


@pytest.mark.lengthy
def test_a_chart_follows_the_shape_of_the_answer(publish, tmp_path):
    values = {
        "years": "(?year ?n) { (2001 3) (2003 1) }",
        "ranked": '(?name ?n) { ("a" 4) ("b" 1) }',
        "words": '(?name ?other) { ("a" "x") ("b" "y") }',
        "dated": '(?name ?year) { ("a" 2001) ("b" 1999) }',
    }
    for name, rows in values.items():
        (tmp_path / f"{name}.rq").write_text(f"SELECT * {{ VALUES {rows} }}")
    write_site(publish(crossref()).folder, tmp_path / "site", queries=[tmp_path])
    years, ranked, words, dated = (html_of(tmp_path / "site", f"query/{name}") for name in values)
    assert re.findall(r"<span>(\d+)</span> <b>(\d+)", years) == [("2001", "3"), ("2002", "0"), ("2003", "1")]
    assert re.findall("width:([0-9.]+)%", ranked) == ["100.0", "25.0"]
    assert "<figure" not in words + dated


def left_out(chart):
    return [link.text for link in chart.left_out]


def test_a_long_span_of_years_is_drawn_in_steps_and_loses_no_work():
    chart = timeline({1665: 1, 1999: 2, 2024: 4, None: 8})
    assert len(chart.bars) <= 81 and sum(bar.value for bar in chart.bars) == 7
    assert left_out(chart) == ["8 without a date"]


def test_a_few_far_off_years_are_counted_and_not_drawn():
    chart = timeline({1: 1, 1500: 2, 2020: 50, 2022: 50, 2553: 1, 2554: 1, None: 3})
    assert [(bar.label.text, bar.value) for bar in chart.bars] == [("2020", 50), ("2021", 0), ("2022", 50)]
    assert left_out(chart) == ["3 before 2020", "2 after 2022", "3 without a date"]


def test_a_timeline_keeps_the_newest_year_before_the_oldest():
    assert left_out(timeline({1946: 3, 2000: 100, 2026: 1})) == ["3 before 2000"]


def test_the_quality_page_has_coverage_and_findings(page):
    text = text_of(page("quality"))
    assert "69 Records read 67 Works 1 Grant record 1 Merged" in text
    assert "A title 98.5% 66 · 1 without" in text and "width:98.5%" in page("quality")
    assert {"../explore/?has=title", "../explore/?lacks=title"} <= set(links_of(page("quality")))
    assert "A work without a titleUntitled (10.5555/bare) 1" in text


def test_the_quality_page_has_none_of_the_builds_messages(published, page):
    problems = problems_of(published.folder)
    assert problems
    for problem in problems:
        assert problem["message"] not in unescape(page("quality")) and ".jsonl" not in page("quality")


@pytest.mark.lengthy
def test_sitemaps_keep_within_their_limit_and_list_every_page(publish, tmp_path, monkeypatch):
    assert SITEMAP_URLS == 50_000
    monkeypatch.setattr("bibgraph.web.pages.sitemaps.SITEMAP_URLS", 7)
    site = tmp_path / "site"
    write_site(publish(*map(crossref, "abcdefghijkl")).folder, site)

    def listed(name):
        return [node[0].text.removeprefix(BASE) for node in ElementTree.parse(site / name).getroot()]

    maps = list(map(listed, listed("sitemap.xml")))
    assert all(0 < len(paths) <= 7 for paths in maps)
    assert sorted(site / path / "index.html" for paths in maps for path in paths) == sorted(site.rglob("index.html"))
