// Rewrites GPU source for g++. Kernels are found after preprocessing, so macros may declare them.
#include "translate.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../driver/support.h"

__asm__(".pushsection .rodata\n"
        ".globl kernel_prelude\n"
        "kernel_prelude:\n"
        ".incbin \"tests/gpu_double/kernel/entry.h\"\n"
        ".incbin \"tests/gpu_double/kernel/prelude.hpp\"\n"
        ".byte 0\n"
        ".popsection");

#define BELOW_DEFINITION(comparison) "#define BELOW(index, limit) ((index) " comparison " (limit))"

typedef struct {
    const char *start;
    int length;
} Span;

// Frees `text`.
static char *replace_all(char *text, const char *old, const char *new) {
    for (const char *found; (found = strstr(text, old));) {
        char *next = format_text("%.*s%s%s", (int)(found - text), text, new, found + strlen(old));
        free(text);
        text = next;
    }
    return text;
}

char *translate_source(const char *source, const char *name) {
    char *text = format_text("%s#line 1 \"%s\"\n%s\n", kernel_prelude, name, source);
    text = replace_all(text, "static __shared__", "__shared__");
    if (fault_is_planted("bound"))
        text = replace_all(text, BELOW_DEFINITION("<"), BELOW_DEFINITION("<="));
    return text;
}

// The word before the bracket.
static Span word_before(const char *limit, const char *bracket) {
    const char *end = bracket;
    while (end > limit && isspace((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > limit && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    return (Span){start, end - start};
}

static bool span_is(Span span, const char *word) {
    return strlen(word) == (size_t)span.length && strncmp(span.start, word, span.length) == 0;
}

// Just past the matching bracket.
static const char *skip_brackets(const char *text) {
    int depth = 0;
    do {
        depth += (*text == '(') - (*text == ')');
        text++;
    } while (depth > 0 && *text);
    return text;
}

// Returns the place of the kernel's name, having written what precedes it to `body`.
static const char *translate_heading(const char *text, FILE *body, FILE *entries) {
    Span bounds = {"(1024)", strlen("(1024)")};
    for (const char *bracket; (bracket = strchr(text, '('));) {
        Span word = word_before(text, bracket);
        fwrite(text, 1, word.start - text, body);
        text = skip_brackets(bracket);
        if (span_is(word, "__launch_bounds__")) {
            bounds = (Span){bracket, text - bracket};
        } else if (!span_is(word, "__attribute__")) {
            fprintf(entries,
                    "extern \"C\" const KernelEntry gpu_double_entry_%.*s = "
                    "GpuDoubleCall<decltype(%.*s), %.*s>::entry%.*s;\n",
                    word.length, word.start, word.length, word.start, word.length, word.start,
                    bounds.length, bounds.start);
            return word.start;
        }
    }
    return text;
}

static char *add_kernel_entries(const char *text) {
    char *body_text, *entry_text;
    size_t body_length, entry_length;
    FILE *body = open_memstream(&body_text, &body_length);
    FILE *entries = open_memstream(&entry_text, &entry_length);
    for (const char *keyword; (keyword = strstr(text, "__global__"));) {
        fwrite(text, 1, keyword - text, body);
        text = translate_heading(keyword + strlen("__global__"), body, entries);
    }
    fclose(entries);
    fprintf(body, "%s\n%s", text, entry_text);
    fclose(body);
    free(entry_text);
    return body_text;
}

// Just past the `=` of `= Type{{`, or NULL if the braces follow something else.
static const char *assignment_before(const char *limit, const char *braces) {
    const char *start = braces;
    while (start > limit && (isalnum((unsigned char)start[-1]) || strchr("_<>, ", start[-1])))
        start--;
    bool has_type = start + strspn(start, " ") < braces;
    return has_type && start - limit >= 2 && start[-1] == '=' && start[-2] == ' ' ? start : NULL;
}

// g++ stores `Type{{a, b}}` a member at a time, where a GPU makes one wide store.
static char *keep_vector_stores_whole(const char *text) {
    char *result;
    size_t length;
    FILE *output = open_memstream(&result, &length);
    for (const char *braces = text; (braces = strstr(braces, "{{")); braces += strlen("{{")) {
        const char *value = assignment_before(text, braces);
        if (value) {
            fprintf(output, "%.*s GpuDoubleWhole() +", (int)(value - text), text);
            text = value;
        }
    }
    fputs(text, output);
    fclose(output);
    return result;
}

char *translate_preprocessed(const char *text) {
    char *whole = keep_vector_stores_whole(text);
    char *result = add_kernel_entries(whole);
    free(whole);
    return result;
}
