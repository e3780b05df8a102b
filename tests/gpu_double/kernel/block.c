// Each thread runs alone until it exits or must wait, and each wave as far as the next barrier, so
// whatever a missing barrier allows does happen. A thread keeps a fiber only if it waits.
#include "block.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "fiber.h"
#include "traffic.h"

typedef enum { UNSTARTED, READY, AT_SHUFFLE, AT_BARRIER, EXITED } State;

typedef struct {
    unsigned mask;
    int source;
    unsigned long long sent, received;
} Shuffle;

typedef struct {
    Triple index;
    int lane;
    State state;
    Fiber *fiber;
    int barrier_site;
    Shuffle shuffle;
} Thread;

typedef struct {
    Thread *lanes;
    int count;
    int turn;
} Wave;

Position gpu_double_position;
int running_lane;
uintptr_t running_stack;

static const Run *run;
static bool barriers_are_dropped, goes_backwards;
static Thread threads[MOST_BLOCK_THREADS];
static int thread_count;
static Wave wave;
static Thread *running;

static Fiber host;
static Fiber fibers[MOST_BLOCK_THREADS];
static Fiber *idle_fibers[MOST_BLOCK_THREADS];
static int idle_count, used_fiber_count;

static void report(const Thread *thread, const char *problem) {
    Triple block = gpu_double_position.block;
    device_fault(run->device, "kernel %s, block (%u,%u,%u), thread (%u,%u,%u): %s",
                 run->kernel->name, block.x, block.y, block.z, thread->index.x, thread->index.y,
                 thread->index.z, problem);
}

static bool has_faulted(void) {
    return run->device->sticky_error;
}

