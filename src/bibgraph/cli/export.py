"""bibgraph export"""

import sys
from pathlib import Path

import click

from bibgraph.cli import options


class _Syntax(click.Choice[str]):
    """Also takes N-Triples, JSON-LD, RDF/XML and the usual file endings."""

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> str:
        name = str(value).lower().replace("-", "").replace("/", "")
        return super().convert(
            {"nt": "ntriples", "nq": "nquads", "xml": "rdfxml", "rdf": "rdfxml"}.get(name, name), param, ctx
        )


@click.command(short_help="Write a publication in another RDF syntax.")
@options.publication
@click.option(
    "-f",
    "--format",
    type=_Syntax(["ntriples", "nquads", "trig", "jsonld", "rdfxml"]),
    required=True,
    help="The syntax.",
)
def export(folder: Path, format: str) -> None:
    """Stream a publication's three data files to standard output. N-Quads and TriG keep them as named graphs."""
    from bibgraph.publication.folder import Publication
    from bibgraph.rdf.export import export as run

    with Publication(folder) as publication:
        run(publication, format, sys.stdout.buffer)
