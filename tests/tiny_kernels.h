// Tiny sources with known results, for testing the compilers and the cache without a spec.
#ifndef SJ_TESTS_TINY_KERNELS_H
#define SJ_TESTS_TINY_KERNELS_H

#include "jit/compiler.h"

// A job for this CPU, with warnings counted in `kernel_warnings`.
BuildJob kernel_job(const char *const *sources, int count, void **modules);

typedef struct {
    int count;
    char last[ERROR_CAPACITY];
} KernelWarnings;

extern KernelWarnings kernel_warnings;

// The source of `int answer(void)`, which returns `value`.
typedef struct {
    char text[64];
} AnswerSource;

AnswerSource answer_source(int value);
int call_answer(const Compiler *compiler, void *module);

// Builds, loads, calls and unloads that source. Returns the number of binaries built, or -1 if
// anything went wrong. It asserts nothing, so any thread or child process may call it.
int build_answer(const Compiler *compiler, int value);

// Gives the test a cache and a temporary folder of its own, and the default compiler.
void isolate_compilers(void);

// Writes a shell script into the scratch folder, and makes it the compiler.
const char *use_compiler_script(const char *name, const char *body);

// One that does `action`, a line of shell, to sources that take three rows at once, as no default
// does.
void use_faulty_compiler(const char *action);
#define CRASH_COMPILER "echo 'internal compiler error' >&2; exit 1"
#define SPOIL_SOURCE "source=$(printf %s \"$source\" | sed 's/is_inner ? 3 :/is_inner ? 4 :/')"

// The number of paths that match a pattern relative to the scratch folder.
int count_scratch_files(const char *pattern);

#endif
