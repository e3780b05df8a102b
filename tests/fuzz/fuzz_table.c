// A CSV file or a text matrix, loaded into fields of each kind. What one of them takes must come
// back exactly when it is saved as a table and loaded again.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "formats/table.h"
#include "fuzz.h"
#include "intake_trial.h"

#define AXIS(name, number, points)                                                                 \
    { name, number, points, 0.5, 1, points, 0 }

static const char *const PLAIN[] = {"u"};
static const char *const PAIR[] = {"u[0]", "u[1]"};

static const TrialField FIELDS[] = {
    {{"u", SJ_F64, 2, {2, 3}}, {false, PLAIN, false, 2, {AXIS("x", 0, 2), AXIS("y", 1, 3)}}},
    {{"u", SJ_U8, 2, {2, 2}}, {false, PLAIN, false, 2, {AXIS("x", 0, 2), AXIS("y", 1, 2)}}},
    {{"u", SJ_I32, 1, {3}}, {false, PLAIN, false, 1, {AXIS("x", 0, 3)}}},
    {{"u", SJ_F32, 2, {2, 3}}, {true, PAIR, false, 1, {AXIS("x", 0, 3)}}},
    {{"u", SJ_C128, 2, {2, 2}}, {true, PAIR, false, 1, {AXIS("x", 0, 2)}}},
    {{"u", SJ_C64, 1, {3}}, {false, PLAIN, true, 1, {{"kx", 0, 3, 0, 1, 2, 0}}}},
    {{"u", SJ_F64, 3, {2, 1, 2}},
     {false, PLAIN, false, 3, {AXIS("x", 0, 2), AXIS("y", 1, 1), AXIS("z", 2, 2)}}},
};

typedef struct {
    double *values;
    int count;
    bool is_single;
} Loaded;

// These fields are so small that a box is always the whole.
static bool give_values(void *context, const ElementBox *box, double *values, Error *error) {
    (void)box, (void)error;
    const Loaded *loaded = context;
    memcpy(values, loaded->values, sizeof *values * (size_t)loaded->count);
    return true;
}

static bool is_stored_alike(double value, double other, bool is_single) {
    if (isnan(value) || isnan(other))
        return isnan(value) && isnan(other);
    return is_single ? (float)value == (float)other : value == other;
}

static void check_round_trip(const TrialField *field, Loaded loaded, const char *folder) {
    const char *path = fuzz_write(folder, "again.csv", (FuzzInput){"", 0});
    FILE *file = fopen(path, "ab");
    Subject subject = {&field->array, &field->geometry, .source = {give_values, &loaded}};
    FUZZ_REQUIRE(file && table_write(&subject, file, &(Error){""}) && fclose(file) == 0);
    double *again = intake_trial(table_read, path, field);
    FUZZ_REQUIRE(again);
    for (int i = 0; i < loaded.count; i++)
        FUZZ_REQUIRE(is_stored_alike(again[i], loaded.values[i], loaded.is_single));
    free(again);
}

static bool load(const TrialField *field, const char *path, const char *folder) {
    sj_type type = field->array.type;
    Loaded loaded = {intake_trial(table_read, path, field),
                     (int)array_element_count(&field->array) * element_parts(type),
                     element_storage(type) == STORAGE_F32};
    if (!loaded.values)
        return false;
    check_round_trip(field, loaded, folder);
    free(loaded.values);
    return true;
}

bool fuzz_table(FuzzInput input, const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", fuzz_write(folder, "table.csv", input));
    bool is_accepted = false;
    for (int i = 0; i < COUNT_OF(FIELDS); i++)
        is_accepted |= load(&FIELDS[i], path, folder);
    return is_accepted;
}
