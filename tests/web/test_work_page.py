"""What a work's page says of its standing, its subjects and its references, and how large pages get."""

import json
import re
from contextlib import closing, contextmanager

import pytest

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.catalogue.making import catalogue_folder, index_folder
from bibgraph.publication.folder import Publication
from bibgraph.system.progress import no_progress
from bibgraph.web.pages.contents import Contents
from bibgraph.web.pages.explore import entries_of
from bibgraph.web.pages.overview import description_notices
from bibgraph.web.pages.page import edition_of
from bibgraph.web.pages.render import as_html
from bibgraph.web.server.resources import real_path
from tests.link.records import author
from tests.support import BASE, crossref, openalex
from tests.web.hosts import html_of, links_of, statements, text_of


@contextmanager
def contents_of(built):
    with Publication(built.folder) as publication:
        edition = edition_of(publication, is_served=False)
        folder = catalogue_folder(publication, no_progress, 1)
        with closing(Catalogue(folder, index_folder(publication, folder))) as catalogue:
            yield Contents(catalogue, edition, {})


def rendered(built, *paths):
    with contents_of(built) as contents:
        return [as_html(contents.page(path), contents.edition).decode() for path in paths]


@pytest.mark.parametrize(
    ("type", "heading", "mark"),
    [
        ("withdrawal", "This work has been withdrawn", "Withdrawn"),
        ("removal", "This work has been removed", "Removed"),
        ("partial_retraction", "Part of this work has been retracted", "Partly retracted"),
        ("expression_of_concern", "There is an expression of concern about this work", "Expression of concern"),
        ("erratum", "This work has been corrected", None),
        ("new_version", "This work has been updated", None),
    ],
)
def test_a_notice_is_headed_by_its_own_name_and_marked_in_lists(publish, type, heading, mark):
    built = publish(
        crossref("a"),
        crossref("notice", update_to=[{"DOI": "10.5555/a", "type": type}], reference=[{"DOI": "10.5555/a"}]),
        crossref("own", updated_by=[{"DOI": "10.5555/elsewhere", "type": type}]),
    )
    a, own, notice, listed = rendered(built, "work/10.5555/a/", "work/10.5555/own/", "work/10.5555/notice/", "work/")
    assert text_of(a).startswith(heading) and text_of(own).startswith(heading) and heading not in notice
    marks = re.findall(r'<strong class="tag \w+">([^<]*)</strong>.*?>(Work \w+)<', listed + notice)
    assert marks == ([(mark, "Work a"), (mark, "Work own"), (mark, "Work a")] if mark else [])
    with contents_of(built) as contents:
        for path in ("work/10.5555/a/", "work/10.5555/own/", "work/10.5555/notice/"):
            citation, *entries = (cited.text for cited in contents.page(path).citations.values())
            row = entries_of(path, contents.catalogue)["csv"]
            marked = [f"[{mark}]" in citation, *(str(mark) in entry for entry in (*entries, row))]
            assert marked == [bool(mark) and "notice" not in path] * 5


def test_the_gravest_notice_heads_the_page(publish):
    notices = [{"DOI": f"10.5555/{type}", "type": type} for type in ("expression_of_concern", "withdrawal", "erratum")]
    page, listed = rendered(publish(crossref(updated_by=notices)), "work/10.5555/a/", "work/")
    assert text_of(page).startswith("This work has been withdrawn") and "Withdrawn Work a" in text_of(listed)


def test_topics_say_that_a_machine_assigned_them(publish):
    topics = [{"id": "https://openalex.org/T10001", "display_name": "Glazes"}]
    (page,) = rendered(publish(openalex(topics=topics, language="de")), "work/openalex/w1/")
    assert "OpenAlex topics. Assigned by machine. Glazes" in text_of(page) and "Language German" in text_of(page)


def test_references_that_are_bare_ids_are_folded_away(published):
    shown, folded = html_of(published.site, "work/10.5555/main").split('<details class="bare">')
    assert re.findall(r'id="ref-(\d)"', shown) == ["1", "3"]
    assert re.findall(r'id="ref-(\d)" value="(\d)"', folded) == [("2", "2")]


