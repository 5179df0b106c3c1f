PYTHON ?= python3
# Pinned for development only: users keep whichever build of torch suits their machine.
TORCH ?= torch==2.13.0
BIN := .venv/bin
# Most installed modules are never imported. Python compiles the others on first use, and must be free to keep them.
INSTALL := $(BIN)/pip install --quiet --no-compile
unexport PYTHONDONTWRITEBYTECODE
# A file's tests stay together, to share its server, browser or Ray, and the files go in the order of tests/conftest.py.
# A process that a hanging test has ended is not restarted, since it would run that test again.
IN_PARALLEL := -n 2 --dist loadfile --no-loadscope-reorder --max-worker-restart 0

.PHONY: demo test lint browser

demo: .venv/base
	$(BIN)/opinex extract examples/invented-reviews.csv

# On a fresh machine the demo runs before the extras are added, on the versions that a base install gets.
test: demo
	$(MAKE) -j2 lint browser
	OMP_NUM_THREADS=1 $(BIN)/pytest $(IN_PARALLEL)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The report's tests drive Chromium: the system's if there is one, Debian's for root, or else Playwright's own.
browser: .venv/dev
	@if [ -n "$$CHROMIUM" ] || command -v chromium >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ] && apt-get update -qq && apt-get install -y -qq chromium; then :; \
	else $(BIN)/playwright install chromium; fi

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/dev: .venv/base
	$(INSTALL) '$(TORCH)' --editable '.[train,serve,ray,spacy,dev]'
	touch $@
