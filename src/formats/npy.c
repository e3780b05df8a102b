#include "formats/npy.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "formats/npy_header.h"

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
    NpyType type;
    StoredArray stored;
    char *elements; // as the file has them
    double *values;
} Reader;

static bool read_elements(const Reader *reader, const ArraySink *sink, Error *error) {
    int64_t total = share_element_count(reader->share, reader->array);
    for (int64_t first = 0; first < total; first += ARRAY_PART_ELEMENTS) {
        ElementRun run = {first, smaller(total - first, ARRAY_PART_ELEMENTS)};
        if (!array_file_read(&reader->stored, reader->array, reader->share, run, reader->elements,
                             error))
            return false;
        npy_type_decode(reader->type, reader->elements, run.count, reader->values);
        if (element_is_complex(reader->array->type) && !npy_type_is_complex(reader->type))
            add_imaginary_zeros(reader->values, run.count);
        if (!sink->write(sink->context, reader->values, first, run.count,
                         reader->stored.fortran_order, error))
            return false;
    }
    return true;
}

bool npy_read(FILE *file, int64_t bytes, const ArrayInfo *array, const Share *share,
              const ArraySink *sink, Error *error) {
    NpyHeader header;
    if (!npy_header_read(&header, file, error) || !check_type(&header, array, error) ||
        !check_shape(&header, array, error))
        return false;
    StoredArray stored = {file, ftello(file), header.type.bytes, header.fortran_order};
    if (!check_length(bytes - stored.start, array_element_count(array) * header.type.bytes, error))
        return false;
    Reader reader = {array,
                     share,
                     header.type,
                     stored,
                     .elements = malloc(MOST_BYTES_AT_ONCE),
                     .values = malloc(sizeof(double) * PART_COUNT * ARRAY_PART_ELEMENTS)};
    bool is_read = reader.elements && reader.values ? read_elements(&reader, sink, error)
                                                    : error_set(error, "out of memory");
    free(reader.values);
    free(reader.elements);
    return is_read;
}

static bool write_header(void *array, FILE *file, Error *error) {
    (void)error;
    npy_header_write(array, file);
    return true;
}

bool npy_save(const char *path, const FileArray *entry, Error *error) {
    ArrayFile contents = {write_header, (void *)entry->array, entry, .count = 1};
    return array_file_write(entry->share->ranks, path, &contents, error);
}
