// The only file that holds paths of the build, so `make install` compiles only this one again.
#include "api/places.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Where the file that holds this code is installed. That is unknown for the static library.
#ifndef SJ_OWN_DIRECTORY
#define SJ_OWN_DIRECTORY ""
#endif

#ifndef SJ_SHARED_DIRECTORY
#define SJ_SHARED_DIRECTORY ""
#endif

static bool drop_last_name(char *path) {
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
    return slash != NULL;
}

static bool maps_this_code(const char *line) {
    char *rest;
    uintptr_t first = strtoumax(line, &rest, 16);
    uintptr_t limit = strtoumax(rest + 1, NULL, 16);
    uintptr_t here = (uintptr_t)maps_this_code;
    return first <= here && here < limit;
}

// dladdr would give the name that the file was opened by, which may be a link, or relative to a
// folder that is no longer the current one.
static bool find_own_folder(char folder[PATH_MAX]) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return false;
    char *line = NULL;
    size_t room = 0;
    const char *file = NULL;
    while (!file && getline(&line, &room, maps) > 0)
        file = maps_this_code(line) ? strchr(line, '/') : NULL;
    bool is_found = file && snprintf(folder, PATH_MAX, "%s", file) < PATH_MAX;
    free(line);
    fclose(maps);
    return is_found && drop_last_name(folder);
}

static bool lies_in(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/';
}

static bool exists_at(char path[PATH_MAX], const char *folder, const char *name) {
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX && access(path, F_OK) == 0;
}

// Takes the way that led from this code to `installed`, but from where this code is now.
static bool find_moved(const char *installed, char path[PATH_MAX]) {
    char then[] = SJ_OWN_DIRECTORY;
    char now[PATH_MAX];
    if (!then[0] || !find_own_folder(now))
        return false;
    while (!lies_in(installed, then))
        if (!drop_last_name(then) || !drop_last_name(now))
            return false;
    return exists_at(path, now, installed + strlen(then) + 1);
}

void find_spec_library(char folder[PATH_MAX]) {
    if (!find_moved(SJ_LIBRARY_DIRECTORY, folder))
        snprintf(folder, PATH_MAX, "%s", SJ_LIBRARY_DIRECTORY);
}

bool find_shared_library(const char *name, char path[PATH_MAX]) {
    char own_folder[PATH_MAX];
    if (find_own_folder(own_folder) && exists_at(path, own_folder, name))
        return true;
    if (!SJ_SHARED_DIRECTORY[0])
        return false;
    char installed[PATH_MAX];
    snprintf(installed, sizeof installed, "%s/%s", SJ_SHARED_DIRECTORY, name);
    return find_moved(installed, path) || exists_at(path, SJ_SHARED_DIRECTORY, name);
}
