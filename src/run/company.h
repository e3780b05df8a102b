// What a machine needs to run its plan in the company of other ranks, and the steps that they take
// together. A rank whose device has failed goes on taking them, so that none of the others hangs,
// until all agree to stop.
#ifndef SJ_RUN_COMPANY_H
#define SJ_RUN_COMPANY_H

#include "run/machine.h"
#include "run/post.h"

enum { ROOM_FOR_OWN, ROOM_FOR_OTHERS, ROOM_FOR_COPY, ROOMS };

struct Company {
    Pact *pact;
    Ranks *ranks;
    const Decomposition *decomposition;
    Post *post;
    bool is_direct;
    PostSeconds seconds;
    // By the dimensions along which their ranks lie; NULL until needed.
    Ranks *groups[1 << DIMENSIONS];
    int unchecked_steps;

    // For gathers and reductions, on the host.
    void *room[ROOMS];
    size_t room_bytes[ROOMS];
    int64_t *asked, *asking; // by rank
    Parcel *parcels;
    int64_t *extremes; // for any launch's results
};

// company.c
// It fails through the plan's arena.
Company *company_create(Machine *machine, Pact *pact, bool is_direct);
void company_destroy(Company *company);
// Frees what it has for messages. The machine must allocate again before it next runs.
void company_release_memory(Company *company);
// Whether any rank's device has failed, or `error` is set on any. All then have the same error.
bool company_agree(Machine *machine, Error *error);
// Makes one of the rooms at least so large, on all ranks or on none. Its contents are lost.
bool company_reserve(Machine *machine, int room, size_t bytes, Error *error);
// Copies this rank's points of a slot to or from `values`, in C order.
void company_copy_part(Machine *machine, int slot, double *values, bool is_read);
bool execute_shared_step(Execution *execution, const Step *step);

// shared_launch.c
bool execute_shared_launch(Execution *execution, const Step *step);

// combine.c
// Makes this rank's results of a kernel of the whole plan into those of the whole grid.
void combine_results(Machine *machine, const Kernel *whole, double *results);
// Before and after each launch of a kernel that accumulates.
void start_accumulation(Machine *machine, const Kernel *whole);
bool finish_accumulation(Machine *machine, const Kernel *whole, Error *error);

// gather.c
bool execute_gather(Machine *machine, const Gather *gather, Error *error);

// face_timing.c
typedef struct {
    int64_t depth;
    double bytes, seconds;
} FaceTime;

// Of the routine's largest exchange, across one dimension. The routine is ready to run.
bool time_faces(Machine *machine, int routine, int dimension, FaceTime *result, Error *error);

// shared_compile.c. Fills the cache so that only one rank compiles each unit, if they share it.
// Every rank calls it. It fails through the arena, but a compiler's error shows only when the job
// itself is built.
void compile_in_turns(Machine *machine, const BuildJob *job);

#endif
