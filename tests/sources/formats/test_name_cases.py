"""Bylines as people and vendors write them: the files of tests/cases/names, and the same faults in other formats."""

import csv
import io

import pytest

from tests.sources.formats.reading import outcomes, outcomes_of, people, warnings, work, works
from tests.support import ROOT, crossref, openalex

ADA, BO, CY, DI = "Ada Tester", "Bo Sample", "Cy Probe", "Di Muster"


def sheet(byline):
    text = io.StringIO()
    csv.writer(text).writerows([["Title", "Type", "Authors"], ["Kites", "article", byline]])
    return text.getvalue()


def datacite(creator):
    return {
        "doi": "10.5555/a",
        "types": {"resourceTypeGeneral": "Dataset"},
        "titles": [{"title": "Kites"}],
        "creators": [creator],
    }


ONE_LINE = {
    "sheet": sheet,
    "ris": "TY  - JOUR\nTI  - Kites\nAU  - {}\nER  - \n".format,
    "endnote": "%0 Journal Article\n%T Kites\n%A {}\n".format,
    "medline": "PMID- 1\nTI  - Kites\nPT  - Journal Article\nFAU - {}\n".format,
    "wos": "PT J\nTI Kites\nAF {}\nER\n".format,
    "bibtex": "@article{{a, title={{Kites}}, author={{{}}}}}".format,
    "csl": lambda text: {"type": "article-journal", "title": "Kites", "author": [{"literal": text}]},
    "datacite": lambda text: datacite({"name": text}),
}
in_every_format = pytest.mark.parametrize("written", ONE_LINE.values(), ids=ONE_LINE)


def names(found):
    return [person.name for person in found.contributors]


@pytest.mark.parametrize(
    ("file", "bylines"),
    [
        ("wos-split-initial.txt", [["Jan W. V Tester", "A. B. M. Kamal Sample Probe", "Ulla Muster"]]),
        (
            "ris-one-line-authors.ris",
            [[ADA, BO, CY, DI], ["Ada J. Tester-Cordón", BO, CY], [ADA, "F. W. Sample"], [ADA, BO]],
        ),
        (
            "other-separators.csv",
            [["张三", "李四", "王五"], *[["张三", "李四"]] * 2, *[["محمد علي", "أحمد حسن"]] * 2, ["김철수", "이영희"]],
        ),
        ("cjk-commas.csv", [["张三", "李四"], ["张三", "李四", "王五", "赵六"], ["张三", "李四", "王五"]]),
        ("cnki-names.bib", [["张小试", "李样"]]),
        ("extended-names.bib", [["Ada van Tester", "Bo Cy Sample", "Probe and Sons, Inc.", "Di de la Muster"]]),
        ("typed-author-marks.xlsx", [[ADA, BO, CY, DI]]),
        ("aps-ifmmode.bib", [["Ida Testińska", "B. Žampl", "H. Probała"]]),
        ("inspire-collab.bib", [[ADA, "EXAMPLE"], ["EXAMPLE"]]),
    ],
)
def test_a_case_gives_its_people(file, bylines):
    assert [names(outcome.work) for outcome in outcomes_of(ROOT / "tests/cases/names" / file)] == bylines


@in_every_format
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Ada Tester, Bo Sample, Cy Probe", [ADA, BO, CY]),
        ("Ada Tester, Bo Sample, Cy Probe, Di Muster", [ADA, BO, CY, DI]),
        ("Ada Tester, Bo Sample & Cy Probe", [ADA, BO, CY]),
        ("A. Tester, B. Sample", ["A. Tester", "B. Sample"]),
        ("Tester, A., Sample, B.", ["A. Tester", "B. Sample"]),
        ("Tester, Ada；Sample, Bo", [ADA, BO]),
        ("Ada Tester*, Bo Sample†, Cy Probe¹,²", [ADA, BO, CY]),
        ("Ada Tester1,2, Bo Sample2, Cy Probe3", [ADA, BO, CY]),
        ("张三、李四", ["张三", "李四"]),
        ("张三，李四，王五", ["张三", "李四", "王五"]),
        ("张三,李四", ["张三", "李四"]),
        ("张三 李四 王五", ["张三", "李四", "王五"]),
        ("山田太郎, 鈴木花子", ["山田太郎", "鈴木花子"]),
        ("김철수, 이영희", ["김철수", "이영희"]),
        ("محمد علي؛ أحمد حسن", ["محمد علي", "أحمد حسن"]),
    ],
)
def test_several_people_in_one_line_are_told_apart(written, line, expected):
    assert names(work(written(line))) == expected


