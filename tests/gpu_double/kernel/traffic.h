// Counts how busy a launch's lanes are and how well their global accesses coalesce.
#ifndef GPU_DOUBLE_TRAFFIC_H
#define GPU_DOUBLE_TRAFFIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

extern bool traffic_is_counted;

// Starts a launch.
void traffic_prepare(void);

// These bracket a wave's run from one barrier to the next.
void traffic_begin_wave(int index);
void traffic_end_wave(void);

void traffic_end_block(int wave_count, int wave_width);

// An access by the running lane.
void traffic_record(const void *instruction, uintptr_t address, size_t bytes, bool is_store);

// Writes the launch's totals as fields of its line in the log.
void traffic_format(char *text, size_t capacity);

#endif
