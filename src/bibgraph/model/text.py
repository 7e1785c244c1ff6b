"""Text as it is published, and as it is compared."""

import re
import unicodedata
from functools import lru_cache
from itertools import accumulate

from bibgraph.errors import RecordError
from bibgraph.limits import FIELD_CHARACTERS, FIELD_TOO_LONG
from bibgraph.model import emails
from bibgraph.model.markup import strip_markup
from bibgraph.system.patterns import lazy

# UTF-8 that was read in a Latin code page has such a pair or a C1 control. Only then is ftfy, which is slow, asked.
# Not so ångströms, as in "20 Å²", or a Portuguese word in capitals before a closing mark, which ftfy would garble.
_MAY_BE_MOJIBAKE = lazy(
    r"[\x80-\x9fÂ-ôĂĐĹŃ](?:(?<=[\x80-\x9f])"
    r"|(?=[^\x00-\x7fÀ-ÿ])(?<![0-9]Å)(?<![0-9]\sÅ)(?<!\bÅ(?=[²³]\b))(?<![A-ZÇ]Ã(?=[’”»…–—])))"
)
_INVISIBLE = lazy("\x1b\\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\ufeff\ufffe\uffff\ud800-\udfff]")
# Catalogues mark an article that sorting skips: with U+0098 and U+009C, which Windows-1252 shows as ˜ and œ, with
# U+0088 and U+0089, or with ¬. The same characters inside a word are mojibake.
_SORTING_MARKS = lazy(
    r"(?<![^\s(\[\"'])(?:[\x98\x88]([^\x80-\x9f]{1,40})[\x9c\x89]"
    r"|[˜ˆ]([^\W\d_]{1,10}?['’ʼ -]?)[œ‰]|¬([^\W\d_]{1,10}['’ʼ-]?)¬)"
)
# Aleph's marks are also typed for quotation marks, so they go only from round an article.
_ARTICLE_IN_ANGLES = lazy(
    r"<<((?:the|an?|d(?:e[mnrst]?|ie|as)|eine?[mnrs]?|l[aeo]s?|l|un[aeo]?|el|il?|gli|[ao]s|o|uma?|het|een|e[nt]t?|az"
    r"|al|ha)['’ʼ -]?)>>",
    re.I,
)
_WORD = lazy(r"[^\W_]+[+#]*")  # C, C++ and C# are three words
_ONLY_LETTERS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_ACCENTS = lazy("[\u0300-\u036f]")
_NOT_ASCII = lazy(r"[^\x00-\x7f]")
PLAIN_LETTERS = {"ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i", "ς": "σ"}
"""Letters that Unicode does not split into a base and an accent, and what people type for each."""
_TO_PLAIN = str.maketrans(PLAIN_LETTERS)
_EMPTY_BRACKETS = lazy(r"[(\[<][ ,;]{0,20}[)\]>]")
_DOUBLED_SEPARATOR = lazy(r" ?([,;])(?: ?[,;])+")


def clean_text(text: str | None) -> str | None:
    """Markup and entities removed, white space folded, NFC. None when nothing is left."""
    if not text:
        return None
    if ("<" in text or "&" in text) and len(text) <= FIELD_CHARACTERS:
        text = strip_markup(_ARTICLE_IN_ANGLES.sub(r"\1", text) if "<<" in text else text)
        text = _ARTICLE_IN_ANGLES.sub(r"\1", text) if "<<" in text else text  # they were escaped
    return plain_text(text)


def plain_text(text: str | None) -> str | None:
    """As clean_text, for a value that holds no markup: a key, a number, a code."""
    if not text:
        return None
    if len(text) > FIELD_CHARACTERS:
        raise RecordError(f"{FIELD_TOO_LONG}; shorten it")
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip() or None
    if "œ" in text or "\x9c" in text or "¬" in text or "‰" in text or "\x89" in text:
        text = _SORTING_MARKS.sub(r"\1\2\3", text)
    if _MAY_BE_MOJIBAKE.search(text):
        from ftfy import fix_encoding

        text = fix_encoding(text)
    if not text.isprintable() or "  " in text:
        text = " ".join(_INVISIBLE.sub("", text).split())
    return unicodedata.normalize("NFC", text.strip()) or None


def clean_name(text: str | None) -> str | None:
    """A name or an affiliation: clean text without e-mail addresses. Never for titles, which have `Fe3O4@ZIF-8`."""
    text = clean_text(text)
    # Nearly every name fails this test, which is quicker than that for addresses.
    if not text or not ("@" in text or ("." in text and "at" in text and emails.may_be_in(text))):
        return text
    return _tidied(text, re.sub(emails.IN_NAMES, "", text))


def without_emails(text: str) -> str | None:
    return _tidied(text, emails.removed_from(text))


def _tidied(text: str, rest: str) -> str | None:
    """What is left of a text, without the brackets and commas that stood round what was taken out."""
    if rest == text:
        return text
    rest = _DOUBLED_SEPARATOR.sub(r"\1", " ".join(_EMPTY_BRACKETS.sub("", rest).split()))
    rest = rest.replace(". .", ".").removesuffix(" .").strip(" ,;:")
    return rest if _WORD.search(rest) else None


def once(text: str) -> str:
    """One copy of a string that is written twice, as ACM deposits reference texts and sponsors."""
    half = len(text) // 2
    if half >= 10 and text[half] == " " and text[:half] == text[half + 1 :]:
        return text[:half]
    # The two copies can differ in their spaces, and then the second is the tidier.
    if half >= 10 and text.count(text.partition(" ")[0]) > 1:
        letters = text.replace(" ", "")
        if len(letters) % 2 == 0 and letters[: len(letters) // 2] == letters[len(letters) // 2 :]:
            words = text.split(" ")
            ends = list(accumulate(map(len, words)))
            if len(letters) // 2 in ends:
                return " ".join(words[ends.index(len(letters) // 2) + 1 :])
    return text


@lru_cache(maxsize=512)
def fold(text: str) -> str:
    """The words of a text without case, accents or punctuation, for comparing and for keys."""
    letters = text.lower() if text.isascii() else _unaccented(text)
    if letters.isascii() and "+" not in letters and "#" not in letters:
        # The same as below, several times as fast.
        return b" ".join(letters.encode().translate(_ONLY_LETTERS).split()).decode() or text
    return " ".join(_WORD.findall(letters)) or text


def abbreviates(acronym: str, name: str) -> bool:
    """Whether a folded name begins with the acronym's first letter, and has its others in order."""
    letters = iter(name)
    return name.startswith(acronym[0]) and all(letter in letters for letter in acronym)


def _unaccented(text: str) -> str:
    # Only Latin, Greek and Cyrillic accents go. In other scripts a mark tells words apart, so it is spelt out.
    letters = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return letters if letters.isascii() else _NOT_ASCII.sub(_spelt_out, letters.translate(_TO_PLAIN))


def _spelt_out(match: re.Match[str]) -> str:
    letter = match[0]
    return letter if unicodedata.category(letter)[0] != "M" else f"m{ord(letter):x}"
