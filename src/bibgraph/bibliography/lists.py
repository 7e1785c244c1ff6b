"""A list of works in a citation style, for a CV or a report. pandoc makes each entry, and writes the file."""

import html
import io
import re
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import IO, Any, NamedTuple
from zipfile import ZipFile

import msgspec

from bibgraph.bibliography.formats import csl, given_names_to_cite
from bibgraph.bibliography.item import Item, each_once, item_of
from bibgraph.bibliography.styles import Pandoc, Style, element
from bibgraph.catalogue.lookup import Catalogue
from bibgraph.config.tables import load_tables
from bibgraph.errors import InputError, counted
from bibgraph.model.work import ROLES
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.sparql.things import AskedThing

# CSL cannot set one name apart. So this sign, which sorting ignores, follows the name through pandoc.
_MARK = "\u2063"
_NO_YEAR = "No date"
_SPACE = {"t": "Space"}
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ max-width: 48em; margin: 2em auto; padding: 0 1em; font: 1rem/1.45 Georgia, serif; overflow-wrap: anywhere }}
h2 {{ break-after: avoid }}
.csl-entry {{ margin: 0 0 .7em 3em; text-indent: -3em; break-inside: avoid }}
.csl-left-margin {{ display: inline-block; min-width: 3em; text-indent: 0 }}
.csl-right-inline {{ display: inline }}
</style>
</head>
<body>
<h1>{title}</h1>
{entries}</body>
</html>
"""


class _Work(NamedTuple):
    group: str
    standing: str
    own_name: re.Pattern[str] | None  # finds the highlighted name in the entry


class ListWriter:
    def __init__(self, format: str, style: str, group_by: str | None, highlight: bool) -> None:
        """`group_by` is year or type. Fails at once if pandoc or the style is missing, before the works are sought."""
        self._format, self._group_by, self._highlight = format, group_by, highlight
        self._pandoc, self._style = Pandoc(), Style(style)
        if group_by or highlight:
            self._style.repeat_names()
        if group_by:
            self._style.number_in_given_order()

    def write(
        self, catalogue: Catalogue, iris: Collection[str] | None, things: Collection[AskedThing], out: IO[bytes]
    ) -> list[str]:
        """`things` are the person, unit and so on that the works were narrowed to. Gives notices for the user."""
        people = [thing for thing in things if thing.kind.name in ("person", "staff") and self._highlight]
        if self._highlight and not people:
            raise InputError("--highlight needs to know whose list this is; add -p person=NAME or -p staff=NAME")
        works, references = self._read(catalogue, iris, {node for person in people for node in person.nodes})
        groups = self._in_order(works)
        entries = self._pandoc.entries((references[key] for keys in groups.values() for key in keys), self._style)
        if works and not entries:
            raise InputError(f"{self._style.name}: this style prints nothing for any of the works; choose another")
        place = {key: number for number, key in enumerate(entries)}
        hidden = sum(_MARK.encode() not in msgspec.json.encode(entry) for entry in entries.values()) if people else 0
        blocks = []
        for heading, keys in groups.items():
            if heading:
                blocks.append(element("Header", [2, ["", [], []], [element("Str", heading)]]))
            in_order = sorted(place.keys() & keys, key=place.__getitem__)
            listed = [self._finished(entries[key], works[key]) for key in in_order]
            blocks.append(element("Div", [["refs" if self._format == "docx" else "", ["csl-bib-body"], []], listed]))
        out.write(self._file(blocks, " – ".join(["Publications", *(thing.name for thing in things if thing.name)])))
        notices = []
        if left_out := len(works) - len(entries):
            notices.append(f"the style prints nothing for {counted(left_out, 'work')}")
        if hidden:
            notices.append(
                f"the name is missing from {counted(hidden, 'work')}, where the style cuts the authors short"
            )
        return notices

    def _read(
        self, catalogue: Catalogue, iris: Collection[str] | None, person: set[str]
    ) -> tuple[dict[str, _Work], dict[str, dict[str, Any]]]:
        """By citation key, newest first: each work, and its CSL item."""
        works, references, tables = {}, {}, load_tables()
        for page in catalogue.publication_pages(iris):
            item = item_of(published := catalogue.work(page), catalogue, tables)
            references[item.key] = reference = list_item(item)
            names = [_marked(name) for name in _names_of(person, published, reference)]
            own_name = re.compile("|".join([*names, rf"[^\s{_MARK}]*{_MARK}"])) if names else None
            works[item.key] = _Work(self._group_of(published, catalogue), item.standing, own_name)
        return works, references

    def _group_of(self, published: PublishedWork, catalogue: Catalogue) -> str:
        if self._group_by == "type":
            return catalogue.class_labels[published.summary["type"][0]]
        return str(published.work.year or _NO_YEAR) if self._group_by else ""

    def _in_order(self, works: dict[str, _Work]) -> dict[str, list[str]]:
        """The keys under each heading. The newest year comes first, or the commonest type."""
        groups: dict[str, list[str]] = {}
        for key, work in works.items():
            groups.setdefault(work.group, []).append(key)
        if self._group_by == "type":
            return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))
        return groups

    def _finished(self, entry: dict[str, Any], work: _Work) -> dict[str, Any]:
        if work.standing:  # styles have no place for a retraction
            entry["c"][1][-1]["c"] += [_SPACE, element("Str", f"[{work.standing}]")]
        return element("Div", self._highlighted(entry["c"], work.own_name)) if work.own_name else entry

    def _highlighted(self, nodes: list[Any], name: re.Pattern[str]) -> list[Any]:
        result: list[Any] = []
        for is_text, run in groupby(nodes, lambda node: isinstance(node, dict) and node["t"] in ("Str", "Space")):
            if is_text:
                result += self._highlighted_text("".join(node.get("c", " ") for node in run), name)
                continue
            for node in run:
                if isinstance(node, list):
                    node = self._highlighted(node, name)
                elif isinstance(node, dict) and isinstance(node.get("c"), list):
                    node = element(node["t"], self._highlighted(node["c"], name))
                result.append(node)
        return result

    def _highlighted_text(self, text: str, name: re.Pattern[str]) -> Iterator[dict[str, Any]]:
        for number, part in enumerate(re.split(f"({name.pattern})", text)):
            words = element("Str", part.replace(_MARK, ""))
            if number % 2 == 0:
                yield words
            elif self._format == "text":
                yield element("Str", f"*{words['c']}*")
            else:
                yield element("Strong", [words])

    def _file(self, blocks: list[Any], title: str) -> bytes:
        written = self._pandoc.written(blocks, "plain" if self._format == "text" else self._format)
        if self._format == "html":
            return _PAGE.format(title=html.escape(title), entries=written.decode()).encode()
        return _with_hanging_indent(written) if self._format == "docx" else written


def list_item(item: Item) -> dict[str, Any]:
    """The work's CSL item, as pandoc needs it."""
    reference = csl(item)
    # Some styles would print the address beside the DOI that leads to it.
    for name in ("custom", "note", "status", *(["URL"] if item.work.doi else [])):
        reference.pop(name, None)
    for name in (name for role in ROLES for name in reference.get(role, ()) if "given" in name):
        name["given"] = given_names_to_cite(name["given"])
    if item.work.authors_truncated and "author" in reference:
        reference["author"].append({"literal": "others"})  # pandoc prints it as et al.
    if item.is_in_periodical and not item.venue and item.issuer:
        # Styles print no publisher for an article, so nothing would say where it is.
        reference["container-title"] = reference.pop("publisher")
    if item.is_in_periodical and not item.work.article_number:
        reference.pop("number", None)  # it would be printed as the article's number
    return reference


