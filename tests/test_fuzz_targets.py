"""A fuzz target that no longer reaches its parser would find nothing."""

import pytest

from fuzz.targets import TARGETS

READ_FROM_FIRST_SEED = {
    **{name: ["Kites, at night"] for name in ("bibtex", "ris", "medline", "wos", "endnote", "csv")},
    "cell": ["Kites"],
    "term": ["Kites"],
    "xml": ["Wind speeds"],
    "marc": ["The kite"],
    "dspace": ["No language", "Any language", "English"],
    "metacan": [
        "Optimization of Compiler-Generated OpenCL CNN Kernels and Runtime for FPGAs",
        "A retracted work without a DOI",
    ],
    "ods": ["1", "1"],
    "json": ["Work a"],
    "latex": "é č a/b° b “c” “d”–",
    "text": "a K < b",
    "values": "10.5555/a<b",
    "corrections": [("set", "doi:10.5555/a", "title", "2021-03-04")],
    "authorities": ["organisation"],
    "staff": ["Ada Tester"],
    "units": ["Sample University", "Physics", "Optics"],
    "project": ["a", "B", "records"],
    "query-file": "Über die Größe",
    "moves": ["work/key/0123456789abcdef/#id", "https://doi.org/10.5555/b", "#hidden-people"],
    "block": r'"A \"title\" ;\n\\ .\n"',
    "mention": ["10.5555/a"],
    "accept": "text/turtle",
    "sparql": True,
}


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_reads_its_first_seed(name):
    target, (seed, *_) = TARGETS[name]
    assert target(seed.encode() if isinstance(seed, str) else seed) == READ_FROM_FIRST_SEED[name]
