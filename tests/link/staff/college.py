"""A small university for the tests of staff and units."""

from rdflib import URIRef

from tests.link.records import author, part
from tests.support import BASE, BG, SCHEMA, crossref, ror, values

HOME = ror(1)
NAME = "University of Exampleton"
UNITS = f"""id,name,parent,ror,other names
EXU,{NAME},,{HOME},UNEX
SCI,Faculty of Science,EXU,,
PHYS,Department of Physics,SCI,,Institute of Natural Philosophy
CHEM,Department of Chemistry,SCI,,
"""
ADA = f"{BASE}person/staff/ada-tester/#id"
LIST = "Employee No,First name,Surname,Department\n7100001,Ada,Tester,PHYS\n"


def at_home(name, unit=None, **more):
    return author(name, f"{unit}, {NAME}" if unit else NAME, **more)


def work(suffix, *authors, year=2021):
    return crossref(suffix, author=list(authors), issued={"date-parts": [[year, 3, 4]]})


def whose(built, suffix="a", position=1):
    """The address of the member of staff whom an author leads to."""
    person = built.graph.value(URIRef(part(suffix, f"author-{position}")), BG.resolvesTo)
    return str(person) if person and (person, BG.staffOf, URIRef(HOME)) in built.graph else None


def units_of(built, suffix="a", position=1):
    return values(built.graph, URIRef(part(suffix, f"author-{position}")), BG.inUnit, BG.unitId)


def staff_names(built):
    return sorted(str(built.graph.value(person, SCHEMA.name)) for person in built.graph.subjects(BG.staffOf))
