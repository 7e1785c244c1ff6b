# ruff: noqa: E501
"""What holds for all formats together: one graph, privacy, limits, and the real exports."""

import gzip
import json
import re

import pytest
from rdflib import RDF, Graph

from bibgraph import limits
from tests import support
from tests.sources.formats.reading import outcomes, outcomes_of, works
from tests.sources.formats.test_sheets import workbook
from tests.support import PRISM, SCHEMA

HEADER = ["Type", "Title", "Authors", "Date", "Journal", "ISSN", "Volume", "Issue", "Pages", "DOI"]
ROW = [
    "Article",
    "Kites über Oslo",
    "Ada van Tester; Example Consortium",
    "4 March 2021",
    "Sample Letters",
    "0000-0019",
    12,
    3,
    "45-67",
    "10.5555/a",
]
PERSON = {"given": "Ada", "family": "van Tester"}
PLACED = {"volume": "12", "issue": "3", "page": "45-67", "issued": {"date-parts": [[2021, 3, 4]]}, "DOI": "10.5555/a"}
ONE_WORK = {
    "crossref": json.dumps(
        support.crossref(
            title=["Kites über Oslo"],
            author=[PERSON, {"name": "Example Consortium"}],
            container_title=["Sample Letters"],
            ISSN=["0000-0019"],
        )
        | PLACED,
        ensure_ascii=False,
    ),
    "csl": json.dumps(
        {
            "type": "article-journal",
            "title": "Kites über Oslo",
            "author": [PERSON, {"literal": "Example Consortium"}],
            "container-title": "Sample Letters",
            "ISSN": "0000-0019",
        }
        | PLACED,
        ensure_ascii=False,
    ),
    "datacite": json.dumps(
        {
            "doi": "10.5555/a",
            "types": {"resourceTypeGeneral": "JournalArticle"},
            "titles": [{"title": "Kites über Oslo"}],
            "creators": [{"name": "van Tester, Ada"}, {"name": "Example Consortium"}],
            "dates": [{"date": "2021-03-04", "dateType": "Issued"}],
            "container": {
                "title": "Sample Letters",
                "identifier": "0000-0019",
                "identifierType": "ISSN",
                "volume": "12",
                "issue": "3",
                "firstPage": "45",
                "lastPage": "67",
            },
        },
        ensure_ascii=False,
    ),
    "bibtex": "@article{k,\n title={Kites über {Oslo}}, author={van Tester, Ada and {Example Consortium}}, date={2021-03-04},\n"
    " journal={Sample Letters}, issn={0000-0019}, volume=12, number=3, pages={45--67}, doi={10.5555/a}}\n",
    "ris": "TY  - JOUR\nTI  - Kites über Oslo\nAU  - van Tester, Ada\nAU  - Example Consortium\nDA  - 2021/03/04\n"
    "T2  - Sample Letters\nSN  - 0000-0019\nVL  - 12\nIS  - 3\nSP  - 45\nEP  - 67\nDO  - 10.5555/a\nER  -\n",
    "csv": ",".join(HEADER) + "\n" + ",".join(map(str, ROW)) + "\n",
    "xlsx": workbook([HEADER, ROW]),
}
TEXTS = [name for name in ONE_WORK if name != "xlsx"]


def saved(folder, **files):
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


@pytest.mark.lengthy
def test_one_work_gives_the_same_facts_in_every_format(tmp_path, publish):
    folder = saved(tmp_path / "in", **ONE_WORK)
    written = {name: (publish(folder / name).folder / "works.ttl").read_text() for name in ONE_WORK}
    assert [name for name, text in written.items() if text != written["crossref"]] == []
    assert support.names(Graph().parse(data=written["ris"]), support.doi()) == ["Ada van Tester", "Example Consortium"]


def test_a_folder_of_every_format_gives_one_work_with_each_source_record(tmp_path, publish):
    built = publish(saved(tmp_path / "in", **ONE_WORK))
    assert (built.report["works"], built.report["records"]["merged"]) == (1, 6)
    # The CSV file and the workbook hold one and the same record.
    assert len(set(built.graph.subjects(RDF.type, support.BG.SourceRecord))) == 6


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encoding_line_ends_and_gzip_change_nothing(name, encoding):
    content = ONE_WORK[name].replace("\n", "\r\n").encode(encoding)
    assert works(content) == works(gzip.compress(content)) == works(ONE_WORK[name])


