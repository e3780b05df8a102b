// Runs the blocks of a grid one at a time, out of order.
#include "kernel.h"

#include <fenv.h>
#include <string.h>

#include "../driver/memory.h"
#include "access.h"
#include "block.h"
#include "traffic.h"

static void flush_denormals(void) {
#if defined(__x86_64__)
    enum { FLUSH_RESULTS = 1 << 15, FLUSH_OPERANDS = 1 << 6 };
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | FLUSH_RESULTS | FLUSH_OPERANDS);
#elif defined(__aarch64__)
    enum { FLUSH = 1 << 24 };
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | FLUSH));
#endif
}

static void poison_shared_memory(const Kernel *kernel) {
    for (size_t i = 0; i < kernel->symbols->count; i++) {
        const Symbol *symbol = &kernel->symbols->items[i];
        if (symbol_is_shared_in(symbol, kernel->name))
            memset(kernel->base + symbol->offset, NAN_BYTE, symbol->bytes);
    }
}

static void run_blocks(const Run *run, bool backwards) {
    Triple grid = run->grid;
    uint64_t count = (uint64_t)grid.x * grid.y * grid.z;
    for (uint64_t turn = 0; turn < count && !run->device->sticky_error; turn++) {
        uint64_t index = scrambled(turn, count, backwards);
        uint64_t row = index / grid.x;
        gpu_double_position.block = (Triple){index % grid.x, row % grid.y, row / grid.y};
        poison_shared_memory(run->kernel);
        block_run(backwards != index % 2);
    }
}

static void log_launch(const Run *run) {
    char counts[256] = "";
    if (traffic_is_counted)
        traffic_format(counts, sizeof counts);
    log_event("launch kernel=%s grid=%u,%u,%u block=%u,%u,%u%s", run->kernel->name, run->grid.x,
              run->grid.y, run->grid.z, run->block.x, run->block.y, run->block.z, counts);
}

void kernel_run(const Run *run) {
    static bool backwards;
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    if (run->kernel->flushes_denormals)
        flush_denormals();

    access_prepare(run);
    block_prepare(run);
    traffic_prepare();
    run_blocks(run, backwards);
    backwards = !backwards;

    fesetenv(&host_environment);
    log_launch(run);
}
