#include "plan/schedule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum { AS_MODELLED = -1, LARGEST = 1000000000, MOST_BLOCK_THREADS = 1024, MOST_SIZES = 3 };

static const struct {
    const char *name;
    int64_t lowest, highest, naive;
    const char *words[2]; // if it has any, they stand for its values, from the lowest
} KEYS[KEY_COUNT] = {
    [KEY_FUSE] = {"fuse", 0, 1, 0},
    [KEY_UNROLL] = {"unroll", 1, 8, 1},
    [KEY_TILE] = {"tile", 0, LARGEST, 0},
    [KEY_NONTEMPORAL] = {"nontemporal", 0, 1, 0},
    [KEY_DEPTH] = {"depth", 0, DEEPEST_PASS, 0},
    [KEY_TIME_TILE] = {"time-tile", .naive = AS_MODELLED},
    [KEY_FORM] = {"form", FORM_DIRECT, FORM_STREAM, FORM_DIRECT, {"direct", "stream"}},
    [KEY_BLOCK] = {"block", .naive = AS_MODELLED},
    [KEY_MAP] = {"map", MAP_FLAT, MAP_TILED, MAP_FLAT, {"flat", "tiled"}},
    [KEY_WIDTH] = {"width", 1, 4, 1},
    [KEY_SHARED] = {"shared", 0, 1, 0},
    [KEY_CHUNK] = {"chunk", 1, LARGEST, AS_MODELLED},
    [KEY_VECTOR] = {"x-vector", 0, 1, 0},
    [KEY_INTERIOR] = {"x-interior", 0, 1, 0},
    [KEY_EDGES] = {"x-edges", 0, 1, 0},
    [KEY_STRIP] = {"x-strip", 0, LARGEST, 0},
    [KEY_PREFETCH] = {"x-prefetch", 0, 1024, 0},
    [KEY_STORE] = {"x-store", 1, LARGEST, AS_MODELLED},
    [KEY_GRAIN] = {"x-grain", 1, LARGEST, AS_MODELLED},
    [KEY_SLABS] = {"x-slabs", 1, 1024, AS_MODELLED},
    [KEY_BLOCKS] = {"x-blocks", 1, LARGEST, AS_MODELLED},
    [KEY_GRAPH] = {"x-graph", 0, 1, 0},
};

const char SCHEDULE_HELP[] =
    "  fuse=0|1         fuse statements into one kernel where that pays\n"
    "  unroll=1..8      rows along the outermost axis that are computed together\n"
    "  depth=0..256     steps in one pass over the grid; 0 runs each kernel on its own\n"
    "  On a CPU:\n"
    "  time-tile=AxBxC  points of a time tile, from the contiguous axis outward; 0 for all\n"
    "  tile=N           rows of the middle axis in a tile of a 3-D kernel; 0 for no tiles\n"
    "  nontemporal=0|1  store past the cache\n"
    "  On a GPU:\n"
    "  form=direct|stream  a thread takes a few points, or marches along the outermost axis\n"
    "  block=AxBxC      threads along the contiguous axis, then along the next ones outward\n"
    "  map=flat|tiled   a block takes consecutive points, or a box of them\n"
    "  width=1|2|4      a thread's points along the contiguous axis\n"
    "  chunk=N          planes that a streaming thread, or a block of fused steps, marches "
    "through\n"
    "  shared=0|1       stream through a tile in shared memory\n"
    "  Keys that start with x- are free to change:\n"
    "  x-vector=0|1     use explicit vectors\n"
    "  x-interior=0|1   give the interior code of its own, with no boundary rules\n"
    "  x-edges=0|1      give each vector at the end of a row code of its own\n"
    "  x-strip=N        vectors in a strip of a row of a 3-D kernel; 0 for whole rows\n"
    "  x-prefetch=N     cache lines to prefetch ahead (in 3-D, the next row); 0 for none\n"
    "  x-store=N        store a shifted value once recomputing it costs N operations\n"
    "  x-grain=N        fewest points for each thread\n"
    "  x-slabs=N        most slabs that a pass of time tiles is cut into\n"
    "  x-blocks=N       most blocks in a GPU launch\n"
    "  x-graph=0|1      replay repeated GPU launches as a graph\n";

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

// One KEY=VALUE of a schedule's text.
typedef struct {
    const char *text, *value, *end;
    Error *error;
} Item;

static int item_length(const Item *item) {
    return (int)(item->end - item->text);
}

// Returns how many sizes there are in a value such as 32x8, or 0 if it is not of that form.
static int parse_sizes(int64_t sizes[MOST_SIZES], int64_t lowest, const Item *item) {
    char *end = (char *)item->value - 1;
    int count = 0;
    for (; count < MOST_SIZES && (count == 0 || *end == 'x'); count++) {
        const char *start = end + 1;
        sizes[count] = smaller(strtoll(start, &end, 10), LARGEST);
        if (end == start || sizes[count] < lowest)
            return 0;
    }
    return end == item->end ? count : 0;
}

static bool refuse_sizes(const Item *item, const char *examples) {
    return error_set(item->error, "the schedule's '%.*s' needs one to three sizes, such as %s",
                     item_length(item), item->text, examples);
}

