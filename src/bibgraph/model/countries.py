"""Countries by their ISO 3166 codes."""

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
