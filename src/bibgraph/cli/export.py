"""bibgraph export"""

import sys
from pathlib import Path

import click

from bibgraph.cli import options
from bibgraph.cli.query import parameter_values, parameters
from bibgraph.cli.terminal import progress_bars, refuse_terminal, say

_SYNTAXES = ("ntriples", "nquads", "trig", "jsonld", "rdfxml")
_ALSO = {"nt": "ntriples", "nq": "nquads", "xml": "rdfxml", "rdf": "rdfxml", "bib": "bibtex", "csljson": "csl"}


class _Format(click.Choice[str]):
    """Also takes N-Triples, JSON-LD, RDF/XML, CSL-JSON and the usual file endings."""

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> str:
        name = str(value).lower().replace("-", "").replace("/", "")
        return super().convert(_ALSO.get(name, name), param, ctx)


@click.command(short_help="Write a bibliography, or the publication in another RDF syntax.")
@options.publication
@click.option(
    "-f",
    "--format",
    type=_Format([*_SYNTAXES, "bibtex", "ris", "csl", "csv", "xlsx"]),
    required=True,
    help="An RDF syntax, or the format of a bibliography.",
)
@parameters
def export(folder: Path, format: str, assignments: tuple[str, ...]) -> None:
    """Stream a publication to standard output.

    A bibliography takes the parameters that narrow a query, as in -p year=2024. N-Quads and TriG keep the data files
    as named graphs.
    """
    from bibgraph.publication.folder import Publication

    if format in _SYNTAXES and assignments:
        raise click.UsageError("parameters narrow a bibliography; an RDF export is always whole")
    if format == "xlsx":
        refuse_terminal()
    with Publication(folder) as publication:
        if format in _SYNTAXES:
            from bibgraph.rdf.export import export as run

            run(publication, format, sys.stdout.buffer)
            return
        from bibgraph.bibliography.export import write_bibliography

        with progress_bars() as progress:
            notices = write_bibliography(
                publication, parameter_values(assignments), format, sys.stdout.buffer, progress
            )
    for notice in notices:
        say(f"Note: {notice}.")
