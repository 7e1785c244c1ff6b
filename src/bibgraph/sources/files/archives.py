"""Tar and zip files, read without unpacking."""

import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from bibgraph.errors import InputError, shortened
from bibgraph.system.streams import check_expansion, chunks_of, stream_of

Members = Iterator[tuple[str, Iterator[bytes] | None]]

ZIP, OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
"""How such files begin."""
# An Office or OpenDocument file is a zip with one of these at its top.
_DOCUMENT_PARTS = frozenset({"[Content_Types].xml", "mimetype", "META-INF/manifest.xml"})
_ENCRYPTED = 1


def is_office_file(head: bytes) -> bool:
    """Such bytes are no text in any encoding."""
    return head.startswith((ZIP, OLD_OFFICE))


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\x00", b"ustar ")


def tar_members(chunks: Iterator[bytes]) -> Members:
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
    # gzip verifies its checksum only when the stream is read to its end.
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


def is_zip(head: bytes) -> bool:
    return head.startswith((ZIP, b"PK\x05\x06"))


def is_zipped_document(file: IO[bytes]) -> bool:
    with _zip_errors(), zipfile.ZipFile(file) as archive:
        return not _DOCUMENT_PARTS.isdisjoint(archive.namelist())


def zip_members(file: IO[bytes]) -> Members:
    """The name and content of each member but folders. A link or device has no content."""
    with _zip_errors():
        archive = zipfile.ZipFile(file)
    check_zip_expansion(archive, file, "unpack it first")
    for member in archive.infolist():
        name = member.filename.replace("\\", "/").removeprefix("./").lstrip("/")
        if name and not name.endswith("/"):
            is_plain = stat.S_IFMT(member.external_attr >> 16) in (0, stat.S_IFREG, stat.S_IFIFO)
            yield name, _zipped_chunks(archive, member) if is_plain else None


def check_zip_expansion(archive: zipfile.ZipFile, file: IO[bytes], advice: str) -> None:
    # zipfile stops at the size that the index gives, so the index cannot understate it.
    check_expansion(sum(member.file_size for member in archive.infolist()), file.seek(0, 2), advice)


def _zipped_chunks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise InputError("it has a password; unpack it first")
    # zipfile undoes the other methods with no bound on memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("it is compressed by another method than deflate; unpack it first")
    with _zip_errors(), archive.open(member) as content:
        yield from chunks_of(content)


@contextmanager
def _zip_errors() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        cause = shortened(str(error), 100)
        raise InputError(f"the file is truncated or damaged ({cause}); download or copy it again") from None
