"""Parameters as grlc names them: `?_name` is required, `?__name` optional, and `_iri` or `_integer` gives the type.

A value becomes an RDF term, and that term takes the place of the variable's token. So no value is ever read as
SPARQL, and the bound query is plain SPARQL that any server runs.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pyoxigraph import Literal, NamedNode

from bibgraph.errors import QueryError, choices_for, shortened, suggestion
from bibgraph.model import identifiers
from bibgraph.model.text import fold
from bibgraph.rdf import iris
from bibgraph.rdf.sparql_tokens import Token, tokens

_PARAMETER = re.compile(r"[?$](__?)([^\W_]\w*?)(?:_(iri|integer))?")
_IDENTIFIERS = {
    "doi": (identifiers.doi, iris.doi_iri, "a DOI, such as 10.1145/3468044.3468053"),
    "orcid": (identifiers.orcid, iris.ORCID.__add__, "an ORCID with a valid checksum, such as 0000-0002-1825-0097"),
    "ror": (identifiers.ror, iris.ROR.__add__, "a ROR id, such as 026vcq606"),
    "openalex": (identifiers.openalex, iris.OPENALEX.__add__, "an OpenAlex id, such as W4289828123"),
}


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str  # iri, integer or text
    required: bool
    default: str | None
    choices: tuple[str, ...] = ()  # the only values that it takes, if the query lists any


def parameters_of(
    text: str, defaults: Mapping[str, str], choices: Mapping[str, tuple[str, ...]]
) -> tuple[Parameter, ...]:
    found: dict[str, Parameter] = {}
    for token in tokens(text):
        if match := _parameter(token):
            marks, name, type = match.groups()
            required = marks == "_" and name not in defaults
            found.setdefault(name, Parameter(name, type or "text", required, defaults.get(name), choices.get(name, ())))
    return tuple(found.values())


def refuse_unknown(start: str, given: Iterable[str], names: Sequence[str]) -> None:
    for name in sorted(set(given) - set(names)):
        advice = choices_for(name, names, "it takes")
        raise QueryError(f"{start} no parameter {shortened(name)}{advice}")


def bind(
    query: str,
    text: str,
    parameters: Sequence[Parameter],
    given: Mapping[str, str],
    looked_up: Mapping[str, Sequence[str]],
) -> str:
    """`looked_up` has the RDF terms that some of the given values were found to mean."""
    refuse_unknown(f"{query} has", given, [parameter.name for parameter in parameters])
    values = {p.name: chosen(p.name, value, p.choices) for p in parameters if (value := given.get(p.name) or p.default)}
    for parameter in parameters:
        if parameter.required and parameter.name not in values:
            among = f": one of {', '.join(parameter.choices)}" if parameter.choices else ""
            raise QueryError(f"{query} needs the parameter {parameter.name}{among}")
    for name, found in looked_up.items():
        if len(found) > 1:
            text = _ranging(text, name, found)
            del values[name]
    out: list[str] = []
    words: list[str] = []  # the tokens so far, without white space
    listing, depth = False, 0  # whether this is the list after SELECT or GROUP BY, and how deep in its brackets
    for token in tokens(text):
        match = _parameter(token)
        if match and match[2] in values:
            name = match[2]
            term = looked_up[name][0] if name in looked_up else _term(name, match[3], values[name])
            # BOUND, SELECT, GROUP BY and ORDER BY take a variable, but no bare term.
            if words[-2:] == ["BOUND", "("]:
                out[max(n for n, earlier in enumerate(out) if earlier.upper() == "BOUND")], term = "", "true"
            elif words[-1:] in (["LIMIT"], ["OFFSET"]):
                pass
            elif listing and not depth:
                term = f"({term})" if "BY" in words[-8:] else f"({term} AS {token.text})"
            elif "ORDER" in words[-8:] and "}" not in words[-2:] and not depth:
                term = f"({term})"
            out.append(f" {term} ")
        else:
            out.append(token.text)
        if token.kind != "space":
            words.append(word := token.text.upper())
            depth = 0 if word in "{}" else depth + (word == "(") - (word == ")")
            listing = word == "SELECT" or words[-2:] == ["GROUP", "BY"] or (listing and word not in ("{", "}", "WHERE"))
    return "".join(out)


def _ranging(text: str, name: str, found: Sequence[str]) -> str:
    """The parameter stays a variable, which takes each of the terms in every group that uses it."""
    out: list[str] = []
    opened: list[int] = []
    for token in tokens(text):
        if token.text == "{":
            opened.append(len(out))
        elif token.text == "}" and opened:
            opened.pop()
        elif (match := _parameter(token)) and match[2] == name and opened:
            out[opened[-1]] = f"{{ VALUES {token.text} {{ {' '.join(found)} }}"
        out.append(token.text)
    return "".join(out)


def chosen(parameter: str, value: str, choices: Sequence[str]) -> str:
    """The choice that a value means. With no choices, any value will do."""
    if not choices:
        return value
    for choice in choices:
        if fold(choice).replace("license", "licence") == fold(value).replace("license", "licence"):
            return choice
    advice = suggestion(value, choices)
    raise QueryError(f"{parameter} must be one of {', '.join(choices)}, not {shortened(value)}{advice}")


def full_iri(value: str) -> str | None:
    try:
        return NamedNode(value).value
    except ValueError:
        return None


def _parameter(token: Token) -> re.Match[str] | None:
    return _PARAMETER.fullmatch(token.text) if token.kind == "variable" else None


def _term(name: str, type: str | None, value: str) -> str:
    wanted = _IDENTIFIERS[name][2] if name in _IDENTIFIERS else "a DOI, ORCID, ROR id or full IRI"
    try:
        if type == "integer":
            wanted = "a whole number"
            return str(int(value))
        if type == "iri":
            return str(NamedNode(iri_for(name, value)))
        if name not in _IDENTIFIERS:
            wanted = "text"
            return str(Literal(value))
        if found := _IDENTIFIERS[name][0](value):
            return str(Literal(found))
    except ValueError:
        pass
    raise QueryError(f"{name} must be {wanted}, not {shortened(value)}")


def iri_for(name: str, value: str) -> str:
    """`doi` also takes the IRI of a work that has no DOI, and `ror` that of an organisation that has no ROR id."""
    for scheme in {"doi": ("doi", "openalex"), "orcid": ("orcid",), "ror": ("ror",)}.get(name, _IDENTIFIERS):
        normalised, as_iri, _ = _IDENTIFIERS[scheme]
        if found := normalised(value):
            return str(as_iri(found))
    if name == "orcid" or (
        name in _IDENTIFIERS and not re.match(r"\s*https?://(?!(dx\.)?doi\.org/(?!10\.13039)|ror\.org/)", value)
    ):
        raise ValueError
    return value.strip()
