#include "formats/series.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/whole_file.h"

bool series_path(const char *pattern, int64_t step, char path[PATH_MAX], Error *error) {
    const char *rest = pattern;
    int used = 0;
    for (const char *mark; used < PATH_MAX && (mark = strstr(rest, SERIES_MARK));) {
        used += snprintf(path + used, (size_t)(PATH_MAX - used), "%.*s%" PRId64, (int)(mark - rest),
                         rest, step);
        rest = mark + strlen(SERIES_MARK);
    }
    if (used < PATH_MAX)
        used += snprintf(path + used, (size_t)(PATH_MAX - used), "%s", rest);
    return used < PATH_MAX || error_set(error, "the path is too long: '%s'", pattern);
}

// Digits may follow the mark in the pattern, so each leading part of the number is tried.
bool series_contains(const char *pattern, const char *path) {
    const char *mark = strstr(pattern, SERIES_MARK);
    if (!mark)
        return strcmp(pattern, path) == 0;
    size_t offset = (size_t)(mark - pattern);
    if (strncmp(pattern, path, offset) != 0)
        return false;
    size_t digits = strspn(path + offset, "0123456789");
    int64_t step = 0;
    for (size_t i = 0; i < digits && i < 18; i++) {
        step = 10 * step + (path[offset + i] - '0');
        char member[PATH_MAX];
        Error ignored = {""};
        if (series_path(pattern, step, member, &ignored) && strcmp(member, path) == 0)
            return true;
    }
    return false;
}

static bool check_existing_members(const char *pattern, Error *error) {
    int folder_length = (int)(path_file_name(pattern) - pattern);
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%.*s.", folder_length, pattern);
    DIR *folder = opendir(path);
    if (!folder)
        return true; // a folder can be writable and yet not readable
    bool is_good = true;
    for (const struct dirent *entry; is_good && (entry = readdir(folder));) {
        snprintf(path, sizeof path, "%.*s%s", folder_length, pattern, entry->d_name);
        if (series_contains(pattern, path))
            is_good = whole_file_check_existing(path, error);
    }
    closedir(folder);
    return is_good;
}

// The pattern is tried as a file name itself, so that an error quotes what the user wrote.
bool series_check(const char *pattern, Error *error) {
    return whole_file_check(pattern, error) &&
           (!strstr(pattern, SERIES_MARK) || check_existing_members(pattern, error));
}
