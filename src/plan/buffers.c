// Gives each version a buffer, in place where that is safe, and ends the segment with the rotation
// that brings every array back to its own slot.
#include "plan/indices.h"
#include "plan/segment.h"

// A slot that the segment may use, and the version that was last put there.
typedef struct {
    int slot, version;
} Holding;

typedef struct {
    Segment *segment;
    Planner *planner;
    Steps *steps;
    LIST(Holding) holdings;
    int group; // the one being launched
} Buffers;

static const Layout *slot_layout(const Buffers *buffers, int slot) {
    return buffers->planner->plan->slots.items[slot];
}

static bool is_free(const Buffers *buffers, const Holding *holding) {
    if (holding->version == NO_VERSION)
        return true;
    const Version *version = version_at(buffers->segment, holding->version);
    return !version->outlives && version->last_reader < buffers->group &&
           version->producer < buffers->group;
}

// The group is the last to read it, and only at the point that is being written.
static bool can_overwrite(const Buffers *buffers, const Holding *holding) {
    if (holding->version == NO_VERSION)
        return false;
    const Version *version = version_at(buffers->segment, holding->version);
    return !version->outlives && version->last_reader == buffers->group &&
           version->last_neighbour_reader < buffers->group && version->producer < buffers->group;
}

static void hold(Buffers *buffers, Holding *holding, int version) {
    holding->version = version;
    version_at(buffers->segment, version)->slot = holding->slot;
}

// A base is kept for the task that builds on it.
static bool is_reserved(const Group *group, const Holding *holding) {
    for (int i = 0; i < group->tasks.count && holding->version != NO_VERSION; i++)
        if (group->tasks.items[i]->base == holding->version)
            return true;
    return false;
}

typedef enum { AT_HOME, IN_PLACE, ANY_FREE, PREFERENCES } Preference;

static bool suits(const Buffers *buffers, const Holding *holding, const Version *version,
                  Preference preference) {
    const Group *group = buffers->segment->groups.items[buffers->group];
    if (slot_layout(buffers, holding->slot) != version->layout ||
        (preference == AT_HOME && holding->slot != version->home))
        return false;
    if (preference != IN_PLACE && is_free(buffers, holding))
        return true;
    return preference != ANY_FREE && can_overwrite(buffers, holding) &&
           !is_reserved(group, holding);
}

static void find_buffer(Buffers *buffers, int number, Preference preference) {
    Planner *planner = buffers->planner;
    const Version *version = version_at(buffers->segment, number);
    for (int i = 0; i < buffers->holdings.count; i++) {
        if (suits(buffers, &buffers->holdings.items[i], version, preference)) {
            hold(buffers, &buffers->holdings.items[i], number);
            return;
        }
    }
    if (preference != ANY_FREE)
        return;
    int spare = add_slot(planner, version->layout);
    LIST_APPEND(planner->arena, planner->spares, spare);
    LIST_APPEND(planner->arena, buffers->holdings, (Holding){spare, NO_VERSION});
    hold(buffers, &buffers->holdings.items[buffers->holdings.count - 1], number);
}

static void launch(Buffers *buffers, const Group *group) {
    Planner *planner = buffers->planner;
    Kernel *kernel = build_kernel(buffers->segment, group);
    add_step(planner, buffers->steps, STEP_LAUNCH)->kernel = kernel;
    list_kernel(planner, kernel);
}

static void launch_copy_of_base(Buffers *buffers, const Task *task) {
    Planner *planner = buffers->planner;
    const Layout *layout = version_at(buffers->segment, task->base)->layout;
    Type type = program_value_type(planner->program, &(Array){.storage = layout->storage});
    Task copy = {{STATEMENT_STORE, task->statement.location, .box = layout->box,
                  .value = centre_load(planner->graph, type, task->base, layout->box.axes)},
                 task->version,
                 .base = NO_VERSION};
    Group group = {.box = layout->box};
    LIST_APPEND(planner->arena, group.tasks, &copy);
    launch(buffers, &group);
}

