#include "formats/table.h"

bool table_write(const Subject *subject, FILE *file, Error *error) {
    (void)subject, (void)file;
    return error_set(error, "tables are not built yet");
}

bool table_read(FILE *file, const Intake *intake, Error *error) {
    (void)file, (void)intake;
    return error_set(error, "tables are not built yet");
}
