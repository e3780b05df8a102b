#include "device/team.h"

#include <limits.h>
#include <sched.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "device/float_mode.h"

#ifdef _OPENMP
#include <omp.h>
#endif

// A waiting thread spins, then yields, since the one that it waits for may need its core. After
// some milliseconds it sleeps, which leaves the core to other programs.
enum { SPINS = 400, YIELDS = 4000, THREAD_BITS = 16 };
enum { SLEEP_GROWTH = 20, LONGEST_SLEEP = 1000 }; // microseconds

// Twice the serial number of the last order for which it was claimed, plus 1 once it is done.
typedef struct {
    _Alignas(CACHE_LINE) atomic_int_fast64_t state;
} Part;

struct Queue {
    // The others read this line.
    _Alignas(CACHE_LINE) atomic_int_fast64_t order; // a serial number, then how many parts it has
    Job *job;
    const void *context;
    size_t context_bytes;
    Part *parts; // by thread
    _Alignas(CACHE_LINE) int64_t serial;
    int size, limit;
};

// Counts in `turns` how long this wait has lasted.
static void pause_briefly(int *turns) {
    if (*turns >= SPINS + YIELDS) {
        *turns += *turns < SPINS + YIELDS + LONGEST_SLEEP / SLEEP_GROWTH;
        clock_sleep((long)SLEEP_GROWTH * (*turns - SPINS - YIELDS));
        return;
    }
    if (++*turns > SPINS) {
        sched_yield();
        return;
    }
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

void team_await(const atomic_int_fast64_t *counter, int64_t value) {
    for (int turns = 0; atomic_load_explicit(counter, memory_order_acquire) < value;)
        pause_briefly(&turns);
}

// An order with no parts dismisses the team.
static void give_order(Queue *team, int parts) {
    atomic_store_explicit(&team->order, ++team->serial << THREAD_BITS | parts,
                          memory_order_release);
}

// An order stands until all its parts are done, so only a claim makes its job safe to read.
static void try_part(Queue *team, int64_t serial, int part, int parts) {
    atomic_int_fast64_t *state = &team->parts[part].state;
    int_fast64_t seen = atomic_load_explicit(state, memory_order_relaxed);
    if (seen >= 2 * serial || !atomic_compare_exchange_strong(state, &seen, 2 * serial))
        return;
    for (size_t at = 0; at < team->context_bytes; at += CACHE_LINE)
        __builtin_prefetch((const char *)team->context + at);
    team->job(team->context, part, parts);
    atomic_store_explicit(state, 2 * serial + 1, memory_order_release);
}

int team_size(const Queue *team) {
    return (int)smaller(team->size, team->limit);
}

void team_limit(Queue *team, int threads) {
    team->limit = threads;
}

void team_run(Queue *team, int threads, Job *job, const void *context, size_t bytes) {
    threads = (int)smaller(threads, team_size(team));
    if (threads == 1) {
        job(context, 0, 1);
        return;
    }
    team->job = job;
    team->context = context;
    team->context_bytes = bytes;
    give_order(team, threads);
    job(context, 0, threads);
    for (int part = threads - 1; part > 0; part--)
        try_part(team, team->serial, part, threads);
    for (int part = 1; part < threads; part++)
        team_await(&team->parts[part].state, 2 * team->serial + 1);
}

#ifdef _OPENMP

static void follow(Queue *team, int thread) {
    int turns = 0;
    for (int64_t last = 0;;) {
        int64_t order = atomic_load_explicit(&team->order, memory_order_acquire);
        while (order == last) {
            pause_briefly(&turns);
            order = atomic_load_explicit(&team->order, memory_order_acquire);
        }
        last = order;
        int parts = (int)(order & ((1 << THREAD_BITS) - 1));
        if (parts == 0)
            return;
        if (thread < parts) {
            turns = 0;
            try_part(team, order >> THREAD_BITS, thread, parts);
        }
    }
}

// Linux often starts or wakes a thread on its leader's core, above all in a virtual machine, and
// takes milliseconds to move it. Narrowing its affinity for a moment moves it at once.
static void leave_core(int core) {
    cpu_set_t allowed;
    if (core < 0 || sched_getcpu() != core || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR(core, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

static void gather_threads(Queue *team, int threads, bool flushes_denormals,
                           void (*lead)(Queue *team, void *context), void *context) {
    int leaders_core = sched_getcpu();
    Part parts[threads];
    for (int i = 0; i < threads; i++)
        atomic_init(&parts[i].state, 0);
    team->parts = parts;
#pragma omp parallel num_threads(threads)
    {
        fenv_t saved = float_mode_enter(flushes_denormals);
        if (omp_get_thread_num() == 0) {
            team->size = omp_get_num_threads();
            lead(team, context);
            give_order(team, 0);
        } else {
            leave_core(leaders_core);
            follow(team, omp_get_thread_num());
        }
        fesetenv(&saved);
    }
    team->parts = NULL;
}

#endif

int default_thread_count(void) {
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return 1;
#endif
}

void team_gather(int threads, bool flushes_denormals, void (*lead)(Queue *team, void *context),
                 void *context) {
    Queue team = {.size = 1, .limit = INT_MAX};
#ifdef _OPENMP
    if (threads > 1) {
        gather_threads(&team, threads, flushes_denormals, lead, context);
        return;
    }
#endif
    (void)threads;
    fenv_t saved = float_mode_enter(flushes_denormals);
    lead(&team, context);
    fesetenv(&saved);
}

typedef struct {
    Job *job;
    const void *context;
    size_t bytes;
} SingleJob;

static void lead_single_job(Queue *team, void *context) {
    const SingleJob *single = context;
    team_run(team, team_size(team), single->job, single->context, single->bytes);
}

void team_run_once(int threads, Job *job, const void *context, size_t bytes) {
    if (threads > 1)
        team_gather(threads, false, lead_single_job, &(SingleJob){job, context, bytes});
    else
        job(context, 0, 1);
}
