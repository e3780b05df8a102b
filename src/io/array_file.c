#include "io/array_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "io/joint_file.h"

static bool write_elements(const FileArray *entry, FILE *file, Error *error) {
    size_t bytes = (size_t)element_bytes(entry->array->type);
    int64_t total = array_element_count(entry->array);
    void *elements = malloc(bytes * ARRAY_PART_ELEMENTS);
    bool is_good = elements || error_set(error, "out of memory");
    for (int64_t first = 0; is_good && first < total; first += ARRAY_PART_ELEMENTS) {
        int64_t count = smaller(total - first, ARRAY_PART_ELEMENTS);
        is_good = entry->source.read(entry->source.context, elements, first, count, error);
        if (is_good && fwrite(elements, bytes, (size_t)count, file) != (size_t)count)
            is_good = error_set(error, "%s", strerror(errno));
    }
    free(elements);
    return is_good;
}

static bool write_alone(void *context, FILE *file, Error *error) {
    const ArrayFile *contents = context;
    bool is_good = contents->write_header(contents->context, file, error);
    for (int i = 0; is_good && i < contents->count; i++)
        is_good = write_elements(&contents->arrays[i], file, error);
    if (is_good && contents->trailer)
        fputs(contents->trailer, file);
    return is_good;
}

bool array_file_write(Ranks *ranks, const char *path, const ArrayFile *contents, Error *error) {
    if (ranks && ranks->count > 1)
        return joint_file_write(ranks, path, contents, error);
    return whole_file_write(path, write_alone, (void *)contents, error);
}

// Opening a pipe would wait for a writer.
FILE *array_file_open(const char *path, int64_t *bytes, Error *cause) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        error_set(cause, "it is %s",
                  S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
        return NULL;
    }
    FILE *file = fopen(path, "rbe");
    if (file && fstat(fileno(file), &status) == 0) {
        *bytes = status.st_size;
        return file;
    }
    error_set(cause, "%s", strerror(errno));
    if (file)
        fclose(file);
    return NULL;
}

// The stream would read ahead, into the ranges of other ranks.
static bool read_bytes(FILE *file, int64_t start, int64_t bytes, char *data, Error *cause) {
    for (int64_t done = 0; done < bytes;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(fileno(file), data + done, (size_t)(bytes - done), start + done));
        if (count <= 0)
            return error_set(cause, "%s", count < 0 ? strerror(errno) : "it is truncated");
        done += count;
    }
    return true;
}

bool array_file_read(const StoredArray *stored, const ArrayInfo *array, const Share *share,
                     ElementRun wanted, void *elements, Error *cause) {
    int64_t bytes = stored->element_bytes;
    for (int64_t done = 0; done < wanted.count;) {
        ElementRun run = share_run(share, array, wanted.first + done, wanted.count - done,
                                   stored->fortran_order);
        if (!read_bytes(stored->file, stored->start + run.first * bytes, run.count * bytes,
                        (char *)elements + done * bytes, cause))
            return false;
        done += run.count;
    }
    return true;
}