// A task that keeps the rest of its base works in the base's buffer, or else in a copy of it.
static void place_on_base(Buffers *buffers, const Task *task) {
    for (int i = 0; i < buffers->holdings.count; i++) {
        Holding *holding = &buffers->holdings.items[i];
        if (holding->version == task->base && can_overwrite(buffers, holding)) {
            hold(buffers, holding, task->version);
            return;
        }
    }
    find_buffer(buffers, task->version, ANY_FREE);
    launch_copy_of_base(buffers, task);
}

static bool must_be_stored(const Buffers *buffers, const Task *task) {
    if (task->version == NO_VERSION)
        return false;
    const Version *version = version_at(buffers->segment, task->version);
    return version->slot == NO_SLOT &&
           (version->outlives || version->last_reader > buffers->group || task_transforms(task));
}

static void launch_group(Buffers *buffers) {
    const Group *group = buffers->segment->groups.items[buffers->group];
    for (int i = 0; i < group->tasks.count; i++)
        if (group->tasks.items[i]->base != NO_VERSION &&
            must_be_stored(buffers, group->tasks.items[i]))
            place_on_base(buffers, group->tasks.items[i]);
    for (Preference preference = AT_HOME; preference < PREFERENCES; preference++)
        for (int i = 0; i < group->tasks.count; i++)
            if (must_be_stored(buffers, group->tasks.items[i]))
                find_buffer(buffers, group->tasks.items[i]->version, preference);
    if (task_transforms(group->tasks.items[0]))
        add_step(buffers->planner, buffers->steps, STEP_TRANSFORM)->batch =
            build_batch(buffers->segment, buffers->group);
    else
        launch(buffers, group);
}

static void add_move(Buffers *buffers, Step *rotation, int from, int to) {
    Planner *planner = buffers->planner;
    LIST_APPEND(planner->arena, rotation->moves, (Move){from, to});
    LIST_APPEND(planner->arena, planner->routine->slots, from);
}

// Survivors go home. The buffer that a chain of such moves displaces goes where the chain began.
static void rotate_home(Buffers *buffers) {
    Planner *planner = buffers->planner;
    Step *rotation = ARENA_NEW(planner->arena, Step);
    Map destinations = {.arena = planner->arena};
    Map filled = {.arena = planner->arena};
    for (int i = 0; i < buffers->holdings.count; i++) {
        const Holding *holding = &buffers->holdings.items[i];
        const Version *version =
            holding->version == NO_VERSION ? NULL : version_at(buffers->segment, holding->version);
        if (!version || !version->outlives || version->home == holding->slot)
            continue;
        add_move(buffers, rotation, holding->slot, version->home);
        map_put(&destinations, NULL, holding->slot, &version->home);
        map_put(&filled, NULL, version->home, version);
    }
    for (int i = 0, count = rotation->moves.count; i < count; i++) {
        int start = rotation->moves.items[i].from;
        if (map_get(&filled, NULL, start))
            continue;
        int end = start;
        for (const int *next = &end; next; next = map_get(&destinations, NULL, end))
            end = *next;
        add_move(buffers, rotation, end, start);
    }
    rotation->kind = STEP_ROTATE;
    if (rotation->moves.count)
        LIST_APPEND(planner->arena, *buffers->steps, rotation);
}

static void append_steps(Buffers *buffers, const Steps *more) {
    for (int i = 0; i < more->count; i++)
        LIST_APPEND(buffers->planner->arena, *buffers->steps, more->items[i]);
}

void launch_groups(Segment *segment, Steps *steps) {
    Planner *planner = segment->planner;
    Buffers buffers = {segment, planner, .steps = steps};
    for (int i = 0; i < segment->versions.count; i++)
        if (version_at(segment, i)->slot != NO_SLOT)
            LIST_APPEND(planner->arena, buffers.holdings,
                        (Holding){version_at(segment, i)->slot, i});
    for (int i = 0; i < planner->spares.count; i++)
        LIST_APPEND(planner->arena, buffers.holdings,
                    (Holding){planner->spares.items[i], NO_VERSION});

    append_steps(&buffers, &segment->sets_before);
    for (; buffers.group < segment->groups.count; buffers.group++) {
        launch_group(&buffers);
        append_steps(&buffers, &segment->groups.items[buffers.group]->sets_after);
    }
    append_steps(&buffers, &segment->sets_last);
    rotate_home(&buffers);
}
