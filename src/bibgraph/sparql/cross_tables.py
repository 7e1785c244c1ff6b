"""The answer to the query `cross` as a grid with totals, for a terminal, a workbook, a page and the report."""

from collections.abc import Mapping
from typing import NamedTuple

from pyoxigraph import Literal

from bibgraph.model.facets import FACTS, Facet
from bibgraph.model.iso_codes import country_name
from bibgraph.rdf.vocabulary import plain_name
from bibgraph.sparql.binding import full_iri
from bibgraph.sparql.collection import Collection
from bibgraph.sparql.narrowing import NONE_STATED, Condition, facet_named
from bibgraph.sparql.questions import answer
from bibgraph.sparql.results import shown, table_of
from bibgraph.sparql.stored import Query


class Heading(NamedTuple):
    value: str  # as the facet's parameter takes it
    name: str
    works: int  # its total


class Grid(NamedTuple):
    """A work can be in several rows or columns. A total counts it once, so it can be less than the sum of its cells."""

    row_facet: Facet
    column_facet: Facet
    rows: list[Heading]
    columns: list[Heading]
    cells: dict[tuple[str, str], int]  # by the values of the row and the column
    works: int
    notes: tuple[str, ...]
    sparql: str = ""  # the query that gives the cells

    def table(self) -> tuple[list[str], list[list[str | int]]]:
        """The headings and the lines."""
        lines: list[list[str | int]] = [
            [row.name, *(self.cells.get((row.value, column.value), 0) for column in self.columns), row.works]
            for row in self.rows
        ]
        totals: list[str | int] = ["Total", *(column.works for column in self.columns), self.works]
        return [self.row_facet.label, *(column.name for column in self.columns), "Total"], [*lines, totals]


def value_name(facet: Facet, name: str) -> str:
    """What a reader calls a value that a query gives this name."""
    if name == NONE_STATED:
        return "Not stated"
    if facet.kind == "boolean":
        return "Yes" if name == "true" else "No, or not stated" if facet.parameter == "open" else "No"
    if facet.parameter == "lacks":
        return FACTS.get(name, name)
    if facet.parameter == "license" and name.startswith(("cc0", "cc-by")):
        return name.upper().replace("-", " ", 1)
    if facet.kind == "class":
        return plain_name((f"fabio:{name}",))
    if facet.parameter == "access":
        return "Open, route not stated" if name == "open" else name.capitalize()
    return country_name(name) if facet.parameter == "country" else name


def grid_of(collection: Collection, cross: Query, values: Mapping[str, str]) -> Grid:
    found = answer(collection, cross, values)

    def headings(facet: Facet, name: str) -> list[Heading]:
        """A work has exactly one type, so the counts by type add up to true totals."""
        totals: dict[tuple[str, str], int] = {}
        for row in table_of(answer(collection, cross, {**values, "rows": name, "columns": "type"})).rows:
            key = shown(row["row"]), value_name(facet, shown(row["row_name"]))
            totals[key] = totals.get(key, 0) + int(row["works"] or 0)
        listed = [Heading(*key, works) for key, works in totals.items()]
        if facet.kind in ("integer", "date"):
            listed.sort(key=lambda heading: heading.value.zfill(20) if facet.kind == "integer" else heading.value)
        else:
            listed.sort(key=lambda heading: (-heading.works, heading.name))
        return sorted(listed, key=lambda heading: heading.value == NONE_STATED)

    row_facet, column_facet = (facet_named(collection.tables, values[side]) for side in ("rows", "columns"))
    rows, columns = headings(row_facet, values["rows"]), headings(column_facet, values["columns"])
    works = sum(type.works for type in headings(facet_named(collection.tables, "type"), "type"))
    cells = {(shown(row["row"]), shown(row["column"])): int(row["works"] or 0) for row in table_of(found).rows}
    return Grid(row_facet, column_facet, rows, columns, cells, works, found.notes, found.sparql)


def under_heading(facet: Facet, value: str) -> Condition:
    """Exactly the works that a row or column counts. A parameter may take more, as a date's 2024 takes 2024-03."""
    has = f"?work <{facet.property}>"
    if value == NONE_STATED:
        return Condition((f"{has} ?value",), is_negated=True)
    if facet.kind in ("node", "class", "term", "iri") and (iri := full_iri(value)):
        return Condition((f"{has} <{iri}> .",))
    return Condition((f"{has} ?value . FILTER(STR(?value) = {Literal(value)})",))
