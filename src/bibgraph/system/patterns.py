"""Regular expressions that are compiled late, and those that repeat a group possessively to keep the readers linear."""

import re
from typing import Any, AnyStr, cast

_POSSESSIVE_GROUP_END = r"(?<!\\)\)(?=[*+?]\+)"
_KEEPS_FAILED_ROUNDS = bool(re.fullmatch("(?:ab?c)*+", "aca"))


class _Lazy:
    def __init__(self, pattern: Any, flags: int) -> None:
        self._given = pattern, flags

    def __getattr__(self, name: str) -> object:
        setattr(self, name, found := getattr(re.compile(*self._given), name))
        return found


def lazy(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Compiled when one of its methods is first used. For modules that every command imports and few have need of."""
    return cast("re.Pattern[AnyStr]", _Lazy(pattern, flags))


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
