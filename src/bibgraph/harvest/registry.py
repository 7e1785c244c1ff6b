"""Fetching ROR's newest data dump from Zenodo."""

import hashlib
from contextlib import closing
from pathlib import Path

import msgspec

from bibgraph.config.project import Services
from bibgraph.errors import InputError, OutputError, shortened
from bibgraph.harvest.client import Client, ServiceError
from bibgraph.system.progress import Progress
from bibgraph.system.switch import staged


class _Links(msgspec.Struct):
    content: str = msgspec.field(name="self")


class _File(msgspec.Struct):
    key: str
    links: _Links
    checksum: str
    size: int | None = None


def fetch_registry(path: Path, settings: Services, progress: Progress) -> tuple[str, bool]:
    """The name of the release, and whether it had to be fetched. The old file stays until the new one is whole."""
    if path.suffix.lower() != ".zip":
        raise InputError(f"{path}: ROR's data dump is a zip; give --registry a name that ends in .zip")
    try:
        with closing(Client("zenodo", settings)) as client:
            file = _newest(client)
            if path.is_file() and _checksum(path.read_bytes()) == file.checksum:
                return shortened(file.key), False
            content = client.download(
                file.links.content, lambda done: progress("Fetching the registry", "bytes", done, file.size)
            )
        if content is None or _checksum(content) != file.checksum:
            fault = "is missing" if content is None else "does not have the checksum that Zenodo states"
            raise ServiceError(f"{shortened(file.key)} {fault}; {path} is unchanged, so try again later")
        with staged(path.parent) as staging:
            (staging.files / path.name).write_bytes(content)
            staging.commit(obsolete=())
    except OSError as error:
        raise OutputError(f"{path}: cannot save the registry: {error.strerror or error}") from None
    return shortened(file.key), True


def _newest(client: Client) -> _File:
    """A release may have several files, and the last is the newest."""
    reply = client.get("/communities/ror-data/records", {"sort": "newest", "size": 1}) or {}
    try:
        files = msgspec.convert(reply["hits"]["hits"][0]["files"], list[_File])
        return [file for file in files if file.key.endswith(".zip")][-1]
    except (LookupError, TypeError, msgspec.ValidationError):
        raise ServiceError(
            "Zenodo lists no zip of ROR's data; check its address in [services], "
            "or download it from https://doi.org/10.5281/zenodo.6347574"
        ) from None


def _checksum(content: bytes) -> str:
    return "md5:" + hashlib.md5(content, usedforsecurity=False).hexdigest()
