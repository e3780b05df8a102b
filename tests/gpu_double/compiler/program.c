// A compilation from end to end: options, the real compiler's verdict, g++, and the limits.
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "binary.h"
#include "host_compiler.h"
#include "options.h"
#include "real_compiler.h"
#include "symbols.h"

enum { MOST_SHARED_BYTES = 48 << 10 };

struct Program {
    Dialect dialect;
    char *source, *name, *log;
    Binary *binary;
};

CompilerResult program_create(Dialect dialect, Program **program, const char *source,
                              const char *name, int header_count) {
    if (!program)
        return COMPILER_INVALID_PROGRAM;
    if (!source || header_count)
        return COMPILER_INVALID_INPUT;
    *program = allocate_zeroed(sizeof **program);
    **program = (Program){
        .dialect = dialect,
        .source = format_text("%s", source),
        .name = format_text("%s", name ? name : "default_program"),
        .log = allocate_zeroed(1),
    };
    return COMPILER_SUCCESS;
}

CompilerResult program_destroy(Program **program) {
    if (!program || !*program)
        return COMPILER_INVALID_PROGRAM;
    free((*program)->source);
    free((*program)->name);
    free((*program)->log);
    free((*program)->binary);
    free(*program);
    *program = NULL;
    return COMPILER_SUCCESS;
}

static size_t shared_bytes_of(const Symbols *symbols, const char *kernel) {
    size_t bytes = 0;
    for (size_t i = 0; i < symbols->count; i++)
        if (symbol_is_shared_in(&symbols->items[i], kernel))
            bytes += symbols->items[i].bytes;
    return bytes;
}

// Only the shared memory is true, but the form is that of ptxas.
static void describe_kernel(FILE *log, const char *kernel, const char *arch, size_t shared_bytes) {
    fprintf(log, "ptxas info    : Compiling entry function '%s' for '%s'\n", kernel, arch);
    fprintf(log, "ptxas info    : Function properties for %s\n", kernel);
    fputs("    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n", log);
    fputs("ptxas info    : Used 32 registers", log);
    if (shared_bytes)
        fprintf(log, ", %zu bytes smem", shared_bytes);
    fputc('\n', log);
}

static bool check_kernels(const char *object, const Options *options, FILE *log) {
    Symbols symbols = symbols_read(object);
    bool all_fit = true;
    for (size_t i = 0; i < symbols.count; i++) {
        if (symbols.items[i].kind != SYMBOL_KERNEL)
            continue;
        const char *kernel = symbols.items[i].name;
        size_t bytes = shared_bytes_of(&symbols, kernel);
        if (options->describes_kernels)
            describe_kernel(log, kernel, options->arch, bytes);
        if (bytes > MOST_SHARED_BYTES) {
            fprintf(log, "error: '%s' uses too much shared data (%zu bytes)\n", kernel, bytes);
            all_fit = false;
        }
    }
    free(symbols.items);
    return all_fit;
}

static CompilerResult build(Program *program, const Options *options, FILE *log) {
    size_t bytes;
    char *messages;
    char *object =
        host_compile(program->dialect, program->source, program->name, &bytes, &messages);
    if (!object)
        fputs(messages, log);
    else if (check_kernels(object, options, log))
        program->binary = binary_create(options->arch, options->flushes_denormals, object, bytes);
    free(messages);
    free(object);
    return program->binary ? COMPILER_SUCCESS : COMPILER_COMPILATION;
}

static CompilerResult compile(Program *program, int count, const char *const *words, FILE *log) {
    Options options;
    if (!options_parse(program->dialect, count, words, &options, log))
        return COMPILER_INVALID_OPTION;
    if (setting_number("GPU_DOUBLE_CHECK", 0)) {
        CompilerResult result =
            real_compile(program->dialect, program->source, program->name, count, words, log);
        if (result)
            return result;
        options.describes_kernels = false;
    }
    log_event("compile arch=%s", options.arch);
    return build(program, &options, log);
}

CompilerResult program_compile(Program *program, int option_count, const char *const *options) {
    if (!program)
        return COMPILER_INVALID_PROGRAM;
    free(program->binary);
    program->binary = NULL;
    free(program->log);
    size_t length;
    FILE *log = open_memstream(&program->log, &length);
    CompilerResult result = compile(program, option_count, options, log);
    fclose(log);
    return result;
}

CompilerResult program_log_size(const Program *program, size_t *bytes) {
    if (!program)
        return COMPILER_INVALID_PROGRAM;
    *bytes = strlen(program->log) + 1;
    return COMPILER_SUCCESS;
}

CompilerResult program_log(const Program *program, char *log) {
    if (!program)
        return COMPILER_INVALID_PROGRAM;
    memcpy(log, program->log, strlen(program->log) + 1);
    return COMPILER_SUCCESS;
}

CompilerResult program_binary_size(const Program *program, size_t *bytes) {
    if (!program || !program->binary)
        return COMPILER_INVALID_PROGRAM;
    *bytes = binary_bytes(program->binary);
    return COMPILER_SUCCESS;
}

CompilerResult program_binary(const Program *program, char *binary) {
    if (!program || !program->binary)
        return COMPILER_INVALID_PROGRAM;
    memcpy(binary, program->binary, binary_bytes(program->binary));
    return COMPILER_SUCCESS;
}
