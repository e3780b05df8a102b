// The host's side of the hand-written kernels. All their work is on the default stream.
#include "hand_written.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "user_module.h"
#include "verdict.h"

enum { REDUCING_THREADS = 256, MOST_REDUCING_BLOCKS = 2048 };

typedef struct {
    unsigned x, y, z;
} Extent;

typedef struct {
    void *output;
    const void *input, *other_input;
    long long size;
} Arguments;

struct HandWritten {
    OpenCard card;
    int (*download)(void *to, const void *from, size_t bytes, void *stream);
    const Workload *workload;
    int size;
    int64_t elements; // in the field that is advanced
    void *sweep, *largest_difference;
    char *now, *next, *fixed;
    double *change; // followed by a result for each reducing block
};

static size_t bytes_of(sj_type type, int64_t count) {
    return (size_t)count * (type == SJ_F32 ? sizeof(float) : sizeof(double));
}

static void wait_for(const HandWritten *hand) {
    require_driver(&hand->card, hand->card.call->stream_wait(NULL), "run the hand-written kernels");
}

static void *allocate_on_gpu(const HandWritten *hand, size_t bytes) {
    void *memory;
    require_driver(&hand->card, hand->card.call->allocate(&memory, bytes), "allocate");
    return memory;
}

static char *copy_field(const HandWritten *hand, sj_program *program, const char *field) {
    ElementRange part = {.data = allocate_or_fail(PART_ELEMENTS * sizeof(double))};
    int64_t total = count_elements(program, field, &part.type);
    char *copy = allocate_on_gpu(hand, bytes_of(part.type, total));
    for (; part.first < total; part.first += part.count) {
        part.count = smaller(total - part.first, PART_ELEMENTS);
        program_read_range(program, field, &part);
        require_success(program);
        int status = hand->card.call->upload(copy + bytes_of(part.type, part.first), part.data,
                                             bytes_of(part.type, part.count), NULL);
        require_driver(&hand->card, status, "copy to the device");
        wait_for(hand);
    }
    free(part.data);
    return copy;
}

static void copy_fields(HandWritten *hand, sj_program *program) {
    const Workload *workload = hand->workload;
    sj_type type;
    hand->elements = count_elements(program, workload->field, &type);
    hand->now = copy_field(hand, program, workload->field);
    hand->next = workload->previous ? copy_field(hand, program, workload->previous)
                                    : allocate_on_gpu(hand, bytes_of(type, hand->elements));
    hand->fixed = workload->fixed ? copy_field(hand, program, workload->fixed) : NULL;
    hand->change = allocate_on_gpu(hand, sizeof(double) * (1 + MOST_REDUCING_BLOCKS));
}

static void *find_kernel(const HandWritten *hand, void *module, const char *name) {
    void *kernel;
    int status = hand->card.call->module_function(&kernel, module, name);
    require_driver(&hand->card, status, "find a hand-written kernel");
    return kernel;
}

HandWritten *hand_written_start(const Checklist *checklist, const Workload *workload, int size,
                                sj_program *program) {
    HandWritten *hand = allocate_or_fail(sizeof *hand);
    *hand = (HandWritten){.card = open_card(checklist), .workload = workload, .size = size};
    void *driver = library_already_open(CUDA_VENDOR.libraries);
    hand->download = dlsym(driver, "cuMemcpyDtoHAsync_v2");
    if (!hand->download)
        fail_check("the driver has no cuMemcpyDtoHAsync_v2");
    void *module = load_user_module(checklist, &hand->card, "tests/gpu_check/hand_written.cu");
    hand->sweep = find_kernel(hand, module, workload->name);
    hand->largest_difference = find_kernel(hand, module, "largest_difference");
    copy_fields(hand, program);
    return hand;
}

static void launch(const HandWritten *hand, void *kernel, Extent grid, Extent block,
                   Arguments arguments) {
    void *places[] = {&arguments.output, &arguments.input, &arguments.other_input, &arguments.size};
    int status = hand->card.call->launch(kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                         0, NULL, places, NULL);
    require_driver(&hand->card, status, "launch a hand-written kernel");
}

static void sweep(HandWritten *hand) {
    bool is_flat = hand->workload->rank == 2;
    Extent block = is_flat ? (Extent){64, 4, 1} : (Extent){64, 2, 2};
    Extent grid = {divide_up(hand->size, block.x), divide_up(hand->size, block.y),
                   is_flat ? 1 : divide_up(hand->size, block.z)};
    char *written = hand->next;
    launch(hand, hand->sweep, grid, block,
           (Arguments){written, hand->now, hand->fixed, hand->size});
    hand->next = hand->now;
    hand->now = written;
}

static void find_change(const HandWritten *hand) {
    unsigned blocks = smaller(divide_up(hand->elements, REDUCING_THREADS), MOST_REDUCING_BLOCKS);
    Extent block = {REDUCING_THREADS, 1, 1};
    double *results = hand->change + 1;
    launch(hand, hand->largest_difference, (Extent){blocks, 1, 1}, block,
           (Arguments){results, hand->now, hand->next, hand->elements});
    launch(hand, hand->largest_difference, (Extent){1, 1, 1}, block,
           (Arguments){hand->change, results, NULL, blocks});
}

void hand_written_run(HandWritten *hand, int steps) {
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < hand->workload->sweeps; i++)
            sweep(hand);
        if (hand->workload->finds_change)
            find_change(hand);
    }
    wait_for(hand);
}

static void download(const HandWritten *hand, void *to, const void *from, size_t bytes) {
    require_driver(&hand->card, hand->download(to, from, bytes, NULL), "copy to the host");
    wait_for(hand);
}

double hand_written_change(HandWritten *hand) {
    double change;
    download(hand, &change, hand->change, sizeof change);
    return change;
}

static void read_field(void *state, const char *field, const ElementRange *range) {
    const HandWritten *hand = state;
    (void)field;
    download(hand, range->data, hand->now + bytes_of(range->type, range->first),
             bytes_of(range->type, range->count));
}

Rival hand_written_rival(HandWritten *hand) {
    return (Rival){"the hand-written kernel", read_field, hand};
}

static double time_steps(void *hand, int steps) {
    double start = clock_seconds();
    hand_written_run(hand, steps);
    return (clock_seconds() - start) / steps;
}

Contender hand_written_contender(HandWritten *hand) {
    return (Contender){.time_steps = time_steps, .state = hand};
}
