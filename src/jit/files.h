// The file operations that compiling and caching share. Failures leave their cause in errno.
#ifndef SJ_JIT_FILES_H
#define SJ_JIT_FILES_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

// Bytes from malloc. `data` is NULL if there are none.
typedef struct {
    char *data;
    size_t size;
} Bytes;

bool path_join(char path[PATH_MAX], const char *folder, const char *name);

// Makes a folder and any that are missing above it.
bool make_folders(const char *path);

// Removes a file, or a folder with all that it holds. Follows no links.
void remove_tree(const char *path);

// Removes this user's files and folders named `prefix` plus six characters, as mkstemp names them,
// if they are too old to belong to a build that is still under way.
void remove_abandoned(const char *folder, const char *prefix);

// Reads a whole regular file, whatever its position, and adds a NUL that `size` does not count.
bool read_file(int file, Bytes *contents);

bool write_all(int file, const void *data, size_t size);

// Returns a file in memory, positioned at its start, or -1. Its descriptor is at least `lowest`.
int memory_file_create(const void *data, size_t size, int lowest);

// A host may have closed its standard streams, and may later reopen them over a lower descriptor.
enum { FIRST_PRIVATE_DESCRIPTOR = 3 };

#endif
