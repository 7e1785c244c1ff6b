"""LaTeX in a BibTeX field, as plain text.

The symbols are pylatexenc's. Its converter is not used: a field is not a document, and it would end a title at a
bare `%`, drop a bare `&`, and put the clock's date for `\\today`.
"""

import re
import unicodedata
from functools import cache

_TOKEN = re.compile(r"\\([A-Za-z]+)\*? *|\\(.)|(---?|``|''|[{}$~^_])|[^\\{}$~^_`'-]+|.", re.DOTALL)
_SPECIAL = re.compile(r"[\\{}$~]|--|``|''")
_DOLLAR = re.compile(r"(?<!\\)\$")
_PRICES = re.compile(r"(?<!\\)\$[0-9][^$\\^_{]*+(?<=[ –-])\$[0-9]")
_ESCAPE = re.compile(
    r"\\(?:url|href|path)\b|\\(textunderscore|textasciitilde|textless|textgreater) ?|\\([_%&#$~])|[{}]"
)
# The American Physical Society writes each accent twice: \ifmmode \acute{n}\else \'{n}\fi{}
_IF_MATHS = re.compile(r"\\ifmmode\b.{0,200}?\\else(?![A-Za-z])\s*(.{0,200}?)\\fi(?![A-Za-z])(?:\{\}|\s*)", re.DOTALL)
_LIGATURES = {"--": "–", "---": "—", "``": "“", "''": "”"}
_ACCENTS = {
    "`": "\u0300",
    "'": "\u0301",
    "^": "\u0302",
    "~": "\u0303",
    "=": "\u0304",
    "u": "\u0306",
    ".": "\u0307",
    '"': "\u0308",
    "r": "\u030a",
    "H": "\u030b",
    "v": "\u030c",
    "d": "\u0323",
    "c": "\u0327",
    "k": "\u0328",
    "b": "\u0331",
    "t": "\u0361",
    "grave": "\u0300",
    "acute": "\u0301",
    "hat": "\u0302",
    "tilde": "\u0303",
    "bar": "\u0304",
    "overline": "\u0305",
    "breve": "\u0306",
    "dot": "\u0307",
    "ddot": "\u0308",
    "check": "\u030c",
    "not": "\u0338",
    "vec": "\u20d7",
    "widehat": "\u0302",
    "widetilde": "\u0303",
}
_OWN_SYMBOLS = {
    **{name: name for name in ("TeX", "LaTeX", "BibTeX", "XeTeX", "%")},
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "textunderscore": "_",
    "textasciicircum": "^",
    "textquotedbl": '"',
    "textbraceleft": "{",
    "textbraceright": "}",
    "slash": "/",
    "hyphen": "-",
    "sqrt": "√",
    "-": "",
    "/": "",
    "@": "",
    "S": "§",
    "P": "¶",
    "dh": "ð",
    "DH": "Ð",
    "th": "þ",
    "TH": "Þ",
    "pounds": "£",
    # AASTeX's, which NASA ADS writes.
    "sun": "☉",
    "earth": "⊕",
    "degr": "°",
    "arcmin": "′",
    "arcsec": "″",
    "micron": "μm",
    "la": "≲",
    "ga": "≳",
}
_STYLE = re.compile(
    r"(?:text|math)(?:rm|it|bf|sf|tt|sc|sl|up|normal|cal|bb|frak|scr)|rm|it|bf|sf|tt|sc|sl|em|cal|emph|text|[mh]box"
    r"|(?:it|sc|sl|up)shape|bfseries|(?:rm|sf|tt)family|text(?:sub|super)script|mkbib\w+|left|right|relax|protect"
    r"|ensuremath|url|underline|bm|boldsymbol|operatorname|small|large|normalfont|nocase|NoCaseChange|xspace|ce"
)
_FIRST_ARGUMENT_HIDDEN = frozenset(
    {"noopsort", "href", "hspace", "vspace", "textcolor", "foreignlanguage", "label", "vphantom"}
)
_QUOTING = frozenset({"enquote", "mkbibquote"})
_ARGUMENT = re.compile(r"\{[^{}]*+\}|\\[{}]")


