# The programs in which tests make allocations fail, and the count of the sites that they reach.

# The product's calls, and no others, go to the functions that tests/allocator.c stands in for.
WATCHED_OBJECT := $(BUILD)/objects/watched.o
STARVED_COMMAND := $(BUILD)/tests/stenjit-starved

$(WATCHED_OBJECT): $(filter-out %/cli/main.o,$(COMMAND_OBJECTS)) $(LIBRARY_OBJECTS) \
    tests/allocator.c $(BUILD)/settings/link
	$(call step,merge) $(CC) -r -nostdlib $(filter %.o,$^) -o $@ \
	    $$(sed -n 's/^[a-zA-Z].*__wrap_\([a-z0-9_]*\)(.*/-Wl,--wrap=\1/p' tests/allocator.c)

$(RUNNER): $(WATCHED_OBJECT)

$(STARVED_COMMAND): $(WATCHED_OBJECT) \
    $(call objects_of,src/cli/main.c tests/allocator.c tests/starved/watch.c)
	$(call step,link) $(LINK) $^ $(LIBTCC) $(LIBPNG) $(SYSTEM_LIBRARIES) -o $@

test-programs: $(STARVED_COMMAND)

SITES_BUILD := $(BUILD)/sites
SITES_LOG := $(abspath $(SITES_BUILD))/failed-sites

.PHONY: test-allocations allocation-sites
test-allocations: $(filter %allocations,$(NATIVE_RESULTS) $(GPU_RESULTS))
	$(summarize)

allocation-sites:
	@rm -f $(SITES_LOG)
	@STENJIT_TEST_FAILED_SITES=$(call quote,$(SITES_LOG)) CK_DEFAULT_TIMEOUT=1800 \
	    STENJIT_TEST_ALLOCATIONS=$(or $(STENJIT_TEST_ALLOCATIONS),16) \
	    $(MAKE) BUILD=$(SITES_BUILD) CFLAGS='-O0 -g' test-allocations
	@python3 tests/allocation_sites.py $(SITES_LOG) $(SITES_BUILD)/tests/run \
	    $(SITES_BUILD)/tests/stenjit-starved