void thread_fault(const char *format, ...) {
    char problem[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    report(running, problem);
    fiber_switch(running->fiber, &host, NULL);
    abort();
}

static void make_running(Thread *thread, Fiber *fiber) {
    thread->fiber = fiber;
    running = thread;
    running_lane = thread->lane;
    running_stack = (uintptr_t)fiber->stack;
    gpu_double_position.thread = thread->index;
}

// NULL when every lane has had its turn.
static inline Thread *next_lane(void) {
    while (wave.turn < wave.count) {
        Thread *thread = &wave.lanes[scrambled(wave.turn++, wave.count, goes_backwards)];
        if (thread->state == UNSTARTED || thread->state == READY)
            return thread;
    }
    return NULL;
}

static Fiber *take_fiber(void) {
    return idle_count ? idle_fibers[--idle_count] : &fibers[used_fiber_count++];
}

static void abandon_fibers(void) {
    for (int i = 0; i < used_fiber_count; i++)
        fibers[i].is_started = false;
    idle_count = 0;
    used_fiber_count = 0;
}

static void fiber_body(void);

// Returns when `from` is resumed. Without a thread, the host goes on.
static inline void switch_to(Thread *next, Fiber *from) {
    if (next)
        make_running(next, next->state == READY ? next->fiber : take_fiber());
    fiber_switch(from, next ? next->fiber : &host, fiber_body);
}

static void fiber_body(void) {
    Fiber *fiber = running->fiber;
    // The stack did not exist when the thread was chosen.
    running_stack = (uintptr_t)fiber->stack;
    for (;;) {
        run->kernel->entry->run(run->arguments);
        running->state = EXITED;
        Thread *next = next_lane();
        if (next && next->state == UNSTARTED) {
            make_running(next, fiber);
        } else {
            idle_fibers[idle_count++] = fiber;
            switch_to(next, fiber);
        }
    }
}

static void run_lanes(void) {
    wave.turn = 0;
    Thread *first = next_lane();
    if (first)
        switch_to(first, &host);
}

void gpu_double_barrier(int site) {
    if (barriers_are_dropped)
        return;
    running->state = AT_BARRIER;
    running->barrier_site = site;
    switch_to(next_lane(), running->fiber);
}

unsigned long long gpu_double_shuffle_down(unsigned mask, unsigned long long bits, unsigned delta,
                                           int width) {
    Thread *thread = running;
    if (width < 1 || width > run->device->wave_width || width & (width - 1))
        thread_fault("a shuffle of width %d", width);
    if (run->device->dialect == DIALECT_CUDA && !(mask >> thread->lane & 1))
        thread_fault("a shuffle whose mask leaves out the calling lane");
    bool is_inside = delta < (unsigned)(width - (thread->lane & (width - 1)));
    thread->shuffle = (Shuffle){mask, thread->lane + (is_inside ? delta : 0), .sent = bits};
    thread->state = AT_SHUFFLE;
    switch_to(next_lane(), thread->fiber);
    return thread->shuffle.received;
}

static uint64_t shuffling_lanes(void) {
    uint64_t lanes = 0;
    for (int i = 0; i < wave.count; i++)
        lanes |= (uint64_t)(wave.lanes[i].state == AT_SHUFFLE) << i;
    return lanes;
}

static void complete_shuffle(Thread *thread, uint64_t present) {
    Shuffle *shuffle = &thread->shuffle;
    uint64_t named = shuffle->mask ? shuffle->mask : 1ull << shuffle->source;
    if (named & ~present) {
        char problem[128];
        snprintf(problem, sizeof problem, "a shuffle names lane %d, which has exited or is absent",
                 __builtin_ctzll(named & ~present));
        report(thread, problem);
        return;
    }
    // What comes from a lane outside the mask is undefined, so it is NaN here.
    bool is_defined = named >> shuffle->source & 1;
    shuffle->received = is_defined ? wave.lanes[shuffle->source].shuffle.sent : ~0ull;
    thread->state = READY;
}

// Whether any lane can go on.
static bool complete_shuffles(void) {
    uint64_t present = shuffling_lanes();
    for (uint64_t left = present; left && !has_faulted(); left &= left - 1)
        complete_shuffle(&wave.lanes[__builtin_ctzll(left)], present);
    return present && !has_faulted();
}

static void run_wave(int index) {
    int width = run->device->wave_width;
    int left = thread_count - index * width;
    wave = (Wave){.lanes = &threads[index * width], .count = left < width ? left : width};
    traffic_begin_wave(index);
    do
        run_lanes();
    while (complete_shuffles());
    traffic_end_wave();
}

// Whether any thread can go on.
static bool complete_barrier(void) {
    const Thread *first = NULL;
    for (Thread *thread = threads; thread < threads + thread_count; thread++) {
        if (thread->state != AT_BARRIER)
            continue;
        if (!first)
            first = thread;
        if (thread->barrier_site != first->barrier_site) {
            report(thread, "waits at another barrier than the block's first live thread");
            return false;
        }
        thread->state = READY;
    }
    return first;
}

void block_run(bool backwards) {
    int width = run->device->wave_width;
    int wave_count = (thread_count + width - 1) / width;
    for (int i = 0; i < thread_count; i++)
        threads[i].state = UNSTARTED;
    goes_backwards = backwards;
    do {
        for (int turn = 0; turn < wave_count && !has_faulted(); turn++)
            run_wave(scrambled(turn, wave_count, backwards));
    } while (!has_faulted() && complete_barrier());
    traffic_end_block(wave_count, width);
    if (has_faulted())
        abandon_fibers();
}

void block_prepare(const Run *next_run) {
    run = next_run;
    barriers_are_dropped = fault_is_planted("barrier");
    Triple size = run->block;
    int width = run->device->wave_width;
    gpu_double_position =
        (Position){.block_size = size, .grid_size = run->grid, .wave_width = width};
    thread_count = size.x * size.y * size.z;
    for (int i = 0; i < thread_count; i++) {
        threads[i].index = (Triple){i % size.x, i / size.x % size.y, i / size.x / size.y};
        threads[i].lane = i % width;
    }
}
