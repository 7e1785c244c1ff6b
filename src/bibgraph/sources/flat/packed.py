"""Facts that vendors pack into one text: a source line, a note, a range of days."""

import re

from bibgraph.model import identifiers
from bibgraph.sources.flat.ids import scheme_first
from bibgraph.sources.flat.record import FlatRecord, Value, derived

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


def unpack(flat: FlatRecord) -> None:
    for value in flat.all("citation"):
        _source_line(flat, value)
    for value in flat.all("scopus-notes"):
        if match := _SCOPUS_NOTE.fullmatch(value.text):
            flat.add(derived("references" if match[1] == "References" else "funding"), value.label, match[2])
        else:
            _note(flat, value)
    for value in flat.all("notes"):
        _note(flat, value)


def _source_line(flat: FlatRecord, value: Value) -> None:
    text = " ".join(value.text.split())
    match = _EMBASE.fullmatch(text) or _PUBMED.fullmatch(text)
    if not match:
        flat.unused(value.label)
        return
    for name, found in match.groupdict().items():
        if found:
            flat.add(derived(name.replace("_", "-")), value.label, found)


def _note(flat: FlatRecord, value: Value) -> None:
    """Notes are private. Only a line that is wholly an identifier, a count or the corresponding author is read."""
    for line in value.text.splitlines():
        line = scheme_first(identifiers.visible(line).strip())
        match = _NOTE_LINE.fullmatch(line)
        scheme = match[1].lower() if match else ""
        if match and scheme in identifiers.WORK_SCHEMES and identifiers.WORK_SCHEMES[scheme](match[2]):
            flat.add(derived(scheme), value.label, match[2])
        elif match and "cited" in scheme and match[2].isdigit():
            flat.add(derived("citation-count"), value.label, match[2])
        elif correspondence := _CORRESPONDENCE.fullmatch(line):
            flat.add(derived("corresponding"), value.label, correspondence[1])
        else:
            flat.unused(value.label)


def ends_of_range(text: str) -> tuple[str, str | None]:
    """The first and last day of `MAR 25-29, 2006`, `25-29 March 2006`, `… through …` or `2006-03-25/2006-03-29`."""
    if match := _DAYS.fullmatch(text):
        return match[1] + match[2] + match[4], match[1] + match[3] + match[4]
    start, *end = re.split(r" through |/(?=[0-9]{4}-)", text, maxsplit=1)
    return start, end[0] if end else None
