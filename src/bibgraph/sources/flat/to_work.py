"""From a flat record to a work."""

import re
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import replace

from bibgraph.errors import RecordError, shortened
from bibgraph.model import identifiers
from bibgraph.model.dates import has_short_year
from bibgraph.model.identity import aliases, key_hash
from bibgraph.model.text import clean_name, clean_text, fold, plain_text
from bibgraph.model.work import BOOKLIKE, Event, FieldValue, Identifier, Organization, Pages, SourceRecord, Work
from bibgraph.sources import parts
from bibgraph.sources.declared import declared_values
from bibgraph.sources.flat import funding, ids, lists, people
from bibgraph.sources.flat.record import FlatRecord, Value

_WHOLE_NUMBER = re.compile(r"([0-9]{1,15})[.,]0+")
_MADE_A_DATE = re.compile(
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}[-.] ?(?:MONTH)|(?:MONTH)[- ][0-9]{2}".replace(
        "MONTH", "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
    )
)
_NO_PAGES = re.compile(r"no(?: pagination.*|-specified)?|specified|n/a-n/a|n\.? ?p(?:ag)?\.?(?:-+undefined)?", re.I)
_DASH = re.compile(r" ?(?:-{1,3}|[\u2010-\u2015]) ?")
# The best route first. Scopus writes "Hybrid Gold" for hybrid.
_OPEN_ROUTES = ("diamond", "hybrid", "gold", "bronze", "green", "closed")
_NO_RECORD = SourceRecord("", "", "")

# Embase: Sample Letters (2021) 12:3 (45-67). Date of Publication: 4 Mar 2021
_EMBASE = re.compile(
    r"(?P<journal>.{1,300}?) \((?P<year>[0-9]{4})\)(?: (?P<volume>[^ :(.]{1,20})(?::(?P<issue>[^(.]{1,30}?))?)?"
    r"(?: Article Number: (?P<article_number>[^ ]{1,30}?))?(?: \((?P<pages>[^()]{1,30})\))?\."
    r"(?: Date of Publication: (?P<date>.{4,30}))?"
)
# PubMed: Sample Lett. 2021 Mar 4;12(3):45-67. doi: 10.5555/x.
_PUBMED = re.compile(
    r"(?P<journal>.{1,300}?)\. (?P<date>[0-9]{4}(?: [A-Za-z0-9 -]{1,20})?)"
    r"(?:;(?P<volume>[^(:.]{0,30})(?:\((?P<issue>[^()]{1,30})\))?)?(?::(?P<pages>[^ ]{1,40}?))?\.(?: .*)?"
)
_NOTE_LINE = re.compile(
    r"(doi|pmid|pmcid|arxiv|cited by|times cited in web of science core collection) ?: *(\S+)(?: \[[\w.-]+\])?", re.I
)
_CORRESPONDENCE = re.compile(r"(?:correspondence address|corresponding authors?) ?: *(.+)", re.I)
_SCOPUS_NOTE = re.compile(r"(References|Funding details): (.*)", re.DOTALL)
_DAYS = re.compile(r"(.{0,12}?)\b([0-9]{1,2}) ?[-–] ?([0-9]{1,2})(,? (?:[^\W\d]{3,10}\.? )?[0-9]{4})")


