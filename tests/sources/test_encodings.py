import json
import re

import pytest

import bibgraph
from bibgraph.sources.files.inputs import Inputs
from bibgraph.sources.records import read_entry
from bibgraph.system.streams import text_of
from tests.sources.formats.reading import TABLES, outcomes_of, works
from tests.sources.formats.test_sheets import workbook
from tests.support import SCHEMA, crossref, doi, graph_of, run, values

TITLES = {
    "cp1252": "Über die Größe von Drachen – eine Übersicht",
    "cp1250": "Historia latawców i żaglówek według Łukasza",
    "cp1251": "Воздушные змеи и их поведение в ночное время",
    "koi8-r": "Воздушные змеи и их поведение в ночное время",
    "cp1253": "Οι χαρταετοί και η συμπεριφορά τους τη νύχτα",
    "cp1254": "Uçurtmaların gece uçuşu üzerine bir değerlendirme",
    "gbk": "风筝在夜间飞行时的稳定性研究与分析",
    "cp932": "夜間における凧の飛行についての研究",
    "cp949": "야간에 연이 나는 방법에 관한 연구",
    "utf-16-le": "夜間における凧の飛行についての研究",
    "utf-32": "Historia latawców i żaglówek według Łukasza",
}
FORMATS = {
    "csv": lambda title: f"Title,Year\r\n{title},2021\r\n",
    "ris": lambda title: f"TY  - JOUR\nTI  - {title}\nER  - \n",
    "bibtex": lambda title: f"@article{{a, title = {{{title}}}}}\n",
    "json": lambda title: json.dumps(crossref(title=[title]), ensure_ascii=False) + "\n",
}


def titles(tmp_path, content, encoding):
    (tmp_path / "export").write_bytes(content)
    found = [
        outcome
        for document in Inputs([tmp_path / "export"], [], encoding).documents(TABLES, None)
        for entry in document.entries
        for outcome in read_entry(entry, document.format, None, TABLES, False)
    ]
    assert [note for outcome in found for note in outcome.reading.notes if note.kind == "encoding"] == []
    return [outcome.work.title for outcome in found]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("encoding", TITLES)
def test_the_encoding_is_recognised_and_a_code_page_is_named(tmp_path, format, encoding):
    (tmp_path / "export").write_bytes(FORMATS[format](TITLES[encoding]).encode(encoding))
    assert [outcome.work.title for outcome in outcomes_of(tmp_path / "export")] == [TITLES[encoding]]
    entries = [entry for file in Inputs([tmp_path / "export"], []).documents(TABLES, None) for entry in file.entries]
    named = re.findall("was read as (.*?);", " ".join(entry.warning.message for entry in entries if entry.warning))
    assert [TITLES[encoding].encode(encoding).decode(name) for name in named] == (
        [] if encoding.startswith("utf") else [TITLES[encoding]]
    )


@pytest.mark.parametrize("name", ["José Muñoz", "Hélène Lefèvre", "Søren Sørensen"])
def test_one_western_name_is_not_taken_for_windows_1250(name):
    [work] = works(f"Title,Authors,Year\r\nKites at night,{name},2021\r\n".encode("cp1252"))
    assert work.contributors[0].name == name


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("encoding", ["mac-roman", "cp850"])
@pytest.mark.parametrize("title", ["Études sur les cerfs-volants à fenêtre", "Über die Größe", "Kites by José Muñoz"])
def test_a_macintosh_or_dos_file_is_read_right_or_the_encoding_is_asked_for(format, encoding, title):
    try:
        assert [work.title for work in works(FORMATS[format](title).encode(encoding))] == [title]
    except bibgraph.InputError as error:
        assert "cannot be told for sure" in str(error) and "--encoding" in str(error)


def test_an_unsure_code_page_stops_the_build_unless_the_file_is_no_data(publish, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/notes.txt").write_bytes(content := "Kites at night,José Muñoz\n".encode("mac-roman"))
    assert publish(tmp_path / "in", crossref()).result.skipped == {"in/notes.txt": "not data"}
    (tmp_path / "in/list.csv").write_bytes(b"Title,Authors\n" + content)
    with pytest.raises(bibgraph.InputError, match=r"list\.csv: .*MacRoman gives José Muñoz.*--encoding"):
        publish(tmp_path / "in")


@pytest.mark.parametrize("start", [b"\0\0\0\x18ftypmp42", b"\0\0\1\0", b"A\0\xd8\xd8"])
def test_a_binary_file_that_begins_as_utf_16_or_32_does_is_passed_over(tmp_path, start):
    (tmp_path / "film.bin").write_bytes(start + bytes(range(256)))
    inputs = Inputs([tmp_path], [])
    assert (list(inputs.documents(TABLES, None)), list(inputs.skipped.values())) == ([], ["not data"])


def test_a_polish_name_in_windows_1250():
    [work] = works('Title,Authors,Year\r\nHistoria latawców i żaglówek,"Próbkęs, Łukasz",2021\r\n'.encode("cp1250"))
    assert work.contributors[0].name == "Łukasz Próbkęs"


@pytest.mark.parametrize("format", ["ris", "bibtex", "json"])
def test_joined_files_in_two_encodings_are_refused(format):
    parts = [("utf-8", TITLES["cp932"]), ("cp1252", TITLES["cp1252"]), ("utf-8", TITLES["cp1250"])]
    content = b"".join(FORMATS[format](title).encode(encoding) for encoding, title in parts)
    with pytest.raises(bibgraph.InputError, match=r"as UTF-8.*--encoding"):
        works(content)


@pytest.mark.parametrize("title", ["Città", "Nguyễn", "Škoda", "It’s a “kite”"])
@pytest.mark.parametrize("rows_before", [0, 30_000])
def test_a_line_in_utf8_among_others_is_refused_by_its_word(title, rows_before):
    usual = f"{TITLES['cp1252']},2021\n".encode("cp1252")
    content = usual + b"A title without any accent in it, of some length,2021\n" * rows_before + title.encode()
    with pytest.raises(bibgraph.InputError, match=f"in Windows-1252, and others in UTF-8, .* {title.split()[0]}"):
        text_of(content)


def test_a_chinese_name_that_is_utf8_by_chance_is_read():
    text = f"TI  - {TITLES['gbk']}\nAU  - 谢平\n"
    assert "谢平".encode("gbk").decode() and text_of(text.encode("gbk")).text == text


def test_a_stray_byte_does_not_garble_the_rest_of_its_row():
    [work] = works("Title,Authors\nGröße der Drachen,".encode() + "Jürgen Müller\n".encode("cp1252"))
    assert (work.title, work.contributors[0].name) == ("Größe der Drachen", "Jürgen Müller")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("encoding", "title"), [("cp1257", "Ėė"), ("mac-roman", "Größe"), ("cp932", "表")])