def test_links_for_text_mining_are_not_offered_as_full_text(publish):
    uses = [("a", "text-mining"), ("a", "similarity-checking"), ("b", "text-mining"), ("b", "unspecified")]
    links = [{"URL": f"https://{host}.example/x", "intended-application": use} for host, use in uses]
    (page,) = rendered(publish(crossref(link=links)), "work/10.5555/a/")
    offered, folded = text_of(page).split("Links for programs")
    assert "Full text Link at b.example" in offered and "a.example" not in offered and "a.example" in folded


def test_a_doi_is_cite_as_only_if_it_leads_to_the_page(publish):
    (page,) = rendered(publish(crossref(resource={"primary": {"URL": f"{BASE}work/10.5555/a/"}})), "work/10.5555/a/")
    assert '<link rel="cite-as" href="https://doi.org/10.5555/a">' in page and 'rel="related"' not in page


@pytest.mark.lengthy
def test_a_description_too_short_for_dataset_search_gets_a_notice(publish):
    for description, count in (("x" * 49, 1), ("x" * 50, 0)):
        with contents_of(publish(crossref(), description=description)) as contents:
            assert len(description_notices(contents.catalogue, contents.edition)) == count


def test_a_path_can_have_a_doi_as_it_is_written(publish):
    real = "work/10.5555/2019~2fab/"
    with contents_of(publish(crossref("2019/ab"))) as contents:
        for path, found in {
            "work/10.5555/2019/ab/": real,
            "work/10.5555/2019/AB": real,
            "work/10.5555/2019~2FAB/": real,
            "work/10.5555/2019/ab/index.ttl": real + "index.ttl",
            real + "index.9.html": None,
            "work/10.5555/2019/": None,
        }.items():
            assert real_path(path, contents.catalogue) == found, path


def test_distributions_state_their_media_type(publish):
    (home,) = rendered(publish(crossref(), gzip=True), "")
    graph = json.loads(re.search(r'<script type="application/ld\+json">(.*?)</script>', home, re.DOTALL)[1])["@graph"]
    (works,) = (node for node in graph if node["@id"].endswith("#distribution-works"))
    assert works["dcat:mediaType"]["@id"] == "https://www.iana.org/assignments/media-types/text/turtle"
    assert works["dcat:compressFormat"]["@id"].endswith("/application/gzip")
    assert works["schema:encodingFormat"] == "application/gzip"


@pytest.mark.process
def test_three_thousand_authors_stay_under_a_megabyte(publish):
    people = [author(f"Josiah Carberry{n}", f"Institute {n % 200} of Psychoceramics, Providence") for n in range(3000)]
    (page,) = rendered(publish(crossref(author=people)), "work/10.5555/a/")
    body = page.partition("<body>")[2]
    assert len(body.encode()) < 1_000_000 and len(page.encode()) < 1_400_000
    assert body.count('<li id="author-') == 3000 == sum("?author-name=" in link for link in links_of(body))


@pytest.mark.process
def test_a_journal_of_many_issues_has_every_anchor_and_little_else(publish):
    journal = {"container_title": ["Pots"], "ISSN": ["0264-3561"]}
    built = publish(
        *(crossref(f"w{n}", volume=str(n // 50 + 1), issue=str(n % 50 + 1), **journal) for n in range(1000))
    )
    (page,) = rendered(built, "venue/issn/0264-3561/")
    head, _, body = page.partition("<body>")
    assert len(set(re.findall(r'id="v\d+-i\d+"', body))) == 1000 and len(body) < 60_000 and len(head) < 205_000
    embedded = statements(
        re.search(r'<script type="application/ld\+json">(.*?)</script>', head, re.DOTALL)[1], "application/ld+json"
    )
    assert f'<{BASE}venue/issn/0264-3561/#id> <https://schema.org/name> "Pots" .' in embedded
