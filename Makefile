PYTHON ?= python3
# Pinned for development only: users keep whichever build of torch suits their machine.
TORCH ?= torch==2.13.0
BIN := .venv/bin

.PHONY: demo test lint browser

demo: .venv/base
	$(BIN)/opinex extract examples/invented-reviews.csv

# On a fresh machine the demo runs before the extras are added, on the versions that a base install gets.
test: demo lint browser
	$(BIN)/pytest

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
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: .venv/base
	$(BIN)/pip install --quiet '$(TORCH)' --editable '.[train,serve,ray,spacy,dev]'
	touch $@
