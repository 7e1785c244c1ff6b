"""The blocks in which two versions of the data files differ. Text that is equal is passed over without being split."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import BinaryIO

from bibgraph.publication.layout import BlockPlace, place_at, split_blocks

_STRETCH_BYTES = 1 << 16
_BEFORE_ALL: BlockPlace = (False, "")
_AFTER_ALL: BlockPlace = (True, "\U0010ffff")


class DataFile:
    """One version of a data file, which is read once, from its start to its end."""

    def __init__(self, stream: BinaryIO, base: str) -> None:
        self._stream, self.base, self._unread = stream, base, b""

    def next_blocks(self) -> tuple[bytes, BlockPlace]:
        """Some whole blocks, and the place of the block that follows them."""
        text, size = self._unread, max(1, _STRETCH_BYTES - len(self._unread))
        while more := self._stream.read(size):
            text = b"".join([text, more, self._stream.readline()])
            if (end := text.rfind(b"\n\n", 0, -1) + 1) and (place := place_at(text, end, self.base)):
                self._unread = text[end:]
                return text[:end], place
            size = len(text)
        self._unread = b""
        return text, _AFTER_ALL

    def put_back(self, text: bytes) -> None:
        self._unread = text + self._unread


class _Stretch:
    """The next blocks of one data file in the old version and the new. They are those whose place is before `end`."""

    def __init__(self, files: tuple[DataFile, DataFile]) -> None:
        (old, old_end), (new, new_end) = (file.next_blocks() for file in files)
        self._files, self._texts, self.end = files, (old, new), min(old_end, new_end)
        self.changed = set[BlockPlace]()
        if old != new:
            for file, blocks in zip(files, self.blocks, strict=True):
                file.put_back(b"".join([blocks.pop(place) for place in list(blocks) if place >= self.end]))
            before, after = self.blocks
            self.changed = {place for place in before.keys() | after.keys() if before.get(place) != after.get(place)}

    @cached_property
    def blocks(self) -> list[dict[BlockPlace, bytes]]:
        """Those of the old version, and those of the new."""
        versions = zip(self._files, self._texts, strict=True)
        return [{block.place: block.text for block in split_blocks([text], file.base)} for file, text in versions]


def unequal_blocks(
    files: Mapping[str, tuple[DataFile, DataFile]],
) -> Iterator[tuple[BlockPlace, dict[str, bytes], dict[str, bytes]]]:
    """Each page that differs in any data file, with all its old and all its new blocks by data file."""
    stretches = {data: _Stretch(versions) for data, versions in files.items()}

    def blocks_at(place: BlockPlace, version: int) -> dict[str, bytes]:
        return {data: text for data, stretch in stretches.items() if (text := stretch.blocks[version].get(place))}

    start = _BEFORE_ALL
    while start != _AFTER_ALL:
        end, first_to_end = min((stretch.end, data) for data, stretch in stretches.items())
        for place in sorted({place for one in stretches.values() for place in one.changed if start <= place < end}):
            yield place, blocks_at(place, 0), blocks_at(place, 1)
        start, stretches[first_to_end] = end, _Stretch(files[first_to_end])
