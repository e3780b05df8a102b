// Optional libraries, loaded at run time. They are never unloaded.
#ifndef SJ_BASE_LIBRARY_H
#define SJ_BASE_LIBRARY_H

#include <stddef.h>

#include "base/error.h"

// A function pointer `offset` bytes into a table of them.
typedef struct {
    const char *name;
    size_t offset;
} LibrarySymbol;

// The first of `names` that loads, or NULL. The list ends with NULL. `cause` is set only if one of
// them exists but cannot be loaded.
void *library_open(const char *const *names, Error *cause);

// The first of them that the process has loaded, or NULL.
void *library_already_open(const char *const *names);

// Fills the table, and returns the name of the first symbol that is missing, or NULL.
const char *library_bind(void *library, const LibrarySymbol *symbols, int count, void *table);

// The file that holds a symbol of the library.
const char *library_path(void *library, const char *symbol);

#endif