def test_a_named_encoding_replaces_the_guess_however_late_it_is_needed(tmp_path, format, encoding, title):
    assert titles(tmp_path, FORMATS[format](title).encode(encoding), encoding) == [title]
    late = FORMATS[format]("x" * 600_000) + FORMATS[format](title).removeprefix("Title,Year\r\n")
    assert titles(tmp_path, late.encode(encoding), encoding)[1:] == [title]


@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "utf-16", "xlsx"])
def test_a_named_encoding_leaves_unicode_files_and_workbooks_alone(tmp_path, saved):
    content = workbook([["Title"], ["Łódź"]]) if saved == "xlsx" else FORMATS["csv"]("Łódź").encode(saved)
    assert titles(tmp_path, content, "cp1251") == ["Łódź"]


def test_a_file_that_is_not_in_the_named_encoding_is_refused(tmp_path):
    with pytest.raises(bibgraph.InputError, match="export: it is cut short, damaged or not utf-8"):
        titles(tmp_path, FORMATS["csv"]("Größe").encode("cp1252"), "utf-8")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_small_file_is_read_the_same_way(encoding):
    assert text_of(TITLES["cp1252"].encode(encoding)).text == TITLES["cp1252"]


@pytest.mark.parametrize(("flags", "setting"), [(["--encoding", "cp1257"], ""), ([], 'encoding = "windows-1257"')])
def test_the_flag_and_the_setting_reach_records_and_corrections(tmp_path, flags, setting):
    (tmp_path / "in.csv").write_bytes("Title,DOI\nĖė,10.5555/a\nKites,10.5555/b\n".encode("cp1257"))
    (tmp_path / "corrections.csv").write_bytes("action,work,field,value\nset,10.5555/b,title,Ųų\n".encode("cp1257"))
    (tmp_path / "bibgraph.toml").write_text(setting)
    assert "not UTF-8" not in run("build", "in.csv", *flags, cwd=tmp_path).stderr
    graph = graph_of(tmp_path / "output")
    assert [values(graph, doi(suffix), SCHEMA.name) for suffix in "ab"] == [["Ėė"], ["Ųų"]]


@pytest.mark.lengthy
def test_a_guess_is_named_for_corrections_and_for_a_query(publish, tmp_path):
    (tmp_path / "fix.csv").write_bytes(
        "action,work,field,value\nset,10.5555/a,title,Über die Größe von Drachen\n".encode("cp1252")
    )
    built = publish(crossref(), corrections=tmp_path / "fix.csv")
    assert "fix.csv: the text is not UTF-8, and was read as Windows-1252" in " ".join(built.result.notices)
    done = run(
        "query", "-", "-d", built.folder, input='ASK { ?work ?has "Über die Größe von Drachen" }'.encode("cp1252")
    )
    assert "true" in done.stdout.lower() and "was read as Windows-1252" in done.stderr


@pytest.mark.parametrize("name", ["ansi-ish", "base64"])
def test_an_unknown_encoding_is_refused(publish, name):
    with pytest.raises(bibgraph.InputError, match=f"{name} is not an encoding"):
        publish(crossref(), encoding=name)


@pytest.mark.parametrize(
    ("encoding", "row"),
    [
        ("mac-roman", 'Moss,"García, José"'),
        ("mac-roman", "“Exploring moss: an overview”,Ada Tester"),
        ("mac-roman", "Hydrogen–brine interactions,Zoë Sample"),
        ("cp1254", "Moss,Ayşe Yılmaz\nYosunlar,Çağla Doğan"),
    ],
)
def test_a_short_file_that_also_fits_windows_1252_is_not_misread(encoding, row):
    content = f"Title,Authors\n{row}\n"
    try:
        found = works(content.encode(encoding))
    except bibgraph.InputError as error:
        assert "--encoding" in str(error)
    else:
        assert [(w.title, w.contributors) for w in found] == [(w.title, w.contributors) for w in works(content)]
