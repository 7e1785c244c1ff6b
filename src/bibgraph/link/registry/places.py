"""The countries and regions that an address may name."""

import gettext
from collections.abc import Iterator

from bibgraph.link.registry.words import Wording

_LANGUAGES = ("de", "es", "fr", "it", "nl", "pl", "pt", "ru", "tr")
# Addresses in these countries often end with the state or province.
_FEDERAL = ("US", "CA", "AU", "BR", "IN", "CN", "JP")


def countries(wording: Wording) -> Iterator[tuple[str, str]]:
    """Each name of a country, with its ISO 3166 code."""
    import pycountry  # slow to import, and needed only for indexing

    translations = [gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [code]) for code in _LANGUAGES]
    for country in pycountry.countries:
        short = getattr(country, "common_name", country.name)
        names = {country.name, short, getattr(country, "official_name", short)}
        for name in sorted(names | {translation.gettext(short) for translation in translations}):
            yield name, country.alpha_2
    for code, aliases in wording.countries.items():
        for name in aliases:
            yield name, code


def regions() -> Iterator[tuple[str, str]]:
    """Each state or province, with a code such as US-CA."""
    import pycountry

    for region in pycountry.subdivisions:
        if region.country_code in _FEDERAL:
            yield (region.name.split()[0] if region.country_code == "CN" else region.name), region.code
