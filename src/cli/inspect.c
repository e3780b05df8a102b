// `stenjit check`, `emit` and `compile`: the commands that take a spec and run nothing.
#include <stdio.h>
#include <string.h>

#include "api/internal.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/setup.h"

// `text` is the program's, and NULL if it has an error.
static ExitStatus print_text(sj_program *program, const Arguments *arguments, const char *key,
                             const char *text) {
    if (!text)
        return say_failure(program);
    if (arguments->json) {
        Json json = json_start(arguments->arena);
        json_put_string(&json, key, text);
        json_print(&json);
    } else {
        size_t length = strlen(text);
        printf("%s%s", text, length && text[length - 1] != '\n' ? "\n" : "");
    }
    return STATUS_OK;
}

static ExitStatus print_plan(sj_program *program, const Arguments *arguments) {
    return print_text(program, arguments, "plan", program_describe(program));
}

static ExitStatus print_source(sj_program *program, const Arguments *arguments) {
    return print_text(program, arguments, "source", sj_source(program));
}

static void print_compile_json(Arena *arena, const ProgramFacts *facts) {
    Json json = json_start(arena);
    json_put_string(&json, "backend", facts->backend);
    json_put_string(&json, "real", facts->real);
    json_put_integer(&json, "compiled", facts->compiled);
    json_open(&json, "seconds", '{');
    json_put_number(&json, "compile", facts->compile_seconds);
    json_close(&json, '}');
    json_print(&json);
}

static ExitStatus compile_spec(sj_program *program, const Arguments *arguments) {
    ProgramFacts facts;
    if (program_compile_all(program) != SJ_OK || program_facts(program, &facts) != SJ_OK)
        return say_failure(program);
    if (arguments->json)
        print_compile_json(arguments->arena, &facts);
    else
        printf("built %d %s for %s in %.2f s\n", facts.compiled,
               facts.compiled == 1 ? "binary" : "binaries", facts.backend, facts.compile_seconds);
    return STATUS_OK;
}

ExitStatus command_check(const Arguments *arguments) {
    return setup_with_program(arguments, print_plan);
}

ExitStatus command_emit(const Arguments *arguments) {
    return setup_with_program(arguments, print_source);
}

ExitStatus command_compile(const Arguments *arguments) {
    return setup_with_program(arguments, compile_spec);
}
