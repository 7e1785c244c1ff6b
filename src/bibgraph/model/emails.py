"""E-mail addresses in text. Every repeat is bounded, so that a search is linear in the length of the text."""

import re

_MAILBOX = r"(?<![\w.%+'-])[\w.%+'-]{1,64}+"
_LABEL = r"[\w-]{1,63}"

IN_NAMES = re.compile(
    r"(?:\b(?:e-?\s?mails?(?: address(?:es)?)?|electronic address)\s?[:.]?\s{0,2})?(?:mailto:)?"
    rf"(?:\{{[^{{}}@]{{1,200}}\}}|{_MAILBOX}) ?@ ?"
    rf"{_LABEL}+(?:\.{_LABEL}| \. ?[a-z]{{2,63}}\b|\. (?-i:[a-z]{{2,3}})\b){{1,8}}",
    re.IGNORECASE,
)
"""For names and affiliations. It takes "E-mail:" too, and allows stray spaces and `{ann,bo}@example.org`."""

IN_PROSE = re.compile(rf"{_MAILBOX}@(?:{_LABEL}+\.){{1,8}}(?:[a-z]{{2,24}}|[A-Z]{{2,3}})\b")
"""Stricter, since prose has Fe3O4@SiO2.The and the like."""
