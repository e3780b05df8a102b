// What takes the place of libpng_*.c in a build without libpng.
#include "formats/picture.h"
#include "formats/png_file.h"

bool picture_check_support(Error *error) {
    return error_set(error, "this build has no libpng; install libpng-dev and run make again");
}

bool png_file_write(const Canvas *canvas, FILE *file, Error *error) {
    (void)canvas, (void)file;
    return picture_check_support(error);
}

bool picture_read(FILE *file, const Intake *intake, Error *error) {
    (void)file, (void)intake;
    return picture_check_support(error);
}
