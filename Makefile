PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup test lint demo prolog check-install check-versions perf

setup: prolog .venv/.installed

demo: setup
	$(BIN)/factmorph demo

test: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# ROUTE=git installs the last commit instead of a wheel.
check-install: prolog
	PYTHON=$(PYTHON) scripts/check-install $(ROUTE)

# The main job at the lowest and at the newest versions, side by side.
check-versions: prolog
	printf '%s\n' lowest newest | PYTHON=$(PYTHON) xargs -P 2 -n 1 scripts/check-install

# ONLY="help served" picks benchmarks, and ONLY=--help lists them. DATA is the reference data's folder.
perf: setup
	$(BIN)/python -m perf $(ONLY) $(if $(DATA),--data '$(DATA)')

prolog:
	@command -v swipl >/dev/null || scripts/install-prolog

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "factmorph needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	@echo 'Installing the packages. The first time, this takes some minutes.'
	$(BIN)/pip install --quiet --constraint constraints.txt torch
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@
