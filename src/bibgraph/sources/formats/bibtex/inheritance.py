"""The fields that an entry takes from others, by `crossref` and `xdata`."""

import msgspec

from bibgraph.sources.formats.bibtex.entries import BibEntry

_DATE_FIELDS = frozenset({"year", "month", "day", "date"})
# What a chapter or paper takes from its book. Never an identifier, which would merge the two.
_INHERITED = _DATE_FIELDS | {
    *("booktitle", "editor", "publisher", "address", "location", "series", "volume", "number", "edition", "isbn"),
    *("issn", "journal", "journaltitle", "organization", "institution", "eventtitle", "eventdate", "venue", "language"),
}


def parent_keys(entry: BibEntry) -> list[tuple[str, str]]:
    """Each field that names a parent, with that parent's key."""
    links = [(name, value) for name, value in entry.fields if name in ("crossref", "xdata")]
    keys = [(name, key.strip().lower()) for name, value in links for key in value.split(",") if key.strip()]
    return keys[:8]


def with_inherited(entry: BibEntry, parents: dict[str, BibEntry], levels: int = 3) -> BibEntry:
    """`parents` are by key. A parent can have parents of its own, up to `levels` deep."""
    for link, key in parent_keys(entry) if levels else ():
        if key not in parents:
            fault = ("missing-crossref", link, f"no entry has the key {key[:60]}; published without its fields")
            entry = msgspec.structs.replace(entry, faults=[*entry.faults, fault])
            continue
        given = dict(with_inherited(parents[key], parents, levels - 1).fields)
        own = {name for name, value in entry.fields if value.strip()}
        if link == "crossref":
            whole = "journal" if parents[key].type == "periodical" else "booktitle"
            title = ": ".join(given[name] for name in ("title", "subtitle") if name in given)
            shared = _INHERITED | ({"author"} if entry.type == "inbook" else set())
            given = {name: value for name, value in given.items() if name in shared}
            given |= {whole: title} if whole not in given and entry.type != "article" else {}
            given |= (
                {"journal": title} if entry.type == "article" and not given.keys() & {"journal", "journaltitle"} else {}
            )
        own |= _DATE_FIELDS if own & {"year", "date"} else set()
        added = [(name, value) for name, value in given.items() if name not in own]
        entry = msgspec.structs.replace(entry, fields=[*entry.fields, *added])
    return entry
