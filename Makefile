# Each target sets up whatever it needs. To choose a Python: make run PYTHON=python3.13
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run test lint wheel-check platform-check test-lowest bench soak screenshots system-libraries

run: system-libraries $(VENV)/has-app
	$(BIN)/python main.py $(ARGS)

test: system-libraries $(VENV)/has-dev
	$(BIN)/python -m pytest $(ARGS)

lint: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: system-libraries $(VENV)/has-dev
	$(BIN)/python tools/check_wheel.py

platform-check: $(VENV)/has-ports
	$(BIN)/python tools/check_platforms.py

test-lowest: system-libraries $(VENV)/has-ports
	$(BIN)/uv venv --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install --python .venv-lowest --resolution lowest-direct --only-binary :all: \
		--requirements pyproject.toml --extra onnx
	$(BIN)/uv pip install --python .venv-lowest hypothesis onnxruntime pytest pytest-qt
	.venv-lowest/bin/python -m pytest $(ARGS)

bench: $(VENV)/has-bench
	$(BIN)/python -m benchmarks.frameworks $(ARGS)

soak: system-libraries $(VENV)/has-dev
	$(BIN)/python -m benchmarks.soak $(ARGS)

screenshots: system-libraries $(VENV)/has-dev
	$(BIN)/python -m tools.screenshots

system-libraries:
	@PYTHON="$(PYTHON)" sh tools/system_libraries.sh

$(BIN)/pip: | system-libraries
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-app: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --editable .
	@touch $@

$(VENV)/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --editable ".[$*]"
	@touch $@ $(VENV)/has-app
