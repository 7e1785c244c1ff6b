"""Records for the tests of linking, and the links of a build as plain values."""

import csv

from rdflib import URIRef

from tests.support import BASE, BG

BROWN, KTH, NSF = (f"https://ror.org/{ror}" for ror in ("05gq02987", "026vcq606", "021nxhr62"))
NSF_DOI = "10.13039/100000001"
CARBERRY, OTHER = "https://orcid.org/0000-0002-1825-0097", "https://orcid.org/0000-0001-5109-3700"


def author(name, *places, orcid=None):
    """A Crossref author. A place is a name, or a name and a ROR id."""
    given, _, family = name.rpartition(" ")
    affiliations = [
        {"name": place}
        if isinstance(place, str)
        else {"name": place[0], "id": [{"id": place[1], "id-type": "ROR", "asserted-by": "publisher"}]}
        for place in places
    ]
    return {"given": given, "family": family, "affiliation": affiliations} | ({"ORCID": orcid} if orcid else {})


def part(suffix, fragment):
    return f"{BASE}work/10.5555/{suffix}/#{fragment}"


def link(built, node):
    """The method and then the targets, or nothing."""
    node = URIRef(node)
    methods = list(map(str, built.graph.objects(node, BG.matchedBy)))
    return methods + sorted(map(str, built.graph.objects(node, BG.resolvesTo)))


def review(built):
    with (built.folder / "review.csv").open(encoding="utf-8-sig", newline="") as rows:
        return list(csv.DictReader(rows))


def authorities(folder, *rows):
    path = folder / "authorities.csv"
    path.write_text("\n".join(["kind,text,target,note,name", *rows]), encoding="utf-8")
    return path
