"""Each target takes bytes, gives back what it made of them, and comes with inputs to start from."""

import io
import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import msgspec
from pyoxigraph import NamedNode

from benchmarks import workbooks
from bibgraph.config.project import load_project
from bibgraph.config.tables import load_tables
from bibgraph.corrections.file import FIELDS, read_corrections
from bibgraph.link.authorities_file import read_authorities
from bibgraph.link.duplicates import titles
from bibgraph.link.references.keys import dois_in, reference_keys, title_keys
from bibgraph.link.registry import words
from bibgraph.link.staff.sheets import STAFF_COLUMNS, UNIT_COLUMNS, read_roster
from bibgraph.model import dates, identifiers
from bibgraph.model.dates import written_date
from bibgraph.model.latex import latex_text, verbatim
from bibgraph.model.text import clean_name, clean_text, fold
from bibgraph.model.urls import web_iri
from bibgraph.model.venue_names import venue_fit
from bibgraph.model.work import Reference
from bibgraph.rdf import iris
from bibgraph.rdf import sparql_tokens as sparql_text
from bibgraph.rdf.moves import HIDDEN_PEOPLE, Move, moved_file, read_moves
from bibgraph.rdf.read_nodes import nodes_of, value_of
from bibgraph.rdf.turtle import quoted
from bibgraph.sources.files import json_entries
from bibgraph.sources.interface import Entry
from bibgraph.sources.known_formats import file_format
from bibgraph.sources.records import read_entry
from bibgraph.sparql import binding, details, rewriting
from bibgraph.sparql.stored import read_query
from bibgraph.web.server.negotiation import HTML, TURTLE, preferred
from tests import support
from tests.sources.formats.test_json_formats import CSL, DATACITE
from tests.sources.formats.test_repositories import DSPACE, MARC, XML
from tests.sources.formats.test_vendors import EXPORTS

TABLES = load_tables()


def _read(entries: Iterable[Entry], format: str) -> list[str | None]:
    """The titles of the works."""
    titles = []
    for entry in entries:
        for outcome in read_entry(entry, format, None, TABLES, True):
            assert not (outcome.work and outcome.error)
            msgspec.msgpack.encode([outcome.work, outcome.reading.notes])
            titles += [outcome.work.title] if outcome.work else []
    return titles


def file(format: str, data: bytes) -> object:
    file_format(format).recognises(data, TABLES)
    return _read(file_format(format).split(io.BytesIO(data), TABLES), format)


def json_records(data: bytes) -> object:
    return _read(json_entries.split(iter([data])), "json")


def cell(data: bytes) -> object:
    """One text under every heading that has a parser of its own."""
    headings = "Title,Authors,Date,Conference Date,Citation,Funding,Cited References,ISSN,ORCIDs,Addresses,Pages,URL"
    cell = b'"' + data.replace(b'"', b'""') + b'"'
    return file("csv", headings.encode() + b"\nKites" + (b"," + cell) * headings.count(","))


def term(data: bytes) -> object:
    """One text in every element of Dublin Core that is read by its form."""
    headings = "title date identifier relation source rights type creator description language"
    cell = b'"' + data.replace(b'"', b'""') + b'"'
    header = ",".join(f"dc.{name}" for name in headings.split())
    return file("dspace", header.encode() + b"\nKites" + (b"," + cell) * header.count(","))


def ods(data: bytes) -> object:
    """The XML of the sheets, since few changes to a zip get past its checksum."""
    return file("ods", workbooks.ods_of(data.decode(errors="ignore")))


def latex(data: bytes) -> object:
    verbatim(data.decode(errors="ignore"))
    return latex_text(data.decode(errors="ignore"), set())


def text(data: bytes) -> object:
    for clean in (clean_text, clean_name):
        if found := clean(data.decode(errors="ignore")):
            assert found == found.strip() and "\n" not in found and fold(found)
    return found


def values(data: bytes) -> object:
    given = data.decode(errors="ignore")
    for normalise in (
        *identifiers.WORK_SCHEMES.values(),
        identifiers.orcid,
        identifiers.ror,
        identifiers.issn,
        identifiers.isbn,
    ):
        if found := normalise(given):
            assert normalise(found) == found
    if url := web_iri(given):
        NamedNode(url)
    dates.timestamp(given)
    dates.from_parts(dates.iso_parts(given))
    dates.from_parts(written_date(given, 2021).parts)
    return identifiers.doi(given)


