#include "picture_support.h"

#include <stdio.h>
#include <stdlib.h>

#include "numpy.h"
#include "support.h"

void run_with_pictures(const char *script) {
    char *definitions = read_whole_file(source_path("tests/picture_support.py"), NULL);
    char *program;
    ck_assert_int_ge(asprintf(&program, "%s\n%s", definitions, script), 0);
    run_numpy(program);
    free(program);
    free(definitions);
}
