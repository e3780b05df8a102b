// Lanes run one after another, so a wave-wide access is put together afterwards: it is each lane's
// nth visit to one instruction.
#include "traffic.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "block.h"
#include "footprint.h"

enum { BUCKET_COUNT = 1024 };

typedef struct {
    int count;
    uintptr_t addresses[MOST_LANES];
} Request;

typedef struct Site {
    struct Site *next_in_bucket, *next_visited;
    const void *instruction;
    size_t bytes;
    bool is_store;
    size_t visits[MOST_LANES];
    Request *requests;
    size_t request_count, request_capacity;
} Site;

typedef struct {
    uint64_t threads, active_threads;
    // Indexed by whether they are of stores.
    uint64_t bytes[2], sectors[2];
    Footprint waves;
} Totals;

bool traffic_is_counted;

static Totals totals;
static Site *buckets[BUCKET_COUNT];
static Site *visited_sites;
static uint64_t active_lanes[MOST_BLOCK_THREADS / 32];
static int wave_index;

static void forget_sites(void) {
    for (int i = 0; i < BUCKET_COUNT; i++) {
        while (buckets[i]) {
            Site *site = buckets[i];
            buckets[i] = site->next_in_bucket;
            free(site->requests);
            free(site);
        }
    }
}

void traffic_prepare(void) {
    if (traffic_is_counted)
        forget_sites();
    traffic_is_counted = setting_number("GPU_DOUBLE_COUNT", 0);
    totals = (Totals){0};
}

static Site *find_site(const void *instruction, size_t bytes, bool is_store) {
    Site **bucket = &buckets[(uintptr_t)instruction / 4 % BUCKET_COUNT];
    for (Site *site = *bucket; site; site = site->next_in_bucket)
        if (site->instruction == instruction)
            return site;
    Site *site = allocate_zeroed(sizeof *site);
    *site = (Site){*bucket, .instruction = instruction, .bytes = bytes, .is_store = is_store};
    *bucket = site;
    return site;
}

static void add_request(Site *site) {
    if (site->request_count == 0) {
        site->next_visited = visited_sites;
        visited_sites = site;
    }
    if (!site->requests || site->request_count == site->request_capacity) {
        site->request_capacity = 2 * site->request_capacity + 1;
        site->requests = resize_array(site->requests, site->request_capacity, sizeof(Request));
    }
    site->requests[site->request_count++].count = 0;
}

static void insert_in_order(Request *request, uintptr_t address) {
    int place = request->count++;
    for (; place > 0 && request->addresses[place - 1] > address; place--)
        request->addresses[place] = request->addresses[place - 1];
    request->addresses[place] = address;
}

void traffic_record(const void *instruction, uintptr_t address, size_t bytes, bool is_store) {
    Site *site = find_site(instruction, bytes, is_store);
    size_t visit = site->visits[running_lane]++;
    if (!site->requests || visit == site->request_count)
        add_request(site);
    insert_in_order(&site->requests[visit], address);
    footprint_add(address, bytes);
    active_lanes[wave_index] |= 1ull << running_lane;
}

// How many aligned pieces of `unit` bytes the request touches.
static inline uint64_t units_touched(const Request *request, size_t bytes, size_t unit) {
    uint64_t count = 0;
    uintptr_t counted_until = 0;
    for (int i = 0; i < request->count; i++) {
        uintptr_t first = request->addresses[i] / unit;
        uintptr_t end = (request->addresses[i] + bytes - 1) / unit + 1;
        count += end - (first > counted_until ? first : counted_until);
        counted_until = end;
    }
    return count;
}

void traffic_begin_wave(int index) {
    wave_index = index;
}

void traffic_end_wave(void) {
    for (Site *site = visited_sites; site; site = site->next_visited) {
        for (size_t i = 0; i < site->request_count; i++) {
            const Request *request = &site->requests[i];
            totals.bytes[site->is_store] += units_touched(request, site->bytes, 1);
            totals.sectors[site->is_store] += units_touched(request, site->bytes, SECTOR_BYTES);
        }
        site->request_count = 0;
        memset(site->visits, 0, sizeof site->visits);
    }
    visited_sites = NULL;
    footprint_finish(&totals.waves);
}

void traffic_end_block(int wave_count, int wave_width) {
    if (!traffic_is_counted)
        return;
    totals.threads += wave_count * wave_width;
    for (int i = 0; i < wave_count; i++) {
        totals.active_threads += __builtin_popcountll(active_lanes[i]);
        active_lanes[i] = 0;
    }
}

void traffic_format(char *text, size_t capacity) {
    snprintf(text, capacity,
             " wave_bytes=%" PRIu64 " wave_sectors=%" PRIu64 " threads=%" PRIu64
             " active_threads=%" PRIu64 " load_bytes=%" PRIu64 " load_sectors=%" PRIu64
             " store_bytes=%" PRIu64 " store_sectors=%" PRIu64,
             totals.waves.bytes, totals.waves.sectors, totals.threads, totals.active_threads,
             totals.bytes[false], totals.sectors[false], totals.bytes[true], totals.sectors[true]);
}
