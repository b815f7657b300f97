# make quick   run the small study      make test   lint, type-check and test
# Both set up .venv first. They need only Python 3.11 or later.

PYTHON ?= python3
CORES ?= 2
BIN := .venv/bin
READY := .venv/.ready

.PHONY: quick test lint install

quick: $(READY)
	$(BIN)/snakemake --cores $(CORES) --configfile config/quick.yaml
	@echo "The results are in results/quick/. Start with results/quick/report.html."

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses $(CORES)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/lint-imports
	$(BIN)/mypy

install: $(READY)

$(READY): pyproject.toml envs/constraints.txt
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "phonosweep needs Python 3.11 or later")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint envs/constraints.txt --editable '.[dev]'
	touch $@
