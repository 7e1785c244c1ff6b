"""Dublin Core in XML: oai_dc, qualified Dublin Core, ETD-MS, and DSpace's dim and dublin_core.xml."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from bibgraph.model.work import Work
from bibgraph.sources.formats.dublin_core.works import work_of_terms
from bibgraph.sources.formats.xml.tree import text_of
from bibgraph.sources.reading import Reading


def read(element: Element, reading: Reading) -> Work:
    return work_of_terms(_terms(element), reading)


def _terms(element: Element) -> Iterator[tuple[str, str, str]]:
    for child in element:
        language = child.get("lang") or child.get("language", "")
        if child.tag in ("field", "dcvalue"):
            schema = child.get("mdschema") or element.get("schema", "dc")
            label = ".".join(filter(None, (schema, child.get("element"), child.get("qualifier"))))
            yield label.removesuffix(".none"), text_of(child), language
        elif child.tag == "dublin_core":
            yield from _terms(child)  # one of the files of a DSpace item
        elif child.tag == "degree" and len(child):
            yield from ((f"thesis.degree.{part.tag}", text_of(part), "") for part in child)
        else:
            yield f"dc.{child.tag}", text_of(child) or child.get("resource", ""), language
