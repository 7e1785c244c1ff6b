"""The parts of the manual that come from the product itself. `make docs` writes them again."""

import re
from collections import Counter

import click
import msgspec
from rdflib import RDFS, SH, Graph

from bibgraph.check.shapes import load_shapes
from bibgraph.cli import bibgraph
from bibgraph.config import project
from bibgraph.config.tables import load_tables
from bibgraph.model.facets import BG, FACETS
from bibgraph.rdf.namespaces import BG_SHAPE
from bibgraph.sparql.stored import load_queries
from tests.support import ROOT

_PART = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)

# A key of bibgraph.toml is explained by the help of the flag that has its name, unless it is explained here.
KEY_MEANINGS = {
    "format": "The version of this file's format.",
    "base": "The address at which you will publish. Without it, IRIs begin with `https://example.org/`.",
    "inputs": "Files and folders of records. If there are sources, `records` is always one of them.",
    "site": "The site's folder. If it is set, `refresh` also writes the site.",
    "shapes": "Files or folders of your own SHACL shapes.",
    "queries": "Files or folders of your own stored queries.",
    "logo": "An SVG, PNG, JPEG, GIF or WebP file.",
    "accent": "The colour of links, buttons and charts. It is adjusted where text would be hard to read.",
    "homepage": "Your library's own site, to which the menu links.",
    "contact": "An e-mail address or the address of a form, for a link on each work to report an error. "
    "A form gets the parameters `work` and `title`.",
    "about": "A file of plain text or Markdown for the About page. HTML and images are not rendered.",
    "stylesheet": "A CSS file that is loaded after the site's own.",
    "retries": "How often a failed request is tried again.",
    **dict.fromkeys(("crossref", "openalex", "datacite", "zenodo"), "The service's address."),
    "Source.name": "The name of the source's file in `records/`. It is required with `dois` or `filter`.",
    "Source.staff": "The works of every ORCID and OpenAlex id in the staff list.",
    "dois": "A list of DOIs, to fetch from Crossref or DataCite.",
    "filter": "A filter in the service's own words, such as `authorships.institutions.lineage:I86987016`.",
    "service": "Where to search: `crossref` or `openalex`. The default is OpenAlex for `ror` and `staff`.",
    "corpus": "`all` adds the data sets and repository records that OpenAlex leaves out by default.",
    "metadata-prefix": "The repository's format. Without it, `oai_dc` is harvested.",
    "predictions": "Which machine predictions to publish: `all`, `labels` without their scores, or `none`.",
    "path": "A file or folder. It can lie inside another input.",
    "NamedInput.name": "The source's name. Several inputs can share one.",
    "rank": "Where records disagree, the lowest rank wins. Crossref has 10, OpenAlex 30 and a spreadsheet 90.",
}
_KEY_TABLES = ("dataset", "appearance", "services", "sources")


def _table(columns, rows):
    return "".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |\n"
        for row in (columns, ["---"] * len(columns), *rows)
    )


def _options(command):
    return [param for param in command.params if isinstance(param, click.Option)]


def _flags(command):
    records = (option.get_help_record(click.Context(command)) for option in _options(command))
    return [(f"`{flag}`", " ".join(meaning.split())) for flag, meaning in records]


def _commands():
    """A flag that more than two commands share is explained once, at the top."""
    flags = {name: _flags(command) for name, command in bibgraph.commands.items()}
    common = [row for row, count in Counter(row for rows in flags.values() for row in rows).items() if count > 2]
    text = "## Common flags\n\n" + _table(("Flag", "Meaning"), common)
    for name, command in bibgraph.commands.items():
        usage = " ".join(["bibgraph", name, *command.collect_usage_pieces(click.Context(command))])
        text += f"\n## {name}\n\n`{usage}`\n\n{command.get_short_help_str(limit=200)}"
        if shared := [re.search(r"--[\w-]+", row[0])[0] for row in flags[name] if row in common]:
            text += " Common flags: " + ", ".join(f"`{flag}`" for flag in shared) + "."
        text += "\n\n" + _table(("Flag", "Meaning"), [row for row in flags[name] if row not in common])
    return text


def _keys(table):
    commands = ("harvest",) if table in ("Services", "Source") else ("build", "serve")
    helps = {}
    for name in commands:
        for option in _options(bibgraph.commands[name]):
            helps.setdefault(option.opts[-1].removeprefix("--"), option.help)
    rows = []
    for field in msgspec.structs.fields(getattr(project, table)):
        if (key := field.encode_name) not in _KEY_TABLES:
            meaning = KEY_MEANINGS.get(f"{table}.{key}") or KEY_MEANINGS.get(key) or helps[key]
            if not field.required and field.default not in (None, ()):
                meaning += f" Default: `{msgspec.json.encode(field.default).decode()}`."
            rows.append((f"`{key}`", meaning))
    return _table(("Key", "Meaning"), rows)


def _queries():
    rows = []
    for query in load_queries().values():
        parameters = ", ".join(f"`{p.name}`" + ("" if p.required else " (optional)") for p in query.parameters)
        rows.append((f"`{query.name}`", query.header.summary + (f" Give {parameters}." if parameters else "")))
    return _table(("Name", "Question"), rows)


def _definitions():
    terms = Graph().parse(ROOT / "mapping" / "terms.ttl")
    return {str(term): str(comment) for term, comment in terms.subject_objects(RDFS.comment) if term.startswith(BG)}


def _term(iri):
    return f"`bg:{iri.removeprefix(BG)}`"


def _facets():
    definitions = _definitions()
    rows = [(f"`{facet.parameter}`", _term(facet.property), definitions[facet.property]) for facet in FACETS]
    return _table(("Facet", "Property", "Value"), rows)


def _terms():
    of_facets = {facet.property for facet in FACETS}
    return "".join(f"- {_term(iri)}: {text}\n" for iri, text in sorted(_definitions().items()) if iri not in of_facets)


def _shapes():
    graph = Graph().parse(data=load_shapes().ntriples, format="nt")
    rows = {
        (f"`{constraint.removeprefix(BG_SHAPE)}`", str(graph.value(constraint, SH.message)))
        for constraint in graph.objects(None, SH.property)
        if graph.value(constraint, SH.severity) != SH.Violation
    }
    return _table(("Kind", "Message"), sorted(rows))


def _kinds():
    return ", ".join(f"`{name}`" for name in load_tables().kinds) + ".\n"


_PARTS = {
    "commands": _commands,
    "keys": _keys,
    "queries": _queries,
    "facets": _facets,
    "terms": _terms,
    "shapes": _shapes,
    "kinds": _kinds,
}


def _part(found):
    """`keys-Source` calls the part `keys` with the argument `Source`."""
    name, *arguments = found[2].split("-")
    return found[1] + _PARTS[name](*arguments) + found[3]


def current(text):
    return _PART.sub(_part, text)


if __name__ == "__main__":
    for page in (ROOT / "docs").rglob("*.md"):
        if (text := current(page.read_text())) != page.read_text():
            page.write_text(text)
