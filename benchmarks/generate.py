"""Seeded, made-up Crossref and OpenAlex records, in any number.

    python -m benchmarks.generate 100000 records.jsonl

The spreads follow real records: a few authors and now and then hundreds, half of the works with no reference list,
a few journals and funders with much of the output, and three records in a hundred that repeat another work.
"""

import gzip
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

Record = dict[str, Any]

_SYLLABLES = (
    "ba",
    "cor",
    "di",
    "el",
    "fa",
    "gen",
    "hy",
    "in",
    "ka",
    "lo",
    "mer",
    "no",
    "pra",
    "qui",
    "ros",
    "ta",
    "vu",
)
_WORDS = [a + b + c for a in _SYLLABLES for b in _SYLLABLES for c in ("", "l", "tic", "ne", "sis", "é")]


def work_doi(number: int) -> str:
    return f"10.{5555 + number % 40}/j.{_WORDS[number % len(_WORDS)][:4].replace('é', 'e')}.{number}"


def funder_doi(number: int) -> str:
    return f"10.13039/5011{number:08}"


def funder_name(number: int) -> str:
    return f"{made_up_name(number, 2)} Foundation"


def ror(number: int) -> str:
    return f"https://ror.org/0{number:06}00"


def orcid(number: int) -> str:
    digits, total = f"00000002{number:07}", 0
    for digit in digits:
        total = (total + int(digit)) * 2
    digits += "0123456789X"[(12 - total % 11) % 11]
    return "https://orcid.org/" + "-".join(digits[start : start + 4] for start in range(0, 16, 4))


def _issn(number: int) -> str:
    digits = f"{1000000 + number}"
    check = -sum(int(digit) * (8 - place) for place, digit in enumerate(digits)) % 11
    return f"{digits[:4]}-{digits[4:]}{'0123456789X'[check]}"


