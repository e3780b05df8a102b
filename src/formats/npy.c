#include "formats/npy.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/whole_file.h"
#include "formats/npy_header.h"
#include "io/joint_file.h"

enum { MOST_BYTES_AT_ONCE = ARRAY_PART_ELEMENTS * NPY_LARGEST_ELEMENT_BYTES };

static bool has_shape(const NpyHeader *header, const ArrayInfo *array, bool reversed) {
    if (header->rank != array->rank)
        return false;
    for (int i = 0; i < array->rank; i++)
        if (header->shape[reversed ? array->rank - 1 - i : i] != array->shape[i])
            return false;
    return true;
}

static bool check_shape(const NpyHeader *header, const ArrayInfo *array, Error *error) {
    if (has_shape(header, array, false))
        return true;
    char found[NPY_SHAPE_TEXT_CAPACITY];
    char wanted[NPY_SHAPE_TEXT_CAPACITY];
    npy_shape_format(header->rank, header->shape, found);
    npy_shape_format(array->rank, array->shape, wanted);
    const char *cure = has_shape(header, array, true) ? "; its transpose would fit" : "";
    return error_set(error, "its shape is %s, but that of '%s' is %s%s", found, array->name, wanted,
                     cure);
}

static bool check_type(const NpyHeader *header, const ArrayInfo *array, Error *error) {
    return !npy_type_is_complex(header->type) || element_is_complex(array->type) ||
           error_set(error,
                     "it holds complex numbers, but '%s' is real; save one of their parts, or "
                     "declare the field with ': complex'",
                     array->name);
}

// More bytes may follow, as NumPy allows: several arrays can be saved to one open file.
static bool check_length(int64_t present, int64_t needed, Error *error) {
    if (present >= needed)
        return true;
    return error_set(error, "it is truncated: it has %" PRId64 " bytes of data out of %" PRId64,
                     present, needed);
}

static void add_imaginary_zeros(double *values, int64_t count) {
    for (int64_t i = count - 1; i >= 0; i--) {
        values[i * PART_COUNT + PART_REAL] = values[i];
        values[i * PART_COUNT + PART_IMAGINARY] = 0;
    }
}

typedef struct {
    const ArrayInfo *array;
    const Share *share;
    FILE *file;
    NpyHeader header;
    int64_t header_bytes;
    char *elements; // as the file has them
    double *values;
} Reader;

static bool reader_open(Reader *reader, const char *path, Error *error) {
    reader->elements = malloc(MOST_BYTES_AT_ONCE);
    reader->values = malloc(sizeof(double) * PART_COUNT * ARRAY_PART_ELEMENTS);
    if (!reader->elements || !reader->values) {
        error_set(error, "out of memory");
        return false;
    }
    struct stat status;
    if (stat(path, &status) != 0)
        return error_set(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set(error, "it is %s",
                         S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
    reader->file = fopen(path, "rbe");
    if (!reader->file)
        return error_set(error, "%s", strerror(errno));
    NpyHeader *header = &reader->header;
    if (!npy_header_read(header, reader->file, error) ||
        !check_type(header, reader->array, error) || !check_shape(header, reader->array, error))
        return false;
    reader->header_bytes = ftello(reader->file);
    return check_length(status.st_size - reader->header_bytes,
                        array_element_count(reader->array) * header->type.bytes, error);
}

static void reader_close(Reader *reader) {
    free(reader->values);
    free(reader->elements);
    if (reader->file)
        fclose(reader->file);
}

// The stream would read ahead, into the ranges of other ranks.
static bool read_bytes(FILE *file, int64_t start, int64_t bytes, char *data, Error *error) {
    for (int64_t done = 0; done < bytes;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(fileno(file), data + done, (size_t)(bytes - done), start + done));
        if (count <= 0)
            return error_set(error, "%s", count < 0 ? strerror(errno) : "it is truncated");
        done += count;
    }
    return true;
}

// These elements of the share, counted in the file's order.
static bool read_values(Reader *reader, int64_t first, int64_t count, Error *error) {
    NpyType type = reader->header.type;
    for (int64_t done = 0; done < count;) {
        ElementRun run = share_run(reader->share, reader->array, first + done, count - done,
                                   reader->header.fortran_order);
        if (!read_bytes(reader->file, reader->header_bytes + run.first * type.bytes,
                        run.count * type.bytes, reader->elements + done * type.bytes, error))
            return false;
        done += run.count;
    }
    npy_type_decode(type, reader->elements, count, reader->values);
    if (element_is_complex(reader->array->type) && !npy_type_is_complex(type))
        add_imaginary_zeros(reader->values, count);
    return true;
}

// The sink's first call may need every rank, so none makes it unless all can.
static void load(Reader *reader, const char *path, const ArraySink *sink, Error *error) {
    int64_t total = share_element_count(reader->share, reader->array);
    bool is_good = reader_open(reader, path, error);
    int64_t first = 0;
    do {
        int64_t count = smaller(total - first, ARRAY_PART_ELEMENTS);
        is_good = is_good && read_values(reader, first, count, error);
        if (first == 0)
            is_good &= ranks_agree(reader->share->ranks, error);
        is_good = is_good && sink->write(sink->context, reader->values, first, count,
                                         reader->header.fortran_order, error);
        first += count;
    } while (is_good && first < total);
}

bool npy_load_share(const char *path, const ArrayInfo *array, const Share *share,
                    const ArraySink *sink, Error *error) {
    Reader reader = {.array = array, .share = share};
    Error cause = {""};
    load(&reader, path, sink, &cause);
    reader_close(&reader);
    return ranks_agree(share->ranks, &cause) ||
           error_set(error, "cannot load '%s': %s", path, cause.message);
}

bool npy_load(const char *path, const ArrayInfo *array, const ArraySink *sink, Error *error) {
    Share all = share_of_all(array);
    return npy_load_share(path, array, &all, sink, error);
}

typedef struct {
    const ArrayInfo *array;
    const ArraySource *source;
} Contents;

static bool write_contents(void *context, FILE *file, Error *error) {
    const Contents *contents = context;
    const ArraySource *source = contents->source;
    size_t bytes = (size_t)element_bytes(contents->array->type);
    int64_t total = array_element_count(contents->array);
    void *elements = malloc(bytes * ARRAY_PART_ELEMENTS);
    bool is_good = elements || error_set(error, "out of memory");
    npy_header_write(contents->array, file);
    for (int64_t first = 0; is_good && first < total; first += ARRAY_PART_ELEMENTS) {
        int64_t count = smaller(total - first, ARRAY_PART_ELEMENTS);
        is_good = source->read(source->context, elements, first, count, error);
        if (is_good && fwrite(elements, bytes, (size_t)count, file) != (size_t)count)
            is_good = error_set(error, "%s", strerror(errno));
    }
    free(elements);
    return is_good;
}

bool npy_save(const char *path, const ArrayInfo *array, const ArraySource *source, Error *error) {
    Contents contents = {array, source};
    return whole_file_write(path, write_contents, &contents, error);
}

static bool write_header(void *array, FILE *file, Error *error) {
    (void)error;
    npy_header_write(array, file);
    return true;
}

bool npy_save_share(const char *path, const ArrayInfo *array, const Share *share,
                    const ArraySource *source, Error *error) {
    if (!share->ranks)
        return npy_save(path, array, source, error);
    return joint_file_write(path, write_header, (void *)array, array, share, source, error);
}
