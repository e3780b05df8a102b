// Writing a file so that it appears whole or not at all.
#ifndef SJ_BASE_WHOLE_FILE_H
#define SJ_BASE_WHOLE_FILE_H

#include <limits.h>
#include <stdio.h>

#include "base/error.h"

// Its error gives the cause, but not the file's name.
typedef bool FileWriter(void *context, FILE *file, Error *error);

// Writes beside the file, syncs and renames. A symbolic link is followed, and a file that is
// replaced keeps its permissions. A stream is written in place.
bool whole_file_write(const char *path, FileWriter *writer, void *context, Error *error);

// The steps of that, for a file that others write too: a new file in the folder of the one that it
// will replace.
typedef struct {
    char destination[PATH_MAX];
    char path[PATH_MAX];
    FILE *file;
} Draft;

bool draft_open(Draft *draft, const char *path, Error *error);

// Both close it. Publishing syncs and renames it, or else removes it and gives the cause.
bool draft_publish(Draft *draft, Error *cause);
void draft_discard(Draft *draft);

// Fails as whole_file_write would, short of running out of space, and leaves nothing behind.
bool whole_file_check(const char *path, Error *error);

// The part of that check which concerns what is already at the path. It creates nothing.
bool whole_file_check_existing(const char *path, Error *error);

// The absolute path, free of links, that writing would replace. The file need not exist.
bool whole_file_resolve(const char *path, char resolved[PATH_MAX], Error *error);

// Whether the path leads to a device or a pipe, such as /dev/null.
bool path_is_stream(const char *path);

// The part after the last slash.
const char *path_file_name(const char *path);

#endif
