"""Writing nodes as Turtle, and counting what was written."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

NEXT_TRIPLE = "\n    "

Leads = tuple[str, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Form:
    """How one kind of node is written."""

    name: str
    classes: tuple[str, ...]
    head: str
    properties: Mapping[str, tuple[str, ...]]
    leads: Mapping[str, Leads]
    """For each field, what stands before the value under each property. `value.join(leads)` writes them all."""
    unfit: frozenset[str] = frozenset()
    """Fields that have properties, but none that fits this kind of work."""


class NodeWriter:
    """Turtle under construction. Every triple but the classes has a line of its own, which makes it easy to diff."""

    __slots__ = ("forms", "texts")

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.forms: list[Form] = []

    def add(self, form: Form, subject: str, /, **values: str | None) -> str:
        """Write a node from Turtle terms, and give back its subject."""
        leads, pieces = form.leads, [subject, form.head]
        for field, value in values.items():
            if value:
                pieces.append(value.join(leads[field]))
        pieces.append(" .\n")
        self.texts.append("".join(pieces))
        self.forms.append(form)
        return subject

    def add_all(self, form: Form, subjects: Sequence[str], /, **columns: Sequence[str]) -> None:
        """Write many nodes of one form. Each column has a term or an empty string for each node, or is empty."""
        pieces: list[Iterable[str]] = [subjects, repeat(form.head)]
        for field, terms in columns.items():
            if terms:
                leads = form.leads[field]
                pieces.append([term and term.join(leads) for term in terms])
        self.texts += map("".join, zip(*pieces, repeat(" .\n")))
        self.forms += [form] * len(subjects)

    def text(self) -> str:
        return "".join(self.texts)


def count_nodes(forms: Iterable[Form]) -> dict[tuple[str, ...], int]:
    """How many nodes have each set of classes."""
    counts: dict[tuple[str, ...], int] = {}
    for form, count in Counter(forms).items():
        counts[form.classes] = counts.get(form.classes, 0) + count
    return counts


def count_triples(texts: Iterable[str], nodes: Mapping[tuple[str, ...], int]) -> int:
    lines = sum([text.count(NEXT_TRIPLE) for text in texts])
    return lines + sum([len(classes) * count for classes, count in nodes.items()])
