// The back ends, and the choice among them.
#ifndef SJ_DEVICE_BACKEND_H
#define SJ_DEVICE_BACKEND_H

#include "device/device.h"

typedef struct {
    const char *name;
    Family family;
    const Device *device;
    const Compiler *compiler; // NULL for the interpreter
    SourceCode (*emit)(const EmitJob *job);
} Backend;

typedef struct {
    const char *name;   // of a back end, or "auto"
    const Target *arch; // that was asked for, or NULL
    DeviceOptions options;
    bool has_host_arrays, has_device_arrays; // that are bound
    const Reporter *reporter;
} BackendRequest;

// Checks a name without looking for the back end. "auto" is a name too.
bool backend_is_known(const char *name, Error *error);

// The back end of that name if it can be used here, or for "auto" the first that can, with a
// context that is not open yet. A GPU's whose arch is given is taken on trust, since making its
// source needs neither a card nor a compiler.
const Backend *backend_choose(const BackendRequest *request, DeviceContext *context, Error *error);

// The options that the caller asked for, with the schedule's threads and use of graphs.
DeviceOptions options_for_schedule(DeviceOptions options, const Schedule *schedule);

// Whether its compiler, if it needs one, is here and knows the target.
bool backend_can_compile(const Backend *backend, const Target *target, Error *error);

// What there is of a back end here, in words. If it cannot be used, the error says why.
bool backend_examine(const char *name, char *description, size_t capacity, Error *error);

#endif
