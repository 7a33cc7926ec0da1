PYTHON ?= python3
CORES ?= all
BIN = .venv/bin
INSTALLED = .venv/.installed

.PHONY: run test lint test-slow test-slurm install

# The demo.
run: $(INSTALLED)
	$(BIN)/python -m snakemake --cores $(CORES)

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --maxprocesses 8 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/python -m snakefmt --check Snakefile workflow

# Full-length training against the authors' results. Needs SHDA_DATA and SHDA_REFERENCE.
test-slow: $(INSTALLED)
	$(BIN)/python -m pytest -m slow

# Needs root. The script says which system packages.
test-slurm: $(INSTALLED)
	bash tests/slurm/with_slurm.sh $(BIN)/python -m pytest -m slurm

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable ".[cluster,dev]"
	touch $@
