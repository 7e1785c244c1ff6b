"""The search index: small files that a browser fetches only as it needs them. static/search.js reads them.

Words are spread over `words-N.json` by their first two characters, so that one file answers a prefix. Each word has
the numbers of its works, as differences. `works-N.json` holds what a result shows.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import pairwise

import msgspec

WORKS_PER_FILE = 100
# Letters that have no accent to take off, and that people type without their stroke all the same.
LETTERS = {"ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i", "ς": "σ"}

_LETTERS = str.maketrans(LETTERS)
# Chinese and Japanese have no spaces, so each character is a word.
_WORD = re.compile(r"(?=\w)[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")


def words_of(text: str) -> set[str]:
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c)[0] != "M")
    return set(_WORD.findall(text.lower().translate(_LETTERS)))


def shard_count(works: int) -> int:
    return min(1 + works // 100, 1021)


def shard_of(word: str, shards: int) -> int:
    return (ord(word[0]) * 131 + (ord(word[1]) if len(word) > 1 else 0)) % shards


def words_file(words: Mapping[str, Iterable[int]]) -> bytes:
    return msgspec.json.encode({word: [b - a for a, b in pairwise([0, *sorted(ids)])] for word, ids in words.items()})
