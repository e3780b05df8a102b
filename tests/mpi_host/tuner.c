// A host that tunes on several ranks, for the suite mpi_tune. It aborts if a check fails.
#include <stdbool.h>
#include <string.h>

#include "base/hash.h"
#include "holds.h"
#include "stenjit_mpi.h"

enum { POINTS = 30 * 20 };

// No step writes `speed`, whose halos are read all the same.
static const char SPEC[] = "axis x = 30 cells periodic; axis y = 20 cells periodic\n"
                           "field u, v, speed\n"
                           "scalar phase = 0\n"
                           "init { speed = 0.1 * random(2); phase = 1 }\n"
                           "step { v += speed[ix + 1] * laplace(u) + 0.01 * phase; u += v\n"
                           "       phase += istep }\n";

typedef struct {
    sj_program *program;
    int64_t shape[SJ_MAX_RANK];
    double u[POINTS]; // bound
} Wave;

static bool is_last_rank(void) {
    int rank;
    int count;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    return rank == count - 1;
}

static void open_wave(Wave *wave, int steps) {
    sj_program *program = wave->program = sj_open_text(SPEC);
    sj_mpi_use(program, MPI_COMM_WORLD);
    sj_set_option(program, "backend", "tcc");
    sj_set_option(program, "threads", "1");
    sj_set_option(program, "schedule", "default");
    sj_mpi_part(program, "u", NULL, wave->shape);
    for (int i = 0; i < POINTS; i++)
        wave->u[i] = i % 7;
    CHECK(sj_bind(program, "u", wave->u, SJ_F64, SJ_HOST, 2, wave->shape, NULL) == SJ_OK);
    CHECK(steps == 0 || sj_run(program, steps) == SJ_OK);
}

static uint64_t hash_state(const Wave *wave) {
    double v[POINTS] = {0};
    double scalars[2];
    sj_read(wave->program, "v", v, SJ_F64, 2, wave->shape, NULL);
    sj_get(wave->program, "phase", &scalars[0]);
    CHECK(sj_get(wave->program, "istep", &scalars[1]) == SJ_OK);
    return hash_bytes(hash_bytes(hash_bytes(0, wave->u, sizeof wave->u), v, sizeof v), scalars,
                      sizeof scalars);
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, strlen(text));
}

// Returns how many trials were timed.
static int check_ranks_report_alike(sj_program *program) {
    uint64_t hash = hash_text(0, sj_schedule(program));
    const char *schedule;
    const char *reason;
    double seconds;
    int timed = 0;
    for (int i = 0; (schedule = sj_trial(program, i, &seconds, &reason)); i++) {
        hash = hash_text(hash, schedule);
        hash = reason ? hash_text(hash, reason) : hash_bytes(hash, &seconds, sizeof seconds);
        timed += !reason;
    }
    uint64_t firsts = hash;
    MPI_Bcast(&firsts, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    CHECK(hash == firsts);
    return timed;
}

// The default and three depths can be timed, and the other three have too many threads.
static void check_state_is_kept(int steps_before) {
    static Wave tuned;
    static Wave plain;
    open_wave(&tuned, steps_before);
    open_wave(&plain, steps_before);
    sj_sweep(tuned.program, "depth", "0,2,5");
    sj_sweep(tuned.program, "threads", "1,64");
    CHECK(sj_tune(tuned.program, 8, 6) == SJ_OK);
    CHECK(check_ranks_report_alike(tuned.program) == 4);
    CHECK(hash_state(&tuned) == hash_state(&plain));
    CHECK(sj_run(tuned.program, 7) == SJ_OK && sj_run(plain.program, 7) == SJ_OK);
    CHECK(hash_state(&tuned) == hash_state(&plain));
    sj_close(tuned.program);
    sj_close(plain.program);
}

// The last budget is longer than the suite waits.
static void check_one_rank_speaks_for_all(void) {
    static Wave wave;
    open_wave(&wave, 0);
    CHECK(sj_tune(wave.program, is_last_rank() ? -1 : 1, 6) == SJ_ERROR);
    CHECK(strstr(sj_error(wave.program), "budget"));
    sj_clear_error(wave.program);
    CHECK(sj_sweep(wave.program, "unroll", is_last_rank() ? "99" : "1,2") == SJ_ERROR);
    sj_clear_error(wave.program);
    if (is_last_rank())
        sj_stop_tuning(wave.program);
    CHECK(sj_tune(wave.program, 1000, 6) == SJ_OK);
    CHECK(check_ranks_report_alike(wave.program) == 1 && !sj_trial(wave.program, 1, NULL, NULL));
    sj_close(wave.program);
}

int main(void) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    check_one_rank_speaks_for_all();
    check_state_is_kept(0);
    check_state_is_kept(3);
    MPI_Finalize();
    return 0;
}
