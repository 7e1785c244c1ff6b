import shutil

import pytest

from bibgraph.web.site.write import write_site
from tests.support import EXAMPLES
from tests.web.crawl import crawl
from tests.web.hosts import html_of, text_of

pytestmark = pytest.mark.usefixtures("small_sites_in_process")


def pages_of(site):
    return {str(path.relative_to(site)) for path in site.rglob("index*.html")}


def test_nothing_is_dead_on_the_site_of_the_real_corpus(corpus_sample, tmp_path):
    site = tmp_path / "site"
    try:
        result = write_site(corpus_sample.folder, site)
        reached, pages = crawl(corpus_sample.folder, site), pages_of(site)
        past_the_end = {name for name in pages - reached if not name.endswith("/index.html")}
        assert len(pages) >= result.pages >= len(pages - past_the_end) > corpus_sample.report["works"]
        # Only the pages of merged records, and the first release's search page, have no link to them.
        reached.add("search/index.html")
        assert all('http-equiv="refresh"' in (site / name).read_text() for name in pages - reached)
    finally:
        shutil.rmtree(site, ignore_errors=True)


@pytest.mark.lengthy
def test_nothing_is_dead_under_a_sub_path(published):
    unreached = pages_of(published.site) - crawl(published.folder, published.site)
    other_ids = ("work/openalex/w7", "work/openalex/w4289828123", "venue/issn/2049-3630")
    past_the_end = {name for name in unreached if not name.endswith("/index.html")}
    assert unreached - past_the_end == {f"{path}/index.html" for path in (*other_ids, "search")}
    assert all('http-equiv="refresh"' in (published.site / name).read_text() for name in past_the_end)


@pytest.mark.lengthy
def test_compressed_data_files_give_the_same_pages(publish, tmp_path):
    built = publish(EXAMPLES, gzip=True)
    write_site(built.folder, tmp_path / "site")
    assert "work/10.1145/3468044.3468053/index.html" in crawl(built.folder, tmp_path / "site")
    assert (tmp_path / "site/works.ttl.gz").read_bytes() == (built.folder / "works.ttl.gz").read_bytes()


@pytest.mark.lengthy
def test_a_mapping_that_drops_properties_still_gives_every_page(publish, tmp_path):
    (tmp_path / "mapping").mkdir()
    (tmp_path / "mapping/properties.toml").write_text(
        """
        [work]
        subtitle = []
        venue = []
        url = []
        year = []
        topic = ["dcterms:subject"]
        funder = ["dcterms:contributor"]
        [reference]
        text = ["dcterms:bibliographicCitation"]
        [dataset]
        description = []
        """
    )
    built = publish(EXAMPLES, mapping=tmp_path / "mapping")
    assert built.result.works == 5
    write_site(built.folder, tmp_path / "site")
    crawl(built.folder, tmp_path / "site")
    assert "Benchmarking the Nvidia GPU Lineage" in text_of(html_of(tmp_path / "site", "work/10.1145/3468044.3468053"))
