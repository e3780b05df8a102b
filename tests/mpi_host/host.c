// A program for the suites mpi_library and mpi_command to run on several ranks. Its argument names
// what it tries of libstenjit_mpi that no spec can reach. It aborts if a check fails.
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "cli/world.h"
#include "holds.h"
#include "mpi/communicator.h"
#include "mpi/span.h"
#include "stenjit_mpi.h"

enum { RANKS = 3 };

static const char SPEC[] = "axis x = 12 cells periodic\n"
                           "field u\n"
                           "init { u = ix }\n"
                           "step { u = u[ix - 1] }\n"
                           "output top = maxval(u)\n";

static bool is_refused(MPI_Comm communicator, const char *text) {
    sj_program *program = sj_open_text(SPEC);
    bool is_so = sj_mpi_use(program, communicator) == SJ_ERROR && strstr(sj_error(program), text);
    sj_close(program);
    return is_so;
}

static int try_misuse(void) {
    CHECK(is_refused(MPI_COMM_WORLD, "MPI is not initialised"));
    MPI_Init(NULL, NULL);
    CHECK(is_refused(MPI_COMM_NULL, "MPI_COMM_NULL"));
    CHECK(sj_mpi_use(NULL, MPI_COMM_WORLD) == SJ_ERROR);
    sj_program *outlives_mpi = sj_open_text(SPEC);
    double top = 0;
    sj_mpi_use(outlives_mpi, MPI_COMM_WORLD);
    sj_run(outlives_mpi, 1);
    CHECK(sj_get(outlives_mpi, "top", &top) == SJ_OK && top == 11);
    MPI_Finalize();
    sj_close(outlives_mpi);
    CHECK(is_refused(MPI_COMM_WORLD, "finalised"));
    return 0;
}

// More than are reduced at once.
static void check_reductions(Ranks *ranks) {
    enum { COUNT = (1 << 20) + 3 };
    static double values[COUNT];
    static int64_t numbers[COUNT];
    for (int i = 0; i < COUNT; i++) {
        values[i] = i * (ranks->rank + 1);
        numbers[i] = i % RANKS == ranks->rank ? i : -1;
    }
    ranks->call->sum(ranks, values, COUNT);
    ranks->call->maximum(ranks, numbers, COUNT);
    for (int i = 0; i < COUNT; i++)
        CHECK(values[i] == 6.0 * i && numbers[i] == i);
}

static void check_exchanges(Ranks *ranks) {
    int64_t given[RANKS];
    int64_t taken[RANKS];
    int64_t firsts[RANKS];
    for (int i = 0; i < RANKS; i++)
        given[i] = 10 * ranks->rank + i;
    ranks->call->trade(ranks, given, taken);
    ranks->call->gather(ranks, given, sizeof *given, firsts);
    for (int i = 0; i < RANKS; i++)
        CHECK(taken[i] == 10 * i + ranks->rank && firsts[i] == 10 * i);

    Parcel parcels[2 * RANKS];
    for (int i = 0; i < RANKS; i++) {
        parcels[i] = (Parcel){i, true, &given[i], sizeof *given};
        parcels[RANKS + i] = (Parcel){i, false, &firsts[i], sizeof *firsts};
    }
    ranks->call->start(ranks, parcels, COUNT_OF(parcels));
    ranks->call->advance(ranks);
    ranks->call->finish(ranks);
    CHECK(memcmp(firsts, taken, sizeof taken) == 0);
}

static void check_split(Ranks *ranks) {
    Ranks *some = ranks->call->split(ranks, ranks->rank % 2);
    CHECK(some->count == 2 - ranks->rank % 2 && some->rank == ranks->rank / 2);
    CHECK(some->node_count == some->count && some->cores == ranks->cores);
    some->call->release(some);
}

static void check_long_span(void) {
    int64_t bytes = 3 * (int64_t)INT_MAX;
    Span span = span_create(bytes);
    MPI_Count size;
    MPI_Count start;
    MPI_Count extent;
    MPI_Type_size_x(span.type, &size);
    MPI_Type_get_extent_x(span.type, &start, &extent);
    CHECK(span.count * size == bytes && start == 0 && extent == size);
    span_destroy(&span);
}

// This replaces the C library's, so that the machine seems to have the processors of the test:
// ranks 0 and 1 share 8, and rank 2 has 6 of its own.
int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset) {
    (void)pid;
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    bool is_apart = rank && strcmp(rank, "2") == 0;
    CPU_ZERO_S(cpusetsize, cpuset);
    for (int i = is_apart ? 8 : 0; i < (is_apart ? 14 : 8); i++)
        CPU_SET_S(i, cpusetsize, cpuset);
    return 0;
}

static int try_table(void) {
    MPI_Init(NULL, NULL);
    Ranks *ranks = communicator_duplicate(MPI_COMM_WORLD);
    CHECK(ranks->count == RANKS && ranks->node_count == RANKS && ranks->node_rank == ranks->rank);
    CHECK(ranks->cores == (ranks->rank == 2 ? 6 : 4));
    check_reductions(ranks);
    check_exchanges(ranks);
    check_split(ranks);
    check_long_span();
    ranks->call->release(ranks);
    MPI_Finalize();
    return 0;
}

// As when the command's own memory runs out: two ranks leave, while the first waits for them.
static int try_desertion(void) {
    CHECK(world_start() == STATUS_OK);
    if (!world_is_first())
        return world_end(say_error(STATUS_FAILED, "out of memory"));
    world_wait();
    return 0;
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    if (strcmp(argv[1], "misuse") == 0)
        return try_misuse();
    return strcmp(argv[1], "table") == 0 ? try_table() : try_desertion();
}
