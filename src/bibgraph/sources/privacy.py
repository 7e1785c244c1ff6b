"""What a personal library holds and a publication must not: e-mail addresses and paths on the owner's machine."""

import re
from urllib.parse import unquote

from msgspec.structs import replace

from bibgraph.model import emails
from bibgraph.model.rewriting import TextRules, all_text, rewritten
from bibgraph.model.text import clean_name, without_emails
from bibgraph.model.work import Work
from bibgraph.sources.reading import Reading

_LOCAL_PATH = re.compile(
    r"(?:^|(?<=[\s:;\"'(]))(?:file:/|(?:internal-pdf|zotero|smb)://|[A-Za-z]\\?:[\\/](?!/)|\\\\\w|~/"
    r"|/(?:home|Users|Volumes|mnt|media|tmp|var|root)/)"
)
_WITHHELD = "a private value"
_NO_EMAILS = TextRules(text=without_emails, is_private=lambda address: emails.is_in(unquote(address)))


def is_local_path(text: str) -> bool:
    return ("/" in text or "\\" in text) and bool(_LOCAL_PATH.search(text))


def without_addresses(text: str) -> str:
    return emails.removed_from(text) if "@" in text else text


def work_without_emails(work: Work | None, reading: Reading) -> Work | None:
    """The last step of reading any record, so that no format and no field can let an address through."""
    if reading.notes:
        reading.notes[:] = (
            note._replace(value=emails.removed_from(note.value), fault=emails.removed_from(note.fault))
            for note in reading.notes
        )
    if not work or not emails.may_be_in(all_text(work)):
        return work
    # Most of a work's texts are in its references, and the @ of a formula is in few of them.
    references = (rewritten(one, _NO_EMAILS) if emails.may_be_in(all_text(one)) else one for one in work.references)
    cleaned: Work = rewritten(replace(work, references=()), _NO_EMAILS)
    return replace(cleaned, references=tuple(references))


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
    reading.unmapped = {_WITHHELD if emails.is_in(name) or is_local_path(name) else name for name in reading.unmapped}
