// What the suites that use the C API share. Each function fails the test if it cannot do its job.
#ifndef SJ_TESTS_API_SUPPORT_H
#define SJ_TESTS_API_SUPPORT_H

#include <stdbool.h>
#include <string.h>

#include "api/internal.h"
#include "base/numbers.h"
#include "stenjit.h"
#include "support.h"

#define SIZES(...) ((const int64_t[]){__VA_ARGS__})

#define ASSERT_OK(program, call)                                                                   \
    ck_assert_msg((call) == SJ_OK, "%s failed: %s", #call, sj_error(program))

// The call must fail with an error that holds `words`, which is then cleared.
#define ASSERT_REFUSED(program, call, words)                                                       \
    do {                                                                                           \
        ck_assert_msg((call) == SJ_ERROR, "%s was accepted", #call);                               \
        EXPECT_CONTAINS(sj_error(program), words);                                                 \
        sj_clear_error(program);                                                                   \
    } while (0)

// Compares every element of a C array of any numeric type.
#define ASSERT_ARRAY(array, ...)                                                                   \
    for (int element = 0; element < COUNT_OF(array); element++)                                    \
    ck_assert_double_eq((array)[element], ((double[COUNT_OF(array)]){__VA_ARGS__})[element])

// The back end that a test added by `add_on_each_backend` is to use.
#define BACKEND (test_backends()[_i])

bool is_backend_tested(const char *backend);
void add_on_each_backend(TCase *tests, const TTest *test);
// Leaves out `reference`.
void add_on_compiled_backends(TCase *tests, const TTest *test);
void add_on_backend(TCase *tests, const TTest *test, const char *backend);
// Gives `suite` a case of that name, whose test has each random seed as its loop index.
void add_seeds(Suite *suite, const char *name, const TTest *test);

sj_program *open_on(const char *backend, const char *text);
// Uses that many threads even on the smallest grid.
void force_threads(sj_program *program, int threads);

double number_named(sj_program *program, const char *name);
ProgramFacts facts_of(sj_program *program);
// What `check` would print, which the program owns; and the memory for a run that it gives.
const char *plan_of(sj_program *program);
double planned_bytes(sj_program *program);
// The whole of an array in C order, for the caller to free. `count` may be NULL.
double *values_named(sj_program *program, const char *name, int64_t *count);
void write_values(sj_program *program, const char *name, const double *values);

// Tells the zeros apart, and takes any two NaNs as the same.
bool have_same_bits(double a, double b);
// Every field and scalar must have the same bits.
void assert_same_state(sj_program *program, sj_program *other);
// The first that does not, in words that last until the next call, or NULL.
const char *first_difference(sj_program *program, sj_program *other);
void assert_values(sj_program *program, const char *name, const double *expected, int64_t count);
#define ASSERT_VALUES(program, name, ...)                                                          \
    assert_values(program, name, (const double[]){__VA_ARGS__},                                    \
                  COUNT_OF(((const double[]){__VA_ARGS__})))

#endif
