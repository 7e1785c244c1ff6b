"""One record of XML as a tree. Producers get prefixes and namespaces wrong, so elements go by their local names."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.errors import RecordError, shortened
from bibgraph.sources.flat.record import tags
from bibgraph.sources.flat.repository_record import RepositoryRecord
from bibgraph.sources.reading import Reading

# XML forbids them, but they come along when an abstract is pasted from a PDF into a repository.
_CONTROLS = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
    "|&#(?:0*+(?:[1-8]|1[124-9]|2[0-9]|3[01])|x0*+(?i:[1-8bcef]|1[0-9a-f]));"
)

# The attributes that say what an element holds. `identifier[doi]` is tried before `identifier`.
_QUALIFIERS = ("type", "IdType", "EIdType", "IssnType", "access", "point", "unit", "eventType")


def parsed(content: bytes, reading: Reading) -> Element:
    """A record has no DOCTYPE before it, so the parser knows no DTD and no entities but XML's own five."""
    text, controls = _CONTROLS.subn(" ", content.decode(errors="replace"))
    if controls:
        reading.warn("encoding", "", "", "the record has control characters, which XML forbids", "read as spaces")
    builder, depth, elements = TreeBuilder(), 0, 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth, elements
        depth, elements = depth + 1, elements + 1
        if elements > limits.XML_ELEMENTS:
            raise RecordError(f"the record has more elements than the limit of {limits.XML_ELEMENTS:,}")
        if depth > limits.NESTING:
            raise RecordError(f"the record nests deeper than the limit of {limits.NESTING}")
        builder.start(_local(name), {_local(key): value for key, value in attributes.items() if key[:5] != "xmlns"})

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(_local(name))

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, builder.data
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        fault = f"{expat.ErrorString(error.code)} at line {error.lineno}, character {error.offset + 1} of the record"
        raise RecordError(f"not valid XML ({fault}); mend or remove it") from None
    return builder.close()


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def text_of(element: Element | None, path: str = ".") -> str:
    """All the text in the first element at the path, on one line. Empty if there is none."""
    found = None if element is None else element.find(path)
    if found is None:
        return ""
    text = "".join(_strings(found)) if len(found) else found.text or ""
    if len(text) > limits.FIELD_CHARACTERS:
        raise RecordError(f"{shortened(found.tag)}: {limits.FIELD_TOO_LONG}; shorten it")
    return " ".join(text.split())


def texts_of(element: Element, path: str) -> list[str]:
    return [text for found in element.iterfind(path) if (text := text_of(found))]


def _strings(element: Element, in_formula: bool = False) -> Iterator[str]:
    """In MathML, white space is only layout, and an annotation repeats the formula."""
    in_formula = in_formula or element.tag == "math"
    if element.tag == "br":
        yield " "
    yield (element.text or "").strip() if in_formula else element.text or ""
    for child in element:
        if not (in_formula and child.tag.startswith("annotation")):
            yield from _strings(child, in_formula)
        yield "" if in_formula else child.tail or ""


def add_by_path(record: RepositoryRecord, elements: Iterable[Element], above: str = "") -> None:
    """Fill a record by its table of tags.toml, whose keys are paths such as `originInfo/place/placeTerm`.

    What the table does not lead to is counted at the first step of its path that the table lacks.
    """
    known, branches = tags(record.reading.tables, record.source), _branches(record.reading.tables, record.source)
    for element in elements:
        qualifier = next(filter(None, map(element.get, _QUALIFIERS)), None)
        plain = above + element.tag
        paths = [f"{plain}[{qualifier[:40]}]", plain] if qualifier else [plain]
        path = next((path for path in paths if path.lower() in known or path.lower() in branches), plain)
        if path.lower() in branches and len(element):
            add_by_path(record, element, path + "/")
        else:
            record.put(path, text_of(element))


@lru_cache(maxsize=8)
def _branches(tables: Tables, source: str) -> frozenset[str]:
    return frozenset(path[:place] for path in tags(tables, source) for place, sign in enumerate(path) if sign == "/")
