#include "cli/checkpoint_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "api/internal.h"
#include "base/whole_file.h"
#include "cli/world.h"
#include "formats/series.h"

#define SPOILED_SUFFIX ".nonfinite"

// A second name leaves the checkpoint in place until the next is whole, where the file system has
// such links.
static ExitStatus keep_if_further(sj_program *program, const char *path, int64_t step) {
    int64_t its_step = 0;
    if (program_step_of_checkpoint(program, path, &its_step) != SJ_OK)
        return say_failure(program);
    if (its_step <= step)
        return STATUS_OK;
    char kept[2 * PATH_MAX];
    snprintf(kept, sizeof kept, "%s.step%" PRId64, path, its_step);
    unlink(kept);
    if (linkat(AT_FDCWD, path, AT_FDCWD, kept, AT_SYMLINK_FOLLOW) != 0 && rename(path, kept) != 0)
        return say_error(STATUS_FAILED, "cannot keep '%s' as '%s': %s", path, kept,
                         strerror(errno));
    say_warning("'%s' was at step %" PRId64 ", further than this run, so it is kept as '%s'; to "
                "go on from a checkpoint, give --resume",
                path, its_step, kept);
    return STATUS_OK;
}

// With --allow-nonfinite a run may go on for long, so its work is kept beside the good checkpoint.
ExitStatus checkpoint_file_write(sj_program *program, const char *pattern, int64_t step,
                                 bool says_so) {
    char path[PATH_MAX + sizeof SPOILED_SUFFIX];
    Error error = {""};
    const char *spoiled = NULL;
    if (!series_path(pattern, step, path, &error))
        return world_agree(say_error(STATUS_FAILED, "%s", error.message));
    if (world_agree(world_is_first() ? keep_if_further(program, path, step) : STATUS_OK))
        return STATUS_FAILED;
    if (program_checkpoint(program, path, &spoiled) == SJ_OK && spoiled) {
        say_warning("'%s' is not finite, so '%s' is kept, and step %" PRId64 " goes to '%s%s'",
                    spoiled, path, step, path, SPOILED_SUFFIX);
        memcpy(path + strlen(path), SPOILED_SUFFIX, sizeof SPOILED_SUFFIX);
        program_checkpoint(program, path, NULL);
    }
    if (world_agree(sj_error(program) ? say_failure(program) : STATUS_OK))
        return STATUS_FAILED;
    if (says_so)
        say_progress("wrote the checkpoint '%s' at step %" PRId64, path, step);
    return STATUS_OK;
}
