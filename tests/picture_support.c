#include "picture_support.h"

#include <stdio.h>
#include <stdlib.h>

#include "numpy.h"
#include "support.h"

static char *module;

// The runner starts in the repository's root, which each test then leaves.
__attribute__((constructor)) static void find_module(void) {
    module = realpath("tests/picture_support.py", NULL);
}

void run_with_pictures(const char *script) {
    ck_assert_ptr_nonnull(module);
    char *definitions = read_whole_file(module, NULL);
    char *program;
    ck_assert_int_ge(asprintf(&program, "%s\n%s", definitions, script), 0);
    run_numpy(program);
    free(program);
    free(definitions);
}
