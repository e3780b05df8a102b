// The table of live handles.
#include "handle.h"

#include <stdint.h>

typedef struct {
    Handle handle;
    HandleKind kind;
    const Device *device;
    void *object;
} Entry;

static Entry *entries;
static size_t entry_count;

// Small values name the default streams.
static uintptr_t last_value = 0x1000;

static Entry *find_entry(Handle handle) {
    for (size_t i = entry_count; i-- > 0;)
        if (entries[i].handle == handle)
            return &entries[i];
    return NULL;
}

Handle handle_create(const Device *device, HandleKind kind, void *object) {
    last_value += 16;
    Handle handle = (Handle)last_value;
    entries = resize_array(entries, entry_count + 1, sizeof *entries);
    entries[entry_count++] = (Entry){handle, kind, device, object};
    return handle;
}

void handle_destroy(Handle handle) {
    Entry *entry = find_entry(handle);
    if (entry)
        *entry = entries[--entry_count];
}

void *handle_object(const Device *device, HandleKind kind, Handle handle) {
    const Entry *entry = find_entry(handle);
    if (entry && entry->kind == kind && entry->device == device)
        return entry->object;
    refuse(ERROR_INVALID_HANDLE, "the handle is stale, or of another kind or device");
    return NULL;
}
