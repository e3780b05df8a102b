#include "resources.h"

#include <dirent.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "base/sanitizers.h"
#include "support.h"

static int count_entries(const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        abort();
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

// The listing takes one itself.
int descriptors_held(void) {
    return count_entries("/proc/self/fd") - 1;
}

int threads_held(void) {
    return count_entries("/proc/self/task");
}

int mappings_held(void) {
    char *text = read_whole_file("/proc/self/maps", NULL);
    int count = 0;
    for (const char *next = text; *next; next++)
        count += *next == '\n';
    free(text);
    return count;
}

int64_t resident_bytes(void) {
    char *text = read_whole_file("/proc/self/status", NULL);
    const char *line = strstr(text, "VmRSS:");
    int64_t kibibytes = line ? strtoll(line + strlen("VmRSS:"), NULL, 10) : 0;
    free(text);
    return 1024 * kibibytes;
}

#if HAS_ADDRESS_SANITIZER

size_t __sanitizer_get_current_allocated_bytes(void);

int64_t heap_bytes(void) {
    return (int64_t)__sanitizer_get_current_allocated_bytes();
}

#else

int64_t heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

#endif
