// A file of arrays that ranks write together, and that appears whole or not at all. Every call is
// collective, and gives all ranks the same result and the same error.
#ifndef SJ_IO_JOINT_FILE_H
#define SJ_IO_JOINT_FILE_H

#include "io/array_file.h"

bool joint_file_write(Ranks *ranks, const char *path, const ArrayFile *contents, Error *error);

// Fails as that would if a rank cannot reach the file, and leaves nothing behind.
bool joint_file_check(Ranks *ranks, const char *path, Error *error);

#endif
