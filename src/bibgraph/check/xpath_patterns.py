"""The patterns of SHACL, which are XPath's, in a form that Python's and Rust's regular expressions read alike."""

import re
import sys
from functools import cache

_CLASS = r"\[\^?\]?(?:\\.|(?!-\[)[^\]\\])*(?:-\[(?:\\.|[^\]\\])*\])?\]"
_TOKEN = re.compile(rf"\\[pP]\{{[^}}]*\}}|\\.|{_CLASS}|.", re.DOTALL)
# Each engine has its own idea of these classes, or none. Rust also reads [, &&, ~~ and -- in a class as operators.
_UNPORTABLE_CLASS = re.compile(r"\\[pPiIcCwWsSdD].*|\[.*(?:\\[pPiIcCwWsSdD]|\[|&&|~~|--).*", re.DOTALL)
_NAME_START = r":A-Z_a-zÀ-ÖØ-öø-\u02ff\u0370-\u037d\u037f-\u1fff\u200c\u200d\u2070-\u218f\u2c00-\u2fef\u3001-\ud7ff"
_NAME_START += r"\uf900-\ufdcf\ufdf0-\ufffd\U00010000-\U000effff"
_NAME = _NAME_START + r"\-.0-9·\u0300-\u036f\u203f\u2040"
_XML_CLASSES = {r"\i": f"[{_NAME_START}]", r"\I": f"[^{_NAME_START}]", r"\c": f"[{_NAME}]", r"\C": f"[^{_NAME}]"}
_PYTHON_ONLY = re.compile(r"\((?=\?(?!:|s:))|\\[^\WnrtuUx]|\\[<>]|[*+?}]\+")


def portable(pattern: str, flags: str) -> tuple[str, str]:
    """The same pattern with its classes spelt out, and the flags that it still needs. Raises ValueError."""
    if unknown := set(flags) - set("smixq"):
        raise ValueError(f"{min(unknown)} is not a flag (s, m, i, x, q)")
    if "q" in flags:
        return re.sub(r"[][\\.+*?(){}|^$]", r"\\\g<0>", pattern), "i" if "i" in flags else ""
    tokens = [token for token in _TOKEN.findall(pattern) if not ("x" in flags and token in " \t\r\n")]
    tokens = ["(?s:.)" if token == "." and "s" in flags else token for token in tokens]
    pattern = "".join(_spelt_out(token) if _UNPORTABLE_CLASS.fullmatch(token) else token for token in tokens)
    try:
        re.compile(pattern)
    except (re.error, OverflowError) as error:
        raise ValueError(getattr(error, "msg", error)) from None
    return pattern, "".join(flag for flag in "im" if flag in flags)


def for_python(pattern: str, flags: str) -> str:
    """Python's $ also matches before a last line break."""
    return pattern if "m" in flags else "".join(r"\Z" if t == "$" else t for t in _TOKEN.findall(pattern))


def is_python_only(pattern: str) -> bool:
    """Whether it has a look-around, a back-reference, a word boundary or the like, which Rust lacks or reads apart."""
    tokens = _TOKEN.findall(pattern)
    plain = ("a" if t[0] == "[" or (t[0] == "\\" and not _PYTHON_ONLY.match(t)) else t for t in tokens)
    return bool(_PYTHON_ONLY.search("".join(plain)))


@cache
def _spelt_out(token: str) -> str:
    import regex

    # In the syntax of the regex module, which knows Unicode's categories and blocks.
    special = {**_XML_CLASSES, "-[": "--[", "[": r"\[", "&": r"\&", "~": r"\~", "|": r"\|", "--": r"-\-"}
    written = re.sub(r"\\.|-\[|--(?!\[)|(?<=.)[\[&~|]", lambda found: special.get(found[0], found[0]), token)
    written = re.sub(r"(\\[pP]\{)Is", r"\1In", written)
    if written.startswith("[^") and "--[" in written:
        written = "[" + written.replace("--[", "]--[", 1)
    try:
        runs = regex.findall(f"(?V1){written}+", _all_characters())
    except regex.error:
        raise ValueError(f"{token} is no class of characters that Unicode or XPath defines") from None
    ranges = "".join(rf"\U{ord(run[0]):08x}-\U{ord(run[-1]):08x}" for run in runs)
    return f"[{ranges}]" if ranges else r"[^\U00000000-\U0010ffff]"


@cache
def _all_characters() -> str:
    return "".join(map(chr, (*range(0xD800), *range(0xE000, sys.maxunicode + 1))))
