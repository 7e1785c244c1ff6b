PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

SLOW := lengthy or process or corpus or browser
DEMO = examples --authorities demo/authorities.csv --staff demo/staff.csv --units demo/units.csv --answers

.PHONY: demo test test-slow lint bench soak docs

demo: $(VENV)/.installed
	$(BIN)/bibgraph build $(DEMO)
	$(BIN)/bibgraph query work -p doi=10.1145/3468044.3468053
	$(BIN)/bibgraph query by-unit
	$(BIN)/bibgraph query by-staff

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto --dist loadfile -m "not ($(SLOW))"

test-slow: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto --dist loadfile -m "$(SLOW)"

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# RECORDS is a folder of real records. BENCH names the parts to run, as in BENCH="build scale".
bench: $(VENV)/.installed-dev
	$(BIN)/python -m benchmarks $(if $(RECORDS),--records $(RECORDS)) $(BENCH)

soak: $(VENV)/.installed-dev
	BIBGRAPH_SOAK=1 $(BIN)/pytest -q tests/faults tests/web/test_weeks.py tests/web/test_oai.py tests/web/test_crawl.py

# Writes the manual's generated tables and output/ again.
docs: $(VENV)/.installed-dev
	$(BIN)/python -m tests.generated
	$(BIN)/bibgraph build $(DEMO)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/.installed
