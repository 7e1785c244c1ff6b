"""The parts of the manual that come from the product itself. `make docs` writes them again."""

import re

import click
from rdflib import RDFS, SH, Graph, URIRef

from bibgraph.check.shapes import load_shapes
from bibgraph.cli import bibgraph
from bibgraph.config.tables import load_tables
from bibgraph.model.facets import DETAILS, FACETS
from bibgraph.rdf.namespaces import BG_SHAPE
from bibgraph.sparql.stored import load_queries
from tests.support import ROOT

_PART = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def _table(columns, rows):
    return "".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |\n"
        for row in (columns, ["---"] * len(columns), *rows)
    )


def _code(names):
    return ", ".join(f"`{name}`" for name in names)


def _command(name):
    command = bibgraph.commands[name]
    context = click.Context(command, info_name=name)
    flags = [param.get_help_record(context) for param in command.params if isinstance(param, click.Option)]
    usage = " ".join(["bibgraph", name, *command.collect_usage_pieces(context)])
    return f"`{usage}`\n\n" + _table(
        ("Flag", "Meaning"), [(f"`{flag}`", " ".join(meaning.split())) for flag, meaning in flags]
    )


def _queries():
    rows = [
        (
            f"`{q.name}`",
            ", ".join(f"`{p.name}`" + ("" if p.required else " (optional)") for p in q.parameters),
            q.summary,
        )
        for q in load_queries().values()
    ]
    return _table(("Name", "Parameters", "Question"), rows)


def _facets():
    terms = Graph().parse(ROOT / "mapping" / "terms.ttl")
    rows = [
        (
            f"`{facet.parameter}`" if facet in FACETS else "",
            f"`{terms.qname(facet.property)}`",
            str(terms.value(URIRef(facet.property), RDFS.comment) or "The title with its subtitle."),
        )
        for facet in FACETS + DETAILS
    ]
    return _table(("Parameter", "Property", "Value"), rows)


def _shapes():
    graph, rows = Graph().parse(data=load_shapes().ntriples, format="nt"), []
    for node, constraint in sorted(graph.subject_objects(SH.property)):
        severity = graph.value(constraint, SH.severity).removeprefix(str(SH)).lower()
        rows.append((f"`{constraint.removeprefix(BG_SHAPE)}`", severity, str(graph.value(constraint, SH.message))))
        assert node.startswith(BG_SHAPE)
    return _table(("Kind", "Severity", "Message"), sorted(set(rows)))  # two node shapes can share a constraint


def _kinds():
    tables = load_tables()
    words = {source: tables.table("types", source, dict[str, str]) for source in ("crossref", "openalex")}
    others = lambda kind: ", ".join(word for table in words.values() for word, found in table.items() if found == kind)  # noqa: E731
    return _table(
        ("Kind", "Classes", "Also from"),
        [(f"`{name}`", _code(kind.classes), others(name)) for name, kind in tables.kinds.items()],
    )


def _properties():
    tables, text = load_tables(), ""
    for name in tables.names("properties"):
        if name not in ("prefixes", "only", "individuals"):
            fields = dict(tables.table("properties", name, dict[str, tuple[str, ...]]))
            classes = _code(fields.pop("classes", ()))
            text += f"### {name}\n\n" + (f"{classes}\n\n" if classes else "")
            text += _table(("Field", "Properties"), [(field, _code(names)) for field, names in fields.items()]) + "\n"
    return text


def current(text):
    parts = {"queries": _queries, "facets": _facets, "shapes": _shapes, "kinds": _kinds, "properties": _properties}
    return _PART.sub(
        lambda m: m[1] + (parts[m[2]]() if m[2] in parts else _command(m[2].removeprefix("command-"))) + m[3], text
    )


if __name__ == "__main__":
    for page in (ROOT / "docs").glob("*.md"):
        if (text := current(page.read_text())) != page.read_text():
            page.write_text(text)
