// NumPy's .npy files. Both directions stream, so no second copy of a grid is held.
#ifndef SJ_FORMATS_NPY_H
#define SJ_FORMATS_NPY_H

#include "io/array_file.h"

// Reads this rank's share from a file of so many bytes, which has the array's shape, and is complex
// only if the array is. The header and the length are checked before the sink is given anything.
// The error gives the cause, but not the file's name.
bool npy_read(FILE *file, int64_t bytes, const ArrayInfo *array, const Share *share,
              const ArraySink *sink, Error *error);

// Writes the array's own type in C order, as array_file_write does.
bool npy_save(const char *path, const FileArray *entry, Error *error);

#endif
