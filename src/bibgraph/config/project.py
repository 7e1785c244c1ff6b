"""bibgraph.toml: a project's settings."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from bibgraph.config.tables import read_toml
from bibgraph.errors import InputError, refuse_newer, suggestion
from bibgraph.model.identity import key_hash
from bibgraph.model.text import fold

FORMAT = 1
PROJECT_FILE = "bibgraph.toml"
CORRECTIONS_FILE = "corrections.csv"
AUTHORITIES_FILE = "authorities.csv"
STAFF_FILE = "staff.csv"
UNITS_FILE = "units.csv"
RECORDS_FOLDER = "records"
JSON_SUFFIX, XML_SUFFIX = ".harvest.jsonl.gz", ".harvest.xml.gz"
"""Of the files that a harvest writes there."""
_SHEETS = {"corrections": CORRECTIONS_FILE, "authorities": AUTHORITIES_FILE, "staff": STAFF_FILE, "units": UNITS_FILE}

Year = Annotated[int, msgspec.Meta(ge=1, le=9999)]


class _Table(msgspec.Struct, frozen=True, rename="kebab", omit_defaults=True):
    pass


class Dataset(_Table, frozen=True):
    title: str | None = None
    description: str | None = None
    publisher: str | None = None
    license: str | None = None


class Appearance(_Table, frozen=True):
    logo: str | None = None
    accent: str | None = None
    homepage: str | None = None
    contact: str | None = None
    about: str | None = None
    stylesheet: str | None = None


class Services(_Table, frozen=True):
    mailto: str | None = None
    retries: Annotated[int, msgspec.Meta(ge=0, le=20)] = 6
    crossref: str = "https://api.crossref.org"
    openalex: str = "https://api.openalex.org"
    datacite: str = "https://api.datacite.org"
    zenodo: str = "https://zenodo.org/api"


class Source(_Table, frozen=True):
    """A list of DOIs, a repository, or conditions that must all hold."""

    name: str | None = None
    dois: tuple[str, ...] = ()
    doi_file: str | None = None
    orcid: str | None = None
    ror: str | None = None
    staff: bool = False
    issn: str | None = None
    funder: str | None = None
    filter: str | None = None
    service: Literal["crossref", "openalex"] | None = None
    corpus: Literal["all"] | None = None
    from_year: Year | None = None
    until_year: Year | None = None
    oai: str | None = None
    set: str | None = None
    metadata_prefix: str | None = None


class NamedInput(_Table, frozen=True):
    """A file or folder whose records are attributed to a source of the library's own."""

    path: str
    name: Annotated[str, msgspec.Meta(pattern=r"\w")]
    rank: Annotated[int, msgspec.Meta(ge=0)] | None = None

    @property
    def key(self) -> str:
        """As part of an IRI. The prefix keeps it apart from the built-in sources."""
        words = fold(self.name)
        return "own-" + (words.replace(" ", "-") if re.fullmatch("[a-z0-9 ]{1,60}", words) else key_hash(words))


class Project(_Table, frozen=True):
    """Paths are relative to the project's folder, which is the working folder."""

    format: int = FORMAT
    base: str | None = None
    inputs: tuple[str | NamedInput, ...] = (RECORDS_FOLDER,)
    output: str = "output"
    site: str | None = None
    admin_email: str | None = None
    corrections: str | None = None
    link: bool = True
    authorities: str | None = None
    registry: str | None = None
    staff: str | None = None
    units: str | None = None
    home: str | None = None
    mapping: str | None = None
    encoding: str | None = None
    shapes: tuple[str, ...] = ()
    queries: tuple[str, ...] = ()
    answers: bool = False
    abstracts: bool = False
    predictions: Literal["all", "labels", "none"] = "all"
    gzip: bool = False
    strict: bool = False
    dataset: Dataset = Dataset()
    appearance: Appearance = Appearance()
    services: Services = Services()
    sources: tuple[Source, ...] = ()


_TABLES: dict[str, type[_Table]] = {
    "dataset": Dataset,
    "appearance": Appearance,
    "services": Services,
    "sources": Source,
    "inputs": NamedInput,
}


def load_project(path: Path) -> Project:
    settings = read_toml(path)
    refuse_newer(path, settings.get("format"), FORMAT)
    _check_keys(path, "", settings, Project)
    try:
        project = msgspec.convert(settings, Project)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {str(error).replace('$.', '')}") from None
    if any((source.dois or source.filter) and not source.name for source in project.sources):
        raise InputError(
            f"{path}: a source with dois or a filter needs a name, so that an edit replaces its old records"
        )
    _check_names(path, project)
    if project.sources and not any(_holds_records(Path(_path(given))) for given in project.inputs):
        project = msgspec.structs.replace(project, inputs=(*project.inputs, RECORDS_FOLDER))
    for key, name in _SHEETS.items():
        if getattr(project, key) is None and path.with_name(name).exists():
            project = msgspec.structs.replace(project, **{key: name})
    return project


def _path(given: str | NamedInput) -> str:
    return given if isinstance(given, str) else given.path


def _named_inputs(project: Project) -> list[NamedInput]:
    return [given for given in project.inputs if isinstance(given, NamedInput)]


