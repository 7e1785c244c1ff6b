"""Queries in plain SPARQL, with a header of `#+` lines as grlc reads it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from bibgraph.config.built_in import data_folder
from bibgraph.errors import QueryError, suggestion
from bibgraph.rdf.sparql_tokens import GRAPH_FORMS, query_form
from bibgraph.sparql.binding import Parameter, bind, parameters_of
from bibgraph.sparql.rewriting import has_marker, with_scans
from bibgraph.system.streams import text_of

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*")


class Header(NamedTuple):
    summary: str = ""
    tags: tuple[str, ...] = ()
    defaults: Mapping[str, str] = {}
    choices: Mapping[str, tuple[str, ...]] = {}
    is_on_demand: bool = False  # too large to answer at every build


@dataclass(frozen=True)
class Query:
    name: str
    text: str
    guess: str | None = None  # the code page, where its file is not UTF-8

    @property
    def header(self) -> Header:
        return _header(self.name, self.text)

    @cached_property
    def form(self) -> str:
        return query_form(self.text)

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """Its own. YAML is slow to import, so the header is read only if it may have something to say of them."""
        header = self.header if re.search("defaults|choices", self.text) else Header()
        return parameters_of(self.text, header.defaults, header.choices)

    @cached_property
    def narrows(self) -> bool:
        """Whether it also takes the parameters that narrow a question."""
        return has_marker(self.text)

    @property
    def is_answerable(self) -> bool:
        """Whether a build or a site answers it in advance, as a table that needs no parameter."""
        return self.form == "SELECT" and not self.header.is_on_demand and not any(p.required for p in self.parameters)

    @property
    def gives_graph(self) -> bool:
        return self.form in GRAPH_FORMS

    def bound(self, values: Mapping[str, str]) -> str:
        """The text to run, with each of its own parameters as an RDF term. No name is looked up."""
        return with_scans(bind(self.name, self.text, self.parameters, values, {}))


@lru_cache(maxsize=256)
def _header(name: str, text: str) -> Header:
    if not (lines := [line.removeprefix("#+") for line in text.splitlines() if line.startswith("#+")]):
        return Header()
    import yaml

    try:
        header = yaml.load("\n".join(lines), yaml.BaseLoader) or {}  # which reads every value as text
        listed = header.get("defaults") or []
        defaults = {
            key: str(value)
            for entry in ([listed] if isinstance(listed, dict) else listed)
            for key, value in entry.items()
        }
        choices = {key: tuple(map(str, found)) for key, found in (header.get("choices") or {}).items()}
    except (yaml.YAMLError, AttributeError, RecursionError) as error:
        cause = getattr(error, "problem", None) or "expected lines such as `#+ summary: …`"
        raise QueryError(f"{name}: its #+ header is not valid YAML: {cause}") from None
    tags = header.get("tags") or []
    tags = tuple(map(str, [tags] if isinstance(tags, str) else tags))
    return Header(str(header.get("summary", "")), tags, defaults, choices, header.get("on-demand") == "true")


def read_query(name: str, content: bytes) -> Query:
    """A mistake in the header is reported at once."""
    query = Query(name, *text_of(content))
    _header(name, query.text)
    return query


def query_file(path: Path) -> Query:
    try:
        return read_query(path.stem, path.read_bytes())
    except OSError as error:
        raise QueryError(f"{path}: cannot be read: {error.strerror}") from None


def query_paths(own: Sequence[Path] = ()) -> dict[str, Path]:
    """The stored queries by name. A user's query replaces a built-in one of the same name."""
    paths = {}
    for place in (data_folder("queries"), *own):
        found = [place] if place.is_file() else sorted([*place.glob("[!.]*.rq"), *place.glob("[!.]*.sparql")])
        if not found:
            raise QueryError(f"{place}: no .rq files here")
        for path in found:
            if not _NAME.fullmatch(path.stem):
                raise QueryError(f"{path}: a query's name may have only letters, digits, dots, hyphens and underscores")
            paths[path.stem] = path
    return dict(sorted(paths.items()))


def load_queries(own: Sequence[Path] = ()) -> dict[str, Query]:
    return {name: query_file(path) for name, path in query_paths(own).items()}


def find_query(wanted: str, own: Sequence[Path] = ()) -> Query:
    """A stored query by its name, a query file by its path, or a query given as text."""
    paths = query_paths(own)
    if wanted in paths:
        return query_file(paths[wanted]) if own else Query(wanted, paths[wanted].read_text("utf-8"))
    if "{" in wanted or re.search(r"(?i)\b(describe|load)\s*<|^\s*(clear|drop)\s", wanted):
        return Query("query", wanted)
    if "/" in wanted or wanted.endswith((".rq", ".sparql")) or (len(wanted) < 200 and Path(wanted).is_file()):
        return query_file(Path(wanted))
    raise QueryError(f"there is no stored query {wanted}{suggestion(wanted, paths) or '; see `bibgraph query --list`'}")
