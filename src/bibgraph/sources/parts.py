"""Rules for the parts of a work that are the same in every format."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from bibgraph.errors import shortened
from bibgraph.model import identifiers, names
from bibgraph.model.degrees import level_of
from bibgraph.model.licences import canonical_licence
from bibgraph.model.text import clean_name, clean_text, fold, plain_text
from bibgraph.model.urls import web_iri
from bibgraph.model.work import (
    BOOKLIKE,
    Award,
    Contributor,
    Funding,
    Identifier,
    Licence,
    Organization,
    Pages,
    Term,
    Venue,
    Work,
)
from bibgraph.sources.reading import Reading

_ORCID_LENGTH = 19

# The vocabularies of OpenAIRE, COAR, Eprints and the EU's Publications Office.
_ACCESS_RIGHT = re.compile(
    r"(?:info:eu-repo|https?://purl\.org/eu-repo)/semantics/[a-z]+Access|https?://\S+/access[_-]?rights?/\S", re.I
)
_OPEN_ACCESS = re.compile(r"/(?:openAccess|c_abf2|PUBLIC)\b", re.I)

# Excel writes TRUE and FALSE in its own language.
_YES = "true yes y 1 x ✓ ✔ ja oui sí si sì sim tak да wahr vrai verdadero verdadeiro vero waar prawda истина"
_NO = "false no n 0 nein nee nej non não nie нет falsch faux falso onwaar fałsz ложь"
YES_OR_NO = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)

NOT_FINDABLE = "records of draft or registered DOIs, which are not public"

_PAGE = r"[A-Za-z]{0,4}[0-9]{1,9}[A-Za-z]{0,2}|[ivxlcdm]{1,12}|[IVXLCDM]{1,12}"
# Not 45S or 12P, which are pages of a supplement.
_PAGE_COUNT = re.compile(r"(?:[ivxl]+ ?[,+] ?)?[0-9]+(?: ?(?:pp|pages?|seiten|leaves|págs?)\.?| [psс]\.?|p\.)", re.I)
_WHOLE_VOLUMES = ("book", "reference-book", "proceedings", "dissertation", "report")
_SIMPLE_RANGE = re.compile(rf"({_PAGE})(?: ?(?:-{{1,3}}|[\u2010-\u2015]) ?({_PAGE}))?")
_PAGE_NUMBER = re.compile("[1-9][0-9]{0,4}")  # in 073101-3, the first is an article's number
_ISBN_IN_DOI = re.compile(r"[/.]97[89](?:-?[0-9]){10}(?![0-9])")
_CAMEL = re.compile("(?<=[a-z])(?=[A-Z])")
# What cataloguers write for a place or publisher that they do not know, folded.
_IMPRINT_WORD = (
    r"(?:place(?: of publication)?|publisher|(?:erscheinungs)?ort|verlag|lieu(?: de publication)?|nom|editeur|lugar"
    r"|nombre|editor(?:ial|a|e)?|local|nome|luogo|plaats|uitgever|miejsca|места|издательства)"
)
_UNKNOWN_IMPRINT = re.compile(
    r"(?:(?:s [lne]|s ed|n p|o [ov]|o verl|z [pnu]|z uitg|b [mwniv]|б [мив]|sine (?:loco|nomine)|unknown|unbekannt"
    rf"|(?:no|unknown|sans|sin|sem|senza|ohne|zonder|bez|без) {_IMPRINT_WORD})(?: |$))+"
    rf"|{_IMPRINT_WORD} (?:unknown|unbekannt|inconnu|descon[oh]e?cid[oa]|sconosciuto|onbekend)"
    r"|(?:\w+ ){0,5}(?:not identified|unidentified|nicht (?:ermittelbar|ermittelt|identifiziert)|non identifiee?"
    r"|n(?:o|on|ao) identifica[dt][oa]?|niet (?:vastgesteld|geidentificeerd)|nieznan[ey]|neni znam[ey]|neznam[ey]"
    r"|ikke identifi[cs]ere?t|okand|ukjent|ukendt|tuntematon|ismeretlen|не (?:указано?|установлено?))"
    r"|(?:出版|発行)[地者社]不[明详詳]"
)
_SCHEME_AND_WWW = re.compile(r"^[a-z]+://(?:www\.)?")


def texts(values: Iterable[str | None]) -> tuple[str, ...]:
    """Clean texts in their order, without blanks and repeats."""
    return tuple(dict.fromkeys(filter(None, map(clean_text, values)))) if values else ()


@lru_cache(maxsize=1024)
def known_imprint(text: str) -> str | None:
    """A place or a publisher without placeholders such as `[s.n.]`. None if nothing else is there."""
    pieces = re.split("( ?[:;] )", text)
    if not any(_UNKNOWN_IMPRINT.fullmatch(fold(piece)) for piece in pieces[::2]):
        return text
    return " : ".join(piece for piece in pieces[::2] if not _UNKNOWN_IMPRINT.fullmatch(fold(piece))) or None


def yes_or_no(reading: Reading, field: str, text: str) -> bool | None:
    found = YES_OR_NO.get(re.sub(r"[.,]0+$", "", text.lower()))  # data frames write 1 as 1.0
    if found is None:
        reading.warn("bad-flag", field, text, f"{shortened(text)} is neither yes nor no; published without it")
    return found


def funding(funder: str | None, *numbers: str | None) -> Funding:
    """From a clean name and clean award numbers, any of which may be missing."""
    return Funding(Organization(funder) if funder else None, tuple(Award(number) for number in numbers if number))


def type_key(word: str | None) -> str:
    """A type as types.toml spells it: `JournalArticle` and `Journal article` are both `journal-article`."""
    return fold(_CAMEL.sub(" ", (word or "")[:100]).replace("Ph D", "PhD")).replace(" ", "-")


def terms(scheme: str, labels: Iterable[str | None]) -> tuple[Term, ...]:
    return tuple(Term(scheme, label) for label in texts(labels))


def person(role: str, given: str | None, family: str | None, suffix: str | None = None) -> Contributor:
    """A person from the parts of a name. The name is None if they are all blank."""
    given, family = clean_name(given), clean_name(family)
    orcid = None
    if family and not family.isalpha():
        family, orcid = apart_from_orcid(names.unmarked(family))
    if given and len(given) > _ORCID_LENGTH:
        given, after_given = apart_from_orcid(given)
        orcid = orcid or after_given
    return Contributor(role, names.full_name(given, family), given, family, clean_name(suffix), orcid=orcid)


def apart_from_orcid(text: str) -> tuple[str | None, str | None]:
    """A name without the ORCID that was written into it, and that ORCID."""
    name, orcids = names.without_ids(text)
    return (name.strip() or None, orcids.popitem()[1]) if len(orcids) == 1 else (text or None, None)


def with_particles(particles: Iterable[str | None], family: str | None) -> str:
    """A particle that ends in an apostrophe or a hyphen, as d' or al-, joins the family name without a space."""
    return "".join(word if word[-1] in "'’-" else word + " " for word in particles if word) + (family or "")


