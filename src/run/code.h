// What compile.c and quick_start.c share.
#ifndef SJ_RUN_CODE_H
#define SJ_RUN_CODE_H

#include "run/machine.h"

// Kernels with their source.
typedef struct {
    KernelList kernels;
    LIST(KernelPlace) places; // by kernel
    LIST(const char *) units;
} Code;

// compile.c
void code_add(Machine *machine, Code *code, const KernelList *kernels, const Compiler *compiler);
// A job for the units, with room for their modules.
BuildJob code_job(Machine *machine, const Code *code);
// Gives each kernel its function in the modules.
bool code_connect(Machine *machine, const Code *code, const Compiler *compiler,
                  void *const *modules, Error *error);

// quick_start.c
// Whether libtcc's code would be quick enough to get anywhere before the optimised code is there.
bool can_start_quickly(Machine *machine, const Code *code);
// Returns false, having changed nothing, if that fails.
bool start_quickly(Machine *machine, const Code *code);

#endif
