PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

# The tests start hundreds of processes, which must not each compile their modules again.
unexport PYTHONDONTWRITEBYTECODE

PYTEST = -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: demo test test-quick test-lowest lint docs

demo: $(VENV)/installed
	$(BIN)/unsee demo -o unsee-demo --overwrite

test: $(VENV)/installed-dev node_modules
	OMP_NUM_THREADS=1 $(BIN)/python $(PYTEST)

test-quick: $(VENV)/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python $(PYTEST) -m "not slow"

# Every dependency at the lowest version that pyproject.toml allows. Run it with Python 3.11.
# RapidOCR brings a second OpenCV, which is held to the same version.
test-lowest: VENV := $(VENV)-lowest
test-lowest:
	$(PYTHON) -m venv $(VENV)
	grep -o '"[a-z][a-z0-9-]*[>~]=[0-9.]*"' pyproject.toml | tr -d '"' | tr '>~' '==' > $(VENV)/lowest.txt
	sed -n 's/-headless//p' $(VENV)/lowest.txt >> $(VENV)/lowest.txt
	$(BIN)/python -m pip install --quiet --no-compile --constraint $(VENV)/lowest.txt --editable ".[test]"
	OMP_NUM_THREADS=1 $(BIN)/python $(PYTEST)

lint: $(VENV)/installed-dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	npx --no-install biome ci
	npx --no-install tsc

docs: $(VENV)/installed-dev
	$(BIN)/mkdocs build --strict

node_modules: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[text]"
	touch $@

# Compiling every module of PyTorch and Ray ahead would take longer than installing them.
$(VENV)/installed-dev: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[dev]"
	touch $@
