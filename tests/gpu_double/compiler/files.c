// Temporary folders and whole files.
#include "files.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../driver/support.h"

static char *create_in(const char *parent) {
    char *folder = format_text("%s/gpu-double-XXXXXX", parent);
    if (mkdtemp(folder))
        return folder;
    free(folder);
    return NULL;
}

char *folder_create(void) {
    char *folder = create_in(setting_text("TMPDIR", "/tmp"));
    return folder ? folder : create_in("/tmp");
}

void folder_remove(char *folder) {
    DIR *listing = opendir(folder);
    if (listing) {
        for (const struct dirent *entry; (entry = readdir(listing));)
            unlinkat(dirfd(listing), entry->d_name, 0);
        closedir(listing);
    }
    rmdir(folder);
    free(folder);
}

bool file_write(const char *path, const void *contents, size_t bytes) {
    FILE *file = fopen(path, "wbe");
    if (!file)
        return false;
    bool is_written = fwrite(contents, 1, bytes, file) == bytes;
    return fclose(file) == 0 && is_written;
}

char *file_read(const char *path, size_t *bytes) {
    struct stat status;
    FILE *file = stat(path, &status) == 0 ? fopen(path, "rbe") : NULL;
    if (!file)
        return NULL;
    char *contents = allocate_zeroed(status.st_size + 1);
    size_t count = fread(contents, 1, status.st_size, file);
    fclose(file);
    if (bytes)
        *bytes = count;
    return contents;
}
