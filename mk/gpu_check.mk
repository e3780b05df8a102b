# `make gpu-check` tests and times the GPU back ends on a machine that has only a C compiler, make
# and the GPU's own software. `GPU_CHECK_FLAGS=--help` lists the flags.

GPU_CHECK := $(BUILD)/tests/gpu-check
GPU_CHECK_OBJECTS := $(call objects_of,$(sort $(wildcard tests/gpu_check/*.c tests/random_*.c)) \
    tests/dice.c)

$(GPU_CHECK): $(GPU_CHECK_OBJECTS) $(LIBRARY_OBJECTS) $(BUILD)/settings/link
	$(call step,link) $(LINK) $(filter %.o,$^) $(LIBTCC) $(SYSTEM_LIBRARIES) -o $@

.PHONY: gpu-check
gpu-check: $(GPU_CHECK) $(BUILD)/stenjit $(CUDA_EXAMPLES)
	@$(GPU_CHECK) $(GPU_CHECK_FLAGS)

test-programs: $(GPU_CHECK)
