"""Tar files, read in one pass without unpacking."""

import tarfile
from collections.abc import Iterator
from typing import IO

from bibgraph.errors import InputError
from bibgraph.system.streams import chunks_of, stream_of


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\x00", b"ustar ")


def tar_members(chunks: Iterator[bytes]) -> Iterator[tuple[str, Iterator[bytes] | None]]:
    """The name and content of each member but folders, in one pass. A link or device has no content."""
    stream = stream_of(chunks)
    try:
        with tarfile.open(fileobj=stream, mode="r|", tarinfo=_Header) as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # it would keep every header
                if member.issparse():
                    raise InputError(
                        f"its member {member.name} is sparse, and could expand without limit; unpack it first"
                    )
                if not member.isdir():
                    content = archive.extractfile(member) if member.isfile() else None
                    yield member.name.removeprefix("./").lstrip("/"), _member_chunks(content) if content else None
    except tarfile.TarError as error:
        raise InputError(f"the tar file is truncated or damaged ({error}); download or copy it again") from None
    # Reading to the end is what checks the checksum of a gzip round the archive.
    for _ in chunks_of(stream):
        pass


class _Header(tarfile.TarInfo):
    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> "_Header":
        """tarfile takes a missing or damaged header for the end of the archive, and would lose the rest silently."""
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(str(error)) from None


def _member_chunks(content: IO[bytes]) -> Iterator[bytes]:
    try:
        yield from chunks_of(content)
    except tarfile.TarError as error:
        raise InputError(f"the tar file is truncated ({error}); download or copy it again") from None
