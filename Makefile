PYTHON ?= python3
VENV ?= .venv
PEER_VENV ?= $(VENV)/peer
RELEASE := d9d8016
RELEASE_VENV ?= $(VENV)/release
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet
QUESTION := why do we scan small scopes ourselves, and not ask Chroma?

# Through the environment, so that spaces and quotes in a path stay text.
export RUN_DIR := $(value DIR)
export DATA REPLAY

.PHONY: run test test-setup test-packaging test-agents test-full-size lint docs bench

# Watch DIR; with none, watch our own source, and ask its history a question.
run: $(VENV)/.cortexd
	@$(BIN)/cortex init -- "$${RUN_DIR:-cortexd}"
	@if [ -z "$$RUN_DIR" ]; then \
		printf '\n$$ cortex search "$(QUESTION)" --limit 1\n'; \
		$(BIN)/cortex search "$(QUESTION)" --limit 1; \
	fi
	@printf '\nTo put cortex on your PATH:  . %s/activate\nTo connect your agents:      cortex setup\nTo stop the daemon:          cortex daemon stop\n' "$(BIN)"

# EXTRAS=models also installs and tests the sentence-transformers back end.
test: test-setup
	$(BIN)/pytest -m "not packaging and not full_size" --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

test-setup: $(VENV)/.dev $(VENV)/.browser $(EXTRAS:%=$(VENV)/.%)

test-packaging: $(VENV)/.dev
	$(BIN)/pytest -m packaging

# Fresh copies of five agents, against a mock model on loopback. RECORD=1 renews the events that `make test` replays.
AGENTS := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 @github/copilot@1.0.102 \
	opencode-ai@1.19.5
test-agents: export AGENT_PROGRAMS := $(abspath $(VENV))/agents/node_modules/.bin
test-agents: $(VENV)/.dev
	npm install --silent --prefix $(VENV)/agents $(AGENTS)
	$(if $(RECORD),$(BIN)/python -m scripts.record_agents)
	$(BIN)/pytest tests/real_agents

test-full-size: $(VENV)/.dev
	$(BIN)/pytest -m full_size

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.cortexd
	$(BIN)/python -m scripts.reference

# About an hour, and 15 minutes more with REPLAY=FILE. PARTS=peer, release, signals, growth, week or learning runs those.
# REPLAY alone runs the part learning, on the conversations in data/ beside that script.
BENCH_PARTS = $(or $(PARTS),$(if $(DATA),,$(if $(REPLAY),learning)))
bench:
	@[ -d "$$DATA" ] || [ "$(BENCH_PARTS)" = learning ] || \
		{ echo "Name the data: make bench DATA=FOLDER. docs/benchmarks.md says where to get it."; exit 1; }
	@$(MAKE) --no-print-directory $(VENV)/.dev \
		$(if $(filter peer,$(or $(BENCH_PARTS),peer)),$(PEER_VENV)/bin/mempalace) \
		$(if $(filter release,$(or $(BENCH_PARTS),release)),$(RELEASE_VENV)/bin/cortex)
	$(BIN)/python -m benchmarks.bench "$$DATA" $(PEER_VENV) $(BENCH_PARTS) --replay "$$REPLAY" --release $(RELEASE_VENV)

$(PEER_VENV)/bin/mempalace:
	$(PYTHON) -m venv $(PEER_VENV)
	$(PEER_VENV)/bin/python -m pip install --quiet mempalace==3.11.0 'tokenizers<1'

$(RELEASE_VENV)/bin/cortex:
	$(PYTHON) -m venv $(RELEASE_VENV)
	git archive --output $(RELEASE_VENV)/cortexd.tar --prefix cortexd/ $(RELEASE)
	$(RELEASE_VENV)/bin/python -m pip install --quiet 'pip>=25.2'
	$(RELEASE_VENV)/bin/python -m pip install --quiet $(RELEASE_VENV)/cortexd.tar

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "cortexd needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/.cortexd: pyproject.toml | $(BIN)/python
	@echo "Installing cortexd into $(VENV) (a minute or two)"
	@$(INSTALL) 'pip>=25.2' # the scripts that older ones write slow every hook down
	@$(INSTALL) -e .
	@touch $@

$(VENV)/.dev: $(VENV)/.cortexd
	$(INSTALL) -e '.[dev]'
	@touch $@

# The portal's tests take a Chromium that is there, or else Playwright's. Without either they skip, and say so.
$(VENV)/.browser: $(VENV)/.dev
	@if $(BIN)/python -m support.portal; then touch $@; else echo "Found no Chromium, so the browser tests will skip."; fi

$(VENV)/.models: $(VENV)/.cortexd
	$(INSTALL) torch==2.13.0
	$(INSTALL) -e '.[models]'
	@touch $@
