# Every target sets up what it needs: the machine only has to have Python 3.11 or newer, and make.
PYTHON ?= python3
BIN := .venv/bin
BASE := .venv/.base
READY := .venv/.ready
TYPING := build/typing/questgym
QUICK := tests/envs/*/test_rules.py tests/envs/core/test_*.py tests/agents/loading tests/train/test_resuming.py \
	$(addprefix tests/contract/test_,golden.py vector.py plain_loop.py)
# pip leaves bytecode to be written on first use. Without it, every new process would compile torch again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test quick lint wheel floors bench gpu peers race overheads learning seeds baselines difficulty solver reviews simulator rllib llm text-speed format setup constraints clean

demo: $(BASE)  ## Train for a few seconds, compare with random, write a report and a GIF. ARGS="--seed 1" passes options.
	$(BIN)/questgym demo $(ARGS)

test: lint  ## Run ruff, mypy and pytest.
	$(BIN)/pytest -n auto --maxprocesses 4 $(ARGS)

quick: $(READY)  ## Run ruff, and the tests of the rules and the main contracts.
	$(BIN)/ruff check .
	$(BIN)/pytest -n auto --maxprocesses 4 -k "not uncompiled" $(QUICK) $(ARGS)

# mypy cannot follow setuptools' package-dir, so it reads a folder of links laid out as the package installs.
lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@rm -rf $(TYPING) && mkdir -p $(TYPING)
	@for part in package/*.py package/py.typed envs agents train scripts; do ln -s ../../../$$part $(TYPING)/; done
	$(BIN)/mypy

wheel: $(BASE)  ## Build the wheel, install it outside the checkout with no torch, and use it.
	$(BIN)/python tests/check_install.py wheel --constraint "$(CURDIR)/constraints.txt"

floors: .venv-floors/.ready  ## Run the contract tests on the oldest version of each library that we declare.
	.venv-floors/bin/pytest -n auto --maxprocesses 4 $(or $(ARGS),tests/contract)

bench: $(BASE)  ## Time every form of every game.
	$(BIN)/questgym bench $(ARGS)

overheads simulator learning seeds solver reviews baselines difficulty: $(READY)  ## Run the benchmark of that name.
	$(BIN)/python benchmarks/$@.py $(ARGS)

gpu: $(READY)  ## On a GPU: the devices' tests, and then their benchmark. It needs the CUDA builds of torch and JAX.
	QUESTGYM_GPU=1 XLA_PYTHON_CLIENT_PREALLOCATE=false $(BIN)/pytest -n auto tests/envs/devices tests/train/learners/test_torch_ppo.py
	$(BIN)/python benchmarks/devices.py $(ARGS)

peers: .venv-peers/.ready  ## Time our batches beside other suites'.
	.venv-peers/bin/python benchmarks/peers.py $(ARGS)

race: .venv-race/.ready  ## Race our learners against SBX.
	.venv-race/bin/python benchmarks/race.py $(ARGS)

rllib: .venv-rllib/.ready  ## Train with RLlib, which pins an older Gymnasium. Ray stays on loopback.
	RAY_USAGE_STATS_ENABLED=0 RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 .venv-rllib/bin/python examples/rllib_ppo.py $(ARGS)

llm: .venv-llm/.ready  ## Test with TRL, OpenEnv, a local server and a small model, which is downloaded.
	.venv-llm/bin/pytest tests/llm $(ARGS)

text-speed: .venv-llm/.ready  ## Time the text environments beside TextArena.
	.venv-llm/bin/python benchmarks/text_speed.py

.venv-floors/.ready: NEEDS = pytest pytest-xdist hypothesis $(shell sed -n '/^dependencies/,/^dev/p' pyproject.toml | grep -o '"[^"]*>=[^"]*"' | sed 's/>=/==/; s/,<[0-9.]*//')
.venv-peers/.ready: NEEDS = --constraint constraints.txt pgx envpool open_spiel minigrid
.venv-race/.ready: NEEDS = --constraint constraints.txt sb3-contrib sbx-rl
.venv-rllib/.ready: NEEDS = "ray[rllib]" $(shell grep '^torch==' constraints.txt)
.venv-llm/.ready: NEEDS = $(shell grep -E '^(torch|openai|pytest|hypothesis)==' constraints.txt) trl==1.20.0 \
	"transformers[serving]==5.27.1" openenv==0.10.0 textarena==0.7.4
.venv-%/.ready: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --editable . $(NEEDS)
	@touch $@

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

setup: $(READY)

$(BASE): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("QuestGym needs Python 3.11 or newer: try make PYTHON=python3.12")'
	@echo "Installing into .venv (once)"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable .
	@touch $@

$(READY): $(BASE)
	@echo "Adding torch, JAX, Ray and the tools to .venv (once; a few minutes)"
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[train,jax,llm,video,ray,dev]"
	@touch $@

constraints: $(READY)  ## Pin what .venv holds now.
	{ echo "# The versions that make installs. Written by make constraints."; \
	  $(BIN)/python -m pip freeze --exclude-editable | sed 's/+cpu$$//'; } > constraints.txt

clean:
	rm -rf .venv .venv-* build dist *.egg-info .hypothesis .mypy_cache .pytest_cache .ruff_cache
