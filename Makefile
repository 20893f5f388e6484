PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint requirements.lock

.PHONY: demo test lint embeddings models

demo: .venv/.core
	@$(BIN)/tagbag run --cores $(CORES)

test: .venv/.test
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist loadgroup

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakemake --lint

embeddings: .venv/.core
	$(INSTALL) --editable '.[embeddings]'

# musicnn's weights, out of its author's release. The wheel is only unzipped, never installed.
models: .venv/.core
	$(BIN)/pip download --quiet --no-deps --only-binary :all: --dest .venv musicnn==0.1.0
	$(BIN)/python -m tagbag.features.musicnn .venv/musicnn-0.1.0-py3-none-any.whl

.venv/.core: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q workflow
	touch $@

.venv/.test: .venv/.core
	$(INSTALL) --editable '.[dev,reference]'
	touch $@
