PYTHON ?= python3
COURSE ?= textnb-course
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt --editable

.PHONY: lab edit test test-one refresh export lint docs bench

lab: .venv/lab  ## open a student's copy, in the folder COURSE, also as root in a container
	$(BIN)/textnb lab "$(COURSE)" --allow-root $(LAB_OPTIONS)

edit: .venv/dev  ## open the source in JupyterLab
	$(BIN)/jupyter lab nbs --allow-root $(LAB_OPTIONS)

test: .venv/dev  ## run every notebook and tests/, two at a time with a thread each
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 $(TEST_OPTIONS)

test-one: .venv/dev  ## run one notebook: make test-one NB=nbs/02_tokens.ipynb
	$(if $(NB),,$(error Name a notebook: make test-one NB=nbs/02_tokens.ipynb))
	$(BIN)/python -m pytest $(if $(filter nbs/0% nbs/1% nbs/2%,$(NB)),tests/test_lessons.py -k $(basename $(notdir $(NB))),$(NB))

refresh: export  ## run NB, or every notebook, and store the outputs
	$(BIN)/python -m tools.refresh $(NB)

export: .venv/dev  ## write textnb/ from the notebooks
	$(BIN)/nbdev-export

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

docs: .venv/dev  ## render the site and the slides into _docs, or quickly the notebooks whose names match ONLY
	@command -v quarto > /dev/null || { echo "make docs needs Quarto: see https://quarto.org"; exit 1; }
	rm -rf _proc
	PYTHONPATH="$(CURDIR)" $(BIN)/nbdev-docs $(if $(ONLY),--file-re '$(ONLY)')
	$(BIN)/python -m tools.decks '$(ONLY)'
	$(if $(ONLY),,$(BIN)/python -m tools.site_downloads)

bench: .venv/bench  ## run the benchmarks in ONLY, or all; update their page and the README
	$(BIN)/python -m benchmarks $(ONLY)
	$(BIN)/python -m tools.refresh nbs/guide/benchmarks.ipynb

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/lab: settings.ini constraints.txt | $(BIN)/python
	$(INSTALL) ".[lab]"
	touch $@

.venv/dev: settings.ini constraints.txt | $(BIN)/python
	$(INSTALL) ".[lab,dev]"
	touch $@

.venv/bench: .venv/dev
	$(INSTALL) ".[lab,dev,bench]"
	touch $@
