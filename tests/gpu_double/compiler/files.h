// Temporary folders and whole files.
#ifndef GPU_DOUBLE_FILES_H
#define GPU_DOUBLE_FILES_H

#include <stdbool.h>
#include <stddef.h>

// NULL on failure.
char *folder_create(void);

// Removes the folder and its files, and frees `folder`.
void folder_remove(char *folder);

bool file_write(const char *path, const void *contents, size_t bytes);

// The contents with a NUL added, for the caller to free, or NULL. `bytes` may be NULL.
char *file_read(const char *path, size_t *bytes);

#endif
