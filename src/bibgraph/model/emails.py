"""E-mail addresses in text. Every repeat is bounded, so that a search is linear in the length of the text."""

import re

from bibgraph.system.patterns import lazy

_START = r"(?<![\w.%+'-])"
_MAILBOX = rf"{_START}[\w.%+'-]{{1,64}}+"
_LABEL = r"[\w-]{1,63}"
_LEAD_IN = r"\b(?:e-?\s?mails?(?: address(?:es)?)?|electronic address|courriel|correo(?: electrónico)?)\s?[:.]?\s{0,2}"
_AT = r" ?(?:[(\[{<] ?(?:at|ät|@|arroba|arobase|chez) ?[)\]}>]|＠) ?"
_DOT = r"(?: ?[(\[{<] ?(?:dot|\.|punkt|punto|ponto|point) ?[)\]}>] ?|[ _-]dot[ _-])"
_SPELT_MAILBOX = rf"{_START}[\w.%+'-]{{1,64}}(?:{_DOT}[\w+'-]{{1,64}}){{0,3}}"
_SPELT_DOMAIN = rf"(?:{_LABEL}(?:\.|{_DOT})){{1,8}}[a-z]{{2,24}}\b"
# "Emission at quantum dot in silicon" and "available at example.org" are no addresses.
_SPELT_ENDING = r"(?:com|org|edu|net|gov|(?!a[nst]|b[ey]|i[fnst]|o[fnr]|to|we)[a-z]{2})\b"
_DOTTED_MAILBOX = rf"{_START}(?-i:[a-z]{{1,30}}[._][a-z]{{3,30}}[0-9]{{0,4}})"
_DISGUISED = (
    rf"{_SPELT_MAILBOX}(?:{_AT}|_at_|-at-|(?-i:(?<=[a-z0-9]) AT )){_SPELT_DOMAIN}"
    rf"|{_SPELT_MAILBOX}(?: at | ?@ ?)(?!quantum)(?:{_LABEL}(?:\.|{_DOT})){{0,4}}{_LABEL}{_DOT}{_SPELT_ENDING}"
    rf"|(?:{_LEAD_IN}{_SPELT_MAILBOX}|{_DOTTED_MAILBOX}) at (?!www\.){_SPELT_DOMAIN}(?!/)"
)

IN_NAMES = (
    rf"(?i)(?:{_LEAD_IN})?(?:mailto:)?(?:{_DISGUISED}|(?:\{{[^{{}}@]{{1,200}}\}}|{_MAILBOX}) ?@ ?"
    rf"{_LABEL}+(?:\.{_LABEL}| \. ?[a-z]{{2,63}}\b|\. (?-i:[a-z]{{2,3}})\b){{1,8}})"
)
"""For names and affiliations. It takes "E-mail:" too, and allows stray spaces and `{ann,bo}@example.org`."""

_IN_PROSE = (
    rf"(?:mailto:)?(?:\{{[^{{}}@]{{1,200}}\}}|{_MAILBOX})(?:@|%40| ?@ (?=[a-z])| @(?=[a-z.]+\.(?:org|edu)\b))"
    rf"(?:{_LABEL}+\.){{1,8}}(?:[a-z]{{2,24}}|COM|ORG|EDU|NET|GOV|(?<![0-9a-z]\.)[A-Z]{{2}}|Com|Org|Edu)\b|(?i:{_DISGUISED})"
)
"""Stricter, since prose has Fe3O4@SiO2.The and the like."""

# Each of these begins with fixed letters, which makes it many times as quick as a search for the address itself.
_SPELT_AT = lazy(rb"at(?: ?[)\]}>]|(?<=[ _-]at)[ _-][\w-]{1,63}(?:\.[a-z]| ?[(\[{<] ?[d.p]|[ _-]dot[ _-]))")
_FOREIGN_AT = lazy(r"\( ?(?:ät|arroba|arobase|chez)".encode())
_LOWER_WITH_ROUND_BRACKETS = bytes(range(256)).lower().replace(b"[", b"(")
_FULL_WIDTH_AT = "＠".encode()


def may_be_in(text: str | bytes) -> bool:
    """A quick test that nearly every text fails."""
    lowered = (text.encode(errors="replace") if isinstance(text, str) else text).translate(_LOWER_WITH_ROUND_BRACKETS)
    if b"@" in lowered or (b"%" in lowered and b"%40" in lowered) or (b"\xef" in lowered and _FULL_WIDTH_AT in lowered):
        return True
    return bool(_SPELT_AT.search(lowered) or _FOREIGN_AT.search(lowered))


def is_in(text: str) -> bool:
    return may_be_in(text) and bool(re.search(_IN_PROSE, text))


def removed_from(text: str) -> str:
    return re.sub(_IN_PROSE, "", text) if may_be_in(text) else text
