// The workloads. A sweep of each moves at least 800 MB, which is many times any level 2 cache.
#include "workload.h"

#include "verdict.h"

// ProgramFacts counts a field once a step, however many sweeps that has, so the bytes are here.
const Workload WORKLOADS[WORKLOAD_COUNT] = {
    {"heat3d", .rank = 3, .size = 512, .tiny_size = 10, .sweeps = 1, .bytes_per_cell = 2 * 8,
     .field = "T", .target = 0.93},
    {"d3q19", .rank = 3, .size = 256, .tiny_size = 5, .sweeps = 1, .bytes_per_cell = 2 * 19 * 4,
     .field = "f", .target = 0.90},
    {"heat2d", .rank = 2, .size = 8192, .tiny_size = 70, .sweeps = 1, .bytes_per_cell = 2 * 8,
     .field = "T"},
    {"wave3d", .rank = 3, .size = 512, .tiny_size = 10, .sweeps = 1, .bytes_per_cell = 4 * 4,
     .field = "u", .previous = "old", .fixed = "v"},
    {"d2q9", .rank = 2, .size = 4096, .tiny_size = 14, .sweeps = 1, .bytes_per_cell = 2 * 9 * 8,
     .field = "f"},
    {"vector_jacobi", .rank = 2, .size = 4096, .tiny_size = 14, .sweeps = 20,
     .bytes_per_cell = 6 * 8, .field = "V", .fixed = "G", .finds_change = true},
};

int workload_size(const Checklist *checklist, const Workload *workload) {
    return is_rehearsal(checklist) ? workload->tiny_size : workload->size;
}

sj_program *start_workload(const Checklist *checklist, const char *name, int size,
                           const char *schedule) {
    const char *path = arena_format(checklist->arena, "bench/%s.stencil", name);
    sj_program *program = on_gpu(checklist, sj_open_file(path), schedule);
    sj_set(program, "n", size);
    sj_run(program, 0);
    require_success(program);
    return program;
}
