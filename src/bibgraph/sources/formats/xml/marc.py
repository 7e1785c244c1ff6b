"""MARCXML."""

from xml.etree.ElementTree import Element

from bibgraph.model.work import Work
from bibgraph.sources.formats.marc import works
from bibgraph.sources.formats.xml.tree import text_of
from bibgraph.sources.reading import Reading


def is_marc(element: Element) -> bool:
    return any(child.tag in ("leader", "controlfield", "datafield") for child in element)


def read(element: Element, reading: Reading) -> Work | None:
    from pymarc import Field, Indicators, Leader, Record, Subfield

    record = Record()
    record.leader = Leader((element.findtext("leader") or "").strip("\n\t").ljust(24)[:24])
    for child in element:
        tag = child.get("tag", "")
        if not (len(tag) == 3 and tag.isascii()):
            continue
        if child.tag == "controlfield":
            record.fields.append(Field(tag, data=child.text or ""))
        else:
            subfields = [Subfield(part.get("code", ""), text_of(part)) for part in child]
            record.fields.append(Field(tag, Indicators(child.get("ind1", " "), child.get("ind2", " ")), subfields))
    return works.read(record, reading)
