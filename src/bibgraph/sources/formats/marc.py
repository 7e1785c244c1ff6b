"""MARC 21, as MARCXML or as ISO 2709 in UTF-8 or MARC-8. Subfields that hold one plain value are named in tags.toml."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import redirect_stderr
from typing import TYPE_CHECKING, BinaryIO
from xml.etree.ElementTree import Element

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.errors import RecordError
from bibgraph.model import dates, identifiers
from bibgraph.model.text import clean_name, fold, plain_text
from bibgraph.model.work import Work
from bibgraph.sources import parts
from bibgraph.sources.flat.catalogue_text import date_in, numbering, trimmed, warn_of_span, with_parts
from bibgraph.sources.flat.funding import is_no_funder
from bibgraph.sources.flat.repository_record import RepositoryRecord, says_open
from bibgraph.sources.formats.marc_names import NAME_FIELDS, joined, put_names, subfields
from bibgraph.sources.formats.xml.tree import text_of
from bibgraph.sources.interface import Entry, FileFormat
from bibgraph.sources.reading import Reading
from bibgraph.system.streams import chunks_of

_LEADER_AND_DIRECTORY = re.compile(
    rb"(?:\A(?:\xef\xbb\xbf)?|\x1d)\s{0,4}[0-9]{5}[ -~]{7}[0-9]{5}[ -~]{7}(?:\w{3}[0-9]{9})++\x1e"
)
_END = b"\x1d"
_PADDING = b"\r\n \0\x1a" + codecs.BOM_UTF8

if TYPE_CHECKING:
    from pymarc import Field, Record

_SUBJECTS = ("600", "610", "611", "630", "648", "650", "651")
_READ_APART = (*NAME_FIELDS, "001", "003", "005", "008", "264", "520", "655", "720", "773", "980")
# By position 6 of the leader: authority, holdings, classification and community information.
_NO_WORKS = "zuvxywq"
_MATERIALS = {
    "g": "video",
    "i": "audio",
    "j": "audio",
    "k": "image",
    "e": "map",
    "f": "map",
    "c": "other",
    "d": "other",
}
_LEVELS = {"m": "book", "s": "journal", "b": "journal-article", "c": "collection", "i": "web-content"}
# The codes that Koha and Evergreen put in 003 until a library gives its own.
_DEFAULT_AGENCIES = ("", "ost", "koha", "cons", "local")
_NOT_THE_WORK = re.compile(
    r"\b(?:cover|thumbnail|table of contents|contents only|inhaltsverzeichnis|inhaltstext|klappentext|umschlag"
    r"|table des matieres|sommaire|couverture|sumario|cubierta|publisher description|sample text)"
)
_GERMAN_DEGREE = r"(?P<degree>Diss\.|Dissertation|Habil\.-Schr\.|Habilitationsschrift|\w{1,12}arb(?:\.|eit))"
_THESIS_NOTES = [
    re.compile(rf"(?:(?:Teilw\. )?[Zz]ugl\.: )?{form}(?:, [0-9]{{4}}(?:/[0-9]{{2,4}})?)?")
    for form in (
        r"(?:Thesis|Thèse|Dissertation)(?: \((?P<degree>.{1,60}?)\))? ?(?:--?|[–—]) ?(?P<institution>.{1,200}?)",
        rf"(?P<institution>.{{1,200}}?), {_GERMAN_DEGREE}",  # Bremen, Univ., Diss., 2010
        rf"{_GERMAN_DEGREE}, (?P<institution>\D.{{1,200}}?)",
    )
]


def is_marc(element: Element) -> bool:
    return any(child.tag in ("leader", "controlfield", "datafield") for child in element)


def read_xml(element: Element, reading: Reading) -> Work | None:
    from pymarc import Field, Indicators, Leader, Record, Subfield

    record = Record()
    record.leader = Leader((element.findtext("leader") or "").strip("\n\t").ljust(24)[:24])
    for child in element:
        tag = child.get("tag", "")
        if not (len(tag) == 3 and tag.isascii()):
            continue
        if child.tag == "controlfield":
            record.fields.append(Field(tag, data=child.text or ""))
        else:
            subfields = [Subfield(part.get("code", ""), text_of(part)) for part in child]
            record.fields.append(Field(tag, Indicators(child.get("ind1", " "), child.get("ind2", " ")), subfields))
    return _read_record(record, reading)


def begins(head: bytes) -> bool:
    return b"\x1e" in head and bool(_LEADER_AND_DIRECTORY.search(head))


def _split(stream: BinaryIO, tables: Tables) -> Iterator[Entry]:
    """Records are cut at their end marks and not by their stated lengths, so a wrong length spoils only one."""
    rest, item = b"", 0
    for chunk in chunks_of(stream):
        *records, rest = (rest + chunk).split(_END)
        for content in records:
            if content := content.lstrip(_PADDING):
                yield Entry(None, item := item + 1, content + _END)
        rest = rest[: limits.MARC_RECORD_BYTES + 1]
    if rest.strip(_PADDING):
        yield Entry(None, item + 1, b"", "the file ends inside this record; download or copy it again")


def _read_binary(content: bytes, reading: Reading) -> Work | None:
    import pymarc

    # pymarc would cut the fields of a recoded record in the wrong places.
    if content[:5] != b"%05d" % len(content):
        fault = "is not as long as its leader says, as after a change of encoding"
        raise RecordError(f"the record {fault}, or is past {limits.MARC_RECORD_BYTES:,} bytes; export it as MARCXML")
    # Many catalogues write UTF-8 under a leader that says MARC-8, whose other scripts begin with an escape.
    is_utf8 = b"\x1b" not in content and content.decode(errors="ignore").encode() == content
    try:
        with redirect_stderr(io.StringIO()) as printed:  # pymarc only prints what it cannot read
            record = pymarc.Record(content, force_utf8=is_utf8)
    except (pymarc.PymarcException, ValueError, IndexError, TypeError):
        raise RecordError("not valid MARC in UTF-8 or MARC-8; export it again, or remove it") from None
    if "Unable to parse" in printed.getvalue():
        reading.warn("encoding", "", "", "a character is not in the record's encoding", "published without it")
    return _read_record(record, reading)


FORMAT = FileFormat(lambda head, tables: begins(head), _split, _read_binary, (".mrc",))


def _read_record(marc: Record, reading: Reading) -> Work | None:
    """None for a deleted record, and for one that describes no work."""
    leader, collections = str(marc.leader), [text.upper() for text in subfields(marc, "980", "ac")]
    # Invenio writes no leader, and says in 980 what a record is.
    if leader[6] in _NO_WORKS or "AUTHORITY" in collections:
        reading.unmapped.add("records of authorities or holdings")
        return None
    if marc.get_fields("200") and not marc.get_fields("245"):
        raise RecordError("the record is UNIMARC, which is not read; export it as MARC 21")
    number, agency, changed = (_control(marc, tag).strip() for tag in ("001", "003", "005"))
    stamp = dates.from_parts([int(part) for part in (changed[:4], changed[4:6], changed[6:8]) if part.isdecimal()])
    # Without the code of its catalogue a number is not unique, so the title must agree too.
    title = fold(" ".join(subfields(marc, "245", "a")))
    key, within = ("marc", agency or title, number), title if agency.lower() in _DEFAULT_AGENCIES else ""
    if leader[5] == "d" or "DELETED" in collections:
        reading.delete(key, stamp, within)
        return None
    work = _work(marc, reading)
    return reading.keyed(work, key, stamp, within) if number else work


def _work(marc: Record, reading: Reading) -> Work:
    record = RepositoryRecord("marc", reading)
    put_names(record, marc)
    for field in marc.fields:
        if field.tag in _SUBJECTS:
            heading = " -- ".join(filter(None, [joined(field, "abcdt"), *map(trimmed, field.get_subfields(*"xyzv"))]))
            record.put(field.tag, heading, "650")
        elif field.tag not in _READ_APART:
            _PUT.get(field.tag, _put_subfields)(record, field)
    _put_imprint(record, marc)
    _put_summaries(record, marc)
    host = _put_hosts(record, marc)
    _put_fixed(record, marc)
    _put_type(record, marc, host)
    return record.work()


def _control(marc: Record, tag: str) -> str:
    return next((field.data or "" for field in marc.get_fields(tag)), "")


def _put_subfields(record: RepositoryRecord, field: Field) -> None:
    """A field of which tags.toml names no subfield is counted by its tag."""
    named = [(code, text) for code, text in field.subfields if record.field_of(field.tag + code) is not None]
    for code, text in named:
        label = field.tag + code
        target = record.field_of(label)
        if target in ("date", "year"):
            text = date_in(record.reading, label, text)
        elif target == "isbn":
            text = text.strip().partition(" ")[0]  # a binding or a price follows
        elif target == "language" and re.fullmatch("(?:[a-z]{3})+", text.strip()):
            text = text.strip()[:3]  # older records join the codes, as in engfre
        elif target != "abstract" and "://" not in text:
            text = trimmed(text)
        record.put(label, text.strip())
    if not named:
        record.unused(field.tag)


def _put_title(record: RepositoryRecord, field: Field) -> None:
    record.put(
        "245a",
        trimmed(with_parts(" ".join(field.get_subfields("a")), field.get_subfields("n", "p"))) or joined(field, "k"),
    )
    record.put("245b", joined(field, "b"))


def _put_standard_number(record: RepositoryRecord, field: Field) -> None:
    scheme = (field.get("2") or "").strip().lower()
    for text in map(str.strip, field.get_subfields("a")):
        if scheme in ("doi", "pmid", "arxiv", "hdl", "handle"):
            record.put_identifier("024", f"{scheme.replace('handle', 'hdl')}:{text}")
        elif not record.put_identifier("024", text):
            record.unused("024")


def _put_stock_number(record: RepositoryRecord, field: Field) -> None:
    """Invenio keeps arXiv ids here."""
    for text in map(str.strip, field.get_subfields("a")):
        if re.fullmatch(r"(?i)arxiv:.+|[a-z-]{2,20}(?:\.[a-z]{2})?/[0-9]{7}", text) and identifiers.arxiv(text):
            record.put_as("arxiv", "037", text)
        else:
            record.unused("037")


def _put_local(record: RepositoryRecord, field: Field) -> None:
    """In Invenio, 909C4 names the journal, with the subfields of 773."""
    if (field.indicator1, field.indicator2) != ("C", "4"):
        _put_subfields(record, field)
        return
    for code, text in field.subfields:
        record.put("909" + code, text, "773" + code)


def _put_imprint(record: RepositoryRecord, marc: Record) -> None:
    """By its second indicator, 264 names who produced (0), published (1), distributed (2) or printed (3) the work."""
    statements = marc.get_fields("264")
    is_published = marc.get_fields("260") or any(field.indicator2 not in "0234" for field in statements)
    for field in statements:
        if field.indicator2 in ("2", "3", "4") or (field.indicator2 == "0" and is_published):
            record.unused("264")
        else:
            _put_subfields(record, field)
    if not (record.has("date") or record.has("year") or _control(marc, "008")[7:11].isdecimal()):
        for text in subfields(marc, "264", "c")[:1]:  # of copyright or of printing
            record.put("264c", date_in(record.reading, "264c", text))


def _put_summaries(record: RepositoryRecord, marc: Record) -> None:
    """By its first indicator, 520 is an abstract (3), a summary (blank), a review (1) or advice on content (4)."""
    for field in sorted(marc.get_fields("520"), key=lambda field: (field.indicator1 != "3", field.indicator1 == "1")):
        if field.indicator1 == "4":
            record.unused("520")
        else:
            _put_subfields(record, field)


def _put_thesis_note(record: RepositoryRecord, field: Field) -> None:
    text = joined(field, "a")
    if match := next(filter(None, (form.fullmatch(text) for form in _THESIS_NOTES)), None):
        record.put_as("degree", "502a", match["degree"])
        record.put_as("institution", "502a", match["institution"])
    else:
        _put_subfields(record, field)


def _put_funding(record: RepositoryRecord, field: Field) -> None:
    funder = clean_name(joined(field, "a"))
    if funder and is_no_funder(funder):
        record.unused("536a")
        funder = None
    funding = parts.funding(funder, *(plain_text(trimmed(text)) for text in field.get_subfields(*"bcf")))
    if funding.funder or funding.awards:
        record.funding.append(funding)


def _put_hosts(record: RepositoryRecord, marc: Record) -> str | None:
    """Add what the work is part of. Gives the kind that this makes it, or None for a work that stands alone."""
    level, kind = str(marc.leader)[7], "journal-article" if record.has("container") else None
    hosts = [(field, numbering(", ".join(field.get_subfields("g")))) for field in marc.get_fields("773")]
    # Beside its journal or book, a record can name the package in which the library bought it.
    hosts.sort(key=lambda host: not (host[1] or host[0].get_subfields(*"cnvxz")))
    for field, numbers in hosts:
        has_place = numbers.keys() - {"volume"} or field.get_subfields("c", "n")
        is_whole = level in "msci" and not has_place
        is_whole = is_whole and (level != "m" or bool(marc.get_fields("020")) or not field.get("z"))
        if is_whole and (field.get("x") or numbers):
            record.put_as("series", "773t", joined(field, "t"))
            record.put_as("issn", "773x", joined(field, "x"))
            record.put_as("number", "773g", numbers.get("volume"))
        elif is_whole or (kind and field.get("t") and not (numbers or field.get_subfields(*"cnvxz"))):
            record.unused("773")
        else:
            _put_subfields(record, field)
            for name, text in numbers.items():
                record.put_as(name, "773g", text)
            if field.get("g") and not numbers:
                record.unused("773g")
            kind = kind or (_kind_of_part(field, numbers, level) if record.has("container") else None)
    return kind


def _kind_of_part(host: Field, numbers: dict[str, str], level: str) -> str:
    """The last letter of $7 is the host's level: m for a book, s for a serial. The part's own is a or b."""
    stated = (host.get("7") or "")[3:4]
    if stated == "m" or (host.get("z") and stated != "s"):
        return "book-chapter"
    is_serial = stated == "s" or host.get_subfields(*"xpnv") or "issue" in numbers
    is_serial = is_serial or ("volume" in numbers and not host.get("d"))
    return "book-chapter" if level in "am" and not is_serial else "journal-article"


def _put_address(record: RepositoryRecord, field: Field) -> None:
    """With a second indicator of 2, or a part named in $3, the address is of something else: a cover, the contents."""
    part = fold(field.get("3") or "")
    notes = field.get_subfields("z", "y")
    is_own = field.indicator2 != "2" and (not part or re.search("full ?text|volltext|pdf|texte? (?:int|compl)", part))
    is_own = is_own and not _NOT_THE_WORK.search(fold(" ".join(notes)))
    if is_own and field.get("u") and (field.get("7") == "0" or any(map(says_open, notes))):
        record.put_as("is-open", "856", "yes")
    for url in map(str.strip, field.get_subfields("u")):
        if not (is_own and record.put_identifier("856u", url)):
            record.unused("856u")


def _put_other_script(record: RepositoryRecord, field: Field) -> None:
    """880 repeats a romanised field in its own script."""
    if (field.get("6") or "").startswith("245"):
        record.put_as("other-title", "880", joined(field, "abnp"))
    else:
        record.unused("880")


def _put_related(record: RepositoryRecord, field: Field) -> None:
    record.relate("unspecified", field.tag, next(filter(identifiers.doi, field.get_subfields("o")), field.value()))


_PUT = {
    "024": _put_standard_number,
    "037": _put_stock_number,
    "245": _put_title,
    "502": _put_thesis_note,
    "536": _put_funding,
    "787": _put_related,
    "856": _put_address,
    "880": _put_other_script,
    "909": _put_local,
}


def _put_fixed(record: RepositoryRecord, marc: Record) -> None:
    """008 has the year in the common era, whatever calendar the title page uses."""
    fixed = _control(marc, "008")
    year, language = fixed[7:11], fixed[35:38]
    given = [value for field in ("year", "date") for value in record.all(field)]
    if fixed[6:7] == "q" and fixed[11:15].strip() not in ("", year):
        # The cataloguer knows only the earliest and the latest possible year.
        given = [value for value in given if value.text != year]
        if not given and not any(note.kind == "bad-date" for note in record.reading.notes):
            warn_of_span(record.reading, "008", f"{year}-{fixed[11:15]}")
    elif re.fullmatch("[12][0-9]{3}", year) and (len(fixed) == 40 or not given):
        record.put_as("year", "008", year)
        given = [
            value for value in given if year in value.text and re.search("[A-Za-z]{3}|[0-9]-[0-9]{2}-", value.text)
        ]
    for value in sorted(given, key=lambda value: value.rank)[:1]:
        record.put_as("date", value.label, value.text)
    if not record.has("language") and re.fullmatch("[a-z]{3}", language) and language not in ("und", "zxx", "mul"):
        record.put_as("language", "008", language)


def _put_type(record: RepositoryRecord, marc: Record, host: str | None) -> None:
    leader, fixed = str(marc.leader), _control(marc, "008").ljust(40)
    is_book = leader[6] in "at" and leader[7] == "m"
    contents = fixed[24:28] if is_book else ""
    words = ["thesis"] if marc.get_fields("502") or "m" in contents else []
    words += subfields(marc, "980", "ba")
    words += ["report"] if "t" in contents or marc.get_fields("088", "027") else []
    words += ["proceedings"] if is_book and fixed[29] == "1" else []
    if leader[6] in _MATERIALS:
        words.append(_MATERIALS[leader[6]])
    elif leader[6] == "m":
        words.append({"a": "dataset", "b": "software"}.get(fixed[26], "other"))
    elif host:
        words.append(host)
    elif leader[7] == "a":
        words.append("report" if "t" in fixed[24:28] else "book-section")
    elif leader[7] in _LEVELS:
        words.append(_LEVELS[leader[7]])
    record.put_type("leader", words or map(trimmed, subfields(marc, "655", "a")))