def warn_of_capitals(reading: Reading, field: str, text: str, found: Contributor | None) -> None:
    """`found` was read from `text`, a name in one piece."""
    if found and found.given and names.has_doubtful_initials(text, found.given, reading.tables.name_words):
        advice = f'read as initials; write "{found.given}, {shortened(found.family or "")}" if it is the family name'
        message = f"{shortened(text)}: {found.given} may be initials or a family name; {advice}"
        reading.warn("ambiguous-names", field, text, message)


def with_affiliations(contributor: Contributor, affiliations: Iterable[Organization]) -> Contributor:
    """An organisation with a ROR id is shared between works, so the contributor also keeps its name as given."""
    places = tuple(place for place in dict.fromkeys(affiliations) if place.name or place.ror)
    texts = tuple(place.name for place in places if place.name and place.ror)
    return replace(contributor, affiliations=places, affiliation_texts=texts)


def pages(text: str | None, last: str | None = None) -> Pages | None:
    """Pages from a range, or from a first and a last page. Only a simple range is split."""
    text, last = plain_text(text), plain_text(last)
    if last and text and not text.endswith("-" + last):
        return Pages(text if text == last else f"{text}-{last}", text, _written_out(text, last))
    text = text or last
    if not text:
        return None
    simple = _SIMPLE_RANGE.fullmatch(text)
    if not simple:
        return Pages(text)
    first, last = simple[1], simple[2]
    return Pages(f"{first}-{last}" if last and last != first else first, first, last and _written_out(first, last))


def _is_page_count(work: Work) -> bool:
    """Sources put `312 p.` where the pages belong. For a whole book or thesis, a bare number is the same."""
    if not work.pages or work.pages.last:
        return False
    is_whole = work.kind in _WHOLE_VOLUMES and not work.venue
    return (is_whole and work.pages.range.isdecimal()) or bool(_PAGE_COUNT.fullmatch(work.pages.range))


def _written_out(first: str, last: str) -> str:
    """PubMed and many citation styles leave out the digits that stay the same, as in 1453-4."""
    is_short = len(last) < len(first) and last > first[-len(last) :]
    return first[: -len(last)] + last if is_short and _PAGE_NUMBER.fullmatch(first) and last.isdecimal() else last


def open_by_right(uris: Iterable[str]) -> bool | None:
    """Whether the work is open, by the first of the URIs that is an access right. None if none is."""
    right = next((uri for uri in uris if is_access_right(uri)), None)
    return bool(_OPEN_ACCESS.search(right)) if right else None


def is_access_right(uri: str) -> bool:
    """An access right says who can read the work. It is no licence, though repositories put both in one field."""
    return bool(_ACCESS_RIGHT.match(uri))


def licence(
    reading: Reading, url: str, *, version: str | None = None, start: str | None = None, as_of: str | None = None
) -> Licence:
    """A licence is in force if it covers the work itself, not text mining, and had begun by the date `as_of`."""
    rules = reading.tables.table("values", "licences", dict[str, tuple[str, ...]])
    own = (
        (version is None or version in rules["own-versions"])
        and not is_access_right(url)
        and not (start and as_of and start > as_of[:10])
        and not _SCHEME_AND_WWW.sub("", url.lower()).startswith(rules["text-mining"])
    )
    return Licence(url, None, start, version, canonical_licence(url) if own else None)


