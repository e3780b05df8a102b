// An entry is a file named for its key. It holds the binary and then a seal, so that tools such as
// objdump read it as it is.
#include "jit/cache_entry.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/hash.h"

#define ENTRY_SUFFIX ".bin"

enum {
    KEY_DIGITS = 32,
    // A use is recorded no more often than this, since on a network file system it is slow.
    USE_RESOLUTION_SECONDS = 60,
};

typedef struct {
    uint64_t size;
    uint64_t hash; // of the key too, so that an entry is good under one name only
} Seal;

void cache_key_add(CacheKey *key, const void *data, size_t size) {
    key->high = hash_bytes(key->high, data, size);
    key->low = hash_bytes(~key->low, data, size);
}

void cache_key_add_string(CacheKey *key, const char *text) {
    cache_key_add(key, text, strlen(text));
}

static bool entry_path(char path[PATH_MAX], const char *folder, CacheKey key) {
    char name[KEY_DIGITS + sizeof ENTRY_SUFFIX];
    snprintf(name, sizeof name, "%016" PRIx64 "%016" PRIx64 ENTRY_SUFFIX, key.high, key.low);
    return path_join(path, folder, name);
}

bool is_cache_entry_name(const char *name) {
    return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
           strcmp(name + KEY_DIGITS, ENTRY_SUFFIX) == 0;
}

static Seal seal_of(CacheKey key, const char *binary, size_t size) {
    return (Seal){size, hash_bytes(hash_mix(key.high, key.low), binary, size)};
}

// The length is checked first, so that a huge stray file is never read.
static bool read_sealed(int file, off_t file_size, CacheKey key, Bytes *binary) {
    Seal seal;
    off_t size = file_size - (off_t)sizeof seal;
    if (size <= 0 || pread(file, &seal, sizeof seal, size) != sizeof seal ||
        seal.size != (uint64_t)size)
        return false;
    Bytes contents;
    if (!read_file(file, &contents))
        return false;
    if (contents.size != (size_t)file_size ||
        seal_of(key, contents.data, seal.size).hash != seal.hash) {
        free(contents.data);
        return false;
    }
    *binary = (Bytes){contents.data, seal.size};
    return true;
}

bool cache_entry_read(const char *folder, CacheKey key, Bytes *binary) {
    char path[PATH_MAX];
    if (!entry_path(path, folder, key))
        return false;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    struct stat status;
    bool is_sound = fstat(file, &status) == 0 && read_sealed(file, status.st_size, key, binary);
    if (is_sound && time(NULL) - status.st_mtime > USE_RESOLUTION_SECONDS)
        futimens(file, NULL);
    close(file);
    return is_sound;
}

// There is no fsync: an entry that a crash leaves incomplete fails its seal and is rebuilt.
static bool write_and_close(int file, CacheKey key, Bytes binary) {
    Seal seal = seal_of(key, binary.data, binary.size);
    // mkostemp makes it private, but a cache may be filled by one user and read by others.
    fchmod(file, 0644);
    bool is_written =
        write_all(file, binary.data, binary.size) && write_all(file, &seal, sizeof seal);
    return close(file) == 0 && is_written;
}

static bool move_into_place(const char *partial, const char *path) {
    if (rename(partial, path) == 0)
        return true;
    if (errno != EISDIR)
        return false;
    remove_tree(path);
    return rename(partial, path) == 0;
}

static bool refuse_folder(const char *folder, Error *error) {
    return error_set(error, "cannot write to the cache at %s: %s", folder, strerror(errno));
}

bool cache_entry_write(const char *folder, CacheKey key, Bytes binary, Error *error) {
    char path[PATH_MAX];
    char partial[PATH_MAX];
    if (!entry_path(path, folder, key) ||
        !path_join(partial, folder, CACHE_PARTIAL_PREFIX "XXXXXX") || !make_folders(folder))
        return refuse_folder(folder, error);
    int file = mkostemp(partial, O_CLOEXEC);
    if (file < 0)
        return refuse_folder(folder, error);
    if (write_and_close(file, key, binary) && move_into_place(partial, path))
        return true;
    refuse_folder(folder, error);
    unlink(partial);
    return false;
}
