"""Bytes to text. What is not UTF-8 is named by chardet."""

import codecs
from functools import lru_cache
from typing import NamedTuple

from bibgraph.errors import InputError, shortened

_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# Given every encoding that it knows, chardet often takes a Windows sheet for a DOS or Macintosh one.
_CODE_PAGES = (*(f"cp{n}" for n in range(1250, 1258)), "cp874", "koi8-r", "gb18030", "big5hkscs", "cp932", "cp949")
# A few Western names among English words score about the same in Windows-1250, which is far rarer.
_WEIGHTS: dict[str | None, float] = {"Windows-1252": 1.2}


class Decoded(NamedTuple):
    text: str
    guess: str | None  # the code page, where the bytes are not UTF-8


def decoded(content: bytes, sample: bytes = b"") -> Decoded:
    """`sample` is more of the same file, from `lines_to_guess_from`, so that all its parts get one code page."""
    try:
        return Decoded(content.decode(), None)
    except UnicodeDecodeError:
        guess = _detected(sample or content, _CODE_PAGES) or "Windows-1252"
        return Decoded(content.decode(guess, "replace"), guess)


def lines_to_guess_from(head: bytes) -> bytes:
    """The lines that are not UTF-8. Files that were joined have both kinds."""
    return b"".join(line for line in head.splitlines(keepends=True) if not is_utf8(line))


def is_utf8(head: bytes) -> bool:
    """A character may be cut off at the end."""
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return False
    return True


def wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, if the bytes are. Both have zero bytes, so other text is spared loading chardet."""
    found = _detected(head, ("utf-8", "cp1252", *_WIDE)) if b"\0" in head else None
    return found if found and found.lower() in _WIDE else None


def guess_warning(guess: str) -> str:
    return (
        f"the text is not UTF-8, and was read as {guess}; if its accents are wrong, save it as UTF-8 or give --encoding"
    )


def check_encoding(name: str) -> None:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"{shortened(name)} is not an encoding; give a name such as windows-1250 or gbk") from None


@lru_cache(maxsize=4)
def _detected(sample: bytes, among: tuple[str, ...]) -> str | None:
    import chardet

    candidates = chardet.detect_all(sample, ignore_threshold=True, include_encodings=among)
    return max(candidates, key=lambda found: found["confidence"] * _WEIGHTS.get(found["encoding"], 1))["encoding"]
