"""Regular expressions that repeat a group possessively, which is what keeps the readers linear."""

import re
from typing import AnyStr

_POSSESSIVE_GROUP_END = r"(?<!\\)\)(?=[*+?]\+)"
_KEEPS_FAILED_ROUNDS = bool(re.fullmatch("(?:ab?c)*+", "aca"))


def possessive(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Compile a pattern that has `(…)*+`, `(…)++` or `(…)?+`.

    Before Python 3.11.5, as on Debian 12, such a group keeps the text of a round that failed (CPython's gh-106052).
    A last alternative that never matches makes it give that back.
    """
    if _KEEPS_FAILED_ROUNDS:
        if isinstance(pattern, str):
            pattern = re.sub(_POSSESSIVE_GROUP_END, "|(?!))", pattern)
        else:
            pattern = re.sub(_POSSESSIVE_GROUP_END.encode(), b"|(?!))", pattern)
    return re.compile(pattern, flags)
