// Joins libFuzzer to the target that the build names as FUZZ_TARGET.
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

#include "fuzz.h"
#include "jit/files.h"

static char folder[PATH_MAX];

static void remove_folder(void) {
    remove_tree(folder);
}

// The user's own cache, with its tuning records, stays out of reach.
static void make_folder(void) {
    const char *parent = getenv("TMPDIR");
    char cache[PATH_MAX];
    FUZZ_REQUIRE(path_join(folder, parent && *parent ? parent : "/tmp", "stenjit-fuzz-XXXXXX"));
    FUZZ_REQUIRE(mkdtemp(folder) && path_join(cache, folder, "cache"));
    setenv("STENJIT_CACHE", cache, 1);
    atexit(remove_folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!folder[0])
        make_folder();
    FUZZ_TARGET((FuzzInput){(const char *)data, size}, folder);
    return 0;
}
