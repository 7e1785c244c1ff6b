"""Where the built-in mapping, shapes and queries are."""

import sys
from functools import cache
from hashlib import sha256
from pathlib import Path

_LIBRARIES = """anyascii chardet ftfy iso639_lang jinja2 lxml msgspec openpyxl pyarrow pycountry pylatexenc pymarc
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
    digest = sha256(" ".join([sys.version, *_installed_libraries()]).encode())
    for folder in (package, *map(data_folder, ("mapping", "shapes", "queries"))):
        for path in sorted(path for path in folder.rglob("*.*") if path.is_file() and path.suffix != ".pyc"):
            digest.update(f"{path.relative_to(folder)} {path.stat().st_size}\n".encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def _installed_libraries() -> list[str]:
    """The names of their metadata folders, which have the version. importlib.metadata takes a tenth of a second."""
    names = (path.name.lower() for folder in sys.path for path in sorted(Path(folder).glob("*-info")))
    return [name for name in names if name.partition("-")[0] in _LIBRARIES.split()]
