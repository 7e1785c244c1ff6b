"""What a personal library holds and a publication must not: e-mail addresses and paths on the owner's machine."""

import re

from bibgraph.model import emails
from bibgraph.model.text import clean_name
from bibgraph.sources.reading import Reading

_LOCAL_PATH = re.compile(
    r"(?:^|(?<=[\s:;\"'(]))(?:file:/|(?:internal-pdf|zotero|smb)://|[A-Za-z]\\?:[\\/](?!/)|\\\\\w|~/"
    r"|/(?:home|Users|Volumes|mnt|media|tmp|var|root)/)"
)
_WITHHELD = "a private value"


def is_local_path(text: str) -> bool:
    return ("/" in text or "\\" in text) and bool(_LOCAL_PATH.search(text))


def without_addresses(text: str) -> str:
    return emails.IN_PROSE.sub("", text) if "@" in text else text


def public(text: str | None) -> str | None:
    """Clean text without addresses, or None if it holds a local path."""
    return None if not text or is_local_path(text) else clean_name(text)


def withhold_from_report(reading: Reading) -> None:
    """Warnings quote the value that they are about, and problems.csv is published too."""
    for place, note in enumerate(reading.notes):
        # What stands where a web address should, and has no scheme, is most often a path.
        path = note.kind == "bad-url" and not note.value.lower().startswith(("http", "www."))
        if path or "@" in note.value or is_local_path(note.value):
            fault = f"{_WITHHELD} cannot be used here, and is not shown"
            reading.notes[place] = note._replace(value="", fault=fault, outcome="published without it")
    reading.unmapped = {
        _WITHHELD if emails.IN_PROSE.search(name) or is_local_path(name) else name for name in reading.unmapped
    }
