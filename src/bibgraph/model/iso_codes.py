"""Countries by their ISO 3166 codes, and languages by their BCP 47 tags."""

import re
from functools import lru_cache


@lru_cache(maxsize=512)
def country_name(code: str) -> str:
    """The name in everyday use. A code that ISO does not have stays as it is."""
    import pycountry

    found = pycountry.countries.get(alpha_2=code)
    return str(getattr(found, "common_name", None) or getattr(found, "name", code))


def country_code(text: str) -> str | None:
    """From a code in either case, or from a country's name in English."""
    if len(text) == 2 and text.isascii() and text.isalpha():
        return {"UK": "GB"}.get(text.upper(), text.upper())
    import pycountry

    try:
        return str(pycountry.countries.lookup(text).alpha_2)
    except LookupError:
        return None


_TAG = re.compile(r"([a-z]{2,3})((?:-[a-z0-9]{2,8}){0,4})")
_OTHER_NAMES = {"Greek": "el", "中文": "zh", "英文": "en", "日本語": "ja", "한국어": "ko"}


@lru_cache(maxsize=1024)
def language_tag(value: str) -> str | None:
    """`en`, `ger`, `en_us` or `German` as a tag; None for anything that names no language."""
    value = value.strip()
    match = _TAG.fullmatch(value.lower().replace("_", "-"))
    if not match:
        return _shortest_code(value.title())
    code = match[1] if len(match[1]) == 2 else _shortest_code(match[1])
    subtags = [
        part.upper() if len(part) == 2 else part.title() if len(part) == 4 else part for part in match[2].split("-")
    ]
    return code + "-".join(subtags) if code else None


@lru_cache(maxsize=256)
def language_name(tag: str) -> str:
    """`German` for `de`, and `Portuguese (BR)` for `pt-BR`. A code that ISO does not have stays as it is."""
    from iso639 import Lang
    from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue

    code, _, subtags = tag.partition("-")
    try:
        name = str(Lang(code).name)
    except (InvalidLanguageValue, DeprecatedLanguageValue):
        return tag
    return f"{name} ({subtags})" if subtags else name


def _shortest_code(value: str) -> str | None:
    # Imported here because its tables take a while to load, and most sources already give two letters.
    from iso639 import Lang
    from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue

    try:
        language = Lang(_OTHER_NAMES.get(value, value))
    except (InvalidLanguageValue, DeprecatedLanguageValue):
        return None
    return str(language.pt1 or language.pt3 or language.pt5)
