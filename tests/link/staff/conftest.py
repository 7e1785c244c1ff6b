import pytest

import bibgraph
from tests.conftest import Built
from tests.link.staff.college import UNITS
from tests.support import write_lines


@pytest.fixture
def college(tmp_path):
    """Builds records and files with a staff list, again and again into one folder. Each sheet is given as text."""

    def build(staff, *given, units=UNITS, corrections=None, authorities=None, **options):
        sheets = {
            "staff": staff,
            "units": units,
            "corrections": corrections and "action,work,field,author,value\n" + corrections,
            "authorities": authorities and "kind,text,target\n" + authorities,
        }
        for name, text in sheets.items():
            if text:
                options[name] = tmp_path / f"{name}.csv"
                options[name].write_text(text, encoding="utf-8")
        inputs = [item for item in given if not isinstance(item, dict)]
        if records := [item for item in given if isinstance(item, dict)]:
            inputs.append(write_lines(tmp_path / "records.jsonl", records))
        result = bibgraph.build(inputs, options.pop("output", tmp_path / "output"), **options)
        return Built(result, result.output)

    return build
