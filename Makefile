# Each target sets up what it needs in .venv. It takes Python 3.11 or later, and bash.

PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin

.PHONY: install demo test lint generated

install: .venv/installed

demo: .venv/installed
	egs/asterisk/run.sh

test: .venv/installed-test
	OMP_NUM_THREADS=1 "$(BIN)/python" -m pytest --numprocesses=auto $(ARGS)

lint: .venv/installed-test .venv/installed-lint
	"$(BIN)/ruff" check . bin/lidtools
	"$(BIN)/ruff" format --check . bin/lidtools
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"
	shellcheck --external-sources .ci/run $$(git ls-files '*.sh')

generated: .venv/installed
	"$(BIN)/python" -m lidtools.cli.manuals

.venv/installed: pyproject.toml setup.py
	test -x "$(BIN)/pip" || $(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --editable .
	"$(BIN)/python" -m compileall -q lidtools
	touch $@

# An extra of pyproject.toml, such as `make .venv/installed-tokens`.
.venv/installed-%: .venv/installed
	"$(BIN)/pip" install --quiet --editable '.[$*]'
	touch $@
