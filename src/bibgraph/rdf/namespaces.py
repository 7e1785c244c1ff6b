"""The few IRIs that code must know whatever the mapping says."""

BG = "https://w3id.org/bibgraph/terms#"
OWL = "http://www.w3.org/2002/07/owl#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SH = "http://www.w3.org/ns/shacl#"
BG_SHAPE = "https://w3id.org/bibgraph/shapes#"
XSD = "http://www.w3.org/2001/XMLSchema#"

RDF_TYPE = RDF + "type"
SUBCLASS_OF = RDFS + "subClassOf"
XSD_STRING = XSD + "string"
