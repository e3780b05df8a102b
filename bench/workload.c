// The table of workloads.
#include "workload.h"

#include <string.h>

#include "support.h"

const Workload ALL_WORKLOADS[WORKLOAD_COUNT] = {
    {"heat2d", HEAT2D_SIZE, .dimensions = 2, .components = 1, .radius = 1, .passes = 1,
     .type = SJ_F64, .fields = {"T"}, .plain = heat2d_plain, .single = heat2d_single},
    {"heat3d", HEAT3D_SIZE, .dimensions = 3, .components = 1, .radius = 1, .passes = 1,
     .type = SJ_F64, .fields = {"T"}, .plain = heat3d_plain, .single = heat3d_single},
    {"wave3d", WAVE3D_SIZE, .dimensions = 3, .components = 1, .radius = 4, .passes = 1,
     .type = SJ_F32, .fields = {"u", "old", "v"}, .plain = wave3d_plain, .single = wave3d_single},
    {"d2q9", D2Q9_SIZE, .dimensions = 2, .components = 9, .radius = 1, .passes = 1, .type = SJ_F64,
     .fields = {"f"}, .plain = d2q9_plain, .single = d2q9_single},
    {"d3q19", D3Q19_SIZE, .dimensions = 3, .components = 19, .radius = 1, .passes = 1,
     .type = SJ_F32, .fields = {"f"}, .plain = d3q19_plain},
    {"vector_jacobi", VECTOR_JACOBI_SIZE, .dimensions = 2, .components = 2, .radius = 1,
     .passes = 20, .type = SJ_F64, .fields = {"V", NULL, "G"}, .scalar = "change",
     .plain = vector_jacobi_plain},
};

const Workload *workload_named(const char *name) {
    for (int i = 0; i < WORKLOAD_COUNT; i++)
        if (strcmp(ALL_WORKLOADS[i].name, name) == 0)
            return &ALL_WORKLOADS[i];
    fail("there is no workload '%s'", name);
}

long workload_element_bytes(const Workload *workload) {
    return workload->type == SJ_F32 ? sizeof(float) : sizeof(double);
}

long workload_cells(const Workload *workload, long size) {
    return size * size * (workload->dimensions == 3 ? size : 1);
}

double workload_updates_per_step(const Workload *workload, long size) {
    return (double)workload_cells(workload, size) * workload->passes;
}
