// NumPy's .npy files. Both directions stream, so no second copy of a grid is held.
#ifndef SJ_FORMATS_NPY_H
#define SJ_FORMATS_NPY_H

#include "io/share.h"

// Reads a file of numbers that has the array's shape, and is complex only if the array is. The
// header and the length are checked before the sink is given anything.
bool npy_load(const char *path, const ArrayInfo *array, const ArraySink *sink, Error *error);

// Writes the array's own type in C order. The file appears whole or not at all.
bool npy_save(const char *path, const ArrayInfo *array, const ArraySource *source, Error *error);

// The same for a share, whose elements the sink or the source counts. Among ranks these are
// collective, and give all the same error. Each rank makes just one call that starts at 0, even for
// no elements, and reads only its own ranges of the file.
bool npy_load_share(const char *path, const ArrayInfo *array, const Share *share,
                    const ArraySink *sink, Error *error);
bool npy_save_share(const char *path, const ArrayInfo *array, const Share *share,
                    const ArraySource *source, Error *error);

#endif
