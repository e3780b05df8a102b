// Arrays as CSV, and as the matrices of text that other programs save. An error gives the cause,
// but not the file's name.
#ifndef SJ_FORMATS_TABLE_H
#define SJ_FORMATS_TABLE_H

#include <stdio.h>

#include "formats/intake.h"
#include "formats/subject.h"

// A row for each point, with its coordinates.
bool table_write(const Subject *subject, FILE *file, Error *error);

// Takes such a table, or a matrix of the array's shape. The file is regular, and at its start.
bool table_read(FILE *file, const Intake *intake, Error *error);

#endif
