# Formatting and static checks.

files_named = $(sort $(shell find $(wildcard $1) -name '$2'))

C_FOLDERS := include src tests examples bench
FORMATTED_FILES := $(call files_named,$(C_FOLDERS) templates,*.[ch])
PYTHON_FILES := $(call files_named,$(C_FOLDERS),*.py)
# Without the headers of CUDA, MPI or SUNDIALS, clang-tidy cannot read what includes them.
SUNDIALS_HEADERS := $(wildcard $(PEERS)/sundials/include $(PEERS)/sundials/include/suitesparse)
UNREADABLE_FILES := $(if $(HAS_CUDA),,examples/cuda/%) $(if $(HAS_MPI),,$(MPI_PATTERNS)) \
    $(if $(SUNDIALS_HEADERS),,bench/peers/stiff/%)
C_FILES := $(filter-out $(UNREADABLE_FILES),$(call files_named,$(C_FOLDERS),*.c))
TIDY_TARGETS := $(addprefix tidy/,$(C_FILES))
RUFF := $(BUILD)/tools/bin/ruff
MYPY := $(BUILD)/tools/bin/mypy

.PHONY: lint lint-format lint-layers lint-python $(TIDY_TARGETS)
lint: lint-format lint-layers $(TIDY_TARGETS) $(if $(PYTHON_FILES),lint-python)

lint-format:
	@clang-format --dry-run -Werror $(FORMATTED_FILES)

lint-layers:
	@sh mk/check-layers.sh

# The analyzer's default budget for a function is ten times this, and takes minutes more.
TIDY_FLAGS := -Xclang -analyzer-config -Xclang max-nodes=22500 -fno-caret-diagnostics \
    $(addprefix -isystem ,$(SUNDIALS_HEADERS))

$(TIDY_TARGETS): tidy/%: $(BUILD)/generated/suites.h $(FUZZ_LIST)
	@clang-tidy --quiet $* -- $(LANGUAGE_FLAGS) $(API_FLAGS) $(TEST_FLAGS) $(TCC_FLAGS) $(TIDY_FLAGS)

# The packages that `make bench-peers` installs are not needed: what they give counts as untyped.
MYPY_FLAGS := --ignore-missing-imports --disallow-untyped-defs --no-error-summary

lint-python: $(RUFF) $(MYPY)
	@$(RUFF) check --quiet --no-cache --line-length 100 $(PYTHON_FILES)
	@$(MYPY) $(MYPY_FLAGS) --cache-dir $(BUILD)/tools/mypy-cache $(PYTHON_FILES)

# Debian 12 has no package of it.
$(RUFF):
	/usr/bin/python3 -m venv $(BUILD)/tools
	$(BUILD)/tools/bin/pip install --quiet ruff==0.6.9

$(MYPY): | $(RUFF)
	$(BUILD)/tools/bin/pip install --quiet mypy==2.5.0
