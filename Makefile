PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

.PHONY: run test test-slow lint install-check benchmarks

run: .venv/.app
	$(BIN)/glass-transformer $(ARGS)

test: .venv/.test
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: .venv/.test
	GLASS_HUB_TESTS=1 $(PYTEST) -m "slow or hub" $(ARGS)

lint: .venv/.test node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run --silent build && git diff --exit-code --stat transformer/glass.bundle.js transformer/ui/browser/protocol.d.ts
	npm run --silent lint

install-check: .venv/.test
	$(BIN)/python -m tests.clean_install

benchmarks: .venv/.benchmarks
	$(BIN)/python -m benchmarks.interaction
	.venv/lens/bin/python -m benchmarks.forward_pass
	.venv/lens/bin/python -m benchmarks.patching
	$(BIN)/python -m benchmarks.backward_pass
	$(BIN)/python -m benchmarks.beams
	$(BIN)/python -m benchmarks.overview
	$(BIN)/python -m benchmarks.many_sentences
	$(BIN)/python -m benchmarks.watching
	$(BIN)/python -m benchmarks.classroom
	$(BIN)/python -m benchmarks.bursts

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

.venv/.app: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(if $(TORCH_INDEX),$(BIN)/pip install --index-url $(TORCH_INDEX) $(shell grep ^torch requirements.txt),@echo "On Linux, PyTorch may bring 3 GB of CUDA. docs/install.md shows how to do without.")
	$(BIN)/pip install -r requirements.txt
	touch $@

.venv/.test: .venv/.app
	$(BIN)/pip install --quiet -e ".[test]"
	touch $@

.venv/.benchmarks: .venv/.test
	$(BIN)/pip install --quiet -e ".[test,benchmarks]"
	$(PYTHON) -m venv .venv/lens  # TransformerLens needs an older transformers than the tests use
	.venv/lens/bin/pip install --quiet torch==2.13.0 transformer-lens==4.5.0 opencc plotly
	touch $@
