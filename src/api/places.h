// Where stenjit's own files lie: in the checkout, or in an installed tree, which may have been
// moved.
#ifndef SJ_API_PLACES_H
#define SJ_API_PLACES_H

#include <limits.h>
#include <stdbool.h>

// The last folder that `include` searches. It need not exist.
void find_spec_library(char folder[PATH_MAX]);

// Looks beside the file that holds this code, and then among the installed libraries.
bool find_shared_library(const char *name, char path[PATH_MAX]);

#endif
