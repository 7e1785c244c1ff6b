"""From a MARC 21 record to a work. Subfields that hold one plain value are named in tags.toml."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from msgspec.structs import replace

from bibgraph.errors import RecordError
from bibgraph.model import dates, identifiers
from bibgraph.model.text import clean_name, fold, plain_text
from bibgraph.model.work import Award, Contributor, Funding, Organization, Work
from bibgraph.sources import copies
from bibgraph.sources.flat import roles
from bibgraph.sources.flat.deep import DeepRecord, says_open
from bibgraph.sources.flat.funding import is_no_funder
from bibgraph.sources.flat.numbering import numbering
from bibgraph.sources.formats.marc.punctuation import date_in, trimmed, warn_of_span, with_parts
from bibgraph.sources.formats.marc.responsibility import Statement
from bibgraph.sources.reading import Reading

if TYPE_CHECKING:
    from pymarc import Field, Record

_NAMES = ("100", "110", "700", "701", "710")
_SUBJECTS = ("600", "610", "611", "630", "648", "650", "651")
_READ_APART = ("001", "003", "005", "008", "264", "520", "655", "720", "773", "980")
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


def read(marc: Record, reading: Reading) -> Work | None:
    """None for a deleted record, and for one that describes no work."""
    leader, collections = str(marc.leader), [text.upper() for text in _texts(marc, "980", "ac")]
    # Invenio writes no leader, and says in 980 what a record is.
    if leader[6] in _NO_WORKS or "AUTHORITY" in collections:
        reading.unmapped.add("records of authorities or holdings")
        return None
    if marc.get_fields("200") and not marc.get_fields("245"):
        raise RecordError("the record is UNIMARC, which is not read; export it as MARC 21")
    number, agency, changed = (_control(marc, tag).strip() for tag in ("001", "003", "005"))
    stamp = dates.from_parts([int(part) for part in (changed[:4], changed[4:6], changed[6:8]) if part.isdecimal()])
    # Without the code of its catalogue a number is not unique, so the title must agree too.
    title = fold(" ".join(_texts(marc, "245", "a")))
    key, within = ("marc", agency or title, number), title if agency.lower() in _DEFAULT_AGENCIES else ""
    if leader[5] == "d" or "DELETED" in collections:
        copies.delete(reading, key, stamp, within)
        return None
    work = _work(marc, reading)
    return copies.keyed(work, reading, key, stamp, within) if number else work


def _work(marc: Record, reading: Reading) -> Work:
    record = DeepRecord("marc", reading)
    statement = Statement(
        record,
        " ; ".join(_texts(marc, "245", "c")),
        " ".join(_texts(marc, "100", "aq") + _texts(marc, "700", "aq")),
        has_one_author=bool(marc.get_fields("502") and marc.get_fields("100")),
    )
    for field in marc.fields:
        if field.tag in _NAMES:
            _put_name(record, field, statement)
        elif field.tag in _SUBJECTS:
            heading = " -- ".join(filter(None, [_joined(field, "abcdt"), *map(trimmed, field.get_subfields(*"xyzv"))]))
            record.put(field.tag, heading, "650")
        elif field.tag not in _READ_APART:
            _PUT.get(field.tag, _put_subfields)(record, field)
    controlled = set(map(_initialled, record.people)) if marc.get_fields("720") else set()
    for field in marc.get_fields("720"):
        _put_name(record, field, statement, controlled)
    _merge_repeated_names(record, marc)
    _put_imprint(record, marc)
    _put_summaries(record, marc)
    host = _put_hosts(record, marc)
    _put_fixed(record, marc)
    _put_type(record, marc, host)
    return record.work()


def _control(marc: Record, tag: str) -> str:
    return next((field.data or "" for field in marc.get_fields(tag)), "")


def _texts(marc: Record, tag: str, codes: str) -> list[str]:
    return [text for field in marc.get_fields(tag) for text in field.get_subfields(*codes)]


def _joined(field: Field, codes: str) -> str:
    return trimmed(" ".join(text.strip() for text in field.get_subfields(*codes)))


def _put_subfields(record: DeepRecord, field: Field) -> None:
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


def _put_title(record: DeepRecord, field: Field) -> None:
    record.put(
        "245a",
        trimmed(with_parts(" ".join(field.get_subfields("a")), field.get_subfields("n", "p"))) or _joined(field, "k"),
    )
    record.put("245b", _joined(field, "b"))


def _initialled(name: Contributor) -> tuple[str, str]:
    return fold(name.family or name.name or ""), fold(name.given or "")[:1] + fold(name.suffix or "")


def _put_name(
    record: DeepRecord, field: Field, statement: Statement, controlled: Collection[tuple[str, str]] = ()
) -> None:
    if field.get("t"):
        record.unused(f"{field.tag}t")  # names another work, by its author and title
        return
    if not field.get_subfields("a", "g"):
        record.unused(field.tag)
        return
    name: Contributor | None
    if field.tag in ("110", "710") and not field.get("a"):
        name, default = roles.body(_joined(field, "g")), "authors"  # Invenio's place for a collaboration
    elif field.tag in ("110", "710"):
        name, default = roles.body(". ".join(map(trimmed, field.get_subfields("a", "b")))), "contributors"
    elif field.get("b") and field.indicator1 == "0":
        # A pope or a monarch, as John Paul II, has no family name.
        name, default = Contributor("author", clean_name(_joined(field, "ab"))), "authors"
    else:
        suffix = roles.suffix_among(record, field.get_subfields("b", "c"))
        name, default = roles.person(record, _joined(field, "a"), suffix=suffix), "authors"
        default = "contributors" if field.tag == "701" else default  # Invenio's place for a supervisor
    if field.tag == "720" and name and _initialled(name) in controlled:
        record.unused("720")  # an uncontrolled spelling of a name that the record has
        return
    relators = field.get_subfields("4", "e")
    if field.tag == "700" and name and not relators:
        main = record.people[0] if record.people else None
        if main and main.role == "author" and _full_name(main) == _full_name(name):
            default = "authors"  # the main entry again
        else:
            default = statement.field_of(name)
    roles.put_name(
        record,
        field.tag,
        roles.field_of_relators(record, relators, "authors" if field.tag < "700" else default),
        name,
        ids=field.get_subfields("0", "1", "j"),
        affiliations=roles.organizations(field.get_subfields("u") or field.get_subfields("v")),
    )


def _full_name(name: Contributor) -> str:
    return fold(f"{name.name} {name.suffix or ''}")


def _merge_repeated_names(record: DeepRecord, marc: Record) -> None:
    """The main entry is often an added entry too. Two added entries with one name can be two people."""
    heading = fold(" ".join(_texts(marc, "100", "a")))
    namesakes = [field for field in marc.get_fields("100", "700") if fold(_joined(field, "a")) == heading]
    births = [re.findall("^[0-9]{4}", _joined(field, "d")) for field in namesakes]
    if not record.people or (births[1:] and all(births) and births[0] not in births[1:]):
        return
    first, *others = record.people
    for place, other in enumerate(others, 1):
        if (other.role, _full_name(other)) == (first.role, _full_name(first)) and (
            not (first.orcid and other.orcid) or first.orcid == other.orcid
        ):
            record.people[0] = replace(
                first, orcid=first.orcid or other.orcid, affiliations=first.affiliations or other.affiliations
            )
            del record.people[place]
            return


def _put_standard_number(record: DeepRecord, field: Field) -> None:
    scheme = (field.get("2") or "").strip().lower()
    for text in map(str.strip, field.get_subfields("a")):
        if scheme in ("doi", "pmid", "arxiv", "hdl", "handle"):
            record.put_identifier("024", f"{scheme.replace('handle', 'hdl')}:{text}")
        elif not record.put_identifier("024", text):
            record.unused("024")


def _put_stock_number(record: DeepRecord, field: Field) -> None:
    """Invenio keeps arXiv ids here."""
    for text in map(str.strip, field.get_subfields("a")):
        if re.fullmatch(r"(?i)arxiv:.+|[a-z-]{2,20}(?:\.[a-z]{2})?/[0-9]{7}", text) and identifiers.arxiv(text):
            record.put_as("arxiv", "037", text)
        else:
            record.unused("037")


def _put_local(record: DeepRecord, field: Field) -> None:
    """In Invenio, 909C4 names the journal, with the subfields of 773."""
    if (field.indicator1, field.indicator2) != ("C", "4"):
        _put_subfields(record, field)
        return
    for code, text in field.subfields:
        record.put("909" + code, text, "773" + code)


def _put_imprint(record: DeepRecord, marc: Record) -> None:
    """By its second indicator, 264 names who produced (0), published (1), distributed (2) or printed (3) the work."""
    statements = marc.get_fields("264")
    is_published = marc.get_fields("260") or any(field.indicator2 not in "0234" for field in statements)
    for field in statements:
        if field.indicator2 in ("2", "3", "4") or (field.indicator2 == "0" and is_published):
            record.unused("264")
        else:
            _put_subfields(record, field)
    if not (record.has("date") or record.has("year") or _control(marc, "008")[7:11].isdecimal()):
        for text in _texts(marc, "264", "c")[:1]:  # of copyright or of printing
            record.put("264c", date_in(record.reading, "264c", text))


def _put_summaries(record: DeepRecord, marc: Record) -> None:
    """By its first indicator, 520 is an abstract (3), a summary (blank), a review (1) or advice on content (4)."""
    for field in sorted(marc.get_fields("520"), key=lambda field: (field.indicator1 != "3", field.indicator1 == "1")):
        if field.indicator1 == "4":
            record.unused("520")
        else:
            _put_subfields(record, field)


def _put_thesis_note(record: DeepRecord, field: Field) -> None:
    text = _joined(field, "a")
    if match := next(filter(None, (form.fullmatch(text) for form in _THESIS_NOTES)), None):
        record.put_as("degree", "502a", match["degree"])
        record.put_as("institution", "502a", match["institution"])
    else:
        _put_subfields(record, field)


def _put_funding(record: DeepRecord, field: Field) -> None:
    funder = clean_name(_joined(field, "a"))
    if funder and is_no_funder(funder):
        record.unused("536a")
        funder = None
    awards = tuple(Award(number) for text in field.get_subfields(*"bcf") if (number := plain_text(trimmed(text))))
    if funder or awards:
        record.funding.append(Funding(Organization(funder) if funder else None, awards))


def _put_hosts(record: DeepRecord, marc: Record) -> str | None:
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
            record.put_as("series", "773t", _joined(field, "t"))
            record.put_as("issn", "773x", _joined(field, "x"))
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


def _put_address(record: DeepRecord, field: Field) -> None:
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


def _put_other_script(record: DeepRecord, field: Field) -> None:
    """880 repeats a romanised field in its own script."""
    if (field.get("6") or "").startswith("245"):
        record.put_as("other-title", "880", _joined(field, "abnp"))
    else:
        record.unused("880")


def _put_related(record: DeepRecord, field: Field) -> None:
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


def _put_fixed(record: DeepRecord, marc: Record) -> None:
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


def _put_type(record: DeepRecord, marc: Record, host: str | None) -> None:
    leader, fixed = str(marc.leader), _control(marc, "008").ljust(40)
    is_book = leader[6] in "at" and leader[7] == "m"
    contents = fixed[24:28] if is_book else ""
    words = ["thesis"] if marc.get_fields("502") or "m" in contents else []
    words += _texts(marc, "980", "ba")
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
    record.put_type("leader", words or map(trimmed, _texts(marc, "655", "a")))
