// Loads, stores and prefetches in CPU code.
#ifndef SJ_EMIT_CPU_ACCESS_H
#define SJ_EMIT_CPU_ACCESS_H

#include "emit/printer.h"

// cpu_address.c. An element that does not change along the row.
const char *row_element(Printer *printer, const Node *element);

// cpu_load.c
const char *print_load(Printer *printer, const Node *load);

// cpu_store.c
// `element` is a load of the place to store, and `value` is in the storage's type. Along the row,
// only the points of `box` are stored.
const char *store_statement(Printer *printer, const Node *element, const char *value,
                            const Box *box);

// The first lane of the current body that is in the box, and the first after that which is not.
const char *lanes_of_box(Printer *printer, const Box *box);

// cpu_prefetch.c. For the rows that the current body has used.
void print_prefetches(Printer *printer, int unroll);

#endif
