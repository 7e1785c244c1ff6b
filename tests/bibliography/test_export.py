"""Bibliographies, as outside readers and our own build read them."""

import csv
import io
import json
import re
import subprocess
import unicodedata

import jsonschema
import openpyxl
import pytest
import rispy
from lxml import etree

import bibgraph
from bibgraph.model.text import fold
from tests.rdf.test_reader import round_trip
from tests.sources.formats.reading import people, work
from tests.support import crossref, program, read_lines, run, shared, write_lines

TITLE = r"=50% of C# & $x_1$ {cost} \input ~ a^2 -- ``so''"
RECORDS = [
    crossref(
        "a_b",
        title=[TITLE],
        author=[
            {"given": "Ada B.", "family": "van Tester"},
            {"name": "Kite and Wind Board"},
            {"given": "Bo", "family": "Sämple", "suffix": "Jr."},
        ],
        container_title=["Kites & Wind }"],
        ISSN=["0028-0836"],
        volume="7",
        issue="2",
        page="3-5",
    ),
    crossref(
        "chapter",
        type="book-chapter",
        issued={"date-parts": [[2019]]},
        author=[{"given": "Cy", "family": "Probe"}],
        editor=[{"given": "Di", "family": "Example"}],
        container_title=["All Kites"],
        ISBN=["9780306406157"],
        updated_by=[{"DOI": "10.5555/notice", "type": "retraction"}],
    ),
    crossref("grant", type="grant"),
]
FORMATS = {"bibtex": "bib", "ris": "ris", "csl": "json", "csv": "csv", "xlsx": "xlsx"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    place = tmp_path_factory.mktemp("bibliography")
    return bibgraph.build(write_lines(place / "in.jsonl", RECORDS), place / "output").output


def exported(folder, format, *arguments):
    done = run("export", "-d", folder, "-f", format, *arguments, text=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def core_facts(work):
    people = [(c.role, c.name, c.is_organization) for c in work.contributors]
    venue = work.venue and (work.venue.titles, work.venue.issns, work.venue.isbns)
    pages = work.pages and (work.pages.first, work.pages.last)
    return work.kind, work.title, people, work.issued, venue, work.volume, work.issue, pages


@pytest.mark.parametrize("format", FORMATS)
def test_building_an_export_gives_the_same_core_facts(folder, publish, tmp_path, format):
    (path := tmp_path / f"works.{FORMATS[format]}").write_bytes(exported(folder, format))
    assert path.read_bytes() == exported(folder, format)
    first, second = round_trip(folder), round_trip(publish(path).folder)
    del first["https://doi.org/10.5555/grant"]
    assert {iri: core_facts(work) for iri, work in second.items()} == {iri: core_facts(w) for iri, w in first.items()}


@pytest.mark.parametrize("format", ["bibtex", "ris", "csl"])
def test_a_retraction_is_marked(folder, format):
    assert exported(folder, format).count(b"Retracted") == 1


@pytest.mark.process
def test_a_key_is_the_same_in_a_narrowed_export(folder):
    whole, part = (json.loads(exported(folder, "csl", *more)) for more in ((), ("-p", "year=2019")))
    assert part == whole[1:] and part[0]["id"].startswith("probe2019-")
    done = run("export", "-d", folder, "-f", "ris", "-p", "yaer=2019")
    assert (done.returncode, done.stdout) == (2, "") and "did you mean year" in done.stderr


def test_a_title_is_no_formula_in_a_sheet(folder):
    cell = openpyxl.load_workbook(io.BytesIO(exported(folder, "xlsx"))).active["A2"]
    assert (cell.value, cell.data_type) == (TITLE, "s")
    text = exported(folder, "csv").decode()
    assert text[0] == "\ufeff" and list(csv.reader(io.StringIO(text)))[1][0] == "'" + TITLE


def test_a_sheet_calls_open_what_the_queries_do(publish):
    licence = [{"URL": "https://creativecommons.org/licenses/by/4.0/", "content-version": "vor"}]
    built = publish(crossref("a", license=licence), crossref("b"))
    rows = csv.DictReader(io.StringIO(exported(built.folder, "csv").decode()))
    assert {row["DOI"]: row["Is Open Access"] for row in rows} == {"10.5555/a": "yes", "10.5555/b": ""}


@pytest.mark.process
def test_an_answer_can_be_a_workbook(folder):
    sheet = openpyxl.load_workbook(io.BytesIO(run("query", "by-year", "-d", folder, "-f", "xlsx", text=False).stdout))
    assert list(sheet.active.values) == [("year", "works"), (2019, 1), (2021, 1)]


@pytest.mark.lengthy
def test_too_many_authors_for_a_cell_are_cut_with_a_notice(publish):
    built = publish(crossref(author=[{"given": "Ada", "family": f"Tester{'x' * 90}"}] * 400))
    assert b"cells cut at Excel's limit" in run("export", "-d", built.folder, "-f", "xlsx", text=False).stderr


def test_own_fields_are_in_every_format(publish, tmp_path):
    (tmp_path / "fields.toml").write_text('[unit]\nlabel = "Our unit"\nproperty = "https://x.example/u"\nkind = "term"')
    (tmp_path / "in.csv").write_text("Title,Our unit\nKites,R&D\n")
    built = publish(tmp_path / "in.csv", mapping=tmp_path)
    expected = {
        "bibtex": rb"unit = {R\&D}",
        "ris": b"N1  - Our unit: R&D",
        "csl": b'"custom":{"unit":"R&D"}',
        "csv": b",R&D\r",
    }
    assert [format for format, text in expected.items() if text not in exported(built.folder, format)] == []


def by_pandoc(content, format):
    command = [program("pandoc"), "-f", format, "-t", "csljson"]
    return json.loads(subprocess.run(command, input=content, capture_output=True, check=True).stdout)


def letters(text):
    """Outside readers change quotes, dashes and spaces, and pandoc marks protected case."""
    return fold(text.replace('<span class="nocase">', "").replace("</span>", "")).replace(" ", "")


def csl_name(name):
    parts = ("literal", "given", "dropping-particle", "non-dropping-particle", "family")
    return " ".join(name[part] for part in parts if part in name)


def ris_name(name):
    family, _, given = name.partition(", ")
    return f"{given.partition(', ')[0]} {family}"


def as_outside_readers_have_it(folder):
    """For each reader, the title and authors by DOI."""
    content = {format: exported(folder, format) for format in ("bibtex", "csl", "ris")}
    found = {
        f"pandoc {format}": {
            item["DOI"]: (letters(item.get("title", "")), [letters(csl_name(n)) for n in item.get("author", ())])
            for item in by_pandoc(content[name], format)
        }
        for name, format in (("bibtex", "bibtex"), ("csl", "csljson"))
    }
    found["rispy"] = {
        item["doi"]: (letters(item.get("title", "")), [letters(ris_name(n)) for n in item.get("authors", ())])
        for item in rispy.loads(content["ris"].decode().replace("\r\n", "\n"))
    }
    return found, json.loads(content["csl"])


@pytest.mark.process
def test_text_stays_text_in_latex(folder):
    title = by_pandoc(exported(folder, "bibtex"), "bibtex")[0]["title"]
    assert r"=50% of C# & $x_1$ {cost} \input ~ a^2 --" in title


@pytest.mark.corpus
def test_outside_readers_get_the_real_records_right(publish):
    """The expected values come from the raw records, so titles with markup are left to the readers' own tests."""
    records = read_lines(shared("corpus", "crossref").glob("*.jsonl.gz"))[::4]
    found, items = as_outside_readers_have_it(publish(*records).folder)
    expected = {}
    for record in records:
        title = " ".join([*record.get("title", [])[:1], *record.get("subtitle", [])[:1]])
        names = [csl_name({"literal": a["name"]} if "name" in a else a) for a in record.get("author", ())]
        if record.get("type") != "grant" and not set("<&") & set(title):
            expected[record["DOI"].lower()] = letters(title), [letters(name) for name in names if name]
    for reader, works in found.items():
        right = sum(works.get(doi) == facts for doi, facts in expected.items())
        assert right >= 0.99 * len(expected), reader
    assert len({item["id"] for item in items}) == len(items)
    jsonschema.validate(items, json.loads(shared("repositories", "schemas", "csl-data.json").read_text()))


def entries(publish, tmp_path, name, content, format):
    (path := tmp_path / name).write_text(content)
    return exported(publish(path).folder, format).decode()


THESES = {
    "a.bib": "@mastersthesis{a, title={Sand}, school={Sample University}, publisher={Example Press}}",
    "a.ris": "TY  - THES\nTI  - Sand\nPB  - Sample University\nVL  - M.Sc.\nER  - \n",
    "a.csv": "Title,Type,Publisher\nSand,Bachelor's thesis,Sample University\n",
    "a.xml": """<dc xmlns="http://www.openarchives.org/OAI/2.0/oai_dc/" xmlns:dc="http://purl.org/dc/elements/1.1/">
        <dc:title>Sand</dc:title><dc:type>Thesis</dc:type><dc:type>Masterarbeit</dc:type>
        <dc:publisher>Sample University</dc:publisher></dc>""",
}


@pytest.mark.parametrize("name", THESES)
def test_a_thesis_keeps_its_level_and_its_university(publish, tmp_path, name):
    (path := tmp_path / name).write_text(THESES[name])
    folder = publish(path).folder
    entry, [item] = exported(folder, "bibtex").decode(), json.loads(exported(folder, "csl"))
    assert entry.startswith("@mastersthesis{") and "school = {Sample University}" in entry
    assert item["publisher"] == "Sample University"
    assert item["genre"] == {"a.ris": "M.Sc.", "a.csv": "Bachelor's thesis"}.get(name, "Master's thesis")


def test_only_a_preprint_is_a_plain_article_in_csl(publish, tmp_path):
    rows = "DOI,Title,Type\n10.5555/a,Sand,data paper\n10.48550/arxiv.2101.00001,Mice,preprint\n"
    items = json.loads(entries(publish, tmp_path, "a.csv", rows, "csl"))
    found = {item["title"]: (item["type"], item.get("publisher")) for item in items}
    assert found == {"Sand": ("article-journal", None), "Mice": ("article", "arXiv")}


def test_ris_marks_what_is_no_person_and_reads_it_back(publish, tmp_path):
    book = "@book{a, title={Sand}, author={{Sample Works, Northtown} and {UNESCO} and others}, translator={Probe, Cy}}"
    text = entries(publish, tmp_path, "a.bib", book, "ris")
    assert "AU  - Sample Works,, Northtown\r\nAU  - UNESCO,\r\nAU  - et al.,\r\nA4  - Probe, Cy\r\n" in text
    again = work(text)
    assert (people(again), again.authors_truncated) == (["Sample Works, Northtown", "UNESCO"], True)
    assert people(again, "translator") == [("Cy", "Probe")]


def test_a_host_of_any_universitys_theses_is_no_school(publish, tmp_path):
    entry = entries(publish, tmp_path, "a.csv", "Title,Type,Publisher\nSand,Thesis,Zenodo\n", "bibtex")
    assert "school" not in entry and "publisher = {Zenodo}" in entry and "type = {Thesis}" in entry


@pytest.mark.corpus
def test_biber_reads_the_real_records(publish, tmp_path):
    """biber takes 20 ms for an entry, so this is a sample."""
    biber = program("biber")
    records = read_lines(shared("corpus", "crossref").glob("*.jsonl.gz"))[::40]
    records += read_lines(shared("corpus", "datacite").glob("*.jsonl.gz"))[::20]
    files = [
        *(shared("corpus", "bibtex", name) for name in ("latex-math.bib", "primo-russian.bib", "zotero-biblatex.bib")),
        shared("repositories", "marc", "loc-multiscript.xml"),
        shared("repositories", "mods", "mit-theses-in-mets.xml"),
    ]
    folder = publish(*RECORDS, *records, *files, link=False).folder
    (tmp_path / "works.bib").write_bytes(exported(folder, "bibtex"))
    options = ["--tool", "--output-format=biblatexml", "--no-bltxml-schema", "--output-file=works.xml"]
    done = subprocess.run([biber, *options, "works.bib"], cwd=tmp_path, capture_output=True, text=True, check=True)
    # biber wants one ISBN, and a book has one for each binding.
    assert re.findall(r"^(?:ERROR|WARN) - (?!ISBN '\d+, ).*", done.stdout, re.MULTILINE) == []

    def text(node):
        return letters(unicodedata.normalize("NFC", "".join(node.itertext()))) if node is not None else ""

    entries = {entry.get("id"): entry for entry in etree.parse(tmp_path / "works.xml").iterfind("{*}entry")}
    items = {item["id"]: item for item in json.loads(exported(folder, "csl"))}
    assert entries.keys() == items.keys() and len(items) > 200
    for key, item in items.items():
        authors = entries[key].findall("{*}names[@type='author']/{*}name")
        assert len(authors) == len(item.get("author", ())), key
        if not set("\\~^{}") & set(item.get("title", "")):  # biber leaves the commands for these to LaTeX
            assert text(entries[key].find("{*}title")) == letters(item.get("title", "")), key
