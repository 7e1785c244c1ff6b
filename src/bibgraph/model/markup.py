"""HTML, JATS and MathML in titles and abstracts, turned into plain text.

Publishers deposit fragments, not documents, mixed with text such as `x<y and z>1`. An HTML parser would eat that,
so a tag counts only if it is well formed and also has a known name, a namespace or a partner.
"""

import re
from html import unescape

from bibgraph.system.patterns import possessive

_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_TAG = possessive(
    r"""<(/?)([A-Za-z][\w.-]*+(?::[A-Za-z][\w.-]*+)?+)"""
    r"""(?:\s++[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))*+\s*+(/?)>"""
)
_WRAPPER = re.compile(r"<!\[CDATA\[|\]\]>|<!--[^<>]{0,1000}-->|<\?[A-Za-z][^<>]{0,1000}\?>")
_BLOCKS = frozenset(
    {"p", "br", "div", "sec", "title", "li", "ul", "ol", "list-item", "tr", "td", "h1", "h2", "h3", "h4", "break"}
)
_INLINE = frozenset({"i", "b", "em", "strong", "sub", "sup", "inf", "scp", "sc", "italic", "bold", "span", "ext-link"})


def strip_markup(text: str) -> str:
    # Text that passed through several systems can be escaped more than once.
    for _ in range(3):
        plain = _ENTITY.sub(_character, text) if "&" in text else text
        if plain == text:
            break
        text = plain
    if "<" not in text:
        return text
    if "<!" in text or "<?" in text:
        text = _WRAPPER.sub("", text)
    return _without_tags(text)


def _character(entity: re.Match[str]) -> str:
    plain = unescape(entity[0])
    # unescape also reads the start of an unknown name, as the &not of &notation;
    return entity[0] if len(plain) > 2 else plain


def _without_tags(text: str) -> str:
    tags = list(_TAG.finditer(text))
    closed = {tag[2].lower() for tag in tags if tag[1]}
    # A formula in MathML often carries its TeX source too, which would double it.
    doubles = (
        {"annotation", "annotation-xml", "tex-math"}
        if any(n.endswith("math") and "tex" not in n for n in closed)
        else set()
    )
    out: list[str] = []
    formula: list[str] | None = None
    skipping, attached, position = "", False, 0
    for tag in tags:
        full_name = tag[2].lower()
        name = full_name.rpartition(":")[2]
        if not (tag[3] or full_name in closed or name != full_name or name in _BLOCKS or name in _INLINE):
            continue
        between, position = text[position : tag.start()], tag.end()
        if skipping:
            skipping = "" if tag[1] and name == skipping else skipping
            continue
        if formula is None:
            out.append(between)
        elif between.strip():
            formula.append(between)
        if name in doubles and full_name in closed and not tag[1] and not tag[3]:
            skipping = name
        elif name == "math" and not tag[1] and not tag[3] and formula is None:
            formula, attached = [], False
        elif name == "math" and tag[1] and formula is not None:
            before = next((part for part in reversed(out[-8:]) if part), "")
            out.append(_spaced("".join(formula), before, text[position : position + 2], attached))
            formula = None
        elif formula == [] and name in ("mrow", "mi") and (tag[1] or tag[3]):
            attached = True  # a script on an empty base belongs to the text before it, as in Mn₂
        elif name in _BLOCKS and formula is None:
            out.append(" ")
    return "".join([*out, *(formula or ()), text[position:]])


def _spaced(formula: str, before: str, after: str, attached: bool) -> str:
    """Some publishers drop the spaces round a formula."""
    if attached or not formula:
        return formula
    left = " " if before[-1:].isalpha() and formula[0].isalnum() else ""
    right = " " if after.isalpha() and after.islower() and after != "th" else ""
    return left + formula + right
