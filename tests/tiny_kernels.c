// Tiny sources with known results, for testing the compilers and the cache without a spec.
#include "tiny_kernels.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "support.h"

KernelWarnings kernel_warnings;
static Target this_cpu;

static void count_warning(void *context, const char *message) {
    KernelWarnings *warnings = context;
    warnings->count++;
    snprintf(warnings->last, sizeof warnings->last, "%s", message);
}

BuildJob kernel_job(const char *const *sources, int count, void **modules) {
    static const Reporter REPORTER = {count_warning, &kernel_warnings};
    return (BuildJob){.sources = sources,
                      .source_count = count,
                      .target = &this_cpu,
                      .reporter = &REPORTER,
                      .modules = modules};
}

AnswerSource answer_source(int value) {
    AnswerSource source;
    snprintf(source.text, sizeof source.text, "int answer(void) { return %d; }\n", value);
    return source;
}

int call_answer(const Compiler *compiler, void *module) {
    return ((int (*)(void))compiler->find(module, "answer"))();
}

int build_answer(const Compiler *compiler, int value) {
    AnswerSource source = answer_source(value);
    const char *text = source.text;
    void *module;
    BuildJob job = kernel_job(&text, 1, &module);
    Error error = {0};
    if (!compiler->build(&job, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return -1;
    }
    int answer = call_answer(compiler, module);
    compiler->unload(module);
    return answer == value ? job.built : -1;
}

void isolate_compilers(void) {
    Error error = {0};
    ck_assert_msg(target_describe(&this_cpu, NULL, &error), "%s", error.message);
    ck_assert_int_eq(mkdir(scratch_path("tmp"), 0777), 0);
    setenv("TMPDIR", scratch_path("tmp"), 1);
    use_cold_cache();
    unsetenv("STENJIT_CACHE_MB");
    unsetenv("STENJIT_CC");
}

const char *use_compiler_script(const char *name, const char *body) {
    char script[1024];
    snprintf(script, sizeof script, "#!/bin/sh\n%s\n", body);
    const char *path = write_scratch(name, script);
    ck_assert_int_eq(chmod(path, 0755), 0);
    setenv("STENJIT_CC", path, 1);
    return path;
}

void use_faulty_compiler(const char *action) {
    char script[512];
    snprintf(script, sizeof script,
             "source=$(cat)\n"
             "if printf %%s \"$source\" | grep -q 'is_inner ? 3 :'; then %s; fi\n"
             "printf %%s \"$source\" | cc \"$@\"",
             action);
    use_compiler_script("faulty-cc", script);
}

int count_scratch_files(const char *pattern) {
    glob_t matches = {0};
    glob(scratch_path(pattern), 0, NULL, &matches);
    int count = (int)matches.gl_pathc;
    globfree(&matches);
    return count;
}
