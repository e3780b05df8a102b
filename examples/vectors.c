// Adds two vectors and reverses the sum in place, all in this program's own arrays.
#include <stdio.h>
#include <stdlib.h>

#include <stenjit.h>

enum { LENGTH = 1000 };

static const char SPEC[] = SJ_SPEC(
    axis x = 1 cells;
    field a, b, c;
    proc add { c = a + b; }
    proc reverse { c = c[nx - 1 - ix]; }
);

int main(void) {
    static double a[LENGTH], b[LENGTH], c[LENGTH];
    for (int i = 0; i < LENGTH; i++) {
        a[i] = i;
        b[i] = 2 * i;
    }

    // The first error stays in the handle and stops the later calls, so one check is enough.
    const int64_t shape[] = {LENGTH};
    sj_program *program = sj_open_text(SPEC);
    sj_set(program, "nx", LENGTH);
    sj_bind(program, "a", a, SJ_F64, SJ_HOST, 1, shape, NULL);
    sj_bind(program, "b", b, SJ_F64, SJ_HOST, 1, shape, NULL);
    sj_bind(program, "c", c, SJ_F64, SJ_HOST, 1, shape, NULL);
    sj_call(program, "add");
    if (sj_call(program, "reverse") != SJ_OK) {
        fprintf(stderr, "%s\n", sj_error(program));
        sj_close(program);
        return EXIT_FAILURE;
    }
    sj_close(program);

    int wrong = 0;
    for (int i = 0; i < LENGTH; i++)
        wrong += c[i] != 3 * (LENGTH - 1 - i);
    printf("c = %g, %g, ..., %g (%d wrong)\n", c[0], c[1], c[LENGTH - 1], wrong);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
