"""The state of reading one record: the tables, the warnings so far, and checks that warn of a dropped value."""

from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, shortened
from bibgraph.model import dates, identifiers
from bibgraph.model.dates import EITHER_ORDER, written_date
from bibgraph.model.degrees import names_thesis
from bibgraph.model.identity import key_hash
from bibgraph.model.iso_codes import language_tag
from bibgraph.model.text import clean_text, plain_text
from bibgraph.model.urls import behind_proxy, web_iri
from bibgraph.model.work import Identifier, SourceRecord, Work

_CANONICAL_JSON = msgspec.json.Encoder(order="sorted")


class Note(NamedTuple):
    """A warning about a record, which gets its place and work later."""

    kind: str
    field: str
    value: str
    fault: str
    outcome: str = ""  # what was published instead

    @property
    def message(self) -> str:
        return f"{self.fault}; {self.outcome}" if self.outcome else self.fault


class Deletion(NamedTuple):
    """A source's word that one of its records is gone."""

    key: str  # that record's unique key
    stamp: str | None  # a copy that is newer than this stays
    successor: str | None = None  # the unique key of a later version; the record is gone only while that one is there


class Claim(NamedTuple):
    """A DOI that a record gives only as a relation. It is the work's own unless something speaks against that."""

    field: str
    doubt: str  # with a doubt, another record must confirm it


