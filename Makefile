# `make demo` and `make test` need only Python 3.11 to 3.13. Each sets up .venv/ when it has to.
PYTHON ?= $(shell for each in python3.11 python3.12 python3.13; do $$each -V >/dev/null 2>&1 && echo $$each && exit; done; echo python3)
# On Linux, pip's default torch is the CUDA build, so the small one is tried first, from here.
CPU_INDEX := https://download.pytorch.org/whl/cpu
# An index that torch must come from, in place of that.
TORCH_INDEX ?=
# For `make libero`: a folder with LIBERO's models, or `wheels`. By default they come from LIBERO's repository.
ASSETS ?=
# For `make weights`: the cores to use.
JOBS ?= 2

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
TORCH := $(shell grep '^torch==' constraints.txt)

# Puts torch, without its dependencies, into the virtual environment $(1). With no way to the index, it gives up in seconds.
ifeq ($(TORCH_INDEX),)
small_torch = test "$$(uname)" != Linux || $(1)/bin/python -m pip show --quiet torch 2>/dev/null \
	|| $(1)/bin/python -m pip install --quiet --disable-pip-version-check --no-deps --retries 0 --timeout 10 \
		--index-url "$(CPU_INDEX)" "$(TORCH)+cpu" \
	|| echo "Could not get the small CPU build of torch from $(CPU_INDEX). Going on with pip's own choice, which may be" \
		"the CUDA build of several GB. To use a mirror instead, stop make and run it with TORCH_INDEX=URL."
else
small_torch = $(1)/bin/python -m pip install --quiet --disable-pip-version-check --no-deps --index-url "$(TORCH_INDEX)" "$(TORCH)"
endif

.PHONY: demo test quick yardstick lint kinder libero libero-needs benchmarks weights notebooks

demo: .venv/.installed
	$(BIN)/hwm run blocks/tower-6

test: .venv/.installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n 2

quick: .venv/.installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --quick

# OPTIONS are those of `python -m hwm.lab.yardstick --help`, such as OPTIONS="--every 4".
yardstick: .venv/.installed
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m hwm.lab.yardstick $(OPTIONS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy hwm
	$(BIN)/lint-imports --no-cache

notebooks: .venv/.installed-dev
	OMP_NUM_THREADS=1 PATH="$(abspath $(BIN)):$$PATH" $(BIN)/python -m hwm.lab.notebooks notebooks/*.ipynb
	$(BIN)/python -m hwm.lab.montage docs/images/demo.gif

benchmarks: .venv/.installed
	$(MAKE) --keep-going --file benchmarks.mk $(ONLY)

weights: .venv/.installed
	$(MAKE) --jobs $(JOBS) --file weights.mk

# KinDER needs another numpy and another pybullet than hwm, so it gets an environment of its own.
kinder: .venv/.installed .venv-kinder/.installed
	$(BIN)/hwm check kinder/Shelf3D-o1

# And so does LIBERO. Its MuJoCo has wheels only up to Python 3.11, whichever Python runs hwm.
LIBERO_PYTHON ?= $(shell for each in python3.11 python3.10; do $$each -V >/dev/null 2>&1 && echo $$each && exit; done)

libero-needs:
	@test -n "$(LIBERO_PYTHON)" || test -e .venv-libero/.installed || { echo "LIBERO needs Python 3.10 or 3.11 beside hwm's." \
		"Install one, such as with 'uv python install 3.11', and name it with LIBERO_PYTHON=..."; exit 2; }
	@test "$$(uname)" != Linux || test -n "$$MUJOCO_GL" || $(PYTHON) -c 'import ctypes.util as c, sys; sys.exit(not c.find_library("OSMesa"))' \
		|| { echo "LIBERO draws with OSMesa: apt install libosmesa6. With a graphics card, set MUJOCO_GL=egl instead."; exit 2; }

libero: libero-needs .venv/.installed .venv-libero/.installed
	$(BIN)/python -m hwm.bridges.libero.install .venv-libero "$(ASSETS)"

.venv-libero/.installed: assets/libero/requirements.txt
	$(LIBERO_PYTHON) -m venv .venv-libero
	.venv-libero/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	.venv-libero/bin/python -m pip install --quiet --disable-pip-version-check --no-deps robosuite==1.4.0 bddl==1.0.1 hf-libero==0.1.4
	@touch $@

.venv-kinder/.installed: assets/kinder/requirements.txt
	$(PYTHON) -m venv .venv-kinder
	.venv-kinder/bin/python -m pip install --quiet --disable-pip-version-check --no-deps -r $<
	@touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14) and "hwm needs Python 3.11, 3.12 or 3.13. Name one with PYTHON=...")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.installed: setup.cfg constraints.txt | $(BIN)/python
	@echo "Installing hwm into .venv/, which takes a few minutes the first time."
	@$(call small_torch,.venv)
	$(INSTALL) -e .
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(INSTALL) -e ".[dev]"
	@touch $@
