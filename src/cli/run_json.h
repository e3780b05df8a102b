// The members of the JSON object that `run` and `bench` share.
#ifndef SJ_CLI_RUN_JSON_H
#define SJ_CLI_RUN_JSON_H

#include "api/internal.h"
#include "cli/json.h"
#include "cli/snapshot.h"

// The object of every const, scalar and axis size, as they are now.
ExitStatus run_json_settings(Json *settings, Arena *arena, sj_program *program);

// `steps` and `seconds` are those that were timed.
void run_json_results(Json *json, const Snapshot *snapshot, const ProgramFacts *facts,
                      int64_t steps, double seconds);

#endif
