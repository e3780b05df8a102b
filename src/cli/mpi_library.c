#include "cli/mpi_library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "api/places.h"
#include "base/library.h"

#define LIBRARY_NAME "libstenjit_mpi.so"

const char MPI_IS_NOT_BUILT[] =
    "this build has no MPI support (" LIBRARY_NAME " is not installed with the command, beside it "
    "or on the library path); install libopenmpi-dev and openmpi-bin, or load your MPI's module, "
    "and run make again";

// Open MPI's plug-ins look for its symbols among the global ones.
static void *open_globally(Error *cause) {
    char soname[sizeof LIBRARY_NAME + sizeof SJ_VERSION];
    snprintf(soname, sizeof soname, LIBRARY_NAME ".%.*s", (int)strcspn(SJ_VERSION, "."),
             SJ_VERSION);
    char path[PATH_MAX];
    const char *name = find_shared_library(soname, path) ? path : soname;
    if (!library_open((const char *const[]){name, NULL}, cause)) {
        if (name == path)
            error_set(cause, "%s cannot be loaded", name);
        return NULL;
    }
    return dlopen(name, RTLD_LAZY | RTLD_GLOBAL);
}

const JobCalls *mpi_library_load(Error *cause) {
    void *library = open_globally(cause);
    if (!library)
        return NULL;
    const JobCalls *(*find)(void) = (const JobCalls *(*)(void))dlsym(library, "sj_internal_job");
    if (find && strcmp(find()->version, SJ_VERSION) == 0)
        return find();
    error_set(cause, LIBRARY_NAME " is not that of stenjit " SJ_VERSION);
    return NULL;
}