def work_of(flat: FlatRecord) -> Work:
    reading = flat.reading
    _unpack(flat)
    types = [word.strip() for text in flat.texts("type") for word in text.split(";") if word.strip()]
    word, kind = _kind(flat, types)
    contributors, institutions = people.people_of(flat)
    doi, identifiers, url, links = ids.identifiers_of(flat)
    title = clean_text(flat.text("title"))
    # A typed entry may have only unmapped fields, as a statute in BibLaTeX does. It is kept; such a row is not.
    is_bare = not (title or doi or identifiers or url or contributors)
    if is_bare and (flat.source == "spreadsheet" or not (types and flat.unread)):
        raise RecordError("the record has no title, author or identifier; mend or remove it")
    publisher, institution = clean_name(flat.text("publisher")), clean_name(flat.text("institution"))
    routes = re.findall(r"\w+", (flat.text("open-status") or "").lower())
    status = next((route for route in _OPEN_ROUTES if route in routes), None)
    is_open = _yes_or_no(flat, "is-open")
    rights = (*flat.all("licence"), *flat.all("rights"))
    if is_open is None and not status:
        is_open = parts.open_by_right(value.text for value in rights)
    abstract = flat.best("abstract")
    issued = _issued(flat)
    online = _online(flat, issued)
    work = Work(
        records=(_NO_RECORD,),
        kind=kind,
        doi=doi,
        identifiers=identifiers,
        url=url,
        title=title,
        subtitle=clean_text(flat.text("subtitle")),
        other_titles=tuple(other for other in parts.texts(flat.texts("other-title")) if other != title),
        abstract=clean_text(abstract.text) if abstract and abstract.text != "[No abstract available]" else None,
        language=_language(flat),
        issued=issued or online,
        online=online,
        contributors=contributors,
        authors_truncated=flat.truncated,
        institutions=tuple(dict.fromkeys((*([Organization(institution)] if institution else ()), *institutions))),
        volume=_number(flat, "volume"),
        issue=_number(flat, "issue"),
        pages=_pages(flat),
        article_number=_number(flat, "article-number"),
        publisher=publisher,
        place=clean_name(flat.text("place")),
        edition=_number(flat, "edition"),
        version=plain_text(flat.text("version")),
        degrees=parts.texts(flat.texts("degree")),
        event=_event(flat),
        funding=funding.funding_of(flat),
        licences=lists.licences_of(flat, rights),
        is_open=status != "closed" if status and is_open is None else is_open,
        open_status=status,
        links=links,
        references=lists.references_of(flat),
        retracted=bool(_yes_or_no(flat, "retracted")) or "retracted publication" in map(str.lower, types),
        topics=lists.terms_of(flat, "index-terms", "index-term") + lists.terms_of(flat, "mesh", "mesh"),
        keywords=lists.terms_of(flat, "keywords", "keyword"),
    )
    work = _contained(_numbered(work, flat), flat)
    count = _count(flat)
    # The hash is of what was read, so that it does not depend on spelling, layout or anything private.
    content = [_filled_fields(work), word, count, *([sorted(flat.unread)] if is_bare else [])]
    record = reading.record(flat.source, None, content, type=word, citation_count=count)
    if abstract and work.abstract and not reading.abstracts:
        reading.withheld.add(abstract.label)
    flat.close()
    return _with_declared(replace(work, records=(record,), abstract=work.abstract if reading.abstracts else None), flat)


def _filled_fields(value: Any) -> Any:
    """A struct as a dict of its non-empty fields, so that adding a field to the model changes no hash."""
    if isinstance(value, msgspec.Struct):
        members = zip(value.__struct_fields__, msgspec.structs.astuple(value), strict=True)
        return {name: member if type(member) is str else _filled_fields(member) for name, member in members if member}
    return [_filled_fields(member) for member in value] if isinstance(value, tuple) else value


def _kind(flat: FlatRecord, types: list[str]) -> tuple[str | None, str | None]:
    """The source's word for the type, and the kind."""
    reading = flat.reading
    if word := plain_text(flat.text("openalex-type")):
        return word, reading.kind(["openalex", "crossref"], word, flat.text("container-type"))
    genre = flat.best("genre")
    types = types or ([genre.text] if genre else [])
    if not types and flat.has("journal"):
        return None, "journal-article"
    crosswalks = [flat.source, "spreadsheet", "crossref"]
    tables = [reading.tables.table("types", name, dict[str, str]) for name in crosswalks]
    known = (word for word in types if any(parts.type_key(word) in table for table in (*tables, reading.tables.kinds)))
    word = plain_text(next(known, types[0] if types else None))
    key, qualifier = parts.type_key(word), parts.type_key(genre.text) if genre else None
    at_conference = flat.has("event") and qualifier in (None, key)
    kind = reading.kind(crosswalks, key, "conference" if at_conference else qualifier)
    if genre and genre.text != word and not any(f"{key}/{qualifier}" in table for table in tables):
        if kind == "dissertation" and not flat.has("degree") and qualifier != "thesis":
            flat.put_as("degree", genre.label, genre.text)
        elif qualifier not in (key, "thesis"):
            flat.unused(genre.label)
    return word, kind


