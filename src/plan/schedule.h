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
    KEY_VECTOR,
    KEY_INTERIOR,
    KEY_EDGES,
    KEY_STRIP,
    KEY_PREFETCH,
    KEY_STORE,
    KEY_GRAIN,
    KEY_COUNT
} ScheduleKey;

enum { SCHEDULE_TEXT_CAPACITY = 512 };

// A zeroed schedule leaves every choice to the model.
typedef struct {
    bool is_naive;
    bool is_given[KEY_COUNT];
    int64_t values[KEY_COUNT];
} Schedule;

bool schedule_parse(Schedule *schedule, const char *text, Error *error);
void schedule_format(const Schedule *schedule, char text[SCHEDULE_TEXT_CAPACITY]);

// The key's value if it is given or the schedule is naive, and otherwise the model's.
int64_t schedule_choose(const Schedule *schedule, ScheduleKey key, int64_t modelled);

extern const char SCHEDULE_HELP[];

#endif
