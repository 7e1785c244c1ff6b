"""The library's own face: the table [appearance] of the project file, checked and made into the site's files."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit, urlunsplit

from bibgraph.config.project import PROJECT_FILE, Appearance
from bibgraph.errors import InputError, shortened

ABOUT = "about/"
STYLESHEET = "static/own.css"
IMAGE_TYPES = {
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}

_COLOUR = re.compile(r"#?([0-9a-f]{6}|[0-9a-f]{3})", re.IGNORECASE)
_MAIL_ADDRESS = re.compile(r"(?:mailto:)?([^\s@<>\":]+@[\w-]+(?:\.[\w-]+)+)")
_WEB_ADDRESS = re.compile(r"https?://[\w-][^\s<>\"\[\]]*", re.IGNORECASE)

Colour = tuple[int, ...]  # red, green and blue, from 0 to 255

# The colours of site.css that an accent must work with.
_USUAL_ACCENT = "#0f5f68"
_HARDEST_LIGHT_GROUND, _HARDEST_DARK_GROUND = (0xF4, 0xF1, 0xEA), (0x3B, 0x34, 0x13)
# WCAG's level AA asks for 4.5 in text and 3 in graphics. This is a little more, for the other grounds.
_TEXT_CONTRAST, _BAR_CONTRAST = 4.6, 3.1


@dataclass(frozen=True)
class Face:
    """What pages and hosts need. It holds the files' contents, so a running server does not depend on them."""

    logo: str = ""  # its path on the site
    homepage: str = ""
    contact: str = ""  # a web address, or a mailto: one
    has_about: bool = False
    has_stylesheet: bool = False
    about: str = ""  # as HTML
    files: Mapping[str, bytes] = field(default_factory=dict)  # by path; some replace those of static/

    def for_any_page(self) -> "Face":
        return Face(self.logo, self.homepage, self.contact, self.has_about, self.has_stylesheet)

    def report_link(self, title: str, address: str) -> str:
        """To the contact, naming a work by its title and the address of its page."""
        title = shortened(title, 150)
        if self.contact.startswith("mailto:"):
            mail = {
                "subject": f"Error in the record of {title}",
                "body": f"{title}\r\n{address}\r\n\r\nWhat is wrong: ",
            }
            return f"{self.contact}?{urlencode(mail, quote_via=quote)}"
        form = urlsplit(self.contact)
        query = "&".join(filter(None, (form.query, urlencode({"work": address, "title": title}))))
        return urlunsplit(form._replace(query=query))


PLAIN_FACE = Face()


def face_of(given: Appearance) -> Face:
    own_files, logo = {}, ""
    if given.logo:
        if (suffix := Path(given.logo).suffix.lower()) not in IMAGE_TYPES:
            raise _bad("logo", given.logo, f"is not an image for the web; give one of {', '.join(IMAGE_TYPES)}")
        logo = f"static/logo{suffix}"
        own_files[logo] = _read("logo", given.logo)
    if given.stylesheet:
        own_files[STYLESHEET] = _read("stylesheet", given.stylesheet)
    if given.accent:
        own_files |= _in_accent(_colour(given.accent))
    if given.homepage and not _WEB_ADDRESS.fullmatch(given.homepage):
        raise _bad("homepage", given.homepage, "is not a web address; begin it with https://")
    return Face(
        logo=logo,
        homepage=given.homepage or "",
        contact=_contact(given.contact) if given.contact else "",
        has_about=bool(given.about),
        has_stylesheet=bool(given.stylesheet),
        about=_about(given.about) if given.about else "",
        files=own_files,
    )


def _bad(key: str, value: str, fault: str) -> InputError:
    return InputError(f"{PROJECT_FILE}: [appearance] {key}: {shortened(value)} {fault}")


def _read(key: str, path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise _bad(
            key, path, f"cannot be read: {error.strerror}; give a file's path from the project's folder"
        ) from None


def _contact(text: str) -> str:
    if _WEB_ADDRESS.fullmatch(text):
        return text
    if found := _MAIL_ADDRESS.fullmatch(text.strip()):
        return "mailto:" + quote(found[1], safe="@+")
    raise _bad("contact", text, "is neither an e-mail address nor a web address that begins with https://")


def _about(path: str) -> str:
    """From Markdown. HTML in it stays text, and it has no images, since no page may ask another host for anything."""
    from markdown_it import MarkdownIt

    if Path(path).suffix.lower() in (".html", ".htm", ".docx", ".pdf", ".rtf"):
        raise _bad("about", path, "is not a text file; give plain text or Markdown")
    try:
        text = _read("about", path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise _bad("about", path, "is not UTF-8 text; save it as that") from None
    html: str = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image").render(text)
    return html if html.startswith("<h1>") else f"<h1>About</h1>\n{html}"


def _colour(text: str) -> Colour:
    if not (found := _COLOUR.fullmatch(text.strip())):
        raise _bad("accent", text, 'is not a colour; give six hexadecimal digits, as in "#8a1538"')
    return tuple(bytes.fromhex(found[1] if len(found[1]) == 6 else "".join(2 * digit for digit in found[1])))


def _in_accent(accent: Colour) -> dict[str, bytes]:
    """The style sheet and the icon. The line above each page has the accent as given, and text a shade of it."""
    light, dark = (
        f"--accent: {_shade(accent, ground, _TEXT_CONTRAST)}; --bar: {_shade(accent, ground, _BAR_CONTRAST)};"
        for ground in (_HARDEST_LIGHT_GROUND, _HARDEST_DARK_GROUND)
    )
    rules = (
        f"\n:root {{ --brand: #{bytes(accent).hex()}; {light} }}\n"
        f"@media (prefers-color-scheme: dark) {{ :root {{ {dark} }} }}\n"
    )
    static = files("bibgraph.web").joinpath("static")
    icon = static.joinpath("icon.svg").read_text("utf-8")
    return {
        "static/site.css": static.joinpath("site.css").read_bytes() + rules.encode(),
        "static/icon.svg": icon.replace(_USUAL_ACCENT, _shade(accent, _HARDEST_LIGHT_GROUND, _BAR_CONTRAST)).encode(),
    }


def _shade(colour: Colour, ground: Colour, contrast: float) -> str:
    """The colour, mixed with as little black or white as it needs to stand out from the ground."""
    end = 0 if _luminance(ground) > 0.5 else 255
    shades = ([round(part + (end - part) * percent / 100) for part in colour] for percent in range(101))
    return "#" + bytes(next(shade for shade in shades if _contrast(shade, ground) >= contrast)).hex()


def _contrast(one: Iterable[int], other: Iterable[int]) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: Iterable[int]) -> float:
    """As WCAG 2 defines it."""
    parts = (part / 255 for part in colour)
    red, green, blue = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