static bool parse_time_tile(Schedule *schedule, const Item *item) {
    schedule->values[KEY_TIME_TILE] = parse_sizes(schedule->time_tile, 0, item);
    return schedule->values[KEY_TIME_TILE] > 0 || refuse_sizes(item, "1024x8 or 0x16x4");
}

static bool parse_block(BlockShape *shape, const Item *item) {
    int64_t sizes[MOST_SIZES] = {1, 1, 1};
    if (!parse_sizes(sizes, 1, item))
        return refuse_sizes(item, "128 or 32x8");
    for (int i = 0; i < BLOCK_RANK; i++)
        shape->sizes[i] = (int)smaller(sizes[i], MOST_BLOCK_THREADS + 1);
    return block_threads(*shape) <= MOST_BLOCK_THREADS ||
           error_set(item->error,
                     "the schedule's '%.*s' cannot launch, since a block has at most %d threads; "
                     "use a smaller one, such as 32x8, or leave it out",
                     item_length(item), item->text, MOST_BLOCK_THREADS);
}

static bool parse_word(int key, int64_t *value, const Item *item) {
    const char *const *words = KEYS[key].words;
    for (*value = KEYS[key].lowest; *value <= KEYS[key].highest; ++*value)
        if (is_word(item->value, (size_t)(item->end - item->value), words[*value]))
            return true;
    return error_set(item->error, "the schedule's '%.*s' needs %s or %s", item_length(item),
                     item->text, words[0], words[1]);
}

static bool parse_number(int key, int64_t *value, const Item *item) {
    char *end;
    *value = strtoll(item->value, &end, 10);
    bool is_valid = end != item->value && end == item->end && *value >= KEYS[key].lowest &&
                    *value <= KEYS[key].highest;
    if (key == KEY_WIDTH && (!is_valid || *value == 3))
        return error_set(item->error, "the schedule's '%.*s' needs 1, 2 or 4", item_length(item),
                         item->text);
    return is_valid ||
           error_set(item->error, "the schedule's '%.*s' needs a whole number from %lld to %lld",
                     item_length(item), item->text, (long long)KEYS[key].lowest,
                     (long long)KEYS[key].highest);
}

static bool parse_item(Schedule *schedule, const char *text, size_t length, Error *error) {
    if (is_word(text, length, "naive") || is_word(text, length, "default")) {
        schedule->is_naive = text[0] == 'n';
        return true;
    }
    size_t name_length = strcspn(text, "=,");
    Item item = {text, text + name_length + (name_length < length), text + length, error};
    for (int key = 0; key < KEY_COUNT; key++) {
        if (!is_word(text, name_length, KEYS[key].name))
            continue;
        schedule->is_given[key] = true;
        if (key == KEY_BLOCK)
            return parse_block(&schedule->block, &item);
        if (key == KEY_TIME_TILE)
            return parse_time_tile(schedule, &item);
        return KEYS[key].words[0] ? parse_word(key, &schedule->values[key], &item)
                                  : parse_number(key, &schedule->values[key], &item);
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

static void format_sizes(const int64_t *sizes, int64_t count, char *text, size_t capacity) {
    for (size_t i = 0, used = 0; i < (size_t)count; i++, used = strlen(text))
        snprintf(text + used, capacity - used, "%s%lld", i ? "x" : "", (long long)sizes[i]);
}

static void format_value(const Schedule *schedule, int key, char *text, size_t capacity) {
    const int *block = schedule->block.sizes;
    if (key == KEY_BLOCK)
        format_sizes((int64_t[]){block[0], block[1], block[2]},
                     block[2] > 1 ? 3 : 1 + (block[1] > 1), text, capacity);
    else if (key == KEY_TIME_TILE)
        format_sizes(schedule->time_tile, schedule->values[key], text, capacity);
    else if (KEYS[key].words[0])
        snprintf(text, capacity, "%s", KEYS[key].words[schedule->values[key]]);
    else
        snprintf(text, capacity, "%lld", (long long)schedule->values[key]);
}

void schedule_format(const Schedule *schedule, char text[SCHEDULE_TEXT_CAPACITY]) {
    snprintf(text, SCHEDULE_TEXT_CAPACITY, "%s", schedule->is_naive ? "naive" : "");
    for (int key = 0; key < KEY_COUNT; key++) {
        if (!schedule->is_given[key])
            continue;
        char value[40];
        format_value(schedule, key, value, sizeof value);
        size_t used = strlen(text);
        snprintf(text + used, SCHEDULE_TEXT_CAPACITY - used, "%s%s=%s", used ? "," : "",
                 KEYS[key].name, value);
    }
    if (!text[0])
        snprintf(text, SCHEDULE_TEXT_CAPACITY, "default");
}

BlockShape schedule_block(const Schedule *schedule, BlockShape modelled) {
    return schedule->is_given[KEY_BLOCK] ? schedule->block : modelled;
}

int64_t schedule_choose(const Schedule *schedule, ScheduleKey key, int64_t modelled) {
    if (schedule->is_given[key])
        return schedule->values[key];
    return schedule->is_naive && KEYS[key].naive != AS_MODELLED ? KEYS[key].naive : modelled;
}
