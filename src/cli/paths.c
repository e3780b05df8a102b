#include "cli/paths.h"

#include <string.h>
#include <sys/stat.h>

#include "base/whole_file.h"
#include "cli/picture_flags.h"
#include "cli/world.h"
#include "formats/format.h"
#include "formats/series.h"
#include "formats/vtk.h"
#include "formats/xml.h"
#include "io/joint_file.h"

typedef LIST(const char *) Destinations;

static ExitStatus check_load(const NamedValues *loads, int index) {
    NamedValue load = loads->items[index];
    for (int i = 0; i < index; i++)
        if (strcmp(loads->items[i].name, load.name) == 0)
            return say_error(STATUS_USAGE, "--load names '%s' twice", load.name);
    return STATUS_OK;
}

// A device needs no extension, and a directory gets the error that says what it is.
static ExitStatus check_save_format(const char *path) {
    Format format = format_of_name(path);
    Error error = {""};
    if (format == FORMAT_PNG && !picture_check_support(&error))
        return say_error(STATUS_FAILED, "cannot write '%s': %s", path, error.message);
    struct stat found;
    bool is_special = stat(path, &found) == 0 && !S_ISREG(found.st_mode);
    if (is_special || (format != FORMAT_UNKNOWN && format != FORMAT_TEXT))
        return STATUS_OK;
    return say_error(STATUS_USAGE,
                     "cannot tell the format of '%s'; end its name with .npy, .csv, .png or .vti",
                     path);
}

// Refuses a path that leads to the same file as an earlier one.
static ExitStatus claim(Arena *arena, Destinations *claimed, const char *path) {
    if (path_is_stream(path))
        return STATUS_OK;
    Error error = {""};
    char resolved[PATH_MAX];
    if (!whole_file_resolve(path, resolved, &error))
        return say_error(STATUS_FAILED, "%s", error.message);
    for (int i = 0; i < claimed->count; i++) {
        const char *other = claimed->items[i];
        if (strcmp(other, resolved) == 0 || series_contains(other, resolved) ||
            series_contains(resolved, other))
            return say_error(STATUS_USAGE, "'%s' would be written twice, and one result lost",
                             path);
    }
    LIST_APPEND(arena, *claimed, arena_string(arena, resolved, strlen(resolved)));
    return STATUS_OK;
}

static ExitStatus check_series(Arena *arena, Destinations *claimed, const char *path) {
    const char *mark = strstr(path, SERIES_MARK);
    if (mark && mark < path_file_name(path))
        return say_error(STATUS_USAGE, "cannot write '%s': " SERIES_MARK " cannot name a folder",
                         path);
    if (!mark && strchr(path_file_name(path), '{') && strstr(path, "step"))
        say_warning("'%s' is one file, since only " SERIES_MARK " stands for the step", path);
    Error error = {""};
    if (!series_check(path, &error))
        return say_error(STATUS_FAILED, "%s", error.message);
    return claim(arena, claimed, path);
}

static ExitStatus check_save(Arena *arena, Destinations *claimed, const char *path) {
    ExitStatus status = check_save_format(path);
    if (!status)
        status = check_series(arena, claimed, path);
    const char *collection = vtk_collection_path(arena, path);
    if (status || !collection)
        return status;
    if (!xml_can_hold(path_file_name(path)))
        return say_error(STATUS_USAGE, "a .pvd file cannot list '%s'; give it a name in UTF-8",
                         path);
    return check_series(arena, claimed, collection);
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool is_input(const Arguments *arguments, const char *path) {
    for (int i = 0; i < arguments->loads.count; i++)
        if (is_same_file(path, arguments->loads.items[i].value))
            return true;
    return is_same_file(path, arguments->operand);
}

// Only the next checkpoint may replace the one that the run starts from.
static ExitStatus check_resumed(const Arguments *arguments) {
    bool is_lost = arguments->log && is_same_file(arguments->log, arguments->resume);
    for (int i = 0; i < arguments->saves.count; i++)
        is_lost |= is_same_file(arguments->saves.items[i].value, arguments->resume);
    if (!is_lost)
        return STATUS_OK;
    return say_error(STATUS_USAGE, "a result would overwrite '%s', which is an input",
                     arguments->resume);
}

static ExitStatus check_checkpoint(const Arguments *arguments, Destinations *claimed) {
    const char *path = arguments->checkpoint;
    if (is_input(arguments, path))
        return say_error(STATUS_USAGE, "--checkpoint would overwrite '%s', which is an input",
                         path);
    return check_series(arguments->arena, claimed, path);
}

static ExitStatus check_log(const Arguments *arguments, Destinations *claimed) {
    const char *path = arguments->log;
    if (is_input(arguments, path))
        return say_error(STATUS_USAGE, "--log would overwrite '%s', which is an input", path);
    if (strstr(path, SERIES_MARK))
        return say_error(STATUS_USAGE, "--log is one file for the whole run, with no " SERIES_MARK);
    Error error = {""};
    if (!whole_file_check_existing(path, &error))
        return say_error(STATUS_FAILED, "%s", error.message);
    return claim(arguments->arena, claimed, path);
}

static ExitStatus check_heat_map(Arena *arena, Destinations *claimed, const char *path) {
    Error error = {""};
    if (!path_is_stream(path) && !has_extension(path, ".svg"))
        return say_error(STATUS_USAGE, "--heat-map writes SVG, so end the name '%s' with .svg",
                         path);
    if (!whole_file_check(path, &error))
        return say_error(STATUS_FAILED, "%s", error.message);
    return claim(arena, claimed, path);
}

static ExitStatus check_alone(const Arguments *arguments) {
    ExitStatus status = arguments->resume ? check_resumed(arguments) : STATUS_OK;
    for (int i = 0; !status && i < arguments->loads.count; i++)
        status = check_load(&arguments->loads, i);
    Destinations claimed = {0};
    for (int i = 0; !status && i < arguments->saves.count; i++)
        status = check_save(arguments->arena, &claimed, arguments->saves.items[i].value);
    if (!status && arguments->checkpoint)
        status = check_checkpoint(arguments, &claimed);
    if (!status && arguments->log)
        status = check_log(arguments, &claimed);
    if (!status && arguments->heat_map)
        status = check_heat_map(arguments->arena, &claimed, arguments->heat_map);
    return status;
}

static ExitStatus check_reach(const char *path) {
    Error error = {""};
    if (!world_ranks() || joint_file_check(world_ranks(), path, &error))
        return STATUS_OK;
    return world_agree(say_error(STATUS_FAILED, "%s", error.message));
}

// The first rank writes the other files alone.
ExitStatus paths_check(const Arguments *arguments) {
    ExitStatus status = world_agree(picture_flags_check(arguments));
    if (!status)
        status = world_agree(world_is_first() ? check_alone(arguments) : STATUS_OK);
    for (int i = 0; !status && i < arguments->saves.count; i++)
        if (!format_is_gathered(format_of_name(arguments->saves.items[i].value)))
            status = check_reach(arguments->saves.items[i].value);
    return !status && arguments->checkpoint ? check_reach(arguments->checkpoint) : status;
}
