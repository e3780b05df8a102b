#include "api/state.h"

#include "base/numbers.h"
#include "io/checksum.h"
#include "run/guard.h"

typedef struct {
    State *state;
    sj_program *handle;
} Listing;

static void list_scalars(State *state, const sj_program *handle) {
    const Program *program = handle->build->program;
    for (int i = 0; i < program_named_scalars(program); i++) {
        const Scalar *scalar = &program->scalars.items[i];
        double start = handle->scalar_starts ? handle->scalar_starts[i] : scalar->initial;
        LIST_APPEND(&state->arena, state->header.scalars,
                    (SavedScalar){scalar->name, handle->build->machine->scalars[i], start});
    }
}

static void list_constants(State *state, const Program *program) {
    for (int i = 0; i < program->constants.count; i++) {
        NumberList numbers = {0};
        constant_numbers(&state->arena, program->constants.items[i].value, &numbers);
        SavedConstant constant = {
            program->constants.items[i].name, numbers.count, numbers.count ? numbers.items[0] : 0,
            checksum_numbers(numbers.items, sizeof(double), 0, numbers.count)};
        LIST_APPEND(&state->arena, state->header.constants, constant);
    }
}

static const char *axes_text(Arena *arena, const Program *program, const Array *array) {
    Text text = {.arena = arena};
    FOR_EACH_AXIS (axis, array->box.axes)
        text_format(&text, "%s%s%s%s", text.length ? ", " : "",
                    array->domain == DOMAIN_GRID ? "" : "k", program->axes[axis].name,
                    has_axis(array->box.staggered, axis) ? " staggered" : "");
    return text_string(&text);
}

static void list_arrays(State *state, sj_program *handle) {
    const Program *program = handle->build->program;
    int count = program_field_arrays(program);
    state->arrays = ARENA_ARRAY(&state->arena, ProgramArray, count);
    for (int i = 0; i < count; i++) {
        const Array *array = program->arrays.items[i];
        ProgramArray *found = &state->arrays[state->header.arrays.count];
        if (array->part == PART_REAL && program_array_find(found, handle, array->name))
            LIST_APPEND(
                &state->arena, state->header.arrays,
                (SavedArray){found->info, .axes = axes_text(&state->arena, program, array)});
    }
}

static void list_all(void *context) {
    const Listing *listing = context;
    State *state = listing->state;
    state->header.step_count = listing->handle->step_count;
    list_scalars(state, listing->handle);
    list_constants(state, listing->handle->build->program);
    list_arrays(state, listing->handle);
    state->elements = ARENA_ARRAY(&state->arena, double, PART_COUNT *ARRAY_PART_ELEMENTS);
}

bool state_list(State *state, sj_program *handle) {
    if (need_machine(handle, false))
        finish_work(handle);
    if (!agree(handle))
        return false;
    const Program *program = handle->build->program;
    for (int i = 0; i < program->fields.count; i++)
        program_begin_transfer(handle, program->fields.items[i].name, FOR_READING);
    if (is_usable(handle))
        run_guarded(handle, &state->arena, list_all, &(Listing){state, handle});
    return agree(handle);
}

// A sum of doubles is exact for halves of words.
static uint64_t sum_over_ranks(Ranks *ranks, uint64_t own) {
    double halves[] = {(double)(own >> 32), (double)(own & UINT32_MAX)};
    if (ranks)
        ranks->call->sum(ranks, halves, COUNT_OF(halves));
    return ((uint64_t)halves[0] << 32) + (uint64_t)halves[1];
}

static uint64_t checksum_elements(const FileArray *entry, const char *elements, ElementRun held) {
    int parts = element_parts(entry->array->type);
    int bytes = element_bytes(entry->array->type);
    uint64_t sum = 0;
    for (int64_t done = 0; done < held.count;) {
        ElementRun run =
            share_run(entry->share, entry->array, held.first + done, held.count - done, false);
        sum += checksum_numbers(elements + done * bytes, bytes / parts, run.first * parts,
                                run.count * parts);
        done += run.count;
    }
    return sum;
}

bool state_checksum(const State *state, const FileArray *entry, uint64_t *checksum, Error *error) {
    const Share *share = entry->share;
    int64_t total = share->is_first_copy ? share_element_count(share, entry->array) : 0;
    uint64_t sum = 0;
    for (int64_t first = 0; first < total; first += ARRAY_PART_ELEMENTS) {
        ElementRun held = {first, smaller(total - first, ARRAY_PART_ELEMENTS)};
        if (!entry->source.read(entry->source.context, state->elements, first, held.count, error))
            break;
        sum += checksum_elements(entry, state->elements, held);
    }
    *checksum = sum_over_ranks(share->ranks, sum);
    return ranks_agree(share->ranks, error);
}

typedef struct {
    Arena *arena;
    FILE *file;
    int64_t bytes;
    CheckpointHeader *header;
} Opening;

static void read_header(void *context) {
    const Opening *opening = context;
    *opening->header = checkpoint_header_read(opening->file, opening->bytes, opening->arena);
}

bool state_open_file(State *state, const char *path, FILE **file, CheckpointHeader *header,
                     Error *cause) {
    Opening opening = {&state->arena, .header = header};
    opening.file = array_file_open(path, &opening.bytes, cause);
    if (opening.file && try_guarded(&state->arena, cause, read_header, &opening)) {
        *file = opening.file;
        return true;
    }
    if (opening.file)
        fclose(opening.file);
    return false;
}
