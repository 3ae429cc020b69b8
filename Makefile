PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# These two run on Node 18, which Debian 12 has.
PRETTIER := npx --yes prettier@3.10.3 --print-width 120
OXLINT := npx --yes oxlint@1.11.2
JAVASCRIPT := "evalray/**/*.{js,mjs,cjs,css}"
# evalray takes what is outside a site-packages for a user's own code, and digests it.
OLDEST := $(abspath $(VENV))/oldest/site-packages
LIBRARY_TESTS := tests/actors/test_cluster.py tests/actors/test_embedded.py tests/actors/test_nodes.py \
	tests/browser/test_executable.py tests/browser/test_selector_engine.py

DEBIAN := $(shell grep -s '^ID=debian' /etc/os-release)
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
PACKAGES := bubblewrap chromium-headless-shell fontconfig fonts-liberation fonts-noto-cjk fonts-noto-color-emoji
# Node and Python are judged by what works, because they often come from elsewhere.
MISSING = $(strip \
	$(foreach name,$(PACKAGES),$(if $(shell dpkg-query -s $(name) 2>/dev/null | grep 'ok installed'),,$(name))) \
	$(if $(shell command -v npm),,npm) \
	$(shell $(PYTHON) -c 'import ensurepip' 2>/dev/null || echo python3-venv))

.PHONY: demo test test-slow test-oldest lint format install system constraints

demo: install
	$(BIN)/evalray run tasks=examples/tasks.json responses=examples/answers store=demo-store
	@echo
	@$(BIN)/evalray sql demo-store "SELECT model, task_id, outcome, round(score) AS score FROM samples ORDER BY ALL"
	@echo
	@echo "Next: . $(BIN)/activate && evalray explain demo-store hasty todo"

test: install
	$(BIN)/pytest --numprocesses 3 --dist loadfile

# Run these too before a release.
test-slow: install
	$(BIN)/pytest --numprocesses 3 --dist loadfile -m 'slow and not frameworks'

# The lowest releases of Ray and Playwright that pyproject.toml allows. constraints.txt has the highest.
# That Playwright also needs pyee. Python compiles only the little of Ray that is imported.
test-oldest: install
	$(BIN)/pip install --quiet --no-deps --no-compile --upgrade --target $(OLDEST) pyee \
		$$(sed -nE 's/^ *"(ray|playwright)>=([0-9.]+).*/\1==\2/p' pyproject.toml)
	PYTHONDONTWRITEBYTECODE= PYTHONPATH=$(OLDEST) \
		$(BIN)/pytest --numprocesses 2 --dist loadfile $(LIBRARY_TESTS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/hadolint Dockerfile
	$(PRETTIER) --check $(JAVASCRIPT)
	$(OXLINT) --deny-warnings evalray

format: install
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(PRETTIER) --write $(JAVASCRIPT)

install: $(VENV)/installed

# pip compiles the libraries. Without their bytecode, Ray takes three times as long to start.
$(VENV)/installed: pyproject.toml constraints.txt | system
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("evalray needs Python 3.11: set PYTHON=")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --compile --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q evalray actors storage
ifeq ($(DEBIAN),)
	$(BIN)/playwright install $(if $(shell command -v apt-get),--with-deps) --only-shell chromium
endif
	touch $@

system:
ifeq ($(DEBIAN),)
	@command -v npm >/dev/null || { echo "evalray needs npm. Install Node.js 18 or later."; exit 1; }
else
	$(if $(MISSING),$(SUDO) apt-get update)
	$(if $(MISSING),$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $(MISSING))
endif

constraints:
	$(BIN)/pip freeze --exclude-editable >constraints.txt
