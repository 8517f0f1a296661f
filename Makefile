PYTHON ?= python3
UV ?= uv
LOWEST ?= .venv-lowest
BIN := .venv/bin

.PHONY: demo test lint test-wheel lowest test-lowest

demo: .venv/installed
	$(BIN)/sensetag tag examples/harbour.txt --to spans

test: .venv/installed
	$(BIN)/pytest -q

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

test-wheel:
	PYTHON=$(PYTHON) bash .ci/wheel

# The oldest Python and libraries that setup.cfg allows. pip cannot choose those.
lowest:
	$(UV) venv --clear --python 3.11 $(LOWEST)
	$(UV) pip install --python $(LOWEST) --resolution lowest-direct --editable ".[dev,documents]"

test-lowest: lowest
	$(LOWEST)/bin/pytest -q

.venv/installed: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
