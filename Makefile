PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint bench chaos

setup: .venv/installed

demo: setup
	$(BIN)/bidbench run --simulate --effort low,high --repeats 1 --out $(DEMO) \
		$(addprefix --case ,$(DEMO_CASES))
	$(BIN)/bidbench report $(DEMO) > /dev/null
	@echo "Simulated report: $(DEMO)/report/index.html"

test: lint
	$(BIN)/pytest -q -n 3 --dist loadgroup

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks.peers

chaos: setup
	$(BIN)/python -m benchmarks.chaos

DEMO_CASES := doc-addenda-chain take-storm-drain tab-price-history know-dbe-credit app-award \
	doc-letting-notice take-culvert-schedule tab-a-plus-b
DEMO := results/demo-$(shell date +%Y%m%d-%H%M%S)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	@touch $@ .venv/installed