@in_every_format
@pytest.mark.parametrize(
    ("line", "name", "family"),
    [
        ("张, 小试", "张小试", "张"),
        ("小试 张", "张小试", "张"),
        ("欧阳, 小试", "欧阳小试", "欧阳"),
        ("山田, 太郎", "山田太郎", "山田"),
        ("田中 健", "田中健", "田中"),
        ("김, 철수", "김철수", "김"),
        ("スミス, ジョン", "ジョン スミス", "スミス"),
        ("Tester, Jan W., V", "Jan W. V Tester", "Tester"),
        ("Tester*, Ada", ADA, "Tester"),
        ("**Ada Tester**", ADA, "Tester"),
        ("Ada Tester ‡", ADA, "Tester"),
        ("van der Tester, Jan Willem", "Jan Willem van der Tester", "van der Tester"),
    ],
)
def test_one_person_stays_one(written, line, name, family):
    assert [(person.name, person.family) for person in work(written(line)).contributors] == [(name, family)]


@pytest.mark.parametrize("format", ["ris", "endnote", "medline", "wos", "bibtex"])
@pytest.mark.parametrize("line", ["Sample Probe, Ada Maria", "Sample Probe, A. B. Kamal", "SAMPLE PAZ, ANA MARIA"])
def test_a_double_name_in_a_line_of_its_own_is_one_person(format, line):
    family, given = line.split(", ")
    assert people(work(ONE_LINE[format](line))) == [(given, family)]


def test_a_lone_line_that_could_be_two_people_is_warned_of_and_one_among_others_is_not():
    [alone] = outcomes(ONE_LINE["ris"]("Sample Probe, Ada Maria"))
    [among] = outcomes(ONE_LINE["ris"]("Sample Probe, Ada Maria\nAU  - Tester, Bo"))
    assert (warnings(alone), warnings(among)) == (["ambiguous-names"], [])
    for format in ("bibtex", "csl"):
        assert warnings(*outcomes(ONE_LINE[format](f"{ADA}, {BO}"))) == ["ambiguous-names"]


def test_a_list_later_in_the_file_shows_that_an_earlier_line_is_one_too():
    first, _ = works(ONE_LINE["ris"](f"{ADA}, {BO}") + ONE_LINE["ris"](f"{ADA}, {BO}, {CY}"))
    assert names(first) == [ADA, BO]


def test_between_semicolons_a_comma_is_inside_a_name():
    found = work(sheet("Tester, Jan W., V; Sample Probe, A. B. M. Kamal; Sample Probe, Bo, I"))
    assert people(found) == [("Jan W. V", "Tester"), ("A. B. M. Kamal", "Sample Probe"), ("Bo I", "Sample Probe")]


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("Tester, V, Jan W.", [("Jan W. V", "Tester")]),
        ("Tester, III, A. B.", [("A. B.", "Tester")]),
        (r"\textbf{Ada Tester} and {\bf Sample, Bo}", [("Ada", "Tester"), ("Bo", "Sample")]),
        (r"Tester$^*$, Ada and Bo Sample$^{\dagger}$", [("Ada", "Tester"), ("Bo", "Sample")]),
        ('"family=Probe, Inc." and given=Ada, "family=M\\"uster"', ["Probe, Inc.", ("Ada", "Müster")]),
        (r"Mu\ifmmode \mbox{\c{s}}\else \c{s}\fi ter, Di", [("Di", "Muşter")]),
        ("{A*STAR} and {Kites, Wind, and Rain}", ["A*STAR", "Kites, Wind, and Rain"]),
    ],
)
def test_bibtex_names(field, expected):
    assert people(work(ONE_LINE["bibtex"](field))) == expected


def test_each_collaboration_is_an_organisation():
    assert people(work('@article{a, title="Kites", collaboration="KITE, WIND"}')) == ["KITE", "WIND"]


@pytest.mark.parametrize(("given", "family", "name"), [("小试", "张", "张小试"), ("Ada", "Tester*", ADA)])
def test_a_name_in_parts_reads_alike_in_the_json_formats(given, family, name):
    author = [{"given": given, "family": family}]
    records = [
        crossref(author=author),
        {"type": "book", "title": "Kites", "author": author},
        datacite({"givenName": given, "familyName": family}),
    ]
    assert [names(found) for found in works(records)] == [[name]] * 3


