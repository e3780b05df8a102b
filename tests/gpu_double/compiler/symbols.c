// Reads the ELF symbol table of a compiled unit.
#include "symbols.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "../driver/support.h"

#define ENTRY_PREFIX "gpu_double_entry_"

// What the prelude gives to __shared__.
enum { SHARED_ALIGNMENT = 65536 };

static Symbol describe(const Elf64_Sym *entry, const char *name, const Elf64_Shdr *section) {
    Symbol symbol = {SYMBOL_VARIABLE, name, entry->st_value, entry->st_size, NULL};
    if (strncmp(name, ENTRY_PREFIX, strlen(ENTRY_PREFIX)) == 0) {
        symbol.kind = SYMBOL_KERNEL;
        symbol.name += strlen(ENTRY_PREFIX);
    } else if (!(section->sh_flags & SHF_WRITE)) {
        symbol.kind = SYMBOL_CONSTANT;
    } else if (section->sh_type == SHT_NOBITS && entry->st_value % SHARED_ALIGNMENT == 0) {
        symbol.kind = SYMBOL_SHARED;
    }
    return symbol;
}

// A function's static variable is named _ZZ, the length of the function's name, and that name.
static const char *find_owner(const Symbols *symbols, const char *mangled) {
    if (strncmp(mangled, "_ZZ", 3) != 0)
        return NULL;
    char *function;
    size_t length = strtoul(mangled + 3, &function, 10);
    for (size_t i = 0; i < symbols->count; i++) {
        const char *name = symbols->items[i].name;
        if (symbols->items[i].kind == SYMBOL_KERNEL && strlen(name) == length &&
            strncmp(name, function, length) == 0)
            return name;
    }
    return NULL;
}

Symbols symbols_read(const char *object) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(object + header->e_shoff);
    const Elf64_Shdr *table = sections;
    while (table->sh_type != SHT_SYMTAB)
        table++;
    const Elf64_Sym *entries = (const Elf64_Sym *)(object + table->sh_offset);
    const char *names = object + sections[table->sh_link].sh_offset;
    size_t entry_count = table->sh_size / sizeof *entries;

    Symbols symbols = {allocate_zeroed(entry_count * sizeof(Symbol)), 0};
    for (const Elf64_Sym *entry = entries; entry < entries + entry_count; entry++) {
        bool is_defined = entry->st_shndx != SHN_UNDEF && entry->st_shndx < header->e_shnum;
        if (is_defined && ELF64_ST_TYPE(entry->st_info) == STT_OBJECT && entry->st_size)
            symbols.items[symbols.count++] =
                describe(entry, names + entry->st_name, &sections[entry->st_shndx]);
    }
    for (size_t i = 0; i < symbols.count; i++)
        symbols.items[i].owner = find_owner(&symbols, symbols.items[i].name);
    return symbols;
}

bool symbol_is_shared_in(const Symbol *symbol, const char *kernel) {
    return symbol->kind == SYMBOL_SHARED && (!symbol->owner || strcmp(symbol->owner, kernel) == 0);
}
