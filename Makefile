# The targets and variables are described in docs/building.md.

BUILD := build
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:

MAKEFLAGS += --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc 2>/dev/null || echo 1)
endif

# Quotes text as one word for the shell.
quote = '$(subst ','\'',$1)'

# These goals change what the others find, so beside others they run first, in a make of their own.
EARLY_GOALS := $(filter clean deps deps-aarch64,$(MAKECMDGOALS))
LATE_GOALS := $(filter-out $(EARLY_GOALS),$(MAKECMDGOALS))

ifneq ($(and $(EARLY_GOALS),$(word 2,$(MAKECMDGOALS))),)

.PHONY: $(MAKECMDGOALS) in-order
$(MAKECMDGOALS): in-order
	@:
in-order:
	@for goal in $(EARLY_GOALS); do $(MAKE) $$goal || exit; done
	@$(if $(LATE_GOALS),$(MAKE) $(LATE_GOALS))

else

include mk/configure.mk
include mk/build.mk
include mk/test.mk
include mk/cuda_examples.mk
include mk/gpu_double.mk
include mk/mpi.mk
include mk/install.mk
include mk/gpu_check.mk
include mk/peers.mk
include mk/validate.mk
include mk/allocations.mk
include mk/fuzz.mk
include mk/lint.mk
include mk/deps.mk
-include bench/bench.mk

endif
