"""Reading anybody's RDF, without ever fetching a context, an import or an entity."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from pyoxigraph import BlankNode, Quad, RdfFormat, Triple, parse

from bibgraph import limits
from bibgraph.errors import InputError, shortened
from bibgraph.system.patterns import possessive
from bibgraph.system.streams import as_utf8, chunks_of, decompressed

EXTENSIONS = {
    ".ttl": RdfFormat.TURTLE,
    ".shacl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".n3": RdfFormat.N3,
    ".jsonld": RdfFormat.JSON_LD,
    ".rdf": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
}
_XML = re.compile(rb"\s*<(?:\?xml|!DOCTYPE|!--|[\w.-]+:RDF\s|[\w:.-]+\s+xmlns)")
_JSON = re.compile(rb'\s*(?:\[\s*)?\{\s*"')
_ENTITY = re.compile(rb"<!ENTITY\s([^>]{0,1001})")
_JSON_TOKEN = possessive(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"|([{\[])|([}\]])', re.DOTALL)
_XML_TOKEN = re.compile(rb"<[^<>/!?][^<>]*+(?<=/)>|(<)[^/!?]|(</)")
_TURTLE_TOKEN = possessive(rb'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"|(<<)|(>>)')


def rdf_files(path: Path) -> list[Path]:
    """The file itself, or the RDF files in a folder."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    visible = (file for file in path.rglob("*") if not any(part[0] == "." for part in file.relative_to(path).parts))
    found = sorted(file for file in visible if _extension(file) in EXTENSIONS and file.is_file())
    if not found:
        raise InputError(f"{path}: no RDF files here ({', '.join(EXTENSIONS)})")
    return found


def read_triples(path: Path, label: str) -> Iterator[Triple]:
    """The triples of all the file's graphs. Blank nodes are numbered in order, after a label that keeps files apart."""
    numbers: dict[BlankNode, BlankNode] = {}

    def renamed(node: BlankNode) -> BlankNode:
        return numbers.setdefault(node, BlankNode(f"{label}n{len(numbers)}"))

    try:
        for subject, predicate, value, _ in _quads(path):
            if isinstance(value, Triple) or isinstance(subject, Triple):
                raise InputError("it has RDF 1.2 triple terms, which SHACL 1.0 cannot check")
            yield Triple(
                renamed(subject) if isinstance(subject, BlankNode) else subject,
                predicate,
                renamed(value) if isinstance(value, BlankNode) else value,
            )
    except SyntaxError as error:
        advice = (
            "; bibgraph fetches nothing, so put the context in the file"
            if re.search("LoadDocument|remote context", str(error))
            else ""
        )
        raise InputError(f"{path}: cannot be read as RDF: {shortened(error.msg, 300)}{advice}") from None
    except (InputError, TypeError, ValueError, MemoryError) as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None


def _quads(path: Path) -> Iterator[Quad]:
    with path.open("rb") as stream:
        content = b"".join(as_utf8(decompressed(chunks_of(stream))))
    if _XML.match(content):
        format, tokens = RdfFormat.RDF_XML, _XML_TOKEN
        # Entities commonly abbreviate namespaces. One that is external, long or nested does not, and is unsafe.
        if any(
            b"&" in entity or len(entity) > 1000 or re.search(rb"\s(SYSTEM|PUBLIC)\s", entity)
            for entity in _ENTITY.findall(content)
        ):
            raise InputError(
                "it declares an XML entity that is external, nested or very long, which bibgraph does not expand"
            )
    elif _JSON.match(content):
        format, tokens = RdfFormat.JSON_LD, _JSON_TOKEN
    else:
        # TriG includes Turtle and N-Triples.
        named = EXTENSIONS.get(_extension(path))
        format, tokens = named if named in (RdfFormat.N_QUADS, RdfFormat.N3) else RdfFormat.TRIG, _TURTLE_TOKEN
    if tokens is not _TURTLE_TOKEN or b"<<" in content:
        _refuse_deep_nesting(content, tokens)
    return parse(content, format or RdfFormat.TRIG, base_iri="file:///" + quote(path.name, errors="replace"))


def _refuse_deep_nesting(content: bytes, tokens: re.Pattern[bytes]) -> None:
    depth = 0
    for token in tokens.finditer(content):
        depth += 1 if token[1] else -1 if token[2] else 0
        if depth > limits.NESTING:
            raise InputError(f"it nests deeper than the limit of {limits.NESTING}")


def _extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
