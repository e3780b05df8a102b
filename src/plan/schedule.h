// The choices that affect speed but never the answer, as plain data with a text form.
#ifndef SJ_PLAN_SCHEDULE_H
#define SJ_PLAN_SCHEDULE_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef enum {
    KEY_FUSE,
    KEY_UNROLL,
    KEY_TILE,
    KEY_NONTEMPORAL,
    KEY_DEPTH,
    KEY_TIME_TILE,
    KEY_FORM,
    KEY_BLOCK,
    KEY_MAP,
    KEY_WIDTH,
    KEY_SHARED,
    KEY_CHUNK,
    KEY_VECTOR,
    KEY_INTERIOR,
    KEY_EDGES,
    KEY_STRIP,
    KEY_PREFETCH,
    KEY_STORE,
    KEY_GRAIN,
    KEY_SLABS,
    KEY_BLOCKS,
    KEY_GRAPH,
    KEY_COUNT
} ScheduleKey;

// The values of KEY_FORM and KEY_MAP.
enum { FORM_DIRECT, FORM_STREAM };
enum { MAP_FLAT, MAP_TILED };

enum { BLOCK_RANK = 3, TILE_RANK = 3, DEEPEST_PASS = 256 };

// A GPU's threads along the contiguous axis, and then along the next ones outward.
typedef struct {
    int sizes[BLOCK_RANK];
} BlockShape;

static inline int64_t block_threads(BlockShape shape) {
    return (int64_t)shape.sizes[0] * shape.sizes[1] * shape.sizes[2];
}

enum { SCHEDULE_TEXT_CAPACITY = 512 };

// A zeroed schedule leaves every choice to the model.
typedef struct {
    bool is_naive;
    bool is_given[KEY_COUNT];
    int64_t values[KEY_COUNT];
    BlockShape block;
    // From the contiguous axis outward, with 0 for a whole axis. The key's value is their count.
    int64_t time_tile[TILE_RANK];
} Schedule;

bool schedule_parse(Schedule *schedule, const char *text, Error *error);
void schedule_format(const Schedule *schedule, char text[SCHEDULE_TEXT_CAPACITY]);

// The key's value if it is given or the schedule is naive, and otherwise the model's.
int64_t schedule_choose(const Schedule *schedule, ScheduleKey key, int64_t modelled);
BlockShape schedule_block(const Schedule *schedule, BlockShape modelled);

extern const char SCHEDULE_HELP[];

#endif
