// What an sj_program holds, and the steps that the files of the API share. Functions that return
// false have put an error in the handle.
#ifndef SJ_API_HANDLE_H
#define SJ_API_HANDLE_H

#include "api/internal.h"
#include "api/tuning.h"
#include "base/ranks.h"
#include "io/checkpoint_header.h"
#include "lang/load.h"
#include "lang/translate.h"
#include "run/machine.h"
#include "tune/leeway.h"

enum { NO_ROUTINE = -1 };

// The caller's memory for one component of a field, or for one part of a complex component.
typedef struct {
    void *origin; // NULL if it is not bound
    Layout layout;
    bool is_on_gpu;
    // Kernels work on a copy, because they run on a GPU and this is the host's memory, because it
    // has no room for a rank's halos, or because a spare with these strides would waste memory.
    bool is_staged;
} Binding;

// One translation of the spec. It is made again when something that it depends on changes.
typedef struct {
    Arena arena;
    Program *program;
    Decomposition *decomposition;          // NULL for a lone process
    uint64_t fingerprint;                  // of the program, among ranks
    const Target *first_target;            // among ranks, once it has been planned
    bool has_fma;                          // as it was translated
    Machine *machine;                      // NULL until it has been planned
    bool *is_ready;                        // by routine: compiled and allocated
    bool **is_written;                     // by routine, and then by field array
    int routine_of_kind[ROUTINE_GRID + 1]; // the first, or NO_ROUTINE
    const char *source, *description;      // NULL until asked for
    Record key; // of its tuning record; this and the rest come with the plan
    Schedule schedule;
    char schedule_text[SCHEDULE_TEXT_CAPACITY];
    bool is_tuned;
    bool has_facts;
    ProgramFacts facts;
    IterationCounts counts; // these come with the facts
} Build;

typedef enum { HALOS_AUTO, HALOS_DIRECT, HALOS_STAGED } HaloMode;

typedef struct {
    sj_level level;
    const char *text;
} Message;

struct sj_program {
    Error error;
    Arena arena;
    const char *path; // NULL for a spec given as text
    Spec parsed;
    bool is_parsed;
    Spec spec; // with its includes
    bool has_includes;
    FolderList folders;

    sj_callback *callback;
    void *callback_context;
    Reporter reporter;
    LIST(Message) messages; // each is delivered once
    int delivered_messages;

    Settings settings;
    const char *backend_name;
    DeviceOptions options;
    Target arch; // that was asked for, if it has a name
    Schedule schedule;
    bool has_schedule; // so no tuning record applies

    Pact pact;
    DecompositionRequest request;
    HaloMode halo_mode;

    SweptKeys sweeps; // for the next sj_tune
    atomic_bool stops_tuning;
    Arena tuning_arena;
    const Tuning *tuning; // the last, or NULL
    Trials ranking;       // of its trials

    Build *build;
    bool is_stale;     // the build does not reflect every setting and binding
    bool is_fixed;     // fields have memory, so only scalars can still be set
    bool is_prepared;  // scalars have left their initial values behind
    Binding *bindings; // by field array, once any is bound
    int binding_count;

    bool has_initialised;
    bool may_have_ended;      // it has made no step since, so `until` may hold already
    double *scalar_starts;    // once it is resumed: as the first run's spec or settings gave them
    int64_t step_count;       // that the `run` line gave before the first step, or NO_STEP_COUNT
    bool must_advance;        // only the spec's `to` can end the run
    const atomic_bool *pause; // or NULL
    int stalled_steps;
    int64_t steps_made;
    sj_stop stop;
    int retired_binaries; // built for earlier builds
    double compile_seconds, step_seconds;
    double exchange_seconds, wait_seconds; // within the latter
    int others_binaries;                   // built by other ranks
};

static inline bool is_usable(const sj_program *handle) {
    return handle && !error_is_set(&handle->error);
}

static inline sj_status status_of(const sj_program *handle) {
    return is_usable(handle) ? SJ_OK : SJ_ERROR;
}

static inline bool check_given(sj_program *handle, const void *argument, const char *what) {
    if (!argument)
        error_set(&handle->error, "%s is NULL", what);
    return argument != NULL;
}

// handle.c
// Runs `work` in the "C" locale and the default floating-point mode. It may allocate in `arena`.
bool run_guarded(sj_program *handle, Arena *arena, void (*work)(void *context), void *context);
// Keeps a copy of the message for the callback, unless it has come before.
void note_message(sj_program *handle, sj_level level, const char *text);
// Gives the callback the messages that it has not had yet. run_guarded does that too.
void deliver_messages(sj_program *handle);
// A copy that lives as long as the handle, or NULL.
void *keep_bytes(sj_program *handle, const void *data, size_t bytes);

