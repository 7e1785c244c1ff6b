"""Reads a text as the build does, without writing a publication."""

import json
import tempfile
from pathlib import Path

from bibgraph.config.tables import load_tables
from bibgraph.sources.files.inputs import Inputs
from bibgraph.sources.records import read_entry

TABLES = load_tables()


def outcomes_of(path, tables=TABLES, abstracts=False):
    return [
        outcome
        for document in Inputs([path], []).documents(tables, None)
        for entry in document.entries
        for outcome in read_entry(entry, document.format, None, tables, abstracts)
    ]


def outcomes(content, name="export", **options):
    """`content` is bytes, text, or a value to be written as JSON. The name says nothing of the format."""
    if not isinstance(content, bytes | str):
        content = json.dumps(content)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return outcomes_of(path, **options)


def works(content, **options):
    found = outcomes(content, **options)
    assert [outcome.error for outcome in found if outcome.error] == []
    return [outcome.work for outcome in found]


def work(content, **options):
    [only] = works(content, **options)
    return only


def warnings(outcome):
    return [note.kind for note in outcome.reading.notes]


def people(work, role="author"):
    """A person as (given, family), and an organisation as its name."""
    return [c.name if c.is_organization else (c.given, c.family) for c in work.contributors if c.role == role]


def ids(work):
    return {found.scheme: found.value for found in work.identifiers}
