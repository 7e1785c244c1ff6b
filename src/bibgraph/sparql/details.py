"""The details that questions seldom ask for, such as a reference's volume or a work's pages: half of all triples.

The query store is loaded without them until a query could match one.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from bibgraph.rdf.namespaces import RDF
from bibgraph.rdf.sparql_tokens import Token, tokens
from bibgraph.system.patterns import lazy

PROPERTIES = """
    bg:key bg:assertedBy bg:citedAuthor bg:citedContainer bg:citedYear bg:citedVolume bg:citedIssue bg:citedPage
    schema:citation schema:familyName schema:givenName bg:orcidAuthenticated
    prism:publicationDate schema:datePublished fabio:hasPublicationYear frbr:partOf schema:isPartOf frbr:embodiment
    prism:pageRange prism:startingPage prism:endingPage schema:pageStart schema:pageEnd
    schema:encoding schema:encodingFormat schema:contentUrl bg:contentVersion bg:intendedApplication
    bg:licenseTerm bg:startDate bg:crossrefMember bg:sha256 bg:sourceType schema:variableMeasured
""".split()  # noqa: SIM905
CLASSES = """
    biro:BibliographicReference schema:CreativeWork pro:RoleInTime schema:ListItem schema:MediaObject bg:LicenseTerm
    fabio:PrintObject fabio:DigitalManifestation schema:Observation bg:SourceRecord prov:Entity
""".split()  # noqa: SIM905

_LOCAL_NAMES = "|".join(name.partition(":")[2] for name in (*PROPERTIES, *CLASSES))
_IRI_OF_DETAIL = lazy(rf"\b(?:{_LOCAL_NAMES})$|\\")
_START_OF_VALUE = lazy(r"[\[_0-9+-]|true|false", re.IGNORECASE)  # a blank node, a number or a boolean
_NOTHING = Token("space", "")


def may_match_details(query: str) -> bool:
    """Whether the query names a detail, or asks for any property, class or node. In doubt, it does."""
    found = list(_with_full_iris(query))
    is_in_list = False  # of the variables after SELECT, VALUES, GROUP BY or ORDER BY
    for before, token, after, later in zip(
        [_NOTHING, *found], found, [*found[1:], _NOTHING], [*found[2:], _NOTHING, _NOTHING], strict=False
    ):
        word = token.text.upper() if token.kind == "word" else ""
        is_in_list = word in ("SELECT", "VALUES", "BY") or (is_in_list and token.text not in ("{", "}"))
        follows_subject = before.kind in ("variable", "iri") or before.text in (";", "[", "]")
        precedes_object = after.kind in ("variable", "iri", "string") or _START_OF_VALUE.match(after.text)
        if (
            "DESCRIBE" in word
            or token.text == "\\"
            or (token.kind == "iri" and _IRI_OF_DETAIL.search(token.text))
            or (token.kind == "variable" and follows_subject and precedes_object and not is_in_list)
            or (token.text in ("a", RDF + "type") and (after.kind != "iri" or later.text == "," or before.text == "^"))
            or (token.text == "!" and (after.kind == "iri" or after.text in ("a", "^", "(")))
        ):
            return True
    return _has_open_path(found)


def _has_open_path(found: Sequence[Token]) -> bool:
    """A path with * or ? leads from every node to itself, unless an IRI or another pattern fixes one of its ends."""
    uses, is_selecting = Counter[str](), False
    for token in found:
        is_selecting = token.text.upper() in ("SELECT", "BY") or (is_selecting and token.text != "{")
        uses[token.text] += not is_selecting

    def is_fixed(end: Token) -> bool:
        # A variable that begins with _ is a stored query's parameter.
        return end.kind == "iri" or (end.kind == "variable" and (uses[end.text] > 1 or end.text[1] == "_"))

    return any(
        sign.text in ("*", "?")
        and (step.kind == "iri" or step.text == ")")
        and (end.kind == "variable" or end.text in ("/", "|", ")", "[", "_"))
        and not ((step.kind == "iri" and is_fixed(start)) or is_fixed(end))
        for start, step, sign, end in zip(found, found[1:], found[2:], found[3:], strict=False)
    )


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
