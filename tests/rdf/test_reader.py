"""Reading a published block and writing it again gives the same triples."""

import shutil

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

import bibgraph
from bibgraph.config.tables import load_tables
from bibgraph.model import work as model
from bibgraph.model.identity import identity_of
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import split_blocks
from bibgraph.rdf.read_nodes import Thing, things_of
from bibgraph.rdf.read_work import WorkReader
from bibgraph.rdf.shared import write_shared
from bibgraph.rdf.turtle import NodeWriter, header
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.rdf.write_work import describe
from tests.support import BASE, ROOT, crossref, shared

TABLES = load_tables()
FILES = ("works", "provenance", "predictions")


def read_back(blocks_by_file, base, tables):
    """Each work with its blocks."""
    things, by_page = {}, {}
    for name, blocks in blocks_by_file.items():
        for block in blocks:
            if block.is_work:
                by_page.setdefault(block.page, {})[name] = block.text
            else:
                things |= {thing.iri: thing for thing in things_of(block, base, vocabulary_of(tables))}
    reader = WorkReader(base, tables, lambda iri: things.get(iri) or Thing(iri))
    return [(reader.read(page, blocks), blocks) for page, blocks in by_page.items()]


def assert_nothing_is_lost(found, blocks, base, tables, unknown=None):
    again = describe(found.work, found.identity, found.former, base, tables).blocks
    if {name: text.encode() for name, text in again.items()} != blocks:
        start = header(base, tables.prefixes).encode()
        written, read = (b"".join(blocks.values()), "".join(again.values()).encode())
        before, after = ({str(quad) for quad in parse(start + text, RdfFormat.TURTLE)} for text in (written, read))
        assert [triple for triple in before ^ after if not (unknown and unknown in triple)] == []


def round_trip(folder, unknown=None):
    with Publication(folder) as publication:
        base, tables = publication.base, publication.tables()
        works = read_back({name: publication.blocks(name) for name in FILES}, base, tables)
        assert len(works) == publication.report["works"]
    for found, blocks in works:
        assert_nothing_is_lost(found, blocks, base, tables, unknown)
    return {found.iri: found.work for found, _ in works}


def test_the_examples_read_back_as_their_records_have_them(examples):
    work = round_trip(examples.folder)["https://doi.org/10.1145/3468044.3468053"]
    assert (work.kind, work.title, work.issued) == (
        "proceedings-article",
        "Benchmarking the Nvidia GPU Lineage",
        "2021-06-21",
    )
    assert [c.family for c in work.contributors] == ["Svedin", "Chien", "Chikafa", "Jansson", "Podobas"]
    assert work.venue.kind == "proceedings" and work.records[0].source == "crossref"


def test_a_publication_of_format_1_reads_back(tmp_path):
    folder = shutil.copytree(ROOT / "tests/promise/fixtures/format-1/output", tmp_path / "output")
    # Its own mapping wrote each DOI once more, and format 1 does not carry that mapping.
    assert round_trip(folder, unknown="<http://purl.org/dc/terms/identifier>")["https://doi.org/10.5555/a"].doi


@pytest.mark.corpus
def test_the_real_records_read_back(corpus, tmp_path):
    round_trip(corpus.folder)
    others = [shared("corpus", name) for name in ("datacite", "csl", "bibtex", "ris", "csv")]
    round_trip(bibgraph.build(others, tmp_path / "output", abstracts=True).output)


@pytest.mark.parametrize(
    "lines",
    [
        'title = ["local:title"]\nsubtitle = ["local:more"]\nvenue = []\nrole = []\nplace = "local:place"',
        'subtitle = ["schema:name"]\nlicence_term = []',
    ],
)
def test_a_value_is_found_wherever_the_mapping_puts_it(publish, tmp_path, lines):
    (tmp_path / "properties.toml").write_text(f'[prefixes]\nlocal = "https://library.example/"\n[work]\n{lines}')
    record = crossref(
        subtitle=["More"] if "local:more" in lines else None,
        author=[{"given": "Ada", "family": "Tester"}, {"name": "The Board"}],
        container_title=["Kites"],
        ISSN=["0028-0836"],
        volume="7",
        publisher_location="Lund",
        license=[{"URL": "https://creativecommons.org/licenses/by/4.0/", "content-version": "vor"}],
    )
    (work,) = round_trip(publish(record, mapping=tmp_path).folder).values()
    assert (work.title, work.subtitle, work.place) == ("Work a", record.get("subtitle", [None])[0], "Lund")
    assert (work.venue.titles, work.venue.issns, work.volume) == (("Kites",), ("0028-0836",), "7")
    assert [(c.name, c.is_organization) for c in work.contributors] == [("Ada Tester", False), ("The Board", True)]
    assert [licence.in_force for licence in work.licences] == [record["license"][0]["URL"]]


# The pieces that the reader cuts at, and that the writer escapes.
TEXT = st.lists(
    st.sampled_from(["a", "É", " .\n", " ;\n    ", ",\n        ", '"', "\\", "\u2028", "w:id", "😀"]),
    min_size=1,
    max_size=3,
).map("".join)
URL = st.sampled_from(["https://a.example/x", "https://b.example/y#z"])
DOI = st.sampled_from(["10.5555/b", "10.5555/c<1>#", "10.5555/%2e/../d"])
DATE = st.sampled_from(["0987", "2021-03", "2021-03-04"])


