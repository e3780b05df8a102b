#include "base/whole_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINK_LIMIT = 40 };

bool path_is_stream(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

const char *path_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool refuse(const char *path, const char *cause, Error *error) {
    error_set(error, "cannot write '%s': %s", path, cause);
    return false;
}

// Makes the path of `name` as seen from the folder of `path`. On failure, sets errno.
static bool path_beside(const char *path, const char *name, char result[PATH_MAX]) {
    int folder_length = name[0] == '/' ? 0 : (int)(path_file_name(path) - path);
    if (snprintf(result, PATH_MAX, "%.*s%s", folder_length, path, name) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

// Unlike realpath, this follows a link to a file that does not exist yet. On failure, sets errno.
static bool follow_links(const char *path, char result[PATH_MAX]) {
    if (!path_beside("", path, result))
        return false;
    for (int i = 0; i < LINK_LIMIT; i++) {
        char target[PATH_MAX] = "";
        char next[PATH_MAX];
        if (readlink(result, target, sizeof target - 1) < 0)
            return errno == EINVAL || errno == ENOENT;
        if (!path_beside(result, target, next))
            return false;
        strcpy(result, next);
    }
    errno = ELOOP;
    return false;
}

bool whole_file_resolve(const char *path, char resolved[PATH_MAX], Error *error) {
    char target[PATH_MAX];
    char folder[PATH_MAX];
    char real_folder[PATH_MAX + 1];
    if (!follow_links(path, target) || !path_beside(target, ".", folder) ||
        !realpath(folder, real_folder))
        return refuse(path, errno == ENOENT ? "its folder does not exist" : strerror(errno), error);
    if (strcmp(real_folder, "/") != 0)
        strcat(real_folder, "/");
    return path_beside(real_folder, path_file_name(target), resolved) ||
           refuse(path, strerror(errno), error);
}

// A rename would replace a read-only file, which its owner does not expect.
bool whole_file_check_existing(const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT || refuse(path, strerror(errno), error);
    if (S_ISDIR(status.st_mode))
        return refuse(path, "it is a directory", error);
    return access(path, W_OK) == 0 || refuse(path, strerror(errno), error);
}

// mkstemp would ignore the umask, which cannot be read without changing it.
bool draft_open(Draft *draft, const char *path, Error *error) {
    if (!whole_file_resolve(path, draft->destination, error))
        return false;
    uint64_t random_bits;
    if (getentropy(&random_bits, sizeof random_bits) != 0)
        return refuse(path, strerror(errno), error);
    char name[40];
    snprintf(name, sizeof name, ".stenjit-%016" PRIx64 ".part", random_bits);
    bool is_named = path_beside(draft->destination, name, draft->path);
    draft->file = is_named ? fopen(draft->path, "wbxe") : NULL;
    if (!draft->file)
        return refuse(path, strerror(errno), error);

    // A file system with no permissions refuses this, and then there are none to keep.
    struct stat replaced;
    if (stat(draft->destination, &replaced) == 0)
        fchmod(fileno(draft->file), replaced.st_mode & 0777);
    return true;
}

// Closes the file, whatever happens.
static bool finish(FILE *file, bool sync, Error *cause) {
    bool is_good = true;
    if (fflush(file) != 0 || ferror(file) || (sync && fsync(fileno(file)) != 0))
        is_good = error_set(cause, "%s", strerror(errno));
    if (fclose(file) != 0)
        is_good = error_set(cause, "%s", strerror(errno));
    return is_good;
}

bool draft_publish(Draft *draft, Error *cause) {
    if (finish(draft->file, true, cause)) {
        if (rename(draft->path, draft->destination) == 0)
            return true;
        error_set(cause, "%s", strerror(errno));
    }
    unlink(draft->path);
    return false;
}

void draft_discard(Draft *draft) {
    fclose(draft->file);
    unlink(draft->path);
}

static bool write_in_place(const char *path, FileWriter *writer, void *context, Error *error) {
    FILE *file = fopen(path, "wbe");
    if (!file)
        return refuse(path, strerror(errno), error);
    Error cause = {""};
    bool is_written = writer(context, file, &cause);
    return (finish(file, false, &cause) && is_written) || refuse(path, cause.message, error);
}

static bool write_aside(const char *path, FileWriter *writer, void *context, Error *error) {
    Draft draft;
    if (!draft_open(&draft, path, error))
        return false;
    Error cause = {""};
    if (writer(context, draft.file, &cause))
        return draft_publish(&draft, &cause) || refuse(path, cause.message, error);
    draft_discard(&draft);
    return refuse(path, cause.message, error);
}

bool whole_file_write(const char *path, FileWriter *writer, void *context, Error *error) {
    if (!whole_file_check_existing(path, error))
        return false;
    if (path_is_stream(path))
        return write_in_place(path, writer, context, error);
    return write_aside(path, writer, context, error);
}

bool whole_file_check(const char *path, Error *error) {
    if (!whole_file_check_existing(path, error))
        return false;
    if (path_is_stream(path))
        return true;
    Draft draft;
    if (!draft_open(&draft, path, error))
        return false;
    draft_discard(&draft);
    return true;
}