def _names_of(person: set[str], published: PublishedWork, reference: dict[str, Any]) -> Iterator[dict[str, str]]:
    """The names in a CSL item that are this person's. They are told by their links, so a namesake's is not."""
    for role in ROLES if person else ():
        holders = (contributor for contributor in each_once(published.work.contributors) if contributor.role == role)
        for holder, name in zip(holders, reference.get(role, ()), strict=False):
            if not person.isdisjoint((published.iri_of(holder), *published.targets_of(holder))):
                yield name


def _marked(name: dict[str, str]) -> str:
    """Put the mark after a family name. Gives a pattern for that name, with its given names or their initials."""
    part = "family" if "family" in name else "literal"
    *first, last = map(re.escape, name[part].split())
    name[part] += _MARK
    # A style may move the particle, as in `Tester, Ada van`.
    family = f"(?i:{''.join(f'(?:{word} )?' for word in first)}{last}){_MARK}"
    particles = "".join(f"(?: {word})?" for word in first)
    words = re.findall(r"[^\s.-]+", name.get("given", ""))
    if not words:
        return family
    one, *others = (rf"(?:{re.escape(word)}|{re.escape(word[0])})" for word in words)
    given = one + "".join(rf"(?:\.?[ -]?{word})?" for word in others)
    given_after = rf"(?:, {given}\b(?:(?<!\w\w)\.)?| ?{given}){particles}(?!\w)"  # `, A. B.`, `, Ada` or ` AB`
    return rf"(?<!\w){given}\.? {family}|{family}(?:{given_after})?"


def _with_hanging_indent(docx: bytes) -> bytes:
    """pandoc's paragraph style for a bibliography has no indent, so the entries would be hard to tell apart."""
    style = re.compile(rb'(w:styleId="Bibliography"(?:(?!</w:style>).)*)<w:pPr ?/>', re.DOTALL)
    indent = rb'\1<w:pPr><w:spacing w:after="120"/><w:ind w:left="567" w:hanging="567"/></w:pPr>'
    with ZipFile(io.BytesIO(docx)) as before, ZipFile(result := io.BytesIO(), "w") as after:
        for member in before.infolist():
            content = before.read(member)
            after.writestr(member, style.sub(indent, content, 1) if member.filename == "word/styles.xml" else content)
    return result.getvalue()
