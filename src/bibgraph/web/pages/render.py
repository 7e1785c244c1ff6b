"""A page as HTML."""

from collections.abc import Callable
from functools import lru_cache
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from bibgraph.bibliography.formats import date_in_words
from bibgraph.catalogue.lookup import PER_PAGE
from bibgraph.web.pages import markup
from bibgraph.web.pages.appearance import ABOUT
from bibgraph.web.pages.contents import FIXED_PAGES, QUALITY
from bibgraph.web.pages.lists import DIRECTORIES
from bibgraph.web.pages.page import (
    ROOT,
    Edition,
    Page,
    Signpost,
    in_words,
    numbered,
    outside,
    way_up,
    web_link,
)
from bibgraph.web.pages.staff_and_units import STAFF, UNITS

MOST_EMBEDDED = 200_000
"""The bytes of JSON-LD in a page's head. The file beside the page has all of it."""

_DESCRIBED_BY = (
    Signpost("describedby", "index.ttl", "text/turtle"),
    Signpost("describedby", "index.jsonld", "application/ld+json"),
)


def as_html(page: Page, edition: Edition, root: str | None = None) -> bytes:
    """`root` leads to the site's top."""
    linked_data = _embedded(page.description.json_ld) if page.description else b""
    # In JSON a `<` can only be inside a string, where its escape means the same and cannot end the script element.
    script = Markup(linked_data.decode().replace("<", "\\u003c"))
    template = site_templates().get_template(f"{page.template}.html")
    text = template.render(page.values, page=page, edition=edition, script=script, signposts=all_signposts(page))
    return text.replace(ROOT, root or way_up(page.path)).encode()


def _embedded(linked_data: bytes) -> bytes:
    """As many of its first nodes as fit. Each has a line of its own."""
    if len(linked_data) <= MOST_EMBEDDED:
        return linked_data
    start = linked_data[:MOST_EMBEDDED].rpartition(b",\n")[0]
    return start + b"\n]}\n" if b'"@graph"' in start else b""


def all_signposts(page: Page) -> list[Signpost]:
    return [*(_DESCRIBED_BY if page.description else ()), *page.signposts]


class _Templates(PackageLoader):
    """Puts ROOT into the templates' text, so that no page has to look it up and escape it."""

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Callable[[], bool] | None]:
        source, name, is_current = super().get_source(environment, template)
        return source.replace("{{ root }}", ROOT), name, is_current


@lru_cache(maxsize=1)
def site_templates() -> Environment:
    environment = Environment(
        loader=_Templates("bibgraph.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False
    )
    environment.globals |= {"root": ROOT, "directories": DIRECTORIES, "per_page": PER_PAGE, "numbered": numbered}
    environment.globals |= {"markup": markup, "navigation": _navigation, "staff_path": STAFF, "units_path": UNITS}
    environment.filters |= {
        "date": _date,
        "link": markup.link,
        "number": "{:,}".format,
        "size": _size,
        "words": in_words,
        "outside": outside,
        "web_link": web_link,
        "parameters": urlencode,
    }
    return environment


@lru_cache(maxsize=64)
def _navigation(current: str, is_served: bool, has_about: bool) -> Markup:
    labels = {path: page.menu_label for path, page in FIXED_PAGES.items() if page.menu_label}
    labels |= {QUALITY: "Quality", **({"sparql": "SPARQL"} if is_served else {})}
    labels |= {ABOUT: "About"} if has_about else {}
    mark = ' aria-current="page"'
    return Markup("".join(f'<a href="{ROOT}{to}"{mark * (to == current)}>{label}</a>' for to, label in labels.items()))


@lru_cache(maxsize=4096)
def _date(value: str) -> Markup:
    return Markup('<time datetime="{}">{}</time>').format(value, date_in_words(value))


def _size(size: int) -> str:
    unit, name = next(pair for pair in ((10**9, "GB"), (10**6, "MB"), (0, "kB")) if size >= pair[0])
    return f"{size / (unit or 1000):,.1f} {name}"
