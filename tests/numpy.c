#include "numpy.h"

#include <stdio.h>
#include <stdlib.h>

#include "support.h"

// The distribution's Python is the one that its python3-numpy package serves.
void run_numpy_with(const char *script, const char *argument) {
    char *program;
    ck_assert_int_ge(asprintf(&program, "import sys, numpy as np\n%s", script), 0);
    CommandResult result = RUN_PROGRAM("/usr/bin/python3", "-c", program, argument);
    ck_assert_msg(result.status == 0, "%s\n%.2000s", result.err, argument);
    command_result_free(&result);
    free(program);
}

void run_numpy(const char *script) {
    run_numpy_with(script, "");
}
