"""Naming the encoding of bytes that are not UTF-8. chardet does it, and where it is unsure the user is asked."""

import codecs
import re

from bibgraph.errors import InputError, shortened

_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_WINDOWS = (*(f"cp{n}" for n in range(1250, 1258)), "cp874", "gb18030", "big5hkscs", "cp932", "cp949")
_CODE_PAGES = (*_WINDOWS, "koi8-r", "mac-roman", "cp850")
_USUAL = "Windows-1252"
_LIKE_THE_USUAL = ("MacRoman", "Windows-1250", "Windows-1254")


def code_page_of(sample: bytes) -> str:
    """English words score alike in every code page, so the accented words alone must bear out the whole lines."""
    words = b" ".join(word for word in re.split(rb"[ ,;\r\n]", sample) if not word.isascii())
    by_lines, by_words = _scores(sample, _CODE_PAGES), _scores(words, _CODE_PAGES)
    for name in (_USUAL, *list(by_lines)[:1]):
        text = sample.decode(name, "replace")
        rival = max((score for other, score in by_lines.items() if sample.decode(other, "replace") != text), default=0)
        lead = 0.95 if name == _USUAL else 1.3
        fits_lines = by_lines.get(name, -1) >= lead * rival
        fits_words = by_words.get(name, -1) >= 0.75 * max(by_words.values(), default=0)
        if fits_lines and fits_words and (name != _USUAL or all(_usual_beats(one, words) for one in _LIKE_THE_USUAL)):
            return name
    readings = {shortened(words.decode(name, "replace"), 30): name for name in reversed(list(by_words)[:3])}
    examples = "".join(f"; {name} gives {text}" for text, name in reversed(readings.items()))
    raise InputError(
        f"the text is not UTF-8, and its encoding cannot be told for sure{examples}. "
        "Save it as UTF-8, or name its encoding with --encoding"
    )


def _usual_beats(other: str, words: bytes) -> bool:
    """Only the words that the two read differently can decide between them. A tie decides nothing."""
    disputed = [word for word in words.split() if word.decode(_USUAL, "replace") != word.decode(other, "replace")]
    if not disputed:
        return True
    scores = _scores(b" ".join(disputed), (_USUAL, other))
    return scores.get(_USUAL, 0) > scores.get(other, 0)


def wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, if the bytes are. Both have zero bytes, so other text is spared loading chardet."""
    found = next(iter(_scores(head, ("utf-8", "cp1252", *_WIDE))), "") if b"\0" in head else ""
    return found if found.lower() in _WIDE else None


def _scores(sample: bytes, among: tuple[str, ...]) -> dict[str, float]:
    """The best first."""
    import chardet

    candidates = chardet.detect_all(sample, ignore_threshold=True, include_encodings=among)
    return {found["encoding"]: found["confidence"] for found in candidates if found["encoding"]}


def is_utf8(head: bytes) -> bool:
    """A character may be cut off at the end."""
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return False
    return True


def guess_warning(guess: str) -> str:
    return (
        f"the text is not UTF-8, and was read as {guess}; if its accents are wrong, save it as UTF-8 or give --encoding"
    )


def check_encoding(name: str) -> None:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"{shortened(name)} is not an encoding; give a name such as windows-1250 or gbk") from None