def made_up_name(number: int, words: int = 1) -> str:
    return " ".join(
        _WORDS[(number * 7919 + place * (number // 1000 + 31)) % len(_WORDS)].title() for place in range(words)
    )


class Generator:
    def __init__(self, works: int, seed: int = 1) -> None:
        self._works = works
        self._random = random.Random(seed)

    def records(self) -> Iterator[Record]:
        for number in range(self._works):
            record = self.crossref(number)
            yield record
            if (chance := self._random.random()) < 0.015:
                yield record | {"indexed": {"date-time": "2024-01-01T00:00:00Z"}, "is-referenced-by-count": 0}
            elif chance < 0.03:
                yield self._openalex(number, record)

    def _popular(self, among: int, skew: int = 3) -> int:
        """Low numbers come up far more often, with a long tail."""
        return int(max(among, 1) * self._random.random() ** skew)

    def _text(self, words: int) -> str:
        return " ".join(self._random.choices(_WORDS, k=words)).capitalize()

    def crossref(self, number: int, authors: int | None = None) -> Record:
        chance, draw = self._random.random, self._random
        year, journal = 2025 - self._popular(30), self._popular(min(self._works // 12 + 5, 60_000))
        date, first = (
            {"date-parts": [[year, draw.randint(1, 12), draw.randint(1, 28)][: draw.randint(1, 3)]]},
            draw.randint(1, 900),
        )
        authors = authors or (draw.randint(100, 800) if chance() < 0.0007 else int(draw.lognormvariate(1.35, 0.7)))
        references = min(int(draw.lognormvariate(3.3, 0.7)), 600) if chance() < 0.5 else 0
        record: Record = {
            "DOI": work_doi(number),
            "type": draw.choices(("journal-article", "proceedings-article", "book-chapter"), (88, 7, 5))[0],
            "title": [self._text(draw.randint(5, 16)) + (" of <i>H<sub>2</sub>O</i>" if chance() < 0.04 else "")],
            "member": str(journal % 300),
            "publisher": made_up_name(journal % 300, 2) + " Press",
            "container-title": ["Journal of " + made_up_name(journal, 3)],
            "indexed": {"date-time": f"2026-03-{draw.randint(1, 28):02}T10:00:00Z"},
            "deposited": {"date-time": "2025-06-17T21:28:06Z"},
            "is-referenced-by-count": self._popular(300),
            "language": "en",
            "issued": date,
            "published-print": date,
            "page": f"{first}-{first + draw.randint(1, 20)}",
            "resource": {"primary": {"URL": f"https://journals.example/{number}"}},
            "author": [self._author() for _ in range(authors)],
            "reference": [self._reference(number, place) for place in range(references)],
            "subject": [made_up_name(journal % 250, 2)],
            "link": [
                {
                    "URL": f"https://journals.example/{number}.pdf",
                    "content-version": "vor",
                    "content-type": "application/pdf",
                }
            ],
        }
        if record["type"] == "journal-article":
            record |= {"ISSN": [_issn(journal)], "volume": str(year - 1990), "issue": str(draw.randint(1, 6))}
        elif record["type"] == "proceedings-article":
            record["event"] = {"name": f"{made_up_name(journal, 2)} {year}", "location": made_up_name(year)}
        if chance() < 0.5:
            terms = draw.choice(("https://creativecommons.org/licenses/by/4.0/", "https://journals.example/terms"))
            record["license"] = [{"URL": terms, "content-version": "vor", "start": date}]
        if chance() < 0.22:
            record["funder"] = [self._funder() for _ in range(draw.randint(1, 3))]
        if chance() < 0.004:
            kind = draw.choice(("correction", "correction", "retraction"))
            record["update-to"] = [{"DOI": work_doi(draw.randrange(self._works)), "type": kind, "updated": date}]
        return record

    def _author(self) -> Record:
        person = self._popular(self._works * 4, skew=2)
        author: Record = {
            "given": made_up_name(person + 1),
            "family": made_up_name(person, 2),
            "sequence": "additional",
            "affiliation": [],
        }
        if person % 8 == 0:
            author |= {"ORCID": orcid(person), "authenticated-orcid": False}
        if self._random.random() < 0.33:
            place = self._popular(self._works // 20 + 5)
            identified = {"id": [{"id": ror(place), "id-type": "ROR"}]} if person % 4 == 0 else {}
            author["affiliation"] = [
                {"name": f"University of {made_up_name(place, 2)}, {made_up_name(place + 9)}", **identified}
            ]
        return author

    def _reference(self, number: int, place: int) -> Record:
        reference: Record = {"key": f"ref{number}_{place}"}
        if self._random.random() < 0.75:
            reference |= {"DOI": work_doi(self._popular(self._works * 20, skew=2)), "doi-asserted-by": "crossref"}
        if (chance := self._random.random()) < 0.25:
            reference["unstructured"] = self._text(20)
        elif chance < 0.85:
            reference |= {"author": self._text(1), "year": str(2020 - place % 40), "journal-title": self._text(2)}
            reference |= {"volume": str(place + 1), "first-page": str(number % 900 + place)}
            reference |= {"article-title": self._text(10)} if chance < 0.6 else {}
        return reference

    def _funder(self) -> Record:
        funder = self._popular(self._works // 30 + 5)
        identified = {"DOI": funder_doi(funder)} if funder % 5 < 4 else {}
        return {"name": funder_name(funder), "award": [f"G-{self._random.randrange(10**6)}"], **identified}

    def _openalex(self, number: int, record: Record) -> Record:
        return {
            "id": f"https://openalex.org/W{number + 1}",
            "doi": "https://doi.org/" + record["DOI"],
            "type": "article",
            "title": record["title"][0],
            "updated_date": "2026-02-01T00:00:00",
            "cited_by_count": record["is-referenced-by-count"] + 1,
            "open_access": {"is_oa": True, "oa_status": "green"},
            "authorships": [{"raw_author_name": f"{a['given']} {a['family']}"} for a in record["author"]],
        }


def write_namesakes(path: Path, works: int) -> Path:
    """The worst case for linking: every work has a Wei Wang, who is one of many, and a third of them have an ORCID."""
    chance = random.Random(1)
    with path.open("wb") as out:
        for number, record in enumerate(map(Generator(works).crossref, range(works))):
            person = chance.randrange(works // 20)
            identified = {"ORCID": orcid(9_000_000 + person)} if number % 3 == 0 else {}
            team = [
                {"given": "Wei", "family": "Wang", **identified},
                {"given": "Ada", "family": made_up_name(person, 2)},
            ]
            out.write(msgspec.json.encode(record | {"author": [*team, *record["author"]]}) + b"\n")
    return path


def write(path: Path, works: int) -> Path:
    """JSON Lines, or one array on one line if the name has `.json` and not `.jsonl`; gzipped if it ends in `.gz`."""
    start, between, end = (b"[", b",", b"]") if ".json" in path.suffixes else (b"", b"\n", b"\n")
    with gzip.open(path, "wb", compresslevel=1) if path.suffix == ".gz" else path.open("wb") as out:
        for number, record in enumerate(Generator(works).records()):
            out.write((between if number else start) + msgspec.json.encode(record))
        out.write(end)
    return path


if __name__ == "__main__":
    write(Path(sys.argv[2]), int(sys.argv[1]))
