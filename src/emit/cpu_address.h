// Addresses in CPU code. Strides are constants, so neighbours are constant displacements from one
// pointer.
#ifndef SJ_EMIT_CPU_ADDRESS_H
#define SJ_EMIT_CPU_ADDRESS_H

#include "emit/cpu_access.h"

// An element's address: a pointer that is fixed along the row, plus a constant, plus the indices
// that change along the row.
typedef struct {
    int array;
    const Layout *layout;
    const char *row;
    int64_t displacement;
    int moving_count;
    const Node *moving[MAX_ARRAY_AXES];
    int moving_axes[MAX_ARRAY_AXES]; // of the array
} Address;

static inline int64_t moving_stride(const Address *address, int which) {
    return address->layout->strides[address->moving_axes[which]];
}

static inline bool holds_reals(const Printer *printer, const Address *address) {
    return address->layout->storage == program_real_storage(printer->program);
}

// `element` is a load of it.
Address address_of(Printer *printer, const Node *element);

// Whether the lanes are at the row's own index plus `offset`.
bool follows_row(const Address *address, int64_t *offset);

const char *declare_pointer(Printer *printer, Text *text, const char *indent, const Layout *layout,
                            const char *expression);

// The row's pointer, moved to the body's place in the row.
const char *moving_pointer(Printer *printer, const Address *address);

// Lvalues. In the first, `suffix` follows each index that changes along the row.
const char *computed_element(Printer *printer, const Address *address, const char *suffix);
const char *scalar_element(Printer *printer, const Address *address);

// cpu_prefetch.c. The current body may prefetch in this row, which it reaches through `pointer`.
void note_used_row(Printer *printer, const Address *address, const char *pointer);

#endif
