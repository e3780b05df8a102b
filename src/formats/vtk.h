// VTK's XML files, as ParaView opens them: an image (.vti), and a collection of those (.pvd).
#ifndef SJ_FORMATS_VTK_H
#define SJ_FORMATS_VTK_H

#include "base/arena.h"
#include "formats/journal.h"
#include "io/array_file.h"
#include "io/geometry.h"

// Refuses an array that an image cannot hold.
bool vtk_check(const ArrayInfo *array, const Geometry *geometry, Error *error);

// The source counts in Fortran order, which is VTK's: components first, and then x. The file is
// written as by array_file_write.
bool vtk_save(const char *path, const FileArray *entry, const Geometry *geometry, double time,
              Error *error);

extern const JournalForm VTK_COLLECTION;

// The name of the collection for a series of images, or NULL if the pattern is not one.
const char *vtk_collection_path(Arena *arena, const char *pattern);

// The image lies in the collection's folder.
bool vtk_collection_add(Journal *collection, int64_t step, double time, const char *image,
                        Error *error);

#endif
