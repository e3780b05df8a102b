# The fuzzers, which docs/hardening.md describes. A file tests/fuzz/fuzz_NAME.c is a target, both for
# libFuzzer and for the test runner, which gives it the inputs in tests/fuzz/seeds/NAME/.

FUZZ_SECONDS := 600
FUZZ := $(BUILD)/fuzz
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(sort $(wildcard tests/fuzz/fuzz_*.c)))
FUZZ_SUPPORT := $(call objects_of,$(filter-out tests/fuzz/fuzz_% tests/fuzz/main.c, \
    $(wildcard tests/fuzz/*.c)))
FUZZ_OBJECTS := $(call objects_of,$(FUZZ_NAMES:%=tests/fuzz/fuzz_%.c)) $(FUZZ_SUPPORT)
FUZZ_GOALS := $(addprefix fuzz-,$(FUZZ_NAMES))
FUZZ_LIST := $(BUILD)/generated/fuzz_targets.h
SETTINGS_fuzz = $(FUZZ_NAMES)

$(FUZZ_LIST): $(BUILD)/settings/fuzz
	$(call step,list) printf 'TARGET(%s)\n' $(FUZZ_NAMES) >$@

$(FUZZ_OBJECTS) $(BUILD)/objects/tests/test_fuzz_seeds.o: $(FUZZ_LIST)
$(RUNNER): $(FUZZ_OBJECTS)
tidy/tests/fuzz/main.c: TIDY_FLAGS += -DFUZZ_TARGET=fuzz_spec

$(FUZZ_GOALS:%=$(BUILD)/tests/%): $(BUILD)/tests/fuzz-%: tests/fuzz/main.c \
    $(BUILD)/objects/tests/fuzz/fuzz_%.o $(FUZZ_SUPPORT) $(LIBRARY_OBJECTS) \
    $(filter-out $(BUILD)/objects/src/cli/%,$(COMMAND_OBJECTS))
	$(call step,link) $(COMPILE) $(TEST_FLAGS) $(LDFLAGS) -fsanitize=fuzzer -DFUZZ_TARGET=fuzz_$* \
	    $^ $(LIBTCC) $(LIBPNG) $(SYSTEM_LIBRARIES) -o $@

$(BUILD)/tests/fuzz-spec: $(call objects_of,tests/fuzz/mutators/spec.c)

# $(call fuzzers_in,FOLDER) gives the arguments of a make that builds them all there.
fuzzers_in = BUILD=$1 CC=clang OPENMP= MPICC= WARNINGS=-w $(FUZZ_GOALS:%=$1/tests/%)

.PHONY: fuzz fuzzers fuzz-coverage $(FUZZ_GOALS)
fuzz: $(FUZZ_GOALS)

fuzzers:
	@$(MAKE) $(call fuzzers_in,$(FUZZ)) SANITIZE=1 CFLAGS='-O1 -g1 -fsanitize=fuzzer-no-link'

$(FUZZ_GOALS): fuzz-%: fuzzers
	@sh tests/fuzz/run.sh $* $(FUZZ) -max_total_time=$(FUZZ_SECONDS) $(FUZZ_FLAGS)

fuzz-coverage:
	@$(MAKE) $(call fuzzers_in,$(FUZZ)-lines) CFLAGS='-fprofile-instr-generate -fcoverage-mapping'
	@for name in $(FUZZ_NAMES); do \
	    sh tests/fuzz/coverage.sh $$name $(FUZZ)-lines $(FUZZ)/$$name/corpus || exit; done
