"""Where a thing stands among the index's files. static/index.js finds it in the same way.

Places come from hashes, and not from positions in a list, so a changed work leaves most files as they were.
"""

import zlib
from collections.abc import Iterable

import msgspec

FOLDER = "explore/data/"
WORKS_PER_FILE = 64

_MOST_SHARDS = 1024


def shard_count(works: int) -> int:
    return min(_slot_count(works) // WORKS_PER_FILE, _MOST_SHARDS)


def shard_of(text: str, shards: int) -> int:
    return zlib.crc32(text.encode()) % shards


def slots_of(pages: Iterable[str]) -> dict[str, int]:
    """A number for each work: the hash of its page, or the next that is free."""
    ordered = sorted(pages)
    count, taken = _slot_count(len(ordered)), dict[int, str]()
    for page in ordered:
        slot = shard_of(page, count)
        while slot in taken:
            slot = (slot + 1) % count
        taken[slot] = page
    return {page: slot for slot, page in taken.items()}


def _slot_count(works: int) -> int:
    """A power of two, so that it seldom changes, with a fifth or more to spare."""
    return max(WORKS_PER_FILE, 1 << (works * 5 // 4).bit_length())


def packed(content: object) -> bytes:
    """Compressed here, because many static hosts would not."""
    return zlib.compress(msgspec.json.encode(content))