@cache
def _symbols() -> dict[str, str]:
    from pylatexenc.latex2text import get_default_latex_context_db

    found = {spec.macroname: spec.simplify_repl for spec in get_default_latex_context_db().iter_macro_specs()}
    plain = {name: text for name, text in found.items() if isinstance(text, str) and not re.search("%|<.+>", text)}
    return {name: text for name, text in plain.items() if name != "today"} | _OWN_SYMBOLS


def verbatim(text: str) -> str:
    """A DOI or an address, without the braces and escapes that exporters add."""
    named = {"textunderscore": "_", "textasciitilde": "~", "textless": "<", "textgreater": ">"}
    return _ESCAPE.sub(
        lambda match: named.get(match[1]) or match[2] or "", text.replace("$<$", "<").replace("$>$", ">")
    )


def without_conditionals(text: str) -> str:
    """Of `\\ifmmode … \\else … \\fi`, the branch for ordinary text."""
    return _IF_MATHS.sub(r"{\1}", text) if "\\ifmmode" in text else text


def without_leftovers(text: str) -> str:
    """Reference managers that do not know `\\ifmmode` leave it in the text, and export it in every format."""
    return _IF_MATHS.sub(lambda match: latex_text(match[1], set()), text) if "\\ifmmode" in text else text


def latex_text(text: str, unknown: set[str]) -> str:
    """The text. Commands that are not known are added to `unknown`; their arguments, or else their names, stay."""
    if not _SPECIAL.search(text):
        return text
    has_maths = len(_DOLLAR.findall(text)) % 2 == 0 and not _PRICES.search(text)
    out: list[str] = []
    closers: list[str] = []  # what each open brace writes when it closes
    accent = pending = ""
    in_maths, position = False, 0
    while token := _TOKEN.match(text, position):
        position, command, mark, piece = token.end(), token[1] or token[2], token[3], token[0]
        if command in _ACCENTS:
            if text.startswith("{}", position) or text[position : position + 1] in ("}", ""):
                piece = command
                unknown.update([command] if command.isalpha() else [])
            else:
                accent = _ACCENTS[command] + accent[:3]
                continue
        elif command in ("(", ")"):
            in_maths, piece = command == "(", ""
        elif command in _FIRST_ARGUMENT_HIDDEN:
            hidden = _ARGUMENT.match(text, position)
            position, piece = hidden.end() if hidden else position, ""
        elif command in _QUOTING:
            pending, piece = "”", "“"
        elif command == "frac":
            pending, piece = "/", ""
        elif command:
            piece = _command(command, text.startswith("{", position), unknown)
            # TeX eats the space after a command, which would join a word such as LaTeX to the next.
            piece += " " if token[0].endswith(" ") and token[1] and piece.isascii() and len(piece) > 1 else ""
        elif mark == "{":
            closers.append(pending)
            pending = piece = ""
        elif mark == "}":
            piece = closers.pop() if closers else ""
        elif mark == "$" and has_maths:
            in_maths, piece = not in_maths, ""
        elif mark in ("^", "_") and (in_maths or text.startswith("{", position)):
            piece = ""
        elif mark == "~" and text[token.start() - 1 : token.start()].strip(" ("):
            piece = " "  # after a space or bracket it means "about"
        elif mark and not in_maths:
            piece = _LIGATURES.get(mark, mark)
        if accent and (piece := piece.lstrip()):
            piece, accent = {"ı": "i", "ȷ": "j"}.get(piece[0], piece[0]) + accent + piece[1:], ""
        out.append(piece)
    # A raised ring means degrees.
    return unicodedata.normalize(
        "NFC", "".join(out).replace("∘", "°") if re.search(r"\^\{?\\circ", text) else "".join(out)
    )


def _command(name: str, has_argument: bool, unknown: set[str]) -> str:
    if name in "&$#_{}":
        return name
    if _STYLE.fullmatch(name):
        return ""
    if name in _symbols():
        return _symbols()[name]
    if not name.isalpha():
        return name
    unknown.add(name)
    return "" if has_argument else name
