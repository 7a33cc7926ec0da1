PYTHON ?= python3
CORES ?= all
BIN = .venv/bin
INSTALLED = .venv/.installed

.PHONY: run test lint docs test-slow test-slurm rehearse schema install

# The demo.
run: $(INSTALLED)
	$(BIN)/python -m snakemake --cores $(CORES)

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --maxprocesses 8 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python -m snakefmt --check Snakefile workflow
	$(BIN)/python -m snakemake --lint

# The manual and the API reference, into build/site. A warning is an error.
docs: $(INSTALLED)
	$(BIN)/python -m sphinx --quiet --fail-on-warning --conf-dir docs . build/site

# Full-length training against the authors' results. Needs SHDA_DATA and SHDA_REFERENCE.
test-slow: $(INSTALLED)
	$(BIN)/python -m pytest -m slow

# Needs root. The script says which system packages.
test-slurm: $(INSTALLED)
	bash tests/slurm/with_slurm.sh $(BIN)/python -m pytest -m slurm

# The whole of paper.yaml and universal.yaml on generated files, into build/rehearsal.
rehearse: $(INSTALLED)
	$(BIN)/python -m tests.rehearsal build/rehearsal $(CORES)

# For editors. The types in shda/planning/config.py do the checking.
schema: $(INSTALLED)
	$(BIN)/python -c 'import yaml; from shda.planning.config import Config; print(yaml.safe_dump(Config.model_json_schema(), default_flow_style=None), end="")' \
	> workflow/schemas/config.schema.yaml

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable ".[cluster,dev]"
	touch $@
