"""Turtle as text: terms, and nodes made of them. All escaping is here. A term of None stays None, and is left out."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import repeat

NEXT_OBJECT = ",\n        "
WRITTEN_IRI = re.compile(rb"<[^<>\s]*>")

_ESCAPES = {
    **{code: f"\\u{code:04X}" for code in (*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029)},
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),
    **str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}),
}
_TO_ESCAPE = re.compile(r'[\x00-\x1f"\\\x7f-\x9f\u2028\u2029\ud800-\udfff]')
_PLAIN_ASCII = bytes(code for code in range(0x80) if code not in _ESCAPES)
_DATE_TYPES = {4: "gYear", 7: "gYearMonth", 10: "date"}


def literal(text: str | None) -> str | None:
    return None if text is None else quoted(text)


def quoted(text: str) -> str:
    if '"' in text or "\\" in text or not text.isprintable():
        text = _TO_ESCAPE.sub(lambda found: _ESCAPES[ord(found[0])], text)
    return f'"{text}"'


def text_lines(leads: "Leads", texts: Sequence[str | None]) -> list[str]:
    """As term_lines, for texts that are not yet literals."""
    together = "".join(filter(None, texts))
    if not together:
        return []
    # Taking the plain characters out first makes the search several times as fast.
    unusual = together.encode(errors="surrogatepass").translate(None, _PLAIN_ASCII).decode(errors="surrogatepass")
    if len(leads) != 2 or _TO_ESCAPE.search(unusual):
        return [quoted(text).join(leads) if text else "" for text in texts]
    lead = leads[0]
    return [f'{lead}"{text}"' if text else "" for text in texts]


def term_lines(leads: "Leads", terms: Sequence[str]) -> list[str]:
    """One field of many nodes: for each node its lines, or an empty string. An empty list if none has the field."""
    return [term and term.join(leads) for term in terms]


def iri(value: str | None) -> str | None:
    """The value must be a valid IRI already: from iris.py or model/urls.py."""
    return f"<{value}>" if value else None


def date(value: str | None) -> str | None:
    """A date of any precision, or a time."""
    return f'"{value}"^^xsd:{_DATE_TYPES.get(len(value), "dateTime")}' if value else None


def integer(value: int | None) -> str | None:
    return None if value is None else str(value)


def boolean(value: bool | None) -> str | None:
    return None if value is None else str(value).lower()


def decimal(value: float | None) -> str | None:
    """The number to 18 places, which is all that Oxigraph holds.

    A double would lose digits in rdflib, and a trailing zero would go in Oxigraph.
    """
    if value is None:
        return None
    digits = format(Decimal(f"{Decimal(repr(value)):z.18f}").normalize(), "f")
    return digits if "." in digits else f'"{digits}"^^xsd:decimal'


OF_KIND: dict[str, Callable[[str], str | None]] = {
    "text": literal,
    "iri": iri,
    "date": date,
    "integer": str,
    "boolean": str,
}
"""For each kind of declared field, the term of a value that is in its normal spelling."""


def objects(terms: Iterable[str | None]) -> str:
    """An object list, one to a line, without repeats."""
    return NEXT_OBJECT.join(filter(None, dict.fromkeys(terms))) if terms else ""


def literals(texts: Iterable[str | None]) -> str:
    return objects(map(literal, texts)) if texts else ""


def header(base: str, prefixes: Mapping[str, str]) -> str:
    return f"@base <{base}> .\n" + "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in prefixes.items())


NEXT_TRIPLE = "\n    "
NEXT_PROPERTY = " ;" + NEXT_TRIPLE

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

    def add_all(self, form: Form, subjects: Sequence[str], *fields: Sequence[str]) -> None:
        """Write many nodes of one form. Each field is from term_lines or text_lines."""
        self.texts += map("".join, zip(subjects, repeat(form.head), *filter(None, fields), repeat(" .\n")))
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
