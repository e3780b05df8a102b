// Gives a file to a reader that fills an Intake, for a small field.
#ifndef SJ_TESTS_FUZZ_INTAKE_TRIAL_H
#define SJ_TESTS_FUZZ_INTAKE_TRIAL_H

#include <stdio.h>

#include "formats/intake.h"

typedef bool IntakeReader(FILE *file, const Intake *intake, Error *error);

typedef struct {
    ArrayInfo array;
    Geometry geometry;
} TrialField;

// Gives all the values, for the caller to free, or NULL if the file is refused. A rank that holds
// only the later half of the field must get the same values for it.
double *intake_trial(IntakeReader *reader, const char *path, const TrialField *field);

#endif
