// What the fuzz targets share.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fuzz.h"

void fuzz_fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
    abort();
}

// Some file systems flush a file that is truncated and written again, so it is removed first.
const char *fuzz_write(const char *folder, const char *name, FuzzInput contents) {
    static char path[PATH_MAX];
    FUZZ_REQUIRE(path_join(path, folder, name));
    remove(path);
    FILE *file = fopen(path, "wb");
    FUZZ_REQUIRE(file);
    FUZZ_REQUIRE(fwrite(contents.data, 1, contents.size, file) == contents.size);
    FUZZ_REQUIRE(fclose(file) == 0);
    return path;
}

Bytes fuzz_read(const char *path) {
    Bytes contents;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    FUZZ_REQUIRE(file >= 0 && read_file(file, &contents));
    close(file);
    return contents;
}

Bytes fuzz_copy(FuzzInput input) {
    char *data = malloc(input.size + 1);
    FUZZ_REQUIRE(data);
    return (Bytes){memcpy(data, input.data, input.size), input.size};
}
