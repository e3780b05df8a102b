// Which format a file's name stands for.
#ifndef SJ_FORMATS_FORMAT_H
#define SJ_FORMATS_FORMAT_H

#include <stdbool.h>

typedef enum {
    FORMAT_UNKNOWN,
    FORMAT_NPY,
    FORMAT_CSV,
    FORMAT_PNG,
    FORMAT_VTI,
    FORMAT_TEXT // a matrix, which is only ever read
} Format;

Format format_of_name(const char *path);

// Whether one rank writes it for all.
static inline bool format_is_gathered(Format format) {
    return format == FORMAT_CSV || format == FORMAT_PNG;
}

// In any case of letters. The extension starts with its dot.
bool has_extension(const char *path, const char *extension);

#endif
