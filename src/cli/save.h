// One --save: an array, and the file or series of files that it goes to. Among ranks, each call is
// collective, and gives all the same status.
#ifndef SJ_CLI_SAVE_H
#define SJ_CLI_SAVE_H

#include "cli/arguments.h"
#include "formats/format.h"
#include "formats/journal.h"
#include "formats/picture.h"

typedef struct {
    sj_program *program;
    Arena *arena;
    const char *name, *pattern;
    Format format;
    PictureOptions picture;
    Geometry geometry;
    Journal collection; // of a series of .vti files, on the first rank
    int64_t not_finite; // how many such values the array had when it was last saved
} Save;

// Checks each --save against the spec, and compiles nothing. `*saves` gets one for each.
ExitStatus saves_create(Save **saves, sj_program *program, const Arguments *arguments);

// Starts or continues the collection, if it has one. Close it even after a failure.
ExitStatus save_open(Save *save, int64_t resumed_step);

ExitStatus save_write(Save *save, int64_t step, double t);

#endif
