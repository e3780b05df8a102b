#include "plan/schedule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { AS_MODELLED = -1, LARGEST = 1000000000 };

static const struct {
    const char *name;
    int64_t lowest, highest, naive;
} KEYS[KEY_COUNT] = {
    [KEY_FUSE] = {"fuse", 0, 1, 0},
    [KEY_UNROLL] = {"unroll", 1, 8, 1},
    [KEY_TILE] = {"tile", 0, LARGEST, 0},
    [KEY_NONTEMPORAL] = {"nontemporal", 0, 1, 0},
    [KEY_VECTOR] = {"x-vector", 0, 1, 0},
    [KEY_INTERIOR] = {"x-interior", 0, 1, 0},
    [KEY_EDGES] = {"x-edges", 0, 1, 0},
    [KEY_STRIP] = {"x-strip", 0, LARGEST, 0},
    [KEY_PREFETCH] = {"x-prefetch", 0, 1024, 0},
    [KEY_STORE] = {"x-store", 1, LARGEST, AS_MODELLED},
    [KEY_GRAIN] = {"x-grain", 1, LARGEST, AS_MODELLED},
};

const char SCHEDULE_HELP[] =
    "  fuse=0|1         fuse statements into one kernel where that pays\n"
    "  unroll=1..8      rows along the outermost axis that are computed together\n"
    "  tile=N           rows of the middle axis in a tile of a 3-D kernel; 0 for no tiles\n"
    "  nontemporal=0|1  store past the cache\n"
    "  Keys that start with x- are free to change:\n"
    "  x-vector=0|1     use explicit vectors\n"
    "  x-interior=0|1   give the interior code of its own, with no boundary rules\n"
    "  x-edges=0|1      give each vector at the end of a row code of its own\n"
    "  x-strip=N        vectors in a strip of a row of a 3-D kernel; 0 for whole rows\n"
    "  x-prefetch=N     cache lines to prefetch ahead (in 3-D, the next row); 0 for none\n"
    "  x-store=N        store a shifted value once recomputing it costs N operations\n"
    "  x-grain=N        fewest points for each thread\n";

static bool is_word(const char *text, size_t length, const char *word) {
    return strlen(word) == length && strncmp(text, word, length) == 0;
}

static bool refuse_key(const char *text, size_t length, Error *error) {
    char known[SCHEDULE_TEXT_CAPACITY] = "";
    for (int key = 0; key < KEY_COUNT; key++) {
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", key ? ", " : "", KEYS[key].name);
    }
    return error_set(error,
                     "unknown schedule key '%.*s'; a schedule is naive, default or KEY=VALUE,... "
                     "with the keys %s",
                     (int)length, text, known);
}

static bool parse_item(Schedule *schedule, const char *text, size_t length, Error *error) {
    if (is_word(text, length, "naive") || is_word(text, length, "default")) {
        schedule->is_naive = text[0] == 'n';
        return true;
    }
    size_t name_length = strcspn(text, "=,");
    for (int key = 0; key < KEY_COUNT; key++) {
        if (!is_word(text, name_length, KEYS[key].name))
            continue;
        const char *digits = text + name_length + (name_length < length);
        char *end;
        int64_t value = strtoll(digits, &end, 10);
        if (end == digits || end != text + length || value < KEYS[key].lowest ||
            value > KEYS[key].highest)
            return error_set(error, "the schedule's '%.*s' needs a whole number from %lld to %lld",
                             (int)length, text, (long long)KEYS[key].lowest,
                             (long long)KEYS[key].highest);
        schedule->is_given[key] = true;
        schedule->values[key] = value;
        return true;
    }
    return refuse_key(text, name_length, error);
}

bool schedule_parse(Schedule *schedule, const char *text, Error *error) {
    Schedule parsed = {0};
    do {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        if (!parse_item(&parsed, text, length, error))
            return false;
        text += length;
    } while (*text++);
    *schedule = parsed;
    return true;
}

void schedule_format(const Schedule *schedule, char text[SCHEDULE_TEXT_CAPACITY]) {
    snprintf(text, SCHEDULE_TEXT_CAPACITY, "%s", schedule->is_naive ? "naive" : "");
    for (int key = 0; key < KEY_COUNT; key++) {
        size_t used = strlen(text);
        if (schedule->is_given[key])
            snprintf(text + used, SCHEDULE_TEXT_CAPACITY - used, "%s%s=%lld", used ? "," : "",
                     KEYS[key].name, (long long)schedule->values[key]);
    }
    if (!text[0])
        snprintf(text, SCHEDULE_TEXT_CAPACITY, "default");
}

int64_t schedule_choose(const Schedule *schedule, ScheduleKey key, int64_t modelled) {
    if (schedule->is_given[key])
        return schedule->values[key];
    return schedule->is_naive && KEYS[key].naive != AS_MODELLED ? KEYS[key].naive : modelled;
}
