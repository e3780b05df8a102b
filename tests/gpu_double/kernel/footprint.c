#include "footprint.h"

// A wave that touches more than half this many sectors is counted in parts.
enum { CAPACITY = 1 << 14 };

typedef struct {
    uintptr_t number;
    uint32_t used_bytes; // a bit each; 0 if the place is free
} Sector;

static Sector table[CAPACITY];
static Sector *touched[CAPACITY / 2];
static int touched_count;
static Footprint counted;

static void count_and_clear(void) {
    for (int i = 0; i < touched_count; i++) {
        counted.bytes += __builtin_popcount(touched[i]->used_bytes);
        touched[i]->used_bytes = 0;
    }
    counted.sectors += touched_count;
    touched_count = 0;
}

static Sector *find_sector(uintptr_t number) {
    if (touched_count == CAPACITY / 2)
        count_and_clear();
    size_t place = (number * 0x9e3779b97f4a7c15U >> 32) % CAPACITY;
    while (table[place].used_bytes && table[place].number != number)
        place = (place + 1) % CAPACITY;
    if (!table[place].used_bytes)
        touched[touched_count++] = &table[place];
    table[place].number = number;
    return &table[place];
}

// An access is aligned, and no longer than a sector.
void footprint_add(uintptr_t address, size_t bytes) {
    uint32_t used = bytes >= SECTOR_BYTES ? UINT32_MAX : (1U << bytes) - 1;
    find_sector(address / SECTOR_BYTES)->used_bytes |= used << address % SECTOR_BYTES;
}

void footprint_finish(Footprint *total) {
    count_and_clear();
    total->bytes += counted.bytes;
    total->sectors += counted.sectors;
    counted = (Footprint){0};
}
