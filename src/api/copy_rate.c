// How fast a program's GPU copies its own memory: the yardstick for a stencil that streams.
#include <math.h>

#include "api/handle.h"
#include "base/clock.h"

// Each array is many times the largest level 2 cache, if there is room.
#define WANTED_BYTES 0x1p30

enum { ROUNDS = 3, COPIES = 4 };

static View whole_of(const Memory *memory) {
    return (View){memory->start, STORAGE_U8, 1, {(int64_t)memory->bytes}, {1}, .is_on_gpu = true};
}

static double time_best_copy(Machine *machine, ViewCopy copy, Error *error) {
    double best = INFINITY;
    for (int round = 0; round < ROUNDS && machine_finish(machine, error); round++) {
        double start = clock_seconds();
        for (int i = 0; i < COPIES; i++)
            machine->device->copy(&machine->context, copy, error);
        machine_finish(machine, error);
        best = fmin(best, (clock_seconds() - start) / COPIES);
    }
    return best;
}

sj_status program_gpu_copy_rate(sj_program *program, double *bytes_per_second) {
    if (!need_machine(program, false) || !need_device(program))
        return SJ_ERROR;
    Machine *machine = program->build->machine;
    const Device *device = machine->device;
    size_t bytes = (size_t)fmin(WANTED_BYTES, device->available_bytes(&machine->context) / 3);
    Memory arrays[2] = {0};
    if (device->allocate(&machine->context, bytes, 0, &arrays[0]) &&
        device->allocate(&machine->context, bytes, 1, &arrays[1])) {
        ViewCopy copy = {whole_of(&arrays[0]), whole_of(&arrays[1]), false};
        *bytes_per_second = 2 * (double)bytes / time_best_copy(machine, copy, &program->error);
    } else {
        error_set(&program->error, "the GPU has no room to time a copy");
    }
    for (int i = 0; i < 2; i++)
        if (arrays[i].allocation)
            device->release(&machine->context, &arrays[i]);
    return status_of(program);
}
