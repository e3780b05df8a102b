# The test runner, and the passes that it makes. Each suite of each pass is a target of its own,
# $(RESULTS)/PASS/SUITE, so that they share the cores. A failure stops nothing until the summary.

TEST_SOURCES := $(sort $(wildcard tests/*.c))
TEST_OBJECTS := $(call objects_of,$(TEST_SOURCES))
SUITES := $(patsubst tests/test_%.c,%,$(filter tests/test_%,$(TEST_SOURCES)))
RUNNER := $(BUILD)/tests/run
RESULTS := $(BUILD)/results
SETTINGS_tests = $(TEST_SOURCES)

$(BUILD)/generated/suites.h: $(BUILD)/settings/tests
	$(call step,list) printf 'SUITE(%s)\n' $(SUITES) >$@

$(BUILD)/objects/tests/%.o: FILE_FLAGS = $(TEST_FLAGS) $(TCC_FLAGS)
$(BUILD)/objects/tests/main.o: $(BUILD)/generated/suites.h
$(TEST_OBJECTS): $(BUILD)/settings/tcc

link_runner = $(call step,link) $(LINK) $(filter %.o,$^) $$(pkg-config --libs check) $(LIBTCC) \
    $(LIBPNG) $(SYSTEM_LIBRARIES) -o $@

# mk/allocations.mk adds the product's own code.
$(RUNNER): $(TEST_OBJECTS) $(BUILD)/settings/link
	$(link_runner)

$(RUNNER)-threads: $(LIBRARY_OBJECTS) $(BUILD)/settings/link \
    $(call objects_of,$(patsubst %,tests/%.c,main support scenarios test_threads))
	$(link_runner)

.PHONY: test test-aarch64 test-programs sanitized-programs tsan-runner aarch64-command
test-programs: all $(RUNNER)

sanitized-programs:
	@$(MAKE) BUILD=$(BUILD)/sanitize SANITIZE=1 CFLAGS='-O1 -g1' test-programs

# ThreadSanitizer cannot see how OpenMP's runtime orders its threads, so this build has none.
tsan-runner:
	@$(MAKE) BUILD=$(BUILD)/tsan OPENMP= MPICC= SUITES=threads CFLAGS='-O0 -g1 -fsanitize=thread' \
	    LDFLAGS=-fsanitize=thread $(BUILD)/tsan/tests/run-threads

aarch64-command:
	@$(MAKE) BUILD=$(BUILD)/aarch64 CC=aarch64-linux-gnu-gcc $(BUILD)/aarch64/stenjit

$(BUILD)/aarch64/emulated:
	$(call step,write) printf '#!/bin/sh\nexec qemu-aarch64 "$${0%%/*}/stenjit" "$$@"\n' >$@ && \
	chmod +x $@

# These suites are run again for each way of building the generated code.
GENERATED_CODE_SUITES := $(filter language random,$(SUITES))
OLDER_ARCHES := $(shell grep -o -w -e avx2 -e sse2 /proc/cpuinfo | sort -u)
VARIANTS := $(OLDER_ARCHES) clang

# These run on the double of the GPU drivers: with the model's choices, and streaming with odd blocks.
CUDA_SUITES := language random random_bound solves stiff gallery api_binding api_checkpoints api_complex api_data \
    api_running api_settings allocations
HIP_SUITES := language random random_bound stiff
STREAM_PASSES := cuda-stream hip-stream

# The sanitizers would add little to these. Their work is done by other programs, or repeats at
# length what other suites do.
UNSANITIZED_SUITES := editors gallery gallery_pictures gpu_check gpu_compilers gpu_double_% \
    gpu_examples gpu_faults gpu_headers gpu_tune mpi_% tune_search

results_of = $(foreach pass,$1,$(addprefix $(RESULTS)/$(pass)/,$2))
NATIVE_RESULTS := $(call results_of,native,$(SUITES))
VARIANT_RESULTS := $(call results_of,$(VARIANTS),$(GENERATED_CODE_SUITES))
SANITIZE_RESULTS := $(call results_of,sanitize,$(filter-out $(UNSANITIZED_SUITES),$(SUITES)))
GPU_RESULTS := $(call results_of,cuda,$(CUDA_SUITES)) $(call results_of,hip,$(HIP_SUITES)) \
    $(call results_of,$(STREAM_PASSES),language)
TSAN_RESULTS := $(call results_of,tsan,threads)
AARCH64_RESULTS := $(call results_of,aarch64,$(GENERATED_CODE_SUITES))

# The command that makes each pass. A sanitizer exits with a status that the product never uses.
# Each takes random specs of its own: $(call seeds,FIRST,COUNT).
seeds = STENJIT_TEST_FIRST_SEED=$(or $(STENJIT_TEST_FIRST_SEED),$1) \
    STENJIT_TEST_SEEDS=$(or $(STENJIT_TEST_SEEDS),$2)
PASS_native = $(call seeds,1,20) $(RUNNER)
PASS_avx2 = $(call seeds,21,4) STENJIT_ARCH=avx2 STENJIT_TEST_BACKENDS=cpu $(RUNNER)
PASS_sse2 = $(call seeds,31,6) STENJIT_ARCH=sse2 $(RUNNER)
PASS_clang = $(call seeds,41,6) STENJIT_CC=clang STENJIT_TEST_BACKENDS=cpu $(RUNNER)
ON_DOUBLE = LD_LIBRARY_PATH=$(call quote,$(abspath $(BUILD))/gpu-double) STENJIT_TEST_BACKENDS=$1
PASS_cuda = $(call seeds,51,16) $(call ON_DOUBLE,cuda) $(RUNNER)
PASS_hip = $(call seeds,71,10) $(call ON_DOUBLE,hip) $(RUNNER)
PASS_cuda-stream = $(call ON_DOUBLE,cuda) \
    STENJIT_TEST_SCHEDULE=form=stream,shared=1,block=5x3,width=2,chunk=3 $(RUNNER)
PASS_hip-stream = $(call ON_DOUBLE,hip) \
    STENJIT_TEST_SCHEDULE=form=stream,shared=1,block=3x23,chunk=5,x-blocks=3 $(RUNNER)
# The leak checker guesses the bounds of a loaded library's thread-local memory, and can crash on them.
PASS_sanitize = $(call seeds,81,6) \
    ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1:intercept_tls_get_addr=0 \
    UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 $(BUILD)/sanitize/tests/run
PASS_tsan = TSAN_OPTIONS=exitcode=99:halt_on_error=1 $(BUILD)/tsan/tests/run-threads
PASS_aarch64 = STENJIT_COMMAND=$(call quote,$(abspath $(BUILD))/aarch64/emulated) \
    STENJIT_CC=aarch64-linux-gnu-gcc QEMU_LD_PREFIX=/usr/aarch64-linux-gnu \
    STENJIT_TEST_BACKENDS='reference cpu' $(RUNNER)

$(NATIVE_RESULTS) $(VARIANT_RESULTS) $(GPU_RESULTS): test-programs
$(SANITIZE_RESULTS): sanitized-programs
$(TSAN_RESULTS): tsan-runner
$(AARCH64_RESULTS): $(RUNNER) aarch64-command $(BUILD)/aarch64/emulated

# Suites run side by side, so idle OpenMP threads must sleep rather than spin.
$(NATIVE_RESULTS) $(VARIANT_RESULTS) $(GPU_RESULTS) $(SANITIZE_RESULTS) $(TSAN_RESULTS) \
    $(AARCH64_RESULTS):
	@sh mk/record.sh $@ env OMP_WAIT_POLICY=passive CK_RUN_SUITE=$(@F) $(PASS_$(notdir $(@D)))

# These suites are scripts, since all their work is done by other programs.
SCRIPT_RESULTS := $(call results_of,native,exports install manual other_languages shell_help)
$(RESULTS)/native/manual: gpu-double
$(SCRIPT_RESULTS): all FORCE
	@sh mk/record.sh $@ env OMP_WAIT_POLICY=passive sh tests/$(@F).sh $(BUILD)

summarize = @awk -f mk/summarize.awk $^

test: $(NATIVE_RESULTS) $(SCRIPT_RESULTS) $(GPU_RESULTS) $(SANITIZE_RESULTS) \
    $(TSAN_RESULTS) $(VARIANT_RESULTS)
	$(summarize)

test-aarch64: $(AARCH64_RESULTS)
	$(summarize)

.PHONY: test-native test-gpu test-sanitize
test-gpu: $(filter $(RESULTS)/native/gpu_%,$(NATIVE_RESULTS)) $(GPU_RESULTS)
	$(summarize)

test-native: $(NATIVE_RESULTS) $(SCRIPT_RESULTS)
	$(summarize)

test-sanitize: $(SANITIZE_RESULTS)
	$(summarize)