def _date(flat: FlatRecord, value: Value | None, year: int | None = None) -> str | None:
    return flat.reading.written_date(value.label, value.text, year, flat.day_first.get(value.label)) if value else None


def _issued(flat: FlatRecord) -> str | None:
    """The year, made more exact by a date, or a month and day, that agree with it."""
    month, day = flat.best("month"), _number(flat, "day")
    issued = None
    for value in (*flat.all("year"), *flat.all("date")):
        found = _date(flat, value, int(issued[:4]) if issued else None)
        issued = flat.reading.more_exact(issued, found, value.label, value.text)
    if month and issued and len(issued) == 4:
        text = _whole(month.text)
        text = f"{issued}-{text}" + (f"-{day}" if day else "") if text.isdigit() else f"{text} {day or ''}"
        found = _date(flat, month._replace(text=text), int(issued))
        return found if found and found.startswith(issued) else issued
    if month and not issued:
        return _date(flat, month)
    return issued


def _online(flat: FlatRecord, issued: str | None) -> str | None:
    """Web of Science can give the month and the year of early access apart."""
    value, year = flat.best("online-date"), _date(flat, flat.best("online-year"))
    if not value:
        return year
    known = year or (issued if has_short_year(value.text) else None)
    return _date(flat, value, int(known[:4]) if known else None) or year


def _whole(text: str) -> str:
    """Data frames write 12 as 12.0."""
    match = _WHOLE_NUMBER.fullmatch(text)
    return match[1] if match else text


def _number(flat: FlatRecord, field: str) -> str | None:
    value = flat.best(field)
    if value and flat.source == "spreadsheet" and _MADE_A_DATE.fullmatch(value.text):
        advice = "looks like a range that a spreadsheet turned into a date; left out; format the column as text"
        flat.reading.warn("damaged-number", value.label, value.text, f"{value.text} {advice}")
        return None
    return clean_text(_whole(value.text)) if value else None


def _pages(flat: FlatRecord) -> Pages | None:
    whole, first, last = (
        None if text is None or _NO_PAGES.fullmatch(text) else re.sub(r"^pp?\. ?", "", text)
        for text in [_number(flat, field) for field in ("pages", "first-page", "last-page")]
    )
    if whole or (first and _DASH.search(first)):
        return parts.pages(_DASH.sub("-", whole or first or "").removesuffix("-+").removesuffix("+"))
    return parts.pages(first, last)


def _numbered(work: Work, flat: FlatRecord) -> Work:
    """BibTeX's `number` is the issue of an article, and the number of anything else."""
    if not flat.has("number"):
        return work
    if not work.issue and (flat.has("journal") or work.kind == "journal-article"):
        return replace(work, issue=_number(flat, "number"))
    number = _number(flat, "number")
    if number and len(number) >= 13 and identifiers.isbn(bare := number.removeprefix("ISBN").strip(": ")):
        # Zotero has one field for a report's number and its ISBN.
        flat.put_as("isbn", "number", bare)
        return work
    if not number or number == work.issue or any(found.value == number for found in work.identifiers):
        return work
    return replace(work, identifiers=(*work.identifiers, Identifier("number", number)))


def _contained(work: Work, flat: FlatRecord) -> Work:
    level = flat.reading.tables.kinds[work.kind or "other"].container
    said = "journal" if flat.has("journal") else "book" if flat.has("book-title") else None
    order = ("journal", "container", "book-title")
    title = clean_text(flat.text(*(order[::-1] if level in BOOKLIKE else order)))
    # Catalogues repeat a book's own title as its booktitle.
    if title and level == "series" and (said == "book" or fold(title) == fold(work.title or "")):
        title = None
    issns, isbns = ids.serial_numbers(flat)
    return parts.contained(
        work,
        flat.reading,
        [title] if title else [],
        short_titles=parts.texts(flat.texts("short-container")),
        issns=issns,
        isbns=isbns,
        series_title=clean_text(flat.text("series")),
        container=said or ("journal" if issns and not isbns else None),
    )


