PYTHON ?= python3
BIN = .venv/bin
export PATH := $(abspath $(BIN)):$(PATH)

.PHONY: help book test test-code test-site lint refresh lab pdf binder assignments grade lock

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /	/' | expand -t 14

# Sphinx reads only what has changed, and so would not repeat a warning: a build that fails forgets what it has read.
BUILD = PATH="$(abspath $(BIN)):$$PATH" $(BIN)/jupyter-book build . --warningiserror --nitpick --keep-going
FORGET = { rm -rf _build/.doctrees; exit 1; }

book: .venv/book.ok ## Execute the chapters and build the site in _build/html
	$(BUILD) || $(FORGET)

# The two halves take about as long as each other, and run side by side on one core each.
test: lint .venv/book.ok ## Lint, build the book, run every notebook, check every number and open every page
	OMP_NUM_THREADS=1 $(MAKE) --no-print-directory --jobs 2 --keep-going test-code test-site

test-code: .venv/dev.ok ## Half of test: the library, the notebooks and their numbers, the assignments
	$(BIN)/pytest --quiet --ignore tests/site

test-site: .venv/dev.ok book ## The other half: build the book and check every page
	$(BIN)/pytest --quiet tests/site

lint: .venv/dev.ok ## Run ruff on all code and notebooks, and mypy on the source
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

refresh: .venv/book.ok ## Run the notebooks again and store their outputs; NB=chapters/….ipynb for one
	$(BIN)/python -m tools.notebooks $(NB)

lab: .venv/lab.ok ## Open the notebooks in JupyterLab
	$(BIN)/jupyter lab chapters/index.ipynb --ServerApp.root_dir=.

pdf: .venv/book.ok ## Build the book for print, as _build/latex/algorithmic-stability.pdf
	@command -v xelatex >/dev/null && command -v latexmk >/dev/null || { echo "make pdf needs XeLaTeX and latexmk. On" \
	  "Debian or Ubuntu: apt-get install texlive-xetex texlive-fonts-recommended fonts-freefont-otf fonts-dejavu-core latexmk"; exit 1; }
	$(BUILD) --builder latex || $(FORGET)
	cd _build/latex && latexmk -pdf -dvi- -ps- -quiet -interaction=nonstopmode -halt-on-error algorithmic-stability.tex
	@! grep "Missing character" _build/latex/algorithmic-stability.log
	@echo "The book is _build/latex/algorithmic-stability.pdf"

binder: .venv/dev.ok ## Rehearse the Binder launch: an empty environment, JupyterLab, every chapter run in a browser
	$(BIN)/python -m tools.binder

# The shell reads the settings from its environment, so a path may hold spaces and quotes.
GRADER = $(BIN)/python -m assignments.grader $(if $(COURSE),--course "$$COURSE")

assignments: .venv/grade.ok ## Check each assignment and write its student version
	@$(GRADER) release

grade: .venv/grade.ok ## Grade a folder into a CSV: make grade ASSIGNMENT=1 SUBMISSIONS=folder
	@$(GRADER) grade "$$ASSIGNMENT" "$$SUBMISSIONS" $(if $(OUT),--out "$$OUT") $(if $(TIMEOUT),--timeout "$$TIMEOUT")

lock: .venv/dev.ok ## Bring requirements.lock in line with pyproject.toml; UPGRADE=1 for the newest versions
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate \
	  --quiet --output-file requirements.lock $(if $(UPGRADE),--upgrade)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "This needs Python 3.11 or later: make PYTHON=…")'
	$(PYTHON) -m venv .venv

# Installs one extra of pyproject.toml at the locked versions.
.venv/%.ok: pyproject.toml requirements.lock | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[$*]'
	@touch $@
