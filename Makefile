PYTHON ?= python3
CORPUS ?= $(error Name the corpus: make bench CORPUS=records.jsonl.xz)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: install demo test test-all lint bench

install: .venv/installed

demo: .venv/installed
	$(BIN)/sp-portal demo $(if $(PORT),--port $(PORT))

test: .venv/installed-dev
	$(BIN)/pytest -n auto -m "not slow and not browser"

test-all: .venv/installed-dev
	$(BIN)/pytest -n auto
	.ci/with-postgres $(BIN)/pytest -n auto -m "not browser and not machines"
	.ci/with-opensearch $(BIN)/pytest -n auto -m "not browser" tests/search tests/publish/test_api.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	OPENSEARCH_JAVA_OPTS="-Xms4g -Xmx4g" .ci/with-postgres .ci/with-opensearch \
		$(BIN)/python -m benchmarks.table $(CORPUS) $(OPTIONS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable ".[dev]"
	touch $@ .venv/installed