def _event(flat: FlatRecord) -> Event | None:
    start = end = None
    if when := flat.best("event-date"):
        ends = _ends_of_range(when.text)
        start, end = (_date(flat, when._replace(text=text)) if text else None for text in ends)
    sponsors = (clean_name(name) for text in flat.texts("event-sponsors") for name in lists.items(text))
    event = Event(
        name=clean_text(flat.text("event")),
        location=clean_text(flat.text("event-place")),
        start=start,
        end=end if start and end and end >= start else None,
        sponsors=tuple(dict.fromkeys(filter(None, sponsors))),
    )
    return None if event == Event() else event


def _language(flat: FlatRecord) -> str | None:
    values = flat.all("language")
    if not values:
        return None
    first, *others = re.split("[;,]", values[0].text[:200].strip(";,"))
    if others:
        flat.unused(values[0].label)
    # These are babel's names, which BibLaTeX uses.
    babel = {"american": "en-US", "british": "en-GB", "ngerman": "de", "brazilian": "pt-BR"}
    return flat.reading.language(values[0].label, babel.get(first.lower(), first))


def _yes_or_no(flat: FlatRecord, field: str) -> bool | None:
    value = flat.best(field)
    return parts.yes_or_no(flat.reading, value.label, value.text) if value else None


def _count(flat: FlatRecord) -> int | None:
    if not (value := flat.best("citation-count")):
        return None
    digits = re.sub(r"[,.'’\s](?=[0-9]{3}\b)", "", _whole(value.text))
    if re.fullmatch("[0-9]{1,12}", digits):
        return int(digits)
    message = f"{shortened(value.text)} is not a count; published without it"
    flat.reading.warn("bad-count", value.label, value.text, message)
    return None


def _unpack(flat: FlatRecord) -> None:
    """Add the facts that vendors pack into one text: a source line or a note."""
    for value in flat.all("citation"):
        text = " ".join(value.text.split())
        if not flat.put_groups(value.label, _EMBASE.fullmatch(text) or _PUBMED.fullmatch(text)):
            flat.unused(value.label)
    for value in flat.all("scopus-notes"):
        if match := _SCOPUS_NOTE.fullmatch(value.text):
            flat.put_as("references" if match[1] == "References" else "funding", value.label, match[2])
        else:
            _put_note(flat, value)
    for value in flat.all("notes"):
        _put_note(flat, value)


def _put_note(flat: FlatRecord, value: Value) -> None:
    """Notes are private. Only a line that is wholly an identifier, a count or the corresponding author is read."""
    for line in value.text.splitlines():
        line = ids.scheme_first(identifiers.visible(line).strip())
        match = _NOTE_LINE.fullmatch(line)
        scheme = match[1].lower() if match else ""
        if match and scheme in identifiers.WORK_SCHEMES and identifiers.WORK_SCHEMES[scheme](match[2]):
            flat.put_as(scheme, value.label, match[2])
        elif match and "cited" in scheme and match[2].isdigit():
            flat.put_as("citation-count", value.label, match[2])
        elif correspondence := _CORRESPONDENCE.fullmatch(line):
            flat.put_as("corresponding", value.label, correspondence[1])
        else:
            flat.unused(value.label)


def _ends_of_range(text: str) -> tuple[str, str | None]:
    """The first and last day of `MAR 25-29, 2006`, `25-29 March 2006`, `… through …` or `2006-03-25/2006-03-29`."""
    if match := _DAYS.fullmatch(text):
        return match[1] + match[2] + match[4], match[1] + match[3] + match[4]
    start, *end = re.split(r" through |/(?=[0-9]{4}-)", text, maxsplit=1)
    return start, end[0] if end else None


def _with_declared(work: Work, flat: FlatRecord) -> Work:
    """Declared fields are read beside the rest, so they never change a work's IRI."""
    values: list[FieldValue] = []
    for name, given in sorted(flat.declared.items()):
        field, label = flat.reading.tables.fields[name], given[0].label
        values += declared_values(field, label, [v.text for v in given], flat.reading, flat.day_first.get(label))
    if not values:
        return work
    # Two rows that differ only in these values are two records.
    (record,) = work.records
    digest = sha256(msgspec.json.encode([record.sha256, values])).hexdigest()
    if record.key == key_hash("content", record.sha256):
        record = replace(record, key=key_hash("content", digest))
    # The IRI of a work with no title or identifier comes from its record's hash.
    if work.title or work.doi or aliases(work):
        record = replace(record, sha256=digest)
    return replace(work, records=(record,), values=tuple(values))
