// What --range and --slice ask of the pictures.
#ifndef SJ_CLI_PICTURE_FLAGS_H
#define SJ_CLI_PICTURE_FLAGS_H

#include "cli/arguments.h"
#include "formats/picture.h"

// Checks what it can without the spec: their form, and that there are pictures for them.
ExitStatus picture_flags_check(const Arguments *arguments);

// Sets the range and the slice for the picture of one array.
ExitStatus picture_flags_apply(const Arguments *arguments, const char *name,
                               const Geometry *geometry, PictureOptions *options);

#endif
