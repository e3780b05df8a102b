// Reads, varies, opens and runs the specs in bench/.
#include "spec.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

char *spec_read(const char *name) {
    return spec_read_in("bench", name);
}

char *spec_read_in(const char *folder, const char *name) {
    char *path = format_text("%s/%s.stencil", folder, name);
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t capacity = 0;
    if (!file || getdelim(&text, &capacity, '\0', file) < 0)
        fail("cannot read %s; run this from the root of the repository", path);
    fclose(file);
    free(path);
    return text;
}

char *spec_substitute(char *text, const char *old, const char *replacement) {
    const char *found = strstr(text, old);
    if (!found)
        fail("'%s' is not in this spec:\n%s", old, text);
    while (found) {
        int before = (int)(found - text);
        char *changed = format_text("%.*s%s%s", before, text, replacement, found + strlen(old));
        free(text);
        text = changed;
        found = strstr(text + before + strlen(replacement), old);
    }
    return text;
}

static void print_warning(void *context, sj_level level, const char *message) {
    (void)context;
    if (level == SJ_WARNING)
        fprintf(stderr, "%s\n", message);
}

sj_program *spec_open_text(const char *text, long size, const Options *options) {
    sj_program *program = sj_open_text(text);
    sj_set_callback(program, print_warning, NULL);
    sj_set_option(program, "backend", "cpu");
    sj_set_option(program, "schedule", options->schedule);
    sj_set(program, "n", size);
    spec_check(program);
    return program;
}

sj_program *spec_open(const char *name, long size, const Options *options) {
    char *text = spec_read(name);
    sj_program *program = spec_open_text(text, size, options);
    free(text);
    return program;
}

void spec_check(const sj_program *program) {
    if (sj_error(program))
        fail("%s", sj_error(program));
}

void spec_initialise(void *program) {
    sj_call(program, "init");
    spec_check(program);
}

void spec_run(void *program, long steps) {
    sj_run(program, steps);
    spec_check(program);
    if (sj_steps_made(program) != steps)
        fail("a run stopped short of its %ld steps", steps);
}

Contender spec_contender(sj_program *program, double updates_per_step) {
    return (Contender){.run = spec_run, .context = program, .updates = updates_per_step};
}

static bool is_prime(long number) {
    for (long divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

long prime_below(long size) {
    long number = size - 1;
    while (!is_prime(number))
        number--;
    return number;
}