def _check_names(path: Path, project: Project) -> None:
    by_key: dict[str, NamedInput] = {}
    by_path: dict[Path, NamedInput] = {}
    for given in _named_inputs(project):
        if by_key.setdefault(given.key, given).rank != given.rank:
            raise InputError(f"{path}: the inputs named {given.name} have different ranks; give them one, or two names")
        if by_path.setdefault(Path(given.path).resolve(), given).key != given.key:
            raise InputError(f"{path}: the input {given.path} has two names; keep one")


def _input_paths(project: Project) -> list[str]:
    """A named file inside a folder that is an input too is read once, with the folder."""
    paths = [_path(given) for given in project.inputs]
    named = {given.path for given in _named_inputs(project) if Path(given.path).exists()}
    folders = {Path(path).resolve() for path in paths}
    return [path for path in paths if path not in named or folders.isdisjoint(Path(path).resolve().parents)]


def _holds_records(path: Path) -> bool:
    return Path(RECORDS_FOLDER).resolve().is_relative_to(path.resolve())


def _check_keys(path: Path, table: str, settings: dict[str, Any], shape: type[_Table]) -> None:
    known = {field.encode_name: field for field in msgspec.structs.fields(shape)}
    for key, value in settings.items():
        if key not in known:
            homes: dict[str, type[_Table]] = {
                "above the first table": Project,
                **{f"under [{name}]": inner for name, inner in _TABLES.items()},
            }
            home = next((where for where, inner in homes.items() if key in inner.__struct_encode_fields__), None)
            advice = f"; it belongs {home}" if home else suggestion(key, known) or f"; the keys are {', '.join(known)}"
            raise InputError(f"{path}: {table}{key} is not a setting{advice}")
        if isinstance(value, str) and (key == "inputs" or known[key].type == tuple[str, ...]):
            settings[key] = [value]
        for inner in (value if isinstance(value, list) else [value]) if shape is Project and key in _TABLES else ():
            if isinstance(inner, dict):
                _check_keys(path, f"[{key}] ", inner, _TABLES[key])


def build_settings(project: Project) -> dict[str, Any]:
    """The project's values for the options of a build, by the options' names."""
    paths = {name: getattr(project, name) for name in ("output", "mapping", "registry", *_SHEETS)}
    lists = {"inputs": _input_paths(project), "shapes": project.shapes, "queries": project.queries}
    return {
        **{name: Path(value) for name, value in paths.items() if value},
        **{name: [Path(value) for value in values] for name, values in lists.items()},
        **{name: getattr(project, name) for name in ("answers", "abstracts", "gzip", "strict", "encoding", "link")},
        **({"base": project.base} if project.base else {}),
        "home": project.home,
        "predictions": project.predictions,
        "named_inputs": _named_inputs(project),
        **msgspec.to_builtins(project.dataset),
    }


def new_project_text(base: str | None) -> str:
    base_line = f'base = "{base}"' if base else '# base = "https://data.example.edu/"'
    return f"""\
# Every bibgraph command that is run in this folder reads this file. Flags win over it.
format = {FORMAT}

# The address at which you will publish. It is part of your IRIs, so choose it once.
{base_line}

# Files and folders of records. `bibgraph harvest` writes to {RECORDS_FOLDER}.
inputs = ["{RECORDS_FOLDER}"]
# An input can have a name for provenance, and a rank, of which the lowest wins (Crossref has 10). Write it as
# {{ path = "faculty.csv", name = "Faculty list", rank = 5 }}
# The code page of files that are not UTF-8. Without this it is detected, or the build stops.
# encoding = "windows-1250"
output = "output"
# Named here, so that a build stops if the file goes missing.
corrections = "{CORRECTIONS_FILE}"
# With a site folder, `bibgraph refresh` also writes the site.
# site = "site"
# Where those who harvest `bibgraph serve` by OAI-PMH can write to you. It is public.
# admin-email = "metadata@example.edu"

# Whose the works are. Fill in {STAFF_FILE} and {UNITS_FILE}, or name other sheets here. With no units, give the
# institution's ROR id as home.
# staff = "staff.xlsx"
# home = "https://ror.org/026vcq606"

# ROR's data dump, with which institutions and funders are linked by their names.
# `bibgraph harvest --registry` fetches it.
# registry = "ror-data.zip"

# Your own mapping tables, SHACL shapes and stored queries.
# mapping = "mapping"
# shapes = ["shapes"]
# queries = ["queries"]

[dataset]
# title = "Research at Example University"
# description = "Works by the staff and students of Example University."
# publisher = "Example University Library"
# license = "https://creativecommons.org/publicdomain/zero/1.0/"

[appearance]
# The site's own face. The About page is plain text or Markdown.
# logo = "logo.svg"
# accent = "#8a1538"
# homepage = "https://library.example.edu/"
# contact = "metadata@example.edu"
# about = "about.md"
# stylesheet = "library.css"

[services]
# Crossref serves those who give an address faster. Keys go in the environment, never here.
# mailto = "metadata@example.edu"

# What to harvest: one table for each source, with ror, staff, orcid, issn, funder, filter, dois, doi-file or oai.
# [[sources]]
# name = "university"
# ror = "https://ror.org/026vcq606"
# from-year = 2015
# [[sources]]
# name = "repository"
# oai = "https://repository.example.edu/oai/request"
"""