def sparql(data: bytes) -> object:
    query, _, value = data.decode(errors="ignore").partition("\0")
    details.may_match_details(rewriting.with_scans(query))
    assert "".join(token.text for token in sparql_text.tokens(query)) == query
    parameters = binding.parameters_of(query, {}, {})
    sparql_text.refuse_remote(binding.bind("query", query, parameters, {p.name: value for p in parameters}, {}))
    return rewriting.has_marker(query)


@contextmanager
def _saved(data: bytes) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "input")).write_bytes(data)
        yield path


def corrections(data: bytes) -> object:
    with _saved(b"action,work,field,author,value,note\n" + data) as path:
        msgspec.msgpack.encode(rows := read_corrections(path, TABLES))
    return [(row.action, row.work, row.field, row.text) for row in rows]


def authorities(data: bytes) -> object:
    with _saved(data) as path:
        return sorted({kind for kind, _ in read_authorities(path, TABLES.name_words).rows})


def staff(data: bytes) -> object:
    with _saved(",".join(STAFF_COLUMNS).encode() + b"\n" + data) as path:
        roster = read_roster(path, None, "02twcfp32", TABLES.name_words)
    return roster and [member.name for member in roster.members]


def units(data: bytes) -> object:
    with _saved(",".join(UNIT_COLUMNS).encode() + b"\n" + data) as path:
        roster = read_roster(None, path, None, TABLES.name_words)
    return roster and [unit.name for unit in roster.units.values()]


def project(data: bytes) -> object:
    with _saved(data) as path:
        return [given if isinstance(given, str) else given.name for given in load_project(path).inputs]


def query_file(data: bytes) -> object:
    """Its encoding and its header, which the `sparql` target leaves out."""
    return read_query("query", data).header.summary


def moves(data: bytes) -> object:
    found = list(read_moves(iter([data]), Path("moved.ttl"), support.BASE))
    assert all(iris.is_page(move.page) or move == HIDDEN_PEOPLE for move in found)
    return [move.address for move in found]


def block(data: bytes) -> object:
    """Any text comes back from the block in which it was written."""
    if given := data.decode(errors="ignore"):
        turtle = f"\n# ./\nw:id a bg:Publication ;\n    schema:name {quoted(given)} .\n"
        assert [node.subject for node in nodes_of(turtle.encode())] == ["w:id"]
        assert value_of(quoted(given)) == given
    return quoted(given)


def mention(data: bytes) -> object:
    """The texts that linking takes apart: a citation, a title, an affiliation, a journal's name."""
    one, _, other = data.decode(errors="ignore").partition("\0")
    reference_keys(Reference(text=one), dict.fromkeys(title_keys(other)).keys())
    words.tokens(one)
    assert venue_fit(one, other) == venue_fit(other, one)
    titles.notice_words(one)
    titles.title_fit(*(" ".join(titles.title_words(titles.without_notes(title))) for title in (one, other)))
    return list(dois_in(one))


def accept(data: bytes) -> object:
    chosen = preferred(data.decode("latin-1"), (HTML, TURTLE))
    assert chosen in (HTML, TURTLE, None)
    return chosen


def _exports(*endings: str) -> list[str]:
    return [content for vendor, content in EXPORTS.items() if vendor.endswith(endings)]