class Reading:
    def __init__(self, tables: Tables, *, abstracts: bool = False) -> None:
        self.tables = tables
        self.abstracts = abstracts
        self.notes: list[Note] = []
        self.unmapped: set[str] = set()
        """Fields that have a value, were not read, and are not listed in ignored.toml."""
        self.labelled: list[tuple[str, str]] = []
        """The labels and values of a flat record, to tell which database exported it."""
        self.withheld: set[str] = set()
        """Fields that an option would have published."""
        self.unique_key: str | None = None
        """The hash of the record's id, where that is the same in every file and format."""
        self.repository = ""
        """Keeps apart records with one id whose file does not say where they come from. A deletion removes them all."""
        self.deletions: list[Deletion] = []
        self.claim: Claim | None = None

    def warn(self, kind: str, field: str, value: str, message: str, outcome: str = "") -> None:
        self.notes.append(Note(kind, field, value, message, outcome))

    def warn_of_type(self, field: str, shown: str) -> None:
        self.warn("wrong-type", field, shown, "the value is not of the type that this field has; published without it")

    def warn_of_lost_digits(self, field: str, text: str) -> None:
        advice = "has lost digits in a spreadsheet; left out; format the column as text, and enter it again"
        self.warn("damaged-number", field, text, f"{text} {advice}")

    def warn_of_no_name(self, field: str, placeholder: str = "") -> None:
        self.warn("nameless-contributor", field, placeholder, "the entry names nobody; left out of the list")

    def record(self, source: str, own_id: str | None, content: object, **facts: Any) -> SourceRecord:
        """The source record. `content` is any JSON value; its formatting and key order do not matter."""
        if source not in self.tables.sources:
            raise InputError(f"mapping sources.toml: add {source} with its name and rank to [sources]")
        digest = sha256(_CANONICAL_JSON.encode(content)).hexdigest()
        return SourceRecord(source, key_hash("id", own_id) if own_id else key_hash("content", digest), digest, **facts)

    def keyed(self, work: Work, own_id: tuple[str, ...], stamp: str | None, within: str = "") -> Work:
        """For a record whose id is unique across files, so that a later copy replaces it and a deletion removes it.

        `own_id` begins with its scheme, and `stamp` says when the record was last changed. `within` names the
        repository or version, where the id alone does not tell records apart. It is no part of an IRI.
        """
        self.unique_key = key_hash(*own_id, within)
        return replace(work, records=(replace(work.records[0], key=key_hash(*own_id), indexed=stamp),))

    def delete(self, own_id: tuple[str, ...], stamp: str | None, within: str = "") -> None:
        self.unmapped.add("deleted records")
        self.deletions.append(Deletion(key_hash(*own_id, within), stamp))

    def kind(self, crosswalks: Sequence[str], word: str | None, qualifier: str | None = None) -> str | None:
        """The kind of work, by the first of these tables of types.toml that knows the word."""
        if not word:
            self.warn("no-type", "type", "", "no type; published as a plain creative work")
            return None
        word = word.lower()
        for name in crosswalks:
            table = self.tables.table("types", name, dict[str, str])
            if kind := table.get(f"{word}/{qualifier}") or table.get(word):
                if kind not in self.tables.kinds:
                    raise InputError(f"mapping types.toml: [{name}]: {word} leads to {kind}, which is not in [kinds]")
                return kind
        if word in self.tables.kinds:
            return word
        if names_thesis(word):
            return "dissertation"
        advice = f"published as a plain creative work; add it to [{crosswalks[0]}] in types.toml"
        self.warn("unknown-type", "type", word, f"type {shortened(word)} is unknown; {advice}")
        return None

    def abstract(self, field: str, value: str | None) -> str | None:
        if value and not self.abstracts:
            self.withheld.add(field)
        return clean_text(value) if self.abstracts else None

    def doi(self, field: str, value: str | None) -> str | None:
        """The DOI. Where there is a value and this gives None, the caller keeps the value as text."""
        if not value or value.isspace():
            return None
        found = identifiers.doi(value)
        if not found:
            is_long = len(value.strip().partition("/")[2]) > limits.DOI_CHARACTERS
            fault = f"is past a DOI's limit of {limits.DOI_CHARACTERS:,} characters" if is_long else "is not a DOI"
            self.warn("bad-doi", field, value, f"{shortened(value)} {fault}", "kept as text, with no link")
        elif found != value and identifiers.doi_is_escaped(value):
            self.warn("escaped-doi", field, value, f"the DOI has escaped angle brackets; read as {shortened(found)}")
        return found

    def own_doi(self, field: str, value: str | None) -> tuple[str | None, tuple[Identifier, ...]]:
        """The work's DOI, or else the value as a text identifier."""
        found = self.doi(field, value)
        text = None if found else plain_text(value)
        return found, (Identifier("text", text),) if text else ()

    def identifier(self, scheme: str, field: str, value: str | None) -> tuple[Identifier, ...]:
        """One id in a scheme of identifiers.WORK_SCHEMES, or none."""
        found = self._checked(scheme, field, value, identifiers.WORK_SCHEMES[scheme], f"is not a valid {scheme} id")
        return (Identifier(scheme, found),) if found else ()

    def orcid(self, field: str, value: str | None) -> str | None:
        return self._checked("orcid", field, value, identifiers.orcid, "is no ORCID, or fails its checksum")

    def ror(self, field: str, value: str | None) -> str | None:
        return self._checked("ror", field, value, identifiers.ror, "is not a ROR id")

    def issns(self, field: str, values: Iterable[str | None]) -> tuple[str, ...]:
        return self._all_checked("issn", field, values, identifiers.issn, "is no ISSN, or fails its checksum")

    def isbns(self, field: str, values: Iterable[str | None]) -> tuple[str, ...]:
        return self._all_checked("isbn", field, values, identifiers.isbn, "is no ISBN, or fails its checksum")

    def url(self, field: str, value: str | None) -> str | None:
        fault = "is not an http, https or ftp address"
        if value and len(value) > limits.ADDRESS_CHARACTERS:
            fault = f"is past an address's limit of {limits.ADDRESS_CHARACTERS:,} characters"
        found = self._checked("url", field, value, web_iri, fault)
        if not found or (direct := behind_proxy(found)) == found:
            return found
        # problems.csv is published too, so the warning leaves out the proxy's address.
        direct = web_iri(direct or "")
        outcome = f"published as {shortened(direct)}" if direct else "published without it; give the public address"
        self.warn("proxy-url", field, "", "the address leads through a library's proxy", outcome)
        return direct

    def language(self, field: str, value: str | None) -> str | None:
        return self._checked("language", field, value, language_tag, "is not a language code or name")

    def timestamp(self, field: str, value: str | None) -> str | None:
        return self._checked("date", field, value, dates.timestamp, "is not a date or time")

    def date(self, field: str, parts: Sequence[int], typed: str = "") -> str | None:
        """A date from year, month and day, cut short before a part that is impossible."""
        found = dates.from_parts(parts)
        if parts and (not found or found.count("-") + 1 < min(len(parts), 3)):
            given = shortened(typed or "-".join(map(str, parts)))
            self.warn(
                "bad-date",
                field,
                given,
                f"{given} is no date",
                f"published as {found}" if found else "published without it",
            )
        return found

    def iso_date(self, field: str, value: str | None) -> str | None:
        parts = dates.iso_parts(value or "")
        if value and value.strip() and not parts:
            self.warn(
                "bad-date", field, value, f"{shortened(value)} is not a date like 2021-03-04; published without it"
            )
        return self.date(field, parts, value or "")

    def written_date(self, field: str, text: str, year: int | None = None, day_first: bool | None = None) -> str | None:
        """A date as people write it, as far as it is certain."""
        written = written_date(text, year, day_first)
        found = self.date(field, written.parts, text)
        if written.doubt:
            outcome = f"read as {found}" if found else "left out"
            kind = "ambiguous-date" if written.doubt == EITHER_ORDER else "bad-date"
            self.warn(kind, field, text, f"{shortened(text)} {written.doubt}; {outcome}")
        return found

    def more_exact(self, date: str | None, other: str | None, field: str, text: str) -> str | None:
        """`other`, which was read from `text`, if it agrees with the date and says more. Else the date."""
        if other and other.startswith(date or ""):
            return other
        if other and date and not date.startswith(other):
            message = f"{shortened(text)} disagrees with {date}, which is published; mend one of them"
            self.warn("conflicting-date", field, text, message)
        return date

    def count(self, field: str, value: int | None) -> int | None:
        if value is not None and not 0 <= value < 2**53:
            self.warn("bad-count", field, str(value), f"{shortened(str(value))} is not a count; published without it")
            return None
        return value

    def _checked(
        self, kind: str, field: str, value: str | None, normalise: Callable[[str], str | None], fault: str
    ) -> str | None:
        if not value or value.isspace():
            return None
        found = normalise(value) or normalise(identifiers.visible(value))
        if found is None:
            self.warn(f"bad-{kind}", field, value, f"{shortened(value)} {fault}", "published without it")
        return found

    def _all_checked(
        self, kind: str, field: str, values: Iterable[str | None], normalise: Callable[[str], str | None], fault: str
    ) -> tuple[str, ...]:
        if not values:
            return ()
        found = [self._checked(kind, field, value, normalise, fault) for value in dict.fromkeys(values)]
        return tuple(dict.fromkeys(filter(None, found)))
