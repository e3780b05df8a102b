// Makes `stenjit-starved` of the command. $STENJIT_TEST_FAULT gives the members of a Fault, and the
// file that $STENJIT_TEST_SEEN names receives the Allocations. In a job, that holds only for the
// rank $STENJIT_TEST_STARVED_RANK.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../allocator.h"

// The allocator reports leaks itself, and the suite knows when the command may leave some.
__attribute__((visibility("default"))) int __lsan_is_turned_off(void) {
    return 1;
}

static void report(void) {
    const Allocations *seen = allocator_stop();
    FILE *file = fopen(getenv("STENJIT_TEST_SEEN"), "wb");
    if (!file || fwrite(seen, sizeof *seen, 1, file) != 1 || fclose(file) != 0)
        abort();
}

static bool is_starved_rank(void) {
    const char *own = getenv("OMPI_COMM_WORLD_RANK");
    const char *starved = getenv("STENJIT_TEST_STARVED_RANK");
    return !own || !starved || strcmp(own, starved) == 0;
}

__attribute__((constructor)) static void start(void) {
    const char *text = getenv("STENJIT_TEST_FAULT");
    Fault fault;
    int persists;
    if (!text || !is_starved_rank() ||
        sscanf(text, "%" SCNxPTR "%" SCNd64 "%d", &fault.site, &fault.number, &persists) != 3)
        return;
    fault.persists = persists;
    atexit(report);
    allocator_watch(fault);
}
