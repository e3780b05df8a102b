// What the suites that use the C API share.
#include "api_support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "random_spec.h"

bool is_backend_tested(const char *backend) {
    for (const char *const *tested = test_backends(); *tested; tested++)
        if (strcmp(*tested, backend) == 0)
            return true;
    return false;
}

void add_on_backend(TCase *tests, const TTest *test, const char *backend) {
    for (int i = 0; test_backends()[i]; i++)
        if (strcmp(test_backends()[i], backend) == 0)
            tcase_add_loop_test(tests, test, i, i + 1);
}

void add_on_compiled_backends(TCase *tests, const TTest *test) {
    add_on_backend(tests, test, "cpu");
    add_on_backend(tests, test, "tcc");
    add_on_backend(tests, test, "cuda");
    add_on_backend(tests, test, "hip");
}

void add_on_each_backend(TCase *tests, const TTest *test) {
    add_on_backend(tests, test, "reference");
    add_on_compiled_backends(tests, test);
}

void add_seeds(Suite *suite, const char *name, const TTest *test) {
    int first = random_first_seed();
    tcase_add_loop_test(add_case(suite, name), test, first, first + random_seed_count());
}

sj_program *open_on(const char *backend, const char *text) {
    sj_program *program = sj_open_text(text);
    ASSERT_OK(program, sj_set_option(program, "backend", backend));
    return program;
}

void force_threads(sj_program *program, int threads) {
    char text[16];
    snprintf(text, sizeof text, "%d", threads);
    ASSERT_OK(program, sj_set_option(program, "threads", text));
    ASSERT_OK(program, sj_set_option(program, "schedule", "default,x-grain=1"));
}

double number_named(sj_program *program, const char *name) {
    double value = NAN;
    ASSERT_OK(program, sj_get(program, name, &value));
    return value;
}

ProgramFacts facts_of(sj_program *program) {
    ProgramFacts facts;
    ASSERT_OK(program, program_facts(program, &facts));
    return facts;
}

const char *plan_of(sj_program *program) {
    const char *plan = program_describe(program);
    ck_assert_msg(plan, "%s", sj_error(program));
    return plan;
}

double planned_bytes(sj_program *program) {
    static const char LABEL[] = "memory for a run: ";
    const char *plan = plan_of(program);
    EXPECT_CONTAINS(plan, LABEL);
    return strtod(strstr(plan, LABEL) + strlen(LABEL), NULL);
}

double *values_named(sj_program *program, const char *name, int64_t *count) {
    int rank;
    int64_t shape[SJ_MAX_RANK];
    ASSERT_OK(program, sj_shape(program, name, NULL, &rank, shape));
    int64_t elements = 1;
    for (int d = 0; d < rank; d++)
        elements *= shape[d];
    double *values = calloc((size_t)elements, sizeof *values);
    ASSERT_OK(program, sj_read(program, name, values, SJ_F64, rank, shape, NULL));
    if (count)
        *count = elements;
    return values;
}

void write_values(sj_program *program, const char *name, const double *values) {
    int rank;
    int64_t shape[SJ_MAX_RANK];
    ASSERT_OK(program, sj_shape(program, name, NULL, &rank, shape));
    ASSERT_OK(program, sj_write(program, name, values, SJ_F64, rank, shape, NULL));
}

bool have_same_bits(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

void assert_values(sj_program *program, const char *name, const double *expected, int64_t count) {
    int64_t found_count;
    double *found = values_named(program, name, &found_count);
    ck_assert_int_eq(found_count, count);
    for (int64_t i = 0; i < count; i++)
        if (!have_same_bits(found[i], expected[i]))
            ck_abort_msg("element %ld of %s is %.17g, not %.17g", (long)i, name, found[i],
                         expected[i]);
    free(found);
}

static const char *describe_difference(const char *name, int64_t element, double found,
                                       double expected) {
    static char words[256];
    if (have_same_bits(found, expected))
        return NULL;
    snprintf(words, sizeof words, "element %ld of %s is %.17g, not %.17g", (long)element, name,
             found, expected);
    return words;
}

static const char *difference_in_field(sj_program *program, sj_program *other, const char *name) {
    int64_t count;
    double *found = values_named(program, name, &count);
    double *expected = values_named(other, name, NULL);
    const char *difference = NULL;
    for (int64_t i = 0; i < count && !difference; i++)
        difference = describe_difference(name, i, found[i], expected[i]);
    free(found);
    free(expected);
    return difference;
}

const char *first_difference(sj_program *program, sj_program *other) {
    const char *name, *difference = NULL;
    for (int i = 0; !difference && (name = sj_name(other, SJ_FIELD, i)); i++)
        difference = difference_in_field(program, other, name);
    for (int i = 0; !difference && (name = sj_name(other, SJ_SCALAR, i)); i++)
        difference =
            describe_difference(name, 0, number_named(program, name), number_named(other, name));
    return difference;
}

void assert_same_state(sj_program *program, sj_program *other) {
    const char *difference = first_difference(program, other);
    ck_assert_msg(!difference, "%s", difference);
}
