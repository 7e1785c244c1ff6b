"""The shapes that follow from the declarations of a library's own fields."""

from collections.abc import Iterable

from pyoxigraph import RdfFormat, Triple, parse

from bibgraph.model.fields import Field
from bibgraph.rdf.namespaces import BG, BG_SHAPE, SH, XSD
from bibgraph.rdf.turtle import literal

_HEADER = f"""
@prefix bg: <{BG}> .
@prefix sh: <{SH}> .
@prefix shape: <{BG_SHAPE}> .
@prefix xsd: <{XSD}> .
"""
_KINDS = {
    "text": ("sh:datatype xsd:string ; sh:minLength 1", "text"),
    "term": ("sh:nodeKind sh:IRI", "a term"),
    "iri": ("sh:nodeKind sh:IRI", "an IRI"),
    "integer": ("sh:datatype xsd:integer", "a whole number"),
    "date": ("sh:node shape:Date", "a date"),
    "boolean": ("sh:datatype xsd:boolean", "true or false"),
}


def field_shapes(fields: Iterable[Field]) -> list[Triple]:
    text = "".join(_shape(field) for field in fields if field.property)
    return [quad.triple for quad in parse(_HEADER + text, RdfFormat.TURTLE)]


def _shape(field: Field) -> str:
    constraint, kind = _KINDS[field.kind]
    message = f"each {field.label} must be {kind}" if field.many else f"a work has one {field.label}, which is {kind}"
    return f"""
        shape:OwnFields a sh:NodeShape ; sh:targetClass bg:Publication ; sh:property shape:field-{field.name} .
        shape:field-{field.name} a sh:PropertyShape ;
            sh:path <{field.property}> ; {constraint} ; {"" if field.many else "sh:maxCount 1 ;"}
            sh:severity sh:Violation ; sh:message {literal(message)} .
    """
