PYTHON ?= python3
BIN := .venv/bin
# An older wheel beats a newer release that would have to be compiled, as PyAV's would on macOS 13.
INSTALL ?= $(BIN)/python -m pip install --prefer-binary

.PHONY: run test test-all lint docs

run: .venv/.installed  ## The quick suite.
	$(BIN)/pytest

test: .venv/.installed-dev  ## The project's own tests.
	$(BIN)/pytest tests -n 2 --dist loadfile -m "not exhaustive" $(OPTIONS)

test-all: .venv/.installed-dev  ## Those, and the long sweeps.
	$(BIN)/pytest tests -n 2 $(OPTIONS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.installed  ## What is generated from the YAML files and their specs.
	$(BIN)/earmark list --markdown > docs/catalogue.md
	$(BIN)/earmark schema schemas

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	touch $@ .venv/.installed