def contained(
    work: Work,
    reading: Reading,
    titles: Sequence[str] = (),
    *,
    short_titles: Sequence[str] = (),
    issns: Sequence[str] = (),
    isbns: Sequence[str] = (),
    series_title: str | None = None,
    container: str | None = None,
) -> Work:
    """The work with its venue and series, which depend on its kind, and with no placeholder as its publisher.

    `titles` are the container's, the main one first. `issns` and `isbns` are all the valid ones of the record, and
    the first of each makes the venue's IRI. `container` is the kind of container that the source states, if any.
    """
    kind = reading.tables.kinds[work.kind or "other"]
    titles, issns, isbns, member = tuple(titles), tuple(issns), tuple(isbns), work.records[0].member
    short = tuple(title for title in short_titles if title not in titles)
    if not titles:
        titles, short = short[:1], short[1:]
    own_title = (work.title,) if work.title else ()
    as_venue = venue = None
    if kind.venue in BOOKLIKE and isbns:
        as_venue, isbns = Venue(kind.venue, own_title, isbns=isbns), ()
    elif kind.venue in ("journal", "series") and issns:
        as_venue, issns = Venue(kind.venue, own_title, issns=issns), ()
        titles = tuple(title for title in titles if title != work.title)
    level = kind.container
    if level == "container":
        level = container or ("book" if isbns and titles else "journal" if issns else "container")
    # Journals print conference papers too. Proceedings have an ISBN, or at least no numbered issues.
    if level == "proceedings" and not (isbns or series_title or titles[1:]) and container not in BOOKLIKE:
        level = "journal" if _is_in_journal(work, bool(issns) and container == "journal") else level
    series_titles: tuple[str, ...] = (series_title,) if series_title else ()
    if level == "series":
        series_titles = tuple(dict.fromkeys(titles + series_titles))
    elif level in BOOKLIKE:
        if titles or isbns:
            venue, isbns = Venue(level, titles, short, isbns=isbns, member=member), ()
    elif titles or issns:
        venue, issns = Venue(level, titles, short, issns=issns, member=member), ()
    series = None
    if series_titles or issns:
        series = Venue("series", series_titles, short if level == "series" else (), issns, member=member)
    # A report or thesis can have an ISBN, and Schema.org allows that property only on a book.
    others = (*work.identifiers, *(Identifier("isbn", isbn) for isbn in isbns))
    publisher, place = work.publisher and known_imprint(work.publisher), work.place and known_imprint(work.place)
    return replace(
        work, venue=venue, series=series, as_venue=as_venue, identifiers=others, publisher=publisher, place=place
    )


def _is_in_journal(work: Work, has_journal_issn: bool) -> bool:
    """Proceedings in a book series show by an issue such as `AISC` or `PART 1` (Scopus), or an ISBN in the DOI."""
    if not work.volume or _ISBN_IN_DOI.search(work.doi or ""):
        return False
    if work.issue:
        return bool(re.match(r"[0-9]|s(?:uppl|pec|[0-9])", work.issue, re.I))
    return has_journal_issn


def completed(work: Work, reading: Reading) -> Work:
    """What holds in every format, once the kind of work is known: a thesis's degree, a preprint's server, its pages."""
    if _is_page_count(work):
        reading.unmapped.add("a number of pages, given as the pages")
        work = replace(work, pages=None)
    if work.kind == "report" and work.series and work.series.titles == (work.publisher,) == ("arXiv",):
        work = replace(work, kind="preprint", series=None, provider="arXiv")  # as Manubot writes a preprint
    if work.kind == "dissertation":
        if work.volume and level_of(work.volume):  # EndNote keeps the degree in the field for a volume
            work = replace(work, volume=None, degrees=(*work.degrees, work.volume))
        level = level_of(work.records[0].type or "")
        if level and not any(map(level_of, work.degrees)):
            work = replace(work, degrees=(*work.degrees, level))
    elif work.kind == "preprint" and work.doi and not (work.provider or work.venue):
        servers = reading.tables.table("values", "preprint-servers", dict[str, str])
        work = replace(work, provider=next((servers[start] for start in servers if work.doi.startswith(start)), None))
    return work


def related(reading: Reading, field: str, scheme: str | None, value: str | None) -> Identifier | None:
    """The other end of a relation: a DOI, a web address, or else text that names its scheme."""
    scheme, text = (plain_text(scheme) or "").lower(), plain_text(value)
    if not text:
        return None
    if doi := (reading.doi(field, text) if scheme == "doi" else identifiers.doi(text)):
        return Identifier("doi", doi)
    if url := web_iri(text):
        return Identifier("url", url)
    return Identifier("text", text if scheme in ("", "doi") or text.lower().startswith(scheme) else f"{scheme}:{text}")
