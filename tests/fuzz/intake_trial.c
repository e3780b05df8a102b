#include "intake_trial.h"

#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

static size_t values_in(const Share *share, const ArrayInfo *array) {
    return (size_t)(share_element_count(share, array) * element_parts(array->type));
}

static double *read_share(IntakeReader *reader, const char *path, const TrialField *field,
                          const Share *share) {
    double *values = calloc(values_in(share, &field->array), sizeof *values);
    FILE *file = fopen(path, "rb");
    FUZZ_REQUIRE(values && file);
    Error error = {""};
    Intake intake = {&field->array, &field->geometry, share, &(Reporter){0}, values};
    bool is_read = reader(file, &intake, &error);
    fclose(file);
    FUZZ_REQUIRE(is_read == !error_is_set(&error));
    if (is_read)
        return values;
    free(values);
    return NULL;
}

double *intake_trial(IntakeReader *reader, const char *path, const TrialField *field) {
    Share all = share_of_all(&field->array);
    Share half = all;
    half.first[0] = all.shape[0] / 2;
    half.shape[0] -= half.first[0];
    double *values = read_share(reader, path, field, &all);
    if (!values)
        return NULL;
    double *later = read_share(reader, path, field, &half);
    size_t count = values_in(&half, &field->array);
    size_t skipped = values_in(&all, &field->array) - count;
    FUZZ_REQUIRE(later && memcmp(later, values + skipped, count * sizeof *later) == 0);
    free(later);
    return values;
}