def test_openalex_bylines_lose_their_marks():
    assert names(work(openalex(authorships=[{"raw_author_name": "Ada Tester†"}]))) == [ADA]


@pytest.mark.parametrize("separator", "；，、،؛")
@pytest.mark.parametrize(
    "template",
    [
        "Title,Keywords\nKites,{}\n",
        "TY  - JOUR\nTI  - Kites\nKW  - {}\nER  - \n",
        "%0 Journal Article\n%T Kites\n%K {}\n",
        "@article{{a, title={{Kites}}, keywords={{{}}}}}",
        '{{"type": "book", "title": "Kites", "keyword": "{}"}}',
    ],
)
def test_keywords_are_parted_by_the_separators_of_other_scripts(template, separator):
    assert [term.label for term in work(template.format(f"森林{separator}土壤")).keywords] == ["森林", "土壤"]


def test_a_datacite_name_that_is_a_byline_keeps_each_affiliation():
    found = work(datacite({"name": "Tester, Ada (Kite University); Sample, Bo"}))
    places = [[place.name for place in person.affiliations] for person in found.contributors]
    assert (names(found), places) == ([ADA, BO], [["Kite University"], []])
    assert len(work(datacite({"name": "A. Tester, KU Kiteburg, Wind Unit (Depositor)"})).contributors) == 1


@pytest.mark.parametrize("format", ["sheet", "ris", "endnote", "bibtex", "csl"])
def test_a_conditional_accent_is_read_in_any_export(format):
    assert names(work(ONE_LINE[format](r"Testi\ifmmode \acute{n}\else \'{n}\fi{}ska, Ida"))) == ["Ida Testińska"]


def test_a_collaboration_that_is_also_an_author_is_listed_once():
    assert people(work('@article{a, author="{KITE Collaboration}", collaboration="KITE"}')) == ["KITE Collaboration"]


def test_and_parts_two_plain_names_only_in_a_records_only_line():
    assert names(work(ONE_LINE["ris"](f"{ADA} and {BO}"))) == [ADA, BO]
    assert len(work(ONE_LINE["ris"]("Wild Life and Clean Water\nAU  - Tester, Ada")).contributors) == 2
    assert people(work(datacite({"name": "Wild Life and Clean Water"}))) == ["Wild Life and Clean Water"]


def test_a_chinese_institute_is_no_list_of_people():
    assert len(work(sheet("中国科学院 物理研究所")).contributors) == 1


def test_et_al_at_the_end_of_a_line_cuts_the_list_short():
    found = work(ONE_LINE["ris"](f"{ADA} et al."))
    assert (names(found), found.authors_truncated) == ([ADA], True)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Jaber B. Al Jaberi", [("Jaber B.", "Al Jaberi")]),
        ("Ahmed El Sayed", [("Ahmed", "El Sayed")]),
        ("Walid Abd El Tester", [("Walid", "Abd El Tester")]),
        ("Mona A. Nasr El Din Tester", [("Mona A. Nasr El Din", "Tester")]),
        ("Mona Nasr El Din", [("Mona", "Nasr El Din")]),
        ("Md Abu Bakr Tester", [("Md Abu Bakr", "Tester")]),
        ("Dr. Al Tester", [("Al", "Tester")]),
        ("Al Tester, Bo Sample", [("Al", "Tester"), ("Bo", "Sample")]),
    ],
)
def test_an_arabic_prefix_after_a_given_name_begins_the_family_name(written, expected):
    assert people(work(f'Title,Authors\nKites,"{written}"\n')) == expected


@pytest.mark.parametrize(
    "record",
    [
        crossref(author=[{"given": "Ada", "family": "Tester"}, {"family": "et al."}]),
        crossref(author=[{"given": "Ada", "family": "Tester"}, {"name": "et al"}]),
        crossref(author=[{"given": "Ada", "family": "Tester"}, {"given": "et", "family": "al."}]),
        openalex(authorships=[{"raw_author_name": ADA}, {"raw_author_name": "et al."}]),
    ],
)
def test_a_registrys_list_that_ends_in_et_al_is_marked_as_cut_short(record):
    found = work(record)
    assert ([author.name for author in found.contributors], found.authors_truncated) == ([ADA], True)
