PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint install-check benchmarks

run: .venv/.app
	$(BIN)/glass-transformer $(ARGS)

test: .venv/.test
	$(BIN)/pytest -q $(ARGS)

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install-check: .venv/.test
	$(BIN)/python -m tests.clean_install

benchmarks: .venv/.benchmarks
	$(BIN)/python -m benchmarks.interaction
	.venv/lens/bin/python -m benchmarks.forward_pass
	$(BIN)/python -m benchmarks.overview
	$(BIN)/python -m benchmarks.classroom

.venv/.app: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@

.venv/.test: .venv/.app
	$(BIN)/pip install --quiet -e ".[test]"
	touch $@

.venv/.benchmarks: .venv/.test
	$(BIN)/pip install --quiet -e ".[test,benchmarks]"
	$(PYTHON) -m venv .venv/lens  # TransformerLens needs an older transformers than the tests use
	.venv/lens/bin/pip install --quiet torch==2.13.0 transformer-lens==4.5.0 opencc plotly
	touch $@
