"""The details that questions seldom ask for, such as a reference's volume or a work's pages: half of all triples.

The query store is loaded without them until a query could match one.
"""

import re
from collections.abc import Iterator

from bibgraph.rdf.namespaces import RDF
from bibgraph.rdf.sparql_tokens import Token, tokens

_PROPERTIES = """
    bg:key bg:assertedBy bg:citedAuthor bg:citedContainer bg:citedYear bg:citedVolume bg:citedIssue bg:citedPage
    schema:citation schema:familyName schema:givenName bg:orcidAuthenticated
    prism:publicationDate schema:datePublished fabio:hasPublicationYear frbr:partOf schema:isPartOf frbr:embodiment
    prism:pageRange prism:startingPage prism:endingPage schema:pageStart schema:pageEnd
    schema:encoding schema:encodingFormat schema:contentUrl bg:contentVersion bg:intendedApplication
    bg:licenseTerm bg:startDate bg:crossrefMember bg:sha256 bg:sourceType schema:variableMeasured
""".split()  # noqa: SIM905
_CLASSES = """
    biro:BibliographicReference schema:CreativeWork pro:RoleInTime schema:ListItem schema:MediaObject bg:LicenseTerm
    fabio:PrintObject fabio:DigitalManifestation schema:Observation bg:SourceRecord prov:Entity
""".split()  # noqa: SIM905

_PROPERTY_LINES = re.compile(rf" ;\n    (?:{'|'.join(_PROPERTIES)}) (?:.*,\n)*.*(?= [;.]\n)".encode())
# Only a work's own parts lose their classes. A part of which nothing else is left goes altogether.
_ONLY_THESE_CLASSES = rf" a (?:(?:{'|'.join(_CLASSES)}),? )+"
_CLASS_LINE = re.compile(rf"\n(?:(w:\S+){_ONLY_THESE_CLASSES};|w:\S+{_ONLY_THESE_CLASSES}\.)".encode())
_LOCAL_NAMES = "|".join(name.partition(":")[2] for name in (*_PROPERTIES, *_CLASSES))
_IRI_OF_DETAIL = re.compile(rf"\b(?:{_LOCAL_NAMES})$|\\")
_NOTHING = Token("space", "")


def without_details(turtle: bytes) -> bytes:
    """For blocks of a publication that is as it was built."""
    return _CLASS_LINE.sub(rb"\n\1", _PROPERTY_LINES.sub(b"", turtle))


def may_match_details(query: str) -> bool:
    """Whether the query names a detail, or asks for any property or any class. In doubt, it does."""
    found = list(_with_full_iris(query))
    is_in_list = False  # of the variables after SELECT, VALUES, GROUP BY or ORDER BY
    for before, token, after, later in zip(
        [_NOTHING, *found], found, [*found[1:], _NOTHING], [*found[2:], _NOTHING, _NOTHING], strict=False
    ):
        word = token.text.upper() if token.kind == "word" else ""
        is_in_list = word in ("SELECT", "VALUES", "BY") or (is_in_list and token.text not in ("{", "}"))
        follows_subject = before.kind in ("variable", "iri") or before.text in (";", "[", "]")
        precedes_object = after.kind in ("variable", "iri", "string") or after.text in ("[", "_")
        if (
            "DESCRIBE" in word
            or token.text == "\\"
            or (token.kind == "iri" and _IRI_OF_DETAIL.search(token.text))
            or (token.kind == "variable" and follows_subject and precedes_object and not is_in_list)
            or (token.text in ("a", RDF + "type") and (after.kind != "iri" or later.text == "," or before.text == "^"))
            or (token.text == "!" and (after.kind == "iri" or after.text in ("a", "^", "(")))
        ):
            return True
    return False


def _with_full_iris(query: str) -> Iterator[Token]:
    """Without spaces. A prefixed name is given as an IRI, and an IRI without its brackets."""
    namespaces: dict[str, str] = {}
    recent = [_NOTHING, _NOTHING]
    for token in tokens(query):
        if token.kind == "iri":
            if recent[0].text.upper() == "PREFIX":
                namespaces[recent[1].text[:-1]] = token.text[1:-1]
            yield Token("iri", token.text[1:-1])
        elif token.kind == "name":
            prefix, _, local = token.text.partition(":")
            yield Token("iri", namespaces.get(prefix, "") + local)
        elif token.kind == "space":
            continue
        else:
            yield token
        recent = [recent[1], token]
