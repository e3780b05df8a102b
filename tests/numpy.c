#include "numpy.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support.h"

void enter_scratch_folder(void) {
    ck_assert_int_eq(chdir(scratch_path(".")), 0);
}

// The distribution's Python is the one that its python3-numpy package serves.
void run_numpy_with(const char *script, const char *argument) {
    char *program;
    ck_assert_int_ge(asprintf(&program, "import sys, numpy as np\n%s", script), 0);
    CommandResult result =
        run_program((const char *const[]){"/usr/bin/python3", "-c", program, argument, NULL});
    ck_assert_msg(result.status == 0, "%s\n%.2000s", result.err, argument);
    command_result_free(&result);
    free(program);
}

void run_numpy(const char *script) {
    run_numpy_with(script, "");
}
