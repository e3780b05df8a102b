#include "jit/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// Long enough for any compile, and for the clocks of machines that share a folder to disagree.
enum { ABANDONED_SECONDS = 24 * 60 * 60 };

bool path_join(char path[PATH_MAX], const char *folder, const char *name) {
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

bool make_folders(const char *path) {
    char prefix[PATH_MAX];
    if (!path_join(prefix, path, ""))
        return false;
    for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return true;
}

static int remove_visited(const char *path, const struct stat *status, int kind,
                          struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void remove_tree(const char *path) {
    enum { OPEN_FOLDERS = 4 };
    nftw(path, remove_visited, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static bool is_temporary_name(const char *name, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 && strlen(name + length) == strlen("XXXXXX");
}

static bool is_abandoned(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && status.st_uid == geteuid() &&
           time(NULL) - status.st_mtime > ABANDONED_SECONDS;
}

void remove_abandoned(const char *folder, const char *prefix) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *item; (item = readdir(listing));) {
        char path[PATH_MAX];
        if (is_temporary_name(item->d_name, prefix) && path_join(path, folder, item->d_name) &&
            is_abandoned(path))
            remove_tree(path);
    }
    closedir(listing);
}

static bool read_all(int file, char *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(pread(file, data + done, size - done, (off_t)done));
        if (count == 0)
            errno = EIO;
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

bool read_file(int file, Bytes *contents) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return false;
    size_t size = (size_t)status.st_size;
    char *data = malloc(size + 1);
    if (!data || !read_all(file, data, size)) {
        free(data);
        return false;
    }
    data[size] = '\0';
    *contents = (Bytes){data, size};
    return true;
}

bool write_all(int file, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(file, (const char *)data + done, size - done));
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

int memory_file_create(const void *data, size_t size, int lowest) {
    int first = memfd_create("stenjit", MFD_CLOEXEC);
    if (first < 0)
        return -1;
    int file = fcntl(first, F_DUPFD_CLOEXEC, lowest);
    close(first);
    if (file < 0 || (write_all(file, data, size) && lseek(file, 0, SEEK_SET) == 0))
        return file;
    close(file);
    return -1;
}
