PYTHON ?= python3
JOBS ?= 2
# How many claims of the library Coq confirms. Raise it when the exporter learns more.
CONFIRMED := 53
BIN := .venv/bin

.PHONY: help verify check coq test test-coq lint lines library bench audit clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-8s %s\n", $$1, $$2 }' Makefile

verify: .venv/base ## Prove the library afresh, then check those certificates and the committed ones
	@rm -rf build/library
	@echo "Proving certs/library"
	@$(BIN)/polycert prove certs/library -o build/library --brief --jobs $(JOBS)
	@echo "Checking the fresh certificates"
	@$(BIN)/polycert-check build/library --brief --jobs $(JOBS) > build/fresh.txt \
		&& tail -n 1 build/fresh.txt || { cat build/fresh.txt; exit 1; }
	@echo "Checking the committed certificates"
	@$(BIN)/polycert-check certs/library --brief --jobs $(JOBS) > build/committed.txt \
		&& tail -n 1 build/committed.txt || { cat build/committed.txt; exit 1; }

check: .venv/base ## Check the committed certificates alone
	@$(BIN)/polycert-check certs/library --brief --jobs $(JOBS)

test: lint lines ## Run the linters and the tests, and count the trusted lines
	$(BIN)/pytest -n $(JOBS) -m "not coq" $(ARGS)

test-coq: .venv/dev ## Run the tests that need Coq
	@coqc --version
	$(BIN)/pytest -n $(JOBS) -m coq tests/coq $(ARGS)

coq: .venv/base ## Have Coq confirm what it can of the library, and print the count
	@mkdir -p build
	@XDG_CACHE_HOME="$(CURDIR)/build/cache" GITHUB_ACTIONS= \
		$(BIN)/polycert coq certs/library --brief --jobs $(JOBS) > build/coq.txt; \
		test $$? -le 1 || { cat build/coq.txt; exit 1; }
	@tail -n 1 build/coq.txt
	@test "$$(tail -n 1 build/coq.txt | grep -o '[0-9]* confirmed' | cut -d ' ' -f 1)" -ge $(CONFIRMED) \
		|| { echo "Coq should confirm $(CONFIRMED) claims; see build/coq.txt"; exit 1; }

lint: .venv/dev ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lines: ## Count the lines of the trusted code, and of the search, by part
	@$(PYTHON) -I audit/lines.py

library: .venv/base ## Bring the committed certificates up to date with their goals
	$(BIN)/polycert prove certs/library --brief --jobs $(JOBS)

bench: .venv/dev ## Time polycert beside its peers, and on fresh random problems
	$(BIN)/python -m bench $(ARGS)

audit: .venv/audit ## Tamper with, mutate, fuzz and cross-check the checker
	$(BIN)/python -m audit $(ARGS)

clean: ## Remove the environment and all that was built
	rm -rf .venv build

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base .venv/dev .venv/audit: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check \
		--editable '.$(if $(filter-out base,$(@F)),[$(@F)])'
	@$(BIN)/python -m compileall -q grammar checker certs/polycert
	@touch $@
