PYTHON ?= python3
PLAIN := .venv
DEV := .venv-dev
PIP := python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock

.PHONY: demo test test-slow lint dev lock

demo: $(PLAIN)/installed
	$(PLAIN)/bin/demur ask "Who built the lighthouse?" examples/lighthouse.txt --max-error 0.2
	$(PLAIN)/bin/demur ask "How much did the lighthouse cost?" examples/lighthouse.txt --max-error 0.2

test: dev
	$(DEV)/bin/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test-slow: dev
	$(DEV)/bin/pytest --numprocesses auto --maxprocesses 4 -m slow

lint: dev
	$(DEV)/bin/ruff check
	$(DEV)/bin/ruff format --check
	$(DEV)/bin/mypy
	$(DEV)/bin/lint-imports

dev: $(DEV)/installed

lock: dev
	$(DEV)/bin/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file requirements.lock

$(PLAIN)/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv $(PLAIN)
	$(PLAIN)/bin/$(PIP) --editable .
	touch $@

$(DEV)/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv $(DEV)
	$(DEV)/bin/$(PIP) "pip>=25.1"
	$(DEV)/bin/$(PIP) --no-compile --group dev --editable ".[train,serve,ocr,ray,mcp,haystack]"
	touch $@
