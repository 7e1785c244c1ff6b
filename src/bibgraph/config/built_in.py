"""Where the built-in mapping, shapes and queries are."""

import sys
from functools import cache
from hashlib import sha256
from pathlib import Path

_LIBRARIES = """anyascii chardet ftfy iso639-lang jinja2 lxml msgspec openpyxl pyarrow pycountry pylatexenc pymarc
    pyoxigraph pyshacl pyshifty rapidfuzz rdflib regex shacl xlrd"""


def data_folder(name: str) -> Path:
    """A data folder: inside the package when installed from a wheel, else at the top of the checkout."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "_data" / name
    return installed if installed.is_dir() else package.parents[1] / name


@cache
def code_stamp() -> str:
    """Differs after any change to bibgraph, or to a library that shapes its output. Memos are valid for one stamp."""
    package = Path(__file__).resolve().parents[1]
    digest = sha256(" ".join([sys.version, *map(_version, _LIBRARIES.split())]).encode())
    for folder in (package, *map(data_folder, ("mapping", "shapes", "queries"))):
        for path in sorted(path for path in folder.rglob("*.*") if path.is_file() and path.suffix != ".pyc"):
            digest.update(f"{path.relative_to(folder)} {path.stat().st_size}\n".encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def _version(library: str) -> str:
    from importlib.metadata import PackageNotFoundError, version  # slow to import

    try:
        return version(library)
    except PackageNotFoundError:  # an extra, or the other native SHACL engine
        return ""
