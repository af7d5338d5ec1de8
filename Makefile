PYTHON ?= python3

.PHONY: demo test quick lint clean

demo: .venv-demo/.ready
	.venv-demo/bin/blattwerk demo
	@echo "To have the command blattwerk in this shell, first run here: . .venv-demo/bin/activate"

test: .venv-test/.ready
	.venv-test/bin/pytest -q -n auto --maxprocesses 8 --dist loadfile

quick: .venv-test/.ready
	.venv-test/bin/pytest -q -n auto --maxprocesses 8 --dist loadfile -m "not slow"

lint: .venv-test/.ready
	.venv-test/bin/ruff check
	.venv-test/bin/ruff format --check
	.venv-test/bin/mypy
	.venv-test/bin/mypy exercises scripts benchmarks
	.venv-test/bin/lint-imports

clean:
	rm -rf .venv-demo .venv-test build dist *.egg-info

.venv-demo/.ready: EXTRAS = [serve]
.venv-test/.ready: EXTRAS = [test,lint]
.venv-%/.ready: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Blattwerk needs Python 3.11 or later. Try: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv $(@D)
	@echo "Installing into $(@D). This takes a minute or two, once."
	$(@D)/bin/pip install --quiet --disable-pip-version-check --editable '.$(EXTRAS)'
	touch $@
