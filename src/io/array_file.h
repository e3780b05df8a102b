// Files that hold a header and then the elements of arrays, as they are in memory.
#ifndef SJ_IO_ARRAY_FILE_H
#define SJ_IO_ARRAY_FILE_H

#include "base/whole_file.h"
#include "io/share.h"

typedef struct {
    const ArrayInfo *array;
    const Share *share;
    ArraySource source; // counts the share's elements, in the file's order
} FileArray;

typedef struct {
    FileWriter *write_header;
    void *context;
    const FileArray *arrays;
    int count;
    bool fortran_order;
    const char *trailer; // text after the last array, or NULL
} ArrayFile;

// The file appears whole or not at all. Among ranks this is collective, and gives all the same
// error; only the first writes the header.
bool array_file_write(Ranks *ranks, const char *path, const ArrayFile *contents, Error *error);

// Opens a regular file for reading, or gives NULL and the cause.
FILE *array_file_open(const char *path, int64_t *bytes, Error *cause);

// Where an array lies in an open file.
typedef struct {
    FILE *file;
    int64_t start;
    int element_bytes;
    bool fortran_order;
} StoredArray;

// Reads these elements of the share, counted in the file's order, and no bytes of other ranks'.
bool array_file_read(const StoredArray *stored, const ArrayInfo *array, const Share *share,
                     ElementRun wanted, void *elements, Error *cause);

#endif
