// The kernels and variables of a compiled unit, from its symbol table.
#ifndef GPU_DOUBLE_SYMBOLS_H
#define GPU_DOUBLE_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { SYMBOL_KERNEL, SYMBOL_SHARED, SYMBOL_CONSTANT, SYMBOL_VARIABLE } SymbolKind;

typedef struct {
    SymbolKind kind;
    // For a kernel, its own name and the place of its KernelEntry.
    const char *name;
    size_t offset, bytes;
    // The kernel that declares a shared array, or NULL if none does.
    const char *owner;
} Symbol;

typedef struct {
    Symbol *items;
    size_t count;
} Symbols;

// The caller frees `items`. The names point into `object`, a shared object aligned to 8 bytes.
Symbols symbols_read(const char *object);

// An array that no kernel declares is taken to be part of every kernel.
bool symbol_is_shared_in(const Symbol *symbol, const char *kernel);

#endif
