"""A small invented registry, as ROR's dump has it."""

import io
import json
import zipfile


def record(ror, name, country, city=None, *, region=None, status="active", kind="education", **more):
    names = [{"value": name, "types": ["ror_display", "label"], "lang": "en"}]
    names += [
        {"value": more[key], "types": [key], "lang": None} for key in ("label", "alias", "acronym") if key in more
    ]
    place = {"name": city, "country_code": country, "country_subdivision_code": region}
    return {
        "id": f"https://ror.org/{ror}",
        "names": names,
        "status": status,
        "types": [kind],
        "locations": [{"geonames_id": 1, "geonames_details": place}],
        "relationships": [
            {"type": key, "id": f"https://ror.org/{more[key]}", "label": ""}
            for key in ("parent", "successor")
            if key in more
        ],
        "external_ids": [{"type": "fundref", "all": more["funder"], "preferred": None}] if "funder" in more else [],
        "admin": None,
    }


KITEFORD, HOSPITAL, TECHNICAL = "00aaaaa01", "00aaaaa02", "00aaaaa03"
WINDMERE_US, WINDMERE_AU, COAST, COAST_SOUTH = "00aaaaa04", "00aaaaa05", "00aaaaa06", "00aaaaa07"
FOUNDATION, WITHDRAWN, EASTERN, BAY, HILL = "00aaaaa08", "00aaaaa09", "00aaaaa10", "00aaaaa11", "00aaaaa12"

RECORDS = [
    record(KITEFORD, "University of Kiteford", "GB", "Kiteford"),
    record(HOSPITAL, "Kiteford Royal Hospital", "GB", "Kiteford", kind="healthcare", parent=KITEFORD),
    record(TECHNICAL, "Technical University of Drachenau", "DE", "Drachenau", label="Technische Universität Drachenau"),
    record(WINDMERE_US, "Windmere University", "US", "Galeton", region="OH"),
    record(WINDMERE_AU, "Windmere University", "AU", "Breezeville"),
    record(COAST, "University of Gustland", "US", "Squall", region="FL"),
    record(COAST_SOUTH, "University of South Gustland", "US", "Zephyr", region="FL"),
    record(FOUNDATION, "Tailwind Research Foundation", "SE", kind="funder", acronym="TWRF", funder=["501100099901"]),
    record(WITHDRAWN, "Tailwind Fund", "SE", status="withdrawn", successor=FOUNDATION, funder=["501100099902"]),
    record(EASTERN, "Fengzheng University", "CN", "Fengzheng", label="风筝大学"),
    record(BAY, "University of Aeolia, Stringbay", "US", "Stringbay"),
    record(HILL, "University of Aeolia, Spoolhill", "US", "Spoolhill"),
]

SCHEMA_1 = [{"id": f"https://ror.org/{KITEFORD}", "name": "University of Kiteford", "aliases": [], "labels": []}]


def zipped(**members):
    """Each keyword is the end of a member's name, before `.json`."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("v2.0-2026-01-01-ror-data.csv", "id,name\n")
        for ending, records in members.items():
            archive.writestr(f"v2.0-2026-01-01-ror-{ending}.json", json.dumps(records, indent=4))
    return content.getvalue()
