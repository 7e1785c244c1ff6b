"""Corrections of the fields that fields.toml declares."""

from msgspec.structs import replace

from bibgraph.config.tables import Tables
from bibgraph.corrections.row import Correction, Unmatched
from bibgraph.model.fields import Field, values_of, with_values
from bibgraph.model.text import fold
from bibgraph.model.work import Work
from bibgraph.sources.declared import declared_values
from bibgraph.sources.reading import Reading


def field_called(name: str, tables: Tables) -> Field | None:
    """By its name, or else by its label."""
    by_label = (field for field in tables.fields.values() if fold(name) in (fold(field.label), fold(field.name)))
    return tables.fields.get(name) or next(by_label, None)


def values(field: Field, text: str, reading: Reading) -> dict[str, object]:
    texts = tuple(value.text for value in declared_values(field, "value", [text], reading))
    # Without the label and property, a row keeps its source record when those change.
    return {"declared": replace(field, label="", property=""), "texts": texts}


def changed(work: Work, row: Correction) -> Work:
    field, texts = row.values["declared"], row.values["texts"]
    had = values_of(work, field)
    if row.action == "add":
        return with_values(work, field, (*had, *(text for text in texts if fold(text) not in map(fold, had))))
    if row.action == "remove":
        kept = [text for text in had if fold(text) not in map(fold, texts)]
        if len(kept) == len(had):
            raise Unmatched(f"the work does not have this {field.name}; it has: {'; '.join(had) or 'none'}")
        return with_values(work, field, kept)
    return with_values(work, field, texts)
