"""Naming the encoding of bytes that are not UTF-8. chardet does it, and where it is unsure the user is asked."""

import codecs
import json
import re
from collections.abc import Iterator

from bibgraph.errors import InputError, shortened

_EAST_ASIAN = ("gb18030", "big5hkscs", "cp932", "cp949")
_WINDOWS = (*(f"cp{n}" for n in range(1250, 1258)), "cp874", *_EAST_ASIAN)
_CODE_PAGES = (*_WINDOWS, "koi8-r", "mac-roman", "cp850")
_USUAL = "Windows-1252"


def code_page_of(sample: bytes) -> str:
    """chardet's best guess, if it scores clearly above every code page that gives another text."""
    import chardet

    # English words score alike in every code page, so the accented ones are given again, to weigh more.
    accented = b" ".join(_accented_words(sample))
    readings: dict[str, tuple[str, float]] = {}
    for found in chardet.detect_all(sample + b" " + accented, ignore_threshold=True, include_encodings=_CODE_PAGES):
        if name := found["encoding"]:
            readings.setdefault(accented.decode(name, "replace"), (name, found["confidence"]))
    (best, score), (_, second), *_ = *readings.values(), ("", 0), ("", 0)
    # Most such files are in Windows-1252, so its text needs only to be ahead.
    if score > second * 1.01 and accented.decode(best, "replace") == accented.decode(_USUAL, "replace"):
        return _USUAL
    if score > second * 1.3 + 0.02:
        return best
    examples = "".join(f"; {name} gives {shortened(text, 30)}" for text, (name, _) in list(readings.items())[:3])
    raise InputError(
        f"the text is not UTF-8, and its encoding cannot be told for sure{examples}. "
        "Save it as UTF-8, or name its encoding with --encoding"
    )


def _accented_words(text: bytes) -> list[bytes]:
    return [word for word in re.split(rb'[\s,;"]', text) if not word.isascii()]


def is_utf8(line: bytes) -> bool:
    return line.isascii() or line.decode(errors="ignore").encode() == line


def refuse_utf8_lines(chunks: Iterator[bytes], code_page: str) -> Iterator[bytes]:
    """The same chunks. Files that were joined can have lines in UTF-8 too, which the code page would garble."""
    # In an East Asian code page, many a short name is valid UTF-8 by chance.
    can_tell = codecs.lookup(code_page).name not in _EAST_ASIAN
    for chunk in chunks:
        for line in chunk.splitlines() if can_tell else ():
            if not line.isascii() and is_utf8(line):
                word = _accented_words(line)[0].decode()
                raise InputError(
                    f"some lines are in {code_page}, and others in UTF-8, such as the one with {shortened(word, 30)}. "
                    "Save each part as UTF-8 before you join them, or name one encoding for all with --encoding"
                )
        yield chunk


def wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, by the byte-order mark or the zero bytes of the first letter. The rule holds for any text."""
    found = json.detect_encoding(head)
    return None if found.startswith("utf-8") else found


def guess_warning(guess: str) -> str:
    return (
        f"the text is not UTF-8, and was read as {guess}; if its accents are wrong, save it as UTF-8 or give --encoding"
    )


def check_encoding(name: str) -> None:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"{shortened(name)} is not an encoding; give a name such as windows-1250 or gbk") from None
