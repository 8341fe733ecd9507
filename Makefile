PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
VERSIONS ?= 3.11 3.12 3.13 3.14 lowest
PYTEST := -m pytest -q -n auto --maxprocesses 4
# Tests start many processes. Under PYTHONDONTWRITEBYTECODE each would compile these again.
PACKAGES := allocators axioms benchmarks fairaxioms proofs

.PHONY: demo test test-versions lint bench

demo: $(VENV)/.core
	@cat examples/above_average.py; echo
	$(BIN)/fairaxioms check examples/above_average.py:pick --selects records \
	  --axiom population_monotonicity --expect-violated population_monotonicity

test: $(VENV)/.dev
	$(BIN)/python -m compileall -q $(PACKAGES)
	$(BIN)/python $(PYTEST) $(TESTS)

test-versions:
	@failed=; for version in $(VERSIONS); do \
	  $(MAKE) --no-print-directory test-on-$$version || failed="$$failed $$version"; \
	done; \
	if [ -n "$$failed" ]; then echo "Failed or missing:$$failed" >&2; exit 1; fi; \
	echo "Passed: $(VERSIONS)"

# "lowest" is the oldest Python, with each dependency at the floor that pyproject.toml declares.
test-on-%: INTERPRETER = $(*:lowest=3.11)
test-on-%: $(BIN)/uv
	@$(BIN)/uv python find --system $(INTERPRETER) >/dev/null 2>&1 || { \
	  echo "Python $(INTERPRETER) is missing. Put python$(INTERPRETER) on the PATH," \
	    "or run: $(BIN)/uv python install $(INTERPRETER)" >&2; exit 1; }
	$(BIN)/uv venv -q --clear --python $(INTERPRETER) $(VENV)/on-$*
	$(BIN)/uv pip install -q --compile-bytecode --python $(VENV)/on-$* -e ".[dev]" \
	  --resolution $(if $(filter lowest,$*),lowest-direct,highest)
	$(VENV)/on-$*/bin/python -m compileall -q $(PACKAGES)
	$(VENV)/on-$*/bin/python $(PYTEST) $(TESTS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# In an environment of its own, since some peers install a package named `tests`.
bench:
	$(PYTHON) -m venv $(VENV)/bench
	$(VENV)/bench/bin/python -m pip install -q -e ".[dev,bench]"
	$(VENV)/bench/bin/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(BIN)/uv: | $(BIN)/python
	$(BIN)/python -m pip install -q "uv>=0.8"

$(VENV)/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[dev]"
	touch $@ $(VENV)/.core