def test_records_join_by_their_identifiers_and_two_dois_never_do(tmp_path, publish):
    folder = saved(
        tmp_path / "in",
        sheet="Title,Authors,Year,DOI,PMID,arXiv\nKites,Ada Tester,2021,10.5555/a,1,\nTails,Bo Sample,2020,10.5555/b,,2101.00001\nStrings,Cy Mock,2019,10.5555/c,2,\nWind,Cy Mock,2018,10.5555/d,2,\n",
        pubmed="PMID- 1\nTI  - Kites.\nVI  - 12\n",
        bib="@misc{t, title={Tails v1}, eprint={2101.00001v1}, eprinttype={arxiv}}\n@book{s, title={STRINGS}, author={Mock, C.}, year=2019}",
    )
    built = publish(folder)
    assert (built.report["works"], built.report["records"]["merged"]) == (5, 2)
    assert support.values(built.graph, support.doi("a"), PRISM.volume) == ["12"]
    assert support.values(built.graph, support.doi("b"), SCHEMA.name) == ["Tails v1"]
    assert "likely-duplicate" in built.kinds


def test_nothing_private_reaches_any_file_of_the_publication(tmp_path, publish):
    mail, path = "secret@example.org", "/home/secret/kite.pdf"
    folder = saved(
        tmp_path / "in",
        sheet=f"Title,Authors,Year,DOI,URL,PDF Link,Notes,Extra,Publisher,Abstract,Keywords,ISSN,Affiliations,Type,{mail}\n"
        f"Kites,Ada Tester <{mail}>,{mail},{mail},C:\\Users\\secret\\k.pdf,secret/k.pdf,a secret,a secret,Press {mail},Write to {mail}.,{mail},{path},Lab. {mail},{mail},x\n",
        bib=f"@book{{secretkey, title={{Tails}}, author={{Bo Sample {mail}}}, file={{:{path}:PDF}}, url={{file://{path}}}, pdf={{secret.pdf}},\n"
        f" doi={{{path}}}, note={{a \\secret}}, annote={{secret}}, owner={{secret}}, howpublished={{secret}}, address={{{mail}}}}}\n@book{{b, note={{secret",
        ris=f"TY  - JOUR\nTI  - Wind\nN1  - References: secret\nL1  - internal-pdf://secret.pdf\nUR  - https://me:secret@example.org/\nAD  - {mail}\nRN  - secret\nER  -\n",
        csl=json.dumps(
            {
                "id": "secret",
                "type": "book",
                "title": "Up",
                "note": {"a": "secret"},
                "URL": path,
                "author": [{"literal": mail}, {"family": "Mock", "ORCID": mail}],
            }
        ),
        datacite=json.dumps(
            {
                "doi": "10.5555/d",
                "creators": [
                    {"name": mail},
                    {"name": "Cy Mock", "affiliation": [mail], "nameIdentifiers": [{"nameIdentifier": mail}]},
                ],
                "url": path,
                "descriptions": [{"description": f"Ask {mail}"}],
            }
        ),
    )
    built = publish(folder, abstracts=True)
    assert built.report["works"] == 5
    leaks = [
        line
        for content in support.snapshot(built.folder).values()
        for line in content.splitlines()
        if b"secret" in line
    ]
    assert leaks == []


SMALL = {
    "bibtex": ("", "@book{{k,\n title = {{{}}}}}\n"),
    "ris": ("", "TY  - BOOK\nTI  - {}\nER  -\n"),
    "csv": ("Title,Year\n", "{},2021\n"),
    "csl": ("", '{{"type": "book", "title": "{}"}}\n'),
    "datacite": ("", '{{"doi": "10.5555/a", "titles": [{{"title": "{}"}}]}}\n'),
}


@pytest.mark.parametrize("name", SMALL)
@pytest.mark.parametrize(
    ("limit", "message"), [("FIELD_CHARACTERS", "longer than the limit"), ("RECORD_BYTES", "larger than the limit")]
)
def test_a_record_past_a_limit_is_set_aside_alone(name, limit, message, monkeypatch):
    if limit == "RECORD_BYTES":
        monkeypatch.setattr(limits, limit, 1000)
    head, record = SMALL[name]
    found = outcomes(head + "".join(record.format(title) for title in ("A", "x" * (getattr(limits, limit) + 1), "B")))
    assert [outcome.work and outcome.work.title for outcome in found] == ["A", None, "B"]
    assert message in found[1].error


def test_a_row_with_too_many_cells_is_set_aside_alone():
    wide, good = outcomes("Title,Year\n" + "x," * 20_000 + "\nKites,2021\n")
    assert "limit of 16,384" in wide.error and good.work.title == "Kites"


@pytest.mark.corpus
def test_every_real_export_gives_the_number_of_records_that_it_holds():
    folder = support.shared("corpus")
    counts = re.findall(r"\| ((?:datacite|csl|bibtex|ris|csv)/\S+) \| (\d+) \|", (folder / "README.md").read_text())
    found = {name: outcomes_of(folder / name) for name, _ in counts}
    assert counts and {name: len(read) for name, read in found.items()} == {name: int(count) for name, count in counts}
    assert [name for name, read in found.items() for outcome in read if outcome.error] == []


def test_entries_with_only_unread_fields_are_published_and_kept_apart():
    first, second = outcomes("@constitution{a, article = {I}}\n@constitution{b, article = {IX}}\n")
    assert first.work.records[0].sha256 != second.work.records[0].sha256
