// Stands between the product's code and all that it allocates with, arenas included, in the test
// runner and in `stenjit-starved`. It does nothing unless it is watching.
#ifndef SJ_TESTS_ALLOCATOR_H
#define SJ_TESTS_ALLOCATOR_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uintptr_t site; // counts only the allocations there, or all if 0
    int64_t number; // of the one that fails, from 1; none does if 0
    bool persists;  // every later allocation fails too
} Fault;

typedef struct {
    uintptr_t site; // the return address of a call, from the start of the program
    int64_t count;
    bool is_in_arena;
} SiteCount;

enum { MOST_SITES = 4096 };

typedef struct {
    int64_t count;
    uintptr_t failed_site; // 0 if nothing failed
    uintptr_t leaked_site; // of a block or mapping that is still held, or 0
    int site_count;
    SiteCount sites[MOST_SITES];
} Allocations;

// If $STENJIT_TEST_FAILED_SITES names a file, the program's name and the site that fails go there.
void allocator_watch(Fault fault);

// What happened since then, valid until the next watch.
const Allocations *allocator_stop(void);

#endif
