#include "jit/toolchain.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "jit/process.h"

#define WORK_PREFIX "stenjit-compile-"

// clang-format off
static const char *const COMPILE_FLAGS[] = {
    "-O2", "-fPIC", "-shared", "-w", "-pipe",
    // The generated code has its own fused operations, and must round exactly as written.
    "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math",
    "-fno-strict-aliasing", "-fwrapv",
    // Its vectors are explicit, and gcc 12's vectoriser drops pairs of roundings to float.
    "-fno-tree-vectorize", "-fno-tree-slp-vectorize",
    // Links faster. What little a kernel takes from libc is found in the process when it loads.
    "-nostdlib",
    NULL,
};
// clang-format on

static const char *const INPUTS[] = {"-x", "c", "-", "-lm", "-lgcc", NULL};

enum { MOST_ARGUMENTS = TOOLCHAIN_MOST_WORDS + 64, QUOTED_OUTPUT_BYTES = 2000 };

typedef struct {
    const char *words[MOST_ARGUMENTS + 1];
    int count;
} Command;

static bool split_words(Toolchain *toolchain, const char *text) {
    if (snprintf(toolchain->text, sizeof toolchain->text, "%s", text) >= PATH_MAX)
        return false;
    char *rest = NULL;
    for (int i = 0; i <= TOOLCHAIN_MOST_WORDS; i++) {
        toolchain->words[i] = strtok_r(i ? NULL : toolchain->text, " \t", &rest);
        if (!toolchain->words[i])
            return true;
    }
    return false;
}

bool toolchain_find(Toolchain *toolchain, Error *error) {
    const char *chosen = getenv("STENJIT_CC");
    bool is_chosen = chosen && chosen[strspn(chosen, " \t")];
    if (!split_words(toolchain, is_chosen ? chosen : "cc"))
        return error_set(error, "STENJIT_CC may hold at most %d words and %d characters",
                         TOOLCHAIN_MOST_WORDS, PATH_MAX - 1);
    if (!process_find(toolchain->words[0], toolchain->path))
        return error_set(error,
                         "cannot find the C compiler '%s'%s; install one (the package gcc or "
                         "clang), name it in STENJIT_CC, or use --backend tcc",
                         toolchain->words[0], is_chosen ? " that STENJIT_CC names" : "");
    toolchain->words[0] = toolchain->path;
    return true;
}

static void append_words(Command *command, const char *const *words) {
    for (; *words && command->count < MOST_ARGUMENTS; words++)
        command->words[command->count++] = *words;
}

// The words of STENJIT_CC come first, since a wrapper needs its compiler there.
static Command command_for(const Toolchain *toolchain, const Target *target) {
    Command command = {{toolchain->path}, 1};
    append_words(&command, toolchain->words + 1);
    append_words(&command, COMPILE_FLAGS);
    append_words(&command, target->flags);
    append_words(&command, INPUTS);
    return command;
}

static void add_program_identity(CacheKey *key, const char *name) {
    char found[PATH_MAX];
    char resolved[PATH_MAX];
    struct stat status;
    if (!process_find(name, found) || !realpath(found, resolved) || stat(resolved, &status) != 0)
        return;
    int64_t stamp[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    cache_key_add_string(key, resolved);
    cache_key_add(key, stamp, sizeof stamp);
}

CacheKey toolchain_key(const Toolchain *toolchain, const Target *target) {
    CacheKey key = {0};
    // In "ccache gcc", the compiler is not the first word.
    for (const char *const *word = toolchain->words; *word; word++)
        if (**word != '-')
            add_program_identity(&key, *word);
    // The name can choose what a program does, but the folder through which it was found cannot.
    cache_key_add_string(&key, basename(toolchain->path));
    Command command = command_for(toolchain, target);
    for (int i = 1; i < command.count; i++)
        cache_key_add_string(&key, command.words[i]);
    cache_key_add_string(&key, target->arch);
    cache_key_add(&key, &target->features, sizeof target->features);
    return key;
}

// Sets no error if the file is absent, as that is the compiler's fault.
static bool read_binary(const char *path, Bytes *binary, Error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool is_read = file >= 0 && read_file(file, binary);
    if (!is_read && errno != ENOENT)
        error_set(error, "cannot read what the C compiler made: %s", strerror(errno));
    if (file >= 0)
        close(file);
    return is_read;
}

static bool report_failure(const char *compiler, const ProcessResult *result, Error *error) {
    char ending[64] = "made no binary";
    if (WIFSIGNALED(result->status))
        snprintf(ending, sizeof ending, "was ended by signal %d", WTERMSIG(result->status));
    else if (result->status != 0)
        snprintf(ending, sizeof ending, "failed with status %d", WEXITSTATUS(result->status));
    const Bytes *output = &result->output;
    bool is_cut = output->size > QUOTED_OUTPUT_BYTES;
    int length = is_cut ? QUOTED_OUTPUT_BYTES : (int)output->size;
    while (length > 0 && output->data[length - 1] == '\n')
        length--;
    return error_set(error, "the C compiler %s %s%s%.*s%s", compiler, ending, length ? ":\n" : "",
                     length, output->data, is_cut ? "..." : "");
}

static bool compile_to(const char *path, Command command, const char *source, Bytes *binary,
                       Error *error) {
    append_words(&command, (const char *const[]){"-o", path, NULL});
    ProcessResult result;
    if (!process_run(command.words, source, &result, error))
        return false;
    bool is_made = result.status == 0 && read_binary(path, binary, error);
    if (!is_made)
        report_failure(command.words[0], &result, error);
    free(result.output.data);
    return is_made;
}

// Batch systems often leave TMPDIR naming a folder that is gone, and compilers then pass it over.
static const char *temporary_directory(void) {
    const char *chosen = getenv("TMPDIR");
    return chosen && access(chosen, W_OK | X_OK) == 0 ? chosen : "/tmp";
}

bool toolchain_compile(const Toolchain *toolchain, const Target *target, const char *source,
                       Bytes *binary, Error *error) {
    const char *parent = temporary_directory();
    char folder[PATH_MAX];
    if (!path_join(folder, parent, WORK_PREFIX "XXXXXX") || !mkdtemp(folder))
        return error_set(error,
                         "cannot make a folder in %s for the C compiler: %s; set TMPDIR to one "
                         "that can be written, or use --backend tcc",
                         parent, strerror(errno));
    char path[PATH_MAX];
    bool is_made = path_join(path, folder, "kernel.so")
                       ? compile_to(path, command_for(toolchain, target), source, binary, error)
                       : error_set(error, "the path in TMPDIR is too long");
    remove_tree(folder);
    return is_made;
}

void toolchain_remove_abandoned(void) {
    remove_abandoned(temporary_directory(), WORK_PREFIX);
}
