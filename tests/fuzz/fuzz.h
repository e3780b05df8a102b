// The fuzz targets. Each gives one input to a reader, aborts if the reader breaks a promise, and
// returns whether the input was accepted. `folder` is the target's own, for the files it needs.
#ifndef SJ_TESTS_FUZZ_H
#define SJ_TESTS_FUZZ_H

#include "jit/files.h"

typedef struct {
    const char *data; // not followed by a NUL
    size_t size;
} FuzzInput;

typedef bool FuzzTarget(FuzzInput input, const char *folder);

// The build writes fuzz_targets.h, with a line TARGET(NAME) for each file tests/fuzz/fuzz_NAME.c.
#define TARGET(name) FuzzTarget fuzz_##name;
#include "fuzz_targets.h"
#undef TARGET

#define FUZZ_REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

// Gives the path of the file, which lasts until the next call.
const char *fuzz_write(const char *folder, const char *name, FuzzInput contents);

// The caller frees them.
Bytes fuzz_read(const char *path);
Bytes fuzz_copy(FuzzInput input);

#endif