_RECORDS = [support.crossref(), support.openalex(), CSL, {"data": [{"type": "dois", "attributes": DATACITE}]}]
_CASES = support.ROOT / "tests" / "cases" / "formats"
_ODS_ROW = (
    '<table:table-row table:number-rows-repeated="2"><table:table-cell office:value-type="float" office:value="1"/>'
    '<table:table-cell office:value-type="date" office:date-value="2021-03-01" table:number-columns-repeated="2">'
    "<text:p>Mar<text:s/>21</text:p></table:table-cell></table:table-row>"
)
_MOVES = [
    Move("work/key/0123456789abcdef/#id", "work/key/0123456789abcdef/", "https://doi.org/10.5555/a", page_count=2),
    Move("https://doi.org/10.5555/b", "work/10.5555/b/", last_known="https://openalex.org/W1"),
]
_QUERY = "#+ summary: Über die Größe\n#+ tags: [a]\n#+ defaults: [n: 1]\n#+ choices: {n: [1, 2]}\nASK { ?a ?b ?_n }"
_STRINGS = '@string{a = "b"}\n@inbook(k, title = a # {\\"o $x_2$}, crossref = {w})\n@book{w, title = {W}}'
TARGETS: dict[str, tuple[Callable[[bytes], object], Sequence[str | bytes]]] = {
    "bibtex": (partial(file, "bibtex"), [*_exports("bibtex", "biblatex"), _STRINGS]),
    "ris": (partial(file, "ris"), _exports("ris")),
    "medline": (partial(file, "medline"), _exports("medline")),
    "wos": (partial(file, "wos"), _exports("wos text")),
    "endnote": (partial(file, "endnote"), _exports("endnote text")),
    "csv": (partial(file, "csv"), _exports("csv", "tab")),
    "cell": (cell, ["Tester, A., Jr., & Bo van Sample et al.", "4-7 March 2021", "[Tester, A] Lab; Fund [A-1]"]),
    "xml": (partial(file, "xml"), list(XML.values())),
    "marc": (partial(file, "marc"), [MARC, MARC[:9] + b" " + MARC[10:].replace("ü".encode(), b"\xe8u")]),
    "dspace": (partial(file, "dspace"), [DSPACE]),
    "term": (term, [*re.findall("<dc:[a-z]+>(.*)<", XML["oai"]), "Kites. Letters, 12 (3). pp. 4-6. ISSN 1234-5679"]),
    "metacan": (partial(file, "csv"), [path.read_bytes() for path in sorted(_CASES.glob("metacan-*.csv"))]),
    "ods": (ods, [f"<table:table>{workbooks.ods_row(['Title', 'Date'])}{_ODS_ROW}</table:table>"]),
    "latex": (latex, [r"\'{e} \v c $\frac{a}{b}^\circ$ \href{a}{b} \enquote{c} ``d''--"]),
    "json": (json_records, [*map(json.dumps, _RECORDS), json.dumps({"message": {"items": _RECORDS[:2]}})]),
    "text": (text, ["a<mml:math><mml:mi>K</mml:mi></mml:math> &amp;lt; <![CDATA[b]]> (a@example.org)"]),
    "values": (values, ["https://doi.org/10.5555/a%3Cb", "0000-0002-1825-0097", "2021-03-04T05:06:07Z", "4 Mar 2021"]),
    "corrections": (
        corrections,
        [
            *(f"set,10.5555/a,{field},,2021-03-04," for field in FIELDS),
            "set,W1,affiliation,A Tester #2,Lab (ror.org/02twcfp32),\nmerge,pmid:1,,,arXiv:2101.00001,",
        ],
    ),
    "authorities": (authorities, [(support.ROOT / "demo" / "authorities.csv").read_bytes()]),
    "staff": (staff, ['1,Ada,Tester,Physics,25.03.2019,2021,0000-0002-1825-0097,A5023888391,7004212771,,"Probe, A"']),
    "units": (units, ["U,Sample University,,02twcfp32,SU\nP,Physics,U,,\nO,Optics,Physics,,Light; Lenses"]),
    "project": (project, ['inputs = ["a", {path = "b", name = "B", rank = 1}]\n[[sources]]\nissn = "0028-0836"']),
    "query-file": (query_file, [_QUERY, _QUERY.encode("cp1252"), _QUERY.encode("utf-16")]),
    "moves": (moves, [b"".join(moved_file([*_MOVES, HIDDEN_PEOPLE], support.BASE))]),
    "block": (block, ['A "title" ;\n\\ .\n', "a, b"]),
    "mention": (mention, ["Tester A (2021). Kites [Review]. J Appl Kites 12:45-52. doi:10.5555/a\0Journal of Kites"]),
    "accept": (accept, ["text/turtle;q=0.9, text/*;q=0.5, */*"]),
    "sparql": (
        sparql,
        [path.read_text(encoding="utf-8") + "\0a" for path in sorted(support.ROOT.glob("queries/*.rq"))],
    ),
}
