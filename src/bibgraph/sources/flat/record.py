"""A record as reference managers and spreadsheets hold it: a flat list of labelled texts.

A format only says which field each label stands for, by its table in mapping/. What the fields mean is decided
once, in to_work.py, so that one work reads alike in every format.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, RecordError, suggestion
from bibgraph.model.dates import in_plain_digits
from bibgraph.model.fields import MEMBERS
from bibgraph.model.identifiers import visible
from bibgraph.model.latex import without_leftovers
from bibgraph.model.names import is_et_al
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor
from bibgraph.sources import parts, privacy
from bibgraph.sources.reading import Reading

# The fields that make up the byline. They are kept in one list, because their order is a fact.
BYLINE = ("authors", "short-authors", "joined-authors", "group-authors", "author-address", "author-id")
PEOPLE = (*BYLINE, "editors", "translators", "contributors")
ROLES = {"authors": "author", "editors": "editor", "translators": "translator", "contributors": "contributor"}
TITLES = ("title", "subtitle", "other-title")
DATES = ("date", "year", "month", "day", "online-date", "online-year", "event-date")
VERBATIM = ("doi", "pmid", "pmcid", "arxiv", "handle", "openalex", "identifiers", "url", "full-text")
FIELDS = frozenset(
    {
        *(*PEOPLE, *TITLES, *DATES, *VERBATIM),
        *("type", "genre", "openalex-type", "container-type", "language", "abstract", "notes", "scopus-notes"),
        *("container", "journal", "book-title", "short-container", "series", "citation", "issn", "eissn", "isbn"),
        *("volume", "issue", "number", "pages", "first-page", "last-page", "article-number", "edition", "version"),
        *("publisher", "place", "institution", "degree", "event", "event-place", "event-sponsors"),
        *("affiliations", "author-affiliations", "orcids", "openalex-orcids", "keywords", "index-terms", "mesh"),
        *("corresponding", "named-addresses"),
        *("scopus-authors", "openalex-authors", "researcher-ids", "funding", "awards", "medline-grants"),
        *("licence", "rights", "is-open", "open-status", "retracted", "citation-count", "references"),
    }
)

_VENUES = ("container", "journal", "book-title", "short-container", "series")
_CODES = (*VERBATIM, *DATES, "issn", "eissn", "isbn", "orcids", "openalex-orcids", "citation-count", "language")
_MACRO = re.compile(r"[{ ]*\\([A-Za-z]{1,30})[{}\\ ]*")
_WEB_ADDRESS = re.compile(r"https?://\S+")
_BLANK = re.compile(r"NA|NaN|nan|None|(?i:#?n/a|null|n\.? ?d\.?)|[-–—?+]{1,3}")

# What Excel, LibreOffice and Google Sheets show for a failed formula, in English and the larger European languages.
CELL_ERROR = re.compile(
    r"#[¡¿]?(?:NAME|REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN|ERROR|BEZUG|WERT|ZAHL|NOM"
    r"|VALEUR|NOMBRE|NUL|NULO|VALOR|NOME|NÚM|RIF|VALORE|NAAM|VERW|WAARDE|GETAL|DEEL/0|ИМЯ|ССЫЛКА|ЗНАЧ|ДЕЛ/0|ЧИСЛО)[!?]"
    r"|#(?:N/A|NV|N/D|N/B|Н/Д|GETTING_DATA)|#{5,}|Err:5[0-9]{2}"
)
NUMBERS = ("pmid", "volume", "issue", "pages", "first-page", "last-page", "article-number", "awards")
"""The fields that often hold a whole number which is no quantity."""

_EXPONENT = re.compile(r"([1-9])(?:[.,]([0-9]{1,15}))?E\+([0-9]{2})")
# Thousands separators, by field. In a page list a comma is none, and in a grant number a dot is none.
_GROUPED = {
    "pmid": re.compile(r"[1-9][0-9]{0,2}(?:[,.'’\s][0-9]{3})+"),
    "scopus-id": re.compile(r"[1-9][0-9]{0,2}(?:[,.'’\s][0-9]{3}){3}"),
    "awards": re.compile(r"[1-9][0-9]{0,2}(?:[,\xa0\u202f][0-9]{3})+"),
}


class Value(NamedTuple):
    rank: int  # of two labels for one field, the lower is preferred
    field: str
    label: str  # the source's own
    text: str


class FieldTarget(NamedTuple):
    field: str  # empty for a label that is not read
    rank: int


UNREAD = FieldTarget("", 0)
_LAST_RANK = 1 << 30


def label_key(label: str) -> str:
    """A label without case, accents, spaces or punctuation."""
    return fold(label[:200]).replace(" ", "")


@lru_cache(maxsize=8)
def _declared_labels(tables: Tables) -> dict[str, str]:
    """The declared fields that no code reads, by the key of their name and of their label."""
    fields = [field for name, field in tables.fields.items() if name not in MEMBERS]
    return {label_key(f.label): f.name for f in fields} | {label_key(f.name): f.name for f in fields}


def targets(table: Mapping[str, str], where: str, tables: Tables) -> dict[str, FieldTarget]:
    known = FIELDS | tables.fields.keys()
    for label, field in table.items():
        if field and field not in known:
            raise InputError(f"mapping {where}: {label} leads to {field}, which is no field{suggestion(field, known)}")
    return {label: FieldTarget(field, rank) for rank, (label, field) in enumerate(table.items())}


@lru_cache(maxsize=32)
def tags(tables: Tables, source: str) -> dict[str, FieldTarget]:
    found = targets(tables.table("tags", source, dict[str, str]), f"tags.toml: [{source}]", tables)
    return {tag.lower(): target for tag, target in found.items()}


@lru_cache(maxsize=32)
def _ignored(tables: Tables, source: str) -> frozenset[str]:
    return frozenset(map(label_key, tables.table("ignored", source, dict[str, str])))


class FlatRecord:
    """Values are taken out as they are used. Whatever is left in the end was not mapped."""

    def __init__(self, source: str, reading: Reading, *, one_item_each: bool = False) -> None:
        self.source = source
        self.reading = reading
        self.words = reading.tables.name_words
        self.one_item_each = one_item_each
        """Whether the format repeats a label for each keyword, so that a comma separates nothing."""
        self.one_name_each = one_item_each
        """Whether the format has a line for each name."""
        self.lines_hold_lists = False
        """Whether the file has several names in one line somewhere, against its format's rule."""
        self.people: list[Contributor] = []
        """Contributors that the format's reader has parsed itself, as BibTeX's does."""
        self.truncated = False
        self.day_first: dict[str, bool] = {}
        """By label, whether dates put the day before the month, if the column's other rows show that."""
        self.with_semicolons: Iterable[str] = ()
        """The labels of the columns whose lists have semicolons."""
        self.unread: list[tuple[str, str]] = []
        self.declared: defaultdict[str, list[Value]] = defaultdict(list)
        self._tags, self._declared_labels = tags(reading.tables, source), _declared_labels(reading.tables)
        self._values: defaultdict[str, list[Value]] = defaultdict(list)

    def target_of(self, tag: str, qualifiers: Iterable[str] = ()) -> FieldTarget:
        """By the source's table in tags.toml. `tag/qualifier` is tried before `tag`."""
        for qualifier in qualifiers:
            if target := self._tags.get(f"{tag}/{qualifier}".lower()):
                return target
        return self._tags.get(tag.lower(), UNREAD)

    def is_declared(self, label: str) -> bool:
        """Whether the label is that of a field in fields.toml."""
        return bool(self._declared_labels) and label_key(label) in self._declared_labels

    def put_as(self, field: str, label: str, text: str | None) -> None:
        """Add a value that was found inside another. It yields to one that has a label of its own."""
        self.add(FieldTarget(field, _LAST_RANK), label, text or "")

    def put_groups(self, label: str, match: re.Match[str] | None) -> bool:
        """Add each named group of a match as the field of that name. False if there is no match."""
        for name, text in match.groupdict().items() if match else ():
            self.put_as(name.replace("_", "-"), label, text)
        return bool(match)

    def add(self, target: FieldTarget, label: str, text: str) -> None:
        field, text = target.field, (visible(text) if target.field in _CODES else text).strip()
        declared = self._declared_field(field, label) if self._declared_labels else None
        if (field or declared) and CELL_ERROR.fullmatch(text):
            self.warn_of_cell_error(label, text)
            return
        if not text or (field != "title" and _BLANK.fullmatch(text)):
            return
        if field in ("publisher", "place") and not parts.known_imprint(text):
            return  # so that a later value can take its place
        self.reading.labelled.append((label, text))
        if declared:
            self.declared[declared].append(Value(target.rank, declared, label, privacy.without_addresses(text)))
        if field not in FIELDS:
            if not declared:
                self.unused(label)
            self.unread.append((label_key(label), text))
            return
        if len(text) > limits.FIELD_CHARACTERS:
            raise RecordError(f"{label[:100]}: {limits.FIELD_TOO_LONG}; shorten it")
        if field in _VENUES and _WEB_ADDRESS.fullmatch(text):
            # Cochrane gives a registered trial's address as its journal.
            self.put_as("url", label, text)
            return
        if field in NUMBERS:
            if (number := unformatted(field, text)) is None:
                self.reading.warn_of_lost_digits(label, text)
                return
            text = number
        text = self.journal_of_macro(target, text) or without_leftovers(text)
        if field not in ("abstract", "notes", "scopus-notes", "references") and privacy.is_local_path(
            text[:12] if field in TITLES else text
        ):
            self.unused(label)
            return
        if field not in (*TITLES, *VERBATIM, *PEOPLE, "affiliations", "author-affiliations", "publisher"):
            text = privacy.without_addresses(text)
        self._values["authors" if field in BYLINE else field].append(Value(target.rank, field, label, text))

    def _declared_field(self, field: str, label: str) -> str | None:
        """By an alias, or by its own name or label. A column that is also built in is read as both."""
        return field if field and field not in FIELDS else self._declared_labels.get(label_key(label))

    def journal_of_macro(self, target: FieldTarget, text: str) -> str | None:
        """The journal that a LaTeX command such as `\\mnras` stands for."""
        macro = _MACRO.fullmatch(text) if target.field in _VENUES else None
        return self.reading.tables.table("journals", "macros", dict[str, str]).get(macro[1]) if macro else None

    def warn_of_cell_error(self, label: str, text: str) -> None:
        message = f"{text[:20]} is a spreadsheet's error, not a value; read as empty; mend the cell"
        self.reading.warn("cell-error", label, text, message)

    def note_et_al(self, role: str, name: str) -> None:
        """Mark the authors as cut short, if the name is `et al.` or the like."""
        self.truncated |= role == "author" and is_et_al(name, self.words)

    def has(self, field: str) -> bool:
        return bool(self._values.get(field))

    def all(self, field: str) -> list[Value]:
        found = self._values.pop(field, [])
        return sorted(found, key=lambda value: value.rank) if len(found) > 1 else found

    def texts(self, field: str) -> list[str]:
        return [value.text for value in self.all(field)]

    def best(self, *fields: str) -> Value | None:
        """The first value of the first of these fields that has one. Values that differ from it count as unused."""
        found = [value for field in fields for value in self.all(field)]
        for other in found[1:]:
            if fold(other.text) != fold(found[0].text):
                self.unused(other.label)
        return found[0] if found else None

    def text(self, *fields: str) -> str | None:
        found = self.best(*fields)
        return found.text if found else None

    def unused(self, label: str) -> None:
        if label_key(label) not in _ignored(self.reading.tables, self.source):
            self.reading.unmapped.add(label[:100])

    def close(self) -> None:
        for values in self._values.values():
            for value in values:
                self.unused(value.label)
        privacy.withhold_from_report(self.reading)


def unformatted(field: str, text: str) -> str | None:
    """A number without its display format. None if that format dropped digits, as 1.23457E+11 does."""
    text = in_plain_digits(text)
    if match := _EXPONENT.fullmatch(text):
        digits = match[1] + (match[2] or "")
        length = int(match[3]) + 1
        return digits[:length] if len(digits) >= length and not digits[length:].strip("0") else None
    if field in _GROUPED and _GROUPED[field].fullmatch(text):
        return re.sub("[^0-9]", "", text)
    return text
