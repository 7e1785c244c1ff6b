"""Fuzzes the parsers that this project wrote itself. It needs `pip install atheris`.

    python -m fuzz TARGET -max_total_time=300

Options after the target are libFuzzer's. A target may refuse its input with a BibgraphError; anything else is a fault.
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["bibgraph"]):
    from bibgraph.errors import BibgraphError
    from fuzz.targets import TARGETS


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"usage: python -m fuzz {{{','.join(TARGETS)}}} [libFuzzer options]")
    target, seeds = TARGETS[sys.argv[1]]

    def one_input(data: bytes) -> None:
        with suppress(BibgraphError):
            target(data)

    with tempfile.TemporaryDirectory(prefix="bibgraph-fuzz-") as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed.encode() if isinstance(seed, str) else seed)
        atheris.Setup([sys.argv[0], "-timeout=10", *sys.argv[2:], corpus], one_input)
        atheris.Fuzz()


main()
