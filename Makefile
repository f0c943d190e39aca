# The first Python that hanvec supports. `make PYTHON=/path/to/python` names another.
SUITABLE := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11; do \
	$$name -c '$(SUITABLE)' 2>/dev/null && echo $$name && break; done)
BIN := $(CURDIR)/.venv/bin
QUIET := DO_NOT_TRACK=true MLFLOW_DISABLE_TELEMETRY=true MLFLOW_MODEL_CATALOG_URI=
IN_VENV := PATH="$(BIN):$$PATH" $(QUIET)
INSTALL := .venv/bin/uv pip install --quiet --python .venv/bin/python -c constraints.txt -e

# Without bytecode every DVC call costs seconds more. Python saves it for the modules that it imports, which
# takes a third of the time that compiling every installed file would.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-slow lint pins skinny

run: .venv/installed | .git
	$(IN_VENV) dvc repro
	@echo "First, in each new shell:  source .venv/bin/activate"

test: .venv/developing
	$(IN_VENV) pytest -n 2 --dist loadfile --no-loadscope-reorder

test-slow: .venv/developing
	$(IN_VENV) pytest -m slow -n 2 --dist loadfile

lint: .venv/developing
	$(IN_VENV) ruff check .
	$(IN_VENV) ruff format --check .
	$(IN_VENV) mypy

pins: .venv/installed
	$(IN_VENV) uv pip compile pyproject.toml --extra dev --extra dask --extra documents --universal --python-version 3.11 \
		--no-annotate --no-header --quiet -o constraints.txt

skinny: | .venv/bin/uv
	.venv/bin/uv build --quiet --python .venv/bin/python --wheel --out-dir dist skinny

.venv/bin/uv:
	@"$(PYTHON)" -c '$(SUITABLE)' 2>/dev/null || { echo "error: hanvec needs Python 3.11, 3.12 or 3.13." \
		"Install one (apt install python3.12-venv, brew install python@3.12 or uv python install 3.12)," \
		"or name it: make PYTHON=/path/to/python3.12" >&2; exit 1; }
	"$(PYTHON)" -m venv .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check uv
	echo 'export $(QUIET); unset PYTHONDONTWRITEBYTECODE' >> .venv/bin/activate

.venv/installed: pyproject.toml constraints.txt | .venv/bin/uv
	$(INSTALL) '.[dask,documents]'
	touch $@

.venv/developing: .venv/installed
	$(INSTALL) '.[dev,dask,documents]'
	touch $@

# An unpacked archive has no repository, and DVC needs one.
.git:
	git init --quiet
	git add --all
	git -c user.name=hanvec -c user.email=hanvec@localhost commit --quiet -m "Start a hanvec workspace"