def maybe(values):
    return st.none() | values


def some(values):
    return st.lists(values, max_size=3, unique=True).map(tuple)


ORGANIZATION = st.one_of(
    st.builds(model.Organization, TEXT, same_as=maybe(URL)),
    st.sampled_from([model.Organization("KTH", "026vcq606"), model.Organization("NSF", "021nxhr62", "10.13039/1")]),
)
PERSON = st.builds(
    model.Contributor,
    st.sampled_from(["author", "editor", "translator", "contributor"]),
    TEXT,
    maybe(TEXT),
    maybe(TEXT),
    maybe(TEXT),
    orcid=maybe(st.just("0000-0002-1825-0097")),
    orcid_authenticated=maybe(st.booleans()),
    same_as=some(URL),
    affiliations=some(ORGANIZATION),
    affiliation_texts=some(TEXT),
    is_corresponding=st.booleans(),
)
TERM = st.builds(
    model.Term,
    st.just("keyword"),
    st.sampled_from(["Kites", "Wind"]),
    broader=maybe(st.just(model.Term("mesh", "Toys", "D1"))),
)
WORK = st.builds(
    model.Work,
    st.tuples(
        st.builds(
            model.SourceRecord,
            st.just("web-of-science"),
            st.just("0" * 16),
            st.just("f" * 64),
            maybe(TEXT),
            maybe(DATE),
            citation_count=maybe(st.integers(0, 9)),
            routes=some(TEXT),
        )
    ),
    kind=st.sampled_from(["journal-article", "book-chapter", "dissertation", "dataset", "journal-issue", "grant"]),
    doi=maybe(st.just("10.5555/a")),
    identifiers=some(
        st.sampled_from(
            [
                model.Identifier(*pair)
                for pair in (("pmid", "12"), ("openalex", "W3"), ("text", "pmid:x"), ("isbn", "9"))
            ]
        )
    ),
    **dict.fromkeys(("title", "subtitle", "abstract", "volume", "issue", "place", "edition", "publisher"), maybe(TEXT)),
    **dict.fromkeys(("issued", "printed", "online"), maybe(DATE)),
    degrees=some(TEXT),
    contributors=some(PERSON | st.builds(model.Contributor, st.just("editor"), TEXT, is_organization=st.just(True))),
    venue=maybe(
        st.builds(model.Venue, st.sampled_from(["journal", "book", "container"]), st.tuples(TEXT), member=maybe(TEXT))
    ),
    series=maybe(st.just(model.Venue("series", ("Notes",), issns=("0302-9743",)))),
    pages=maybe(st.builds(model.Pages, TEXT, maybe(TEXT), maybe(TEXT))),
    event=maybe(st.builds(model.Event, TEXT, start=maybe(DATE), sponsors=some(TEXT))),
    funding=some(
        st.builds(model.Funding, maybe(ORGANIZATION), some(st.builds(model.Award, TEXT, maybe(TEXT), maybe(URL))))
    ),
    licences=some(
        URL.flatmap(lambda url: st.builds(model.Licence, st.just(url), start=maybe(DATE), in_force=maybe(st.just(url))))
    ),
    is_open=maybe(st.booleans()),
    links=some(st.builds(model.Link, URL, maybe(TEXT), maybe(TEXT), maybe(TEXT))),
    references=some(st.builds(model.Reference, maybe(TEXT), maybe(TEXT), maybe(DOI), containers=some(TEXT))),
    cites=some(st.builds(model.Identifier, st.just("doi"), DOI) | st.just(model.Identifier("openalex", "W9"))),
    updates=some(
        st.builds(model.Update, st.sampled_from(["retraction", "erratum"]), maybe(DOI), on_notice=st.booleans())
    ),
    retracted=st.booleans(),
    relations=some(
        st.builds(
            model.Relation,
            st.sampled_from(["is-part-of", "cites"]),
            st.builds(model.Identifier, st.just("doi"), DOI) | st.builds(model.Identifier, st.just("text"), TEXT),
        )
    ),
    topics=some(TERM),
    keywords=some(TERM),
    predictions=some(
        st.builds(
            model.Prediction, st.just("m"), TEXT, TEXT, TEXT, maybe(TEXT), maybe(st.sampled_from([0.0, 0.25, 1e-9]))
        )
    ),
)


@pytest.mark.process
@settings(max_examples=200, phases=[Phase.generate])
@given(WORK)
def test_any_work_reads_back(work):
    tables = TABLES
    described, nodes = describe(work, identity_of(work), ["key:0123456789abcdef"], BASE, tables), NodeWriter()
    for page in sorted({mention.page for mention in described.mentions}):
        write_shared(nodes, page, {m: 1 for m in described.mentions if m.page == page}, vocabulary_of(tables))
    texts = described.blocks | {"works": described.blocks["works"] + nodes.text()}
    blocks = {name: split_blocks([text.encode()], BASE) for name, text in texts.items()}
    ((found, own),) = read_back(blocks, BASE, tables)
    assert_nothing_is_lost(found, own, BASE, tables)
    assert (found.work.title, found.work.issued, found.work.doi) == (work.title, work.issued, work.doi)
