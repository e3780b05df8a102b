#include "formats/picture.h"

bool picture_check_support(Error *error) {
    return error_set(error, "pictures are not built yet");
}

bool picture_write(const Subject *subject, const PictureOptions *options, FILE *file,
                   Error *error) {
    (void)subject, (void)options, (void)file;
    return picture_check_support(error);
}

bool picture_read(FILE *file, const Intake *intake, Error *error) {
    (void)file, (void)intake;
    return picture_check_support(error);
}
