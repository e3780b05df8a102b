#include "device/host_memory.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/numbers.h"
#include "device/team.h"

enum {
    PAGE = 4096,
    SMALLEST_MAPPING = 4 * PAGE,
    HUGE_PAGE = 2 << 20,
    // Successive buffers start this many cache lines further in, so that their points do not
    // compete for the same sets of a cache.
    SMALL_STAGGER = 21,
    LARGE_STAGGER = 341 * 2 + 3,
    STAGGER_PERIOD = 128 << 10
};

typedef struct {
    char *start;
    size_t bytes;
} Pages;

// The rest of the first line of a file that starts with `prefix`.
static bool read_line(const char *path, const char *prefix, char *line, int capacity) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    size_t length = strlen(prefix);
    bool is_found = false;
    while (!is_found && fgets(line, capacity, file))
        is_found = strncmp(line, prefix, length) == 0;
    fclose(file);
    if (is_found) {
        line[strcspn(line, "\n")] = '\0';
        memmove(line, line + length, strlen(line + length) + 1);
    }
    return is_found;
}

// A batch system or a container limits memory through this process's control group, or one above.
static double control_group_limit(void) {
    char group[PATH_MAX / 2];
    double limit = INFINITY;
    if (!read_line("/proc/self/cgroup", "0::", group, sizeof group))
        return limit;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[PATH_MAX];
        char number[32];
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group);
        if (read_line(path, "", number, sizeof number) && strtoll(number, NULL, 10) > 0)
            limit = fmin(limit, (double)strtoll(number, NULL, 10));
    }
    return limit;
}

double host_available_bytes(DeviceContext *context) {
    (void)context;
    char kibibytes[128];
    if (!read_line("/proc/meminfo", "MemAvailable:", kibibytes, sizeof kibibytes))
        return control_group_limit();
    return fmin(1024 * (double)strtoll(kibibytes, NULL, 10), control_group_limit());
}

// Each thread touches the part that it will compute, which puts that in its own NUMA domain.
static void touch_share(const void *context, int thread, int threads) {
    const Pages *pages = context;
    size_t count = pages->bytes / PAGE;
    size_t limit = count * (size_t)(thread + 1) / (size_t)threads;
    for (size_t page = count * (size_t)thread / (size_t)threads; page < limit; page++)
        pages->start[page * PAGE] = 0;
}

static bool map_large(const DeviceOptions *options, size_t bytes, int number, Memory *memory) {
    size_t stagger = (size_t)number * LARGE_STAGGER * CACHE_LINE % STAGGER_PERIOD;
    size_t used = (size_t)round_up((int64_t)(stagger + bytes), PAGE);
    char *mapping =
        mmap(NULL, used + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    Pages pages = {mapping + (HUGE_PAGE - (uintptr_t)mapping % HUGE_PAGE) % HUGE_PAGE, used};
    madvise(pages.start, pages.bytes, MADV_HUGEPAGE); // only a hint, so it may fail
    team_run_once(options->threads, touch_share, &pages, sizeof pages);
    *memory = (Memory){pages.start + stagger, mapping, used + HUGE_PAGE};
    return true;
}

// Asking for all the pages at once is several times quicker than a fault for each.
static bool map_medium(size_t bytes, int number, Memory *memory) {
    size_t stagger = (size_t)number * SMALL_STAGGER * CACHE_LINE % PAGE;
    char *mapping = mmap(NULL, stagger + bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    *memory = (Memory){mapping + stagger, mapping, stagger + bytes};
    return true;
}

bool host_allocate(DeviceContext *context, size_t bytes, int number, Memory *memory) {
    bytes += CACHE_LINE; // a kernel may load a vector that starts at the last point
    if (bytes >= HUGE_PAGE / 2)
        return map_large(&context->options, bytes, number, memory);
    if (bytes >= SMALLEST_MAPPING)
        return map_medium(bytes, number, memory);
    void *allocation;
    if (posix_memalign(&allocation, CACHE_LINE, bytes) != 0)
        return false;
    *memory = (Memory){memset(allocation, 0, bytes), allocation, bytes};
    return true;
}

void host_release(DeviceContext *context, Memory *memory) {
    (void)context;
    if (memory->bytes >= SMALLEST_MAPPING)
        munmap(memory->allocation, memory->bytes);
    else
        free(memory->allocation);
    *memory = (Memory){0};
}
