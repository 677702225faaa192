# uv supplies the interpreter named in .python-version. Without uv on the PATH, it is installed into .tools.
UV := $(or $(shell command -v uv),.tools/bin/uv)

.PHONY: demo test lint docs benchmark

demo: .venv/.installed
	.venv/bin/phasewatch demo

test: .venv/.with-test
	.venv/bin/pytest -n auto --maxprocesses 4

lint: .venv/.with-lint
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

docs: .venv/.with-docs
	.venv/bin/python .ci/write_command_reference.py
	.venv/bin/zensical build --clean --strict

benchmark: .venv/.with-test .venv/.with-peers
	.venv/bin/python -m benchmarks

.tools/bin/uv:
	python3 -m venv .tools
	.tools/bin/python -m pip install --quiet uv

.venv/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv --quiet --clear --seed .venv

.venv/.installed: pyproject.toml .venv/pyvenv.cfg | $(UV)
	@echo "Installing into .venv"
	$(UV) pip install --quiet --python .venv --editable .
	touch $@

# Installs the project with one extra, and again whenever its requirements change.
.venv/.with-%: pyproject.toml .venv/pyvenv.cfg | $(UV)
	$(UV) pip install --quiet --python .venv --editable ".[$*]"
	touch $@