// build.c
bool need_includes(sj_program *handle);
bool need_program(sj_program *handle);
// A planned program; its names and shapes are current even when `may_be_stale`.
bool need_machine(sj_program *handle, bool may_be_stale);
// A machine whose device is open, and can copy arrays.
bool need_device(sj_program *handle);
// To run them, it also allocates their memory.
bool need_routines(sj_program *handle, RoutineSet routines, Purpose purpose);
// The back end that a plan would be made for now, were an array on a GPU bound as well.
const Backend *choose_backend(sj_program *handle, bool binds_gpu_array, DeviceContext *context);
// Waits for work that sj_enqueue has left.
bool finish_work(sj_program *handle);
void discard_build(sj_program *handle);

// ranks.c
// Whether no rank has an error. Every call that can fail on some ranks alone ends with it.
bool agree(sj_program *handle);

static inline sj_status agreed_status(sj_program *handle) {
    return agree(handle) ? SJ_OK : SJ_ERROR;
}

// If one rank must plan again, all must.
void share_staleness(sj_program *handle);

// This rank's points of an array's box, moved to index 0.
Box own_shape_of(const Build *build, const Box *whole);

// shared_build.c. The first three fail through the build's arena. They come after translating,
// before planning, and once there is a machine.
void decompose_build(const sj_program *handle, Build *build, Program *program);
void follow_first_rank(sj_program *handle, Build *build, DeviceContext *context,
                       PlanInputs *inputs);
void join_other_ranks(sj_program *handle, Build *build);
// Refuses to run if the ranks differ in what they ask for, or in their scalars.
bool check_same_call(sj_program *handle, RoutineSet routines, int64_t steps);

// binding.c
// NULL if the array is not bound.
const Binding *binding_of(const sj_program *handle, int array);
View binding_view(const Binding *binding);

// bound_fields.c
// Chooses each field array's layout and plans with it. It fails through the build's arena.
Plan *plan_with_bindings(sj_program *handle, Build *build, const Backend *backend,
                         DeviceContext *context);
// Moves fields from the old build, if any, into the new one.
void adopt_fields(sj_program *handle, Build *build, Build *old);
bool bring_in_bound_fields(sj_program *handle);
bool send_out_bound_fields(sj_program *handle, RoutineSet routines); // after those have run

// schedule_choice.c. These fail through the build's arena.
// Gives the build its schedule and its key, and the context the options that follow from them.
void choose_schedule(sj_program *handle, Build *build, const Backend *backend,
                     DeviceContext *context, const AxisOrder *order);
// The second half of that, once the schedule has changed.
void adopt_schedule(const sj_program *handle, Build *build, DeviceContext *context);
void announce_schedule(sj_program *handle, Build *build, const Plan *plan);

// lookup.c
typedef enum { ENTITY_CONSTANT, ENTITY_SCALAR, ENTITY_FIELD, ENTITY_OUTPUT } EntityKind;

// Something that has a name and a shape. It stays valid until the program is built again.
typedef struct {
    EntityKind kind;
    const Node *constant;
    int subject;         // the scalar, the first array, or the output's routine
    int component_count; // of a field, or else 1
    bool has_components;
    sj_type type;
    int rank;
    int64_t shape[SJ_MAX_RANK];
} Entity;

static inline int entity_array_count(const Entity *entity) {
    return entity->component_count * element_parts(entity->type);
}

// Of a field or a grid-valued output.
static inline int entity_first_array(const Program *program, const Entity *entity) {
    return entity->kind == ENTITY_FIELD ? entity->subject
                                        : program->routines.items[entity->subject]->result_array;
}

static inline bool entity_is_empty(const Entity *entity) {
    bool is_empty = false;
    for (int i = 0; i < entity->rank; i++)
        is_empty |= entity->shape[i] == 0;
    return is_empty;
}

bool find_entity(sj_program *handle, const char *name, Entity *entity);
bool find_field(sj_program *handle, const char *name, Entity *entity);
// The component that a field array is, or is a part of.
const char *component_name(const Program *program, int array);

// ranks.c
void narrow_to_own_part(const sj_program *handle, Entity *entity);

// caller_array.c
bool check_shape(sj_program *handle, const char *name, const Entity *entity, int rank,
                 const int64_t *shape);
bool check_type(sj_program *handle, sj_type type);

// A rank whose part is empty may give NULL for its array.
void *data_or_nothing(const Entity *entity, void *data);

// The caller's array of an entity's shape.
typedef struct {
    void *data;
    sj_type type;
    const int64_t *strides; // NULL for C order
} CallerArray;

// A view of one component, or of one part of it. The parts of a complex array count in turn.
View caller_view(const Entity *entity, CallerArray array, int number);

// settings.c
// Refuses to change `name` once fields have memory.
bool check_not_fixed(sj_program *handle, const char *name);
bool mark_loaded(sj_program *handle, const char *name);

// running.c
// Both run init if it has not run. An output that is a number goes to `value`.
bool need_initialised(sj_program *handle);
bool compute_output(sj_program *handle, int routine, double *value);

// preparing.c
bool compile_for_report(sj_program *handle);

#endif
