"""The HTML of what pages repeat most. A template's macro takes several times as long for each item."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from html import escape

from markupsafe import Markup

from bibgraph.catalogue.lookup import VOID, Listed, PageEntry
from bibgraph.errors import counted
from bibgraph.web.pages.page import ROOT, Cited, Credit, PageLink

_BY_NAME = ' class="by-name" title="Works under this name"'
_METHODS = {
    "authority": "the library’s authority list",
    "collection": "other records in this collection",
    "registry": "the ROR registry",
}


def link(item: PageLink) -> Markup:
    return Markup(_link(item))


def _link(item: PageLink) -> str:
    html = escape(item.text, quote=False)
    if item.href:
        html = f'<a href="{escape(item.href)}"{_BY_NAME if item.is_by_name else ""}>{html}</a>'
    if item.id:
        html = f'<span id="{escape(item.id)}">{html}</span>'
    if item.note:
        html += f" <small>{escape(item.note)}</small>"
    if item.matched:
        html += " → " + ", ".join(map(_link, item.matched))
    if item.method:
        html += f' <small class="matched">matched by {methods([item.method])}</small>'
    return html


def methods(names: Iterable[str]) -> Markup:
    return Markup(escape(" or ".join(_METHODS.get(name, name) for name in names)))


def text(plain: str) -> Markup:
    """For the content of an element, where quotes need no escape. JSON would double in size with them."""
    return Markup(escape(plain, quote=False))


def meta_tags(tags: Iterable[tuple[str, str]]) -> Markup:
    return Markup("\n".join(f'<meta name="{name}" content="{escape(value)}">' for name, value in tags))


def items(links: Iterable[PageLink]) -> Markup:
    return Markup("".join(f"<li>{_link(item)}</li>" for item in links))


def pairs(rows: Iterable[tuple[PageLink, PageLink]]) -> Markup:
    """Names, each with a figure."""
    rendered = (f'<li><span dir="auto">{_link(a)}</span> <span class="quiet">{_link(b)}</span></li>\n' for a, b in rows)
    return Markup(f'<ul class="entries">\n{"".join(rendered)}</ul>')


def facts(rows: Iterable[tuple[str, list[PageLink]]]) -> Markup:
    """The entries of a description list. Of more than six values, all but four are folded away."""
    html = []
    for label, links in rows:
        shown, folded = (links[:4], links[4:]) if len(links) > 6 else (links, [])
        html += [f"<div><dt>{escape(label)}</dt>", *(f'<dd dir="auto">{_link(item)}</dd>' for item in shown)]
        if folded:
            rest = "".join(f'<div dir="auto">{_link(item)}</div>' for item in folded)
            html.append(f"<dd><details><summary>{len(folded):,} more</summary>{rest}</details></dd>")
        html.append("</div>\n")
    return Markup("".join(html))


def names(credits: Iterable[Credit], is_brief: bool = False) -> Markup:
    """`is_brief` is for the rest of a list of thousands. It leaves each ORCID to the person's page."""
    return Markup("".join(_name(credit, is_brief) for credit in credits))


def _name(credit: Credit, is_brief: bool) -> str:
    person = credit.link
    html = escape(person.text, quote=False)
    if person.href:
        matched = f' class="matched" title="Matched by {methods([person.method])}"' if person.method else ""
        html = f'<a href="{escape(person.href)}"{_BY_NAME if person.is_by_name else matched}>{html}</a>'
    if credit.orcid and not is_brief:
        orcid = escape(credit.orcid)
        label = f'aria-label="ORCID {orcid}" title="ORCID {orcid}"'
        html += f'<a class="orcid" href="https://orcid.org/{orcid}" {label}>iD</a>'
    if credit.affiliations:
        word = "" if is_brief else '<span class="unseen">affiliation </span>'
        html += f"<sup>{word}{','.join(map(str, credit.affiliations))}</sup>"
    if credit.is_corresponding:
        html += '<sup class="star" role="img" aria-label="corresponding author" title="Corresponding author">*</sup>'
    return f'<li id="{escape(person.id)}">{html}</li>\n'


def references(cited: Iterable[Cited]) -> Markup:
    return Markup("".join(map(_reference, cited)))


def _reference(cited: Cited) -> str:
    html = _tag(cited.standing) + escape(cited.text, quote=False)
    if cited.link:
        html += f' <span class="here">{_link(cited.link)}</span>' if cited.is_here else f" {_link(cited.link)}"
    elif not cited.text:
        html += '<span class="quiet">The source gives no details.</span>'
    anchor = f' id="{escape(cited.id)}"' if cited.id else ""
    return f'<li{anchor} value="{cited.position}">{html}</li>\n'


def table_rows(rows: Iterable[list[PageLink]], numeric: list[bool]) -> Markup:
    return Markup("".join(f"<tr>{''.join(map(_cell, row, numeric))}</tr>\n" for row in rows))


def _cell(cell: PageLink, is_numeric: bool) -> str:
    style = ' class="n"' if is_numeric else ' class="long"' if len(cell.text) > 40 else ""
    return f"<td{style}>{_link(cell)}</td>"


def entries(listed: Iterable[PageEntry], notes: Mapping[str, str] = {}) -> Markup:
    """`notes` tell namesakes apart, by their pages."""
    return Markup(f'<ul class="entries">\n{"".join(_entry(one, notes.get(one.path)) for one in listed)}</ul>\n')


def _entry(entry: PageEntry, note: str | None) -> str:
    name = f'<a href="{ROOT}{escape(entry.path)}" dir="auto">{escape(entry.name, quote=False)}</a>'
    if details := " · ".join(filter(None, (entry.type if entry.kind == "venue" else "", note))):
        name += f" <small>{escape(details)}</small>"
    return f'<li><span>{name}</span> <span class="quiet">{counted(entry.works, "work")}</span></li>\n'


def works(listed: Iterable[Listed]) -> Markup:
    return Markup(f'<ul class="works">\n{"".join(map(_work, listed))}</ul>')


@lru_cache(maxsize=4096)
def _work(work: Listed) -> str:
    title = f'<a href="{ROOT}{escape(work.page)}" dir="auto">{escape(work.title, quote=False)}</a>'
    people = f"<p>{escape(work.people, quote=False)}</p>\n" if work.people else ""
    about = escape(work.source, quote=False)
    return f'<li>{_tag(work.standing)}{title}\n{people}<p class="quiet">{about}</p></li>\n'


def _tag(standing: str) -> str:
    return standing and f'<strong class="tag {"bad" if standing in VOID else "warn"}">{escape(standing)}</strong> '
