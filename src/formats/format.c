#include "formats/format.h"

#include <string.h>
#include <strings.h>

#include "base/numbers.h"
#include "base/whole_file.h"

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path_file_name(path), '.');
    return dot && strcasecmp(dot, extension) == 0;
}

Format format_of_name(const char *path) {
    static const struct {
        const char *extension;
        Format format;
    } FORMATS[] = {{".npy", FORMAT_NPY},  {".csv", FORMAT_CSV},  {".png", FORMAT_PNG},
                   {".vti", FORMAT_VTI},  {".tsv", FORMAT_TEXT}, {".txt", FORMAT_TEXT},
                   {".dat", FORMAT_TEXT}, {".asc", FORMAT_TEXT}};
    for (int i = 0; i < COUNT_OF(FORMATS); i++)
        if (has_extension(path, FORMATS[i].extension))
            return FORMATS[i].format;
    return FORMAT_UNKNOWN;
}
