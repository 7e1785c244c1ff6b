"""Saving a row leaves every other byte of a sheet alone."""

import os
import threading
from functools import partial

import pytest
from openpyxl import Workbook

from bibgraph.errors import BibgraphError, InputError
from bibgraph.link.authorities import COLUMNS
from bibgraph.sources.files.headed import headed_rows
from bibgraph.web.review.sheet import Change, Sheet

ROW = {"kind": "organisation", "text": 'Café "Été"; Kites, Ltd', "target": "unknown", "note": "seen"}
PLAIN = "kind,text,target,note,name\nvenue,Société française d'été,none,,\n"


def sheet_of(path, encoding=None):
    return Sheet(
        path, COLUMNS, encoding, lambda at: [row for _, row in headed_rows(at, COLUMNS, COLUMNS[:3], encoding=encoding)]
    )


def add(sheet, **cells):
    return sheet.save(partial(Change, [ROW | cells]))


@pytest.mark.parametrize(
    ("text", "codec", "line"),
    [
        (PLAIN, "utf-8", 'organisation,"Café ""Été""; Kites, Ltd",unknown,seen,\n'),
        ("\ufeff" + PLAIN.replace("\n", "\r\n"), "utf-8", 'organisation,"Café ""Été""; Kites, Ltd",unknown,seen,\r\n'),
        (PLAIN.replace(",", ";"), "cp1252", 'organisation;"Café ""Été""; Kites, Ltd";unknown;seen;\n'),
        (
            "\ufeff" + PLAIN.replace(",", "\t"),
            "utf-16-le",
            'organisation\t"Café ""Été""; Kites, Ltd"\tunknown\tseen\t\n',
        ),
        ("\ufeff" + PLAIN, "utf-16-be", 'organisation,"Café ""Été""; Kites, Ltd",unknown,seen,\n'),
        (PLAIN.replace("\n", "\r"), "utf-8", 'organisation,"Café ""Été""; Kites, Ltd",unknown,seen,\r'),
        (PLAIN.rstrip(), "utf-8", '\norganisation,"Café ""Été""; Kites, Ltd",unknown,seen,'),
        (
            'sep=;\nOur list\n\nWho;Target;TEXT; Kind\n"me,\nand you";none;"Kites";venue\n;;;\n',
            "utf-8",
            ';unknown;"Café ""Été""; Kites, Ltd";organisation\n',
        ),
    ],
)
def test_a_row_is_added_in_the_files_own_form_and_undone_to_the_byte(tmp_path, text, codec, line):
    path = tmp_path / "authorities.csv"
    path.write_bytes(text.encode(codec))
    path.chmod(0o640)
    change = add(sheet := sheet_of(path))
    assert path.read_bytes() == (text + line).encode(codec)
    assert sheet_of(path).meaning()[-1]["text"] == ROW["text"]
    sheet.save(change.reversed)
    assert path.read_bytes() == text.encode(codec)
    assert path.stat().st_mode & 0o777 == 0o640 and os.listdir(tmp_path) == [path.name]


@pytest.mark.parametrize("text", ["=1+1", "+Kites", "-Kites", "@Kites"])
def test_a_formula_stays_text_and_is_read_back_the_same(tmp_path, text):
    change = add(sheet := sheet_of(tmp_path / "new.csv"), text=text)
    assert sheet.path.read_bytes().startswith(b"\xef\xbb\xbfkind,") and f",'{text}," in sheet.path.read_text()
    assert sheet_of(sheet.path).meaning()[0]["text"] == text
    sheet.save(change.reversed)
    assert sheet.meaning() == []


def test_undo_finds_its_row_after_the_file_was_sorted_and_saved_otherwise(tmp_path):
    change = add(sheet := sheet_of(tmp_path / "a.csv"), text="Kites")
    rest = 'text;kind;target;note\nKites;venue;unknown;"two\nlines"\n'
    sheet.path.write_text(rest + 'Kites;organisation;unknown;"my\nnote"\nSails;organisation;unknown;seen\n')
    sheet.save(change.reversed)
    assert sheet.path.read_text() == rest + "Sails;organisation;unknown;seen\n"
    with pytest.raises(InputError, match="has since been edited or removed"):
        sheet.save(change.reversed)


def test_an_edit_made_while_saving_is_kept(tmp_path):
    (path := tmp_path / "a.csv").write_text(PLAIN)
    edits = [PLAIN + "venue,Typed,none,,\n"]

    def plan():
        if edits:
            path.write_text(edits.pop())
        return Change([ROW])

    sheet_of(path).save(plan)
    assert [row["text"] for row in sheet_of(path).meaning()[1:]] == ["Typed", ROW["text"]]


def test_writers_at_once_lose_nothing_even_if_there_is_no_file_yet(tmp_path):
    def write(name):
        for number in range(5):
            add(sheet_of(tmp_path / "a.csv"), text=f"{name}{number}")

    threads = [threading.Thread(target=write, args=[name]) for name in "abc"]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert len({row["text"] for row in sheet_of(tmp_path / "a.csv").meaning()}) == 15


def test_a_failure_before_the_switch_leaves_the_file_whole(tmp_path, monkeypatch):
    (path := tmp_path / "a.csv").write_text(PLAIN)

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(BibgraphError, match="nothing was saved: No space"):
        add(sheet_of(path))
    assert path.read_text() == PLAIN and os.listdir(tmp_path) == [path.name]


def test_a_link_stays_a_link_and_a_missing_column_is_added(tmp_path):
    (real := tmp_path / "shared.csv").write_text("kind;text;target\nvenue;Kites;none\n")
    (tmp_path / "a.csv").symlink_to(real)
    add(sheet_of(tmp_path / "a.csv"), text="Lab", name="The Lab")
    assert real.read_text() == "kind;text;target;name\nvenue;Kites;none\norganisation;Lab;unknown;The Lab\n"


def test_what_a_code_page_lacks_is_spelt_plainly_or_refused(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(PLAIN.encode("cp1252"))
    add(sheet := sheet_of(path, "cp1252"), text="Al\u2010Dvořák")
    assert sheet.meaning()[-1]["text"] == "Al-Dvorák"
    before = path.read_bytes()
    with pytest.raises(InputError, match="cannot hold 北京大学; save it as CSV UTF-8"):
        add(sheet, text="北京大学")
    assert path.read_bytes() == before


def test_a_workbook_is_refused_as_soon_as_it_is_read(tmp_path):
    Workbook().save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="save it as CSV"):
        sheet_of(tmp_path / "a.xlsx").meaning()
