#include "cli/setup.h"

#include <string.h>

#include "api/internal.h"
#include "cli/load.h"
#include "cli/paths.h"
#include "cli/world.h"

static void pass_on_message(void *context, sj_level level, const char *message) {
    const Arguments *arguments = context;
    if (level == SJ_WARNING)
        say_warning("%s", message);
    else if (!arguments->quiet)
        say_progress("%s", message);
}

// These say how to compute, and the others what.
static bool concerns_back_end(const char *option) {
    return strcmp(option, "backend") == 0 || strcmp(option, "device") == 0 ||
           strcmp(option, "schedule") == 0 || strcmp(option, "parts") == 0 ||
           strcmp(option, "gpu-halos") == 0;
}

static ExitStatus apply_options(sj_program *program, const Arguments *arguments,
                                bool is_reference) {
    if (is_reference && sj_set_option(program, "backend", "reference") != SJ_OK)
        return say_failure(program);
    for (int i = 0; i < arguments->options.count; i++) {
        NamedValue option = arguments->options.items[i];
        if (is_reference && concerns_back_end(option.name))
            continue;
        if (sj_set_option(program, option.name, option.value) != SJ_OK)
            return say_refusal(sj_error(program));
    }
    return STATUS_OK;
}

static ExitStatus apply_sets(sj_program *program, const Arguments *arguments) {
    // Asking for a name reads the includes, so that their errors are not blamed on a --set.
    sj_name(program, SJ_CONST, 0);
    if (sj_error(program))
        return say_failure(program);
    for (int i = 0; i < arguments->sets.count; i++) {
        NamedValue set = arguments->sets.items[i];
        if (program_set_text(program, set.name, set.value) != SJ_OK)
            return say_refusal(sj_error(program));
    }
    return STATUS_OK;
}

typedef enum { OPEN_FIRST, OPEN_AGAIN, OPEN_REFERENCE } Opening;

static ExitStatus give_ranks(sj_program *program, const Arguments *arguments) {
    sj_status status = arguments->ranks ? program_assume_ranks(program, (int)arguments->ranks)
                                        : world_share(program);
    return status == SJ_OK ? STATUS_OK : say_failure(program);
}

static ExitStatus open_program(const Arguments *arguments, Opening opening, sj_program **program) {
    *program = sj_open_file(arguments->operand);
    if (opening == OPEN_FIRST)
        sj_set_callback(*program, pass_on_message, (void *)arguments);
    ExitStatus status = world_agree(sj_error(*program) ? say_failure(*program) : STATUS_OK);
    if (!status && opening != OPEN_REFERENCE)
        status = world_agree(give_ranks(*program, arguments));
    if (!status)
        status = world_agree(apply_options(*program, arguments, opening == OPEN_REFERENCE));
    return status ? status : world_agree(apply_sets(*program, arguments));
}

ExitStatus setup_with_program(const Arguments *arguments, ProgramWork *work) {
    ExitStatus status = paths_check(arguments);
    if (status)
        return status;
    sj_program *program;
    status = open_program(arguments, OPEN_FIRST, &program);
    if (!status)
        status = work(program, arguments);
    if (status && sj_error(program))
        world_note_common_failure();
    sj_close(program);
    return status;
}

ExitStatus setup_open(const Arguments *arguments, sj_program **program) {
    return open_program(arguments, OPEN_FIRST, program);
}

ExitStatus setup_open_again(const Arguments *arguments, sj_program **program) {
    return open_program(arguments, OPEN_AGAIN, program);
}

ExitStatus setup_open_reference(const Arguments *arguments, const char *arch,
                                sj_program **program) {
    ExitStatus status = open_program(arguments, OPEN_REFERENCE, program);
    if (status)
        return status;
    return world_agree(sj_set_option(*program, "arch", arch) ? say_failure(*program) : STATUS_OK);
}

ExitStatus setup_check_loads(sj_program *program, const Arguments *arguments) {
    ExitStatus status = STATUS_OK;
    for (int i = 0; !status && i < arguments->loads.count; i++)
        if (program_mark_loaded(program, arguments->loads.items[i].name) != SJ_OK)
            status = say_refused_name(program);
    return world_agree(status);
}

// A job that is started again has the flags that it had before, and its checkpoint has every field.
static ExitStatus write_loads(sj_program *program, const Arguments *arguments, bool warns) {
    ExitStatus status = STATUS_OK;
    for (int i = 0; !status && i < arguments->loads.count; i++) {
        NamedValue load = arguments->loads.items[i];
        if (arguments->resume)
            say_warning("'%s' comes from the checkpoint, not from '%s'", load.name, load.value);
        else
            status = load_field(program, arguments->arena, load, warns);
    }
    return status;
}

static ExitStatus compile_run(sj_program *program, const Arguments *arguments, bool is_quick) {
    const char **saved = ARENA_ARRAY(arguments->arena, const char *, arguments->saves.count);
    for (int i = 0; i < arguments->saves.count; i++)
        saved[i] = arguments->saves.items[i].name;
    if (program_prepare_run(program, saved, arguments->saves.count, is_quick) != SJ_OK)
        return say_failure(program);
    return STATUS_OK;
}

ExitStatus setup_prepare(sj_program *program, const Arguments *arguments, Preparation preparation) {
    ExitStatus status = setup_check_loads(program, arguments);
    if (!status)
        status = world_agree(compile_run(program, arguments, preparation == PREPARE_QUICKLY));
    return status ? status : write_loads(program, arguments, preparation != PREPARE_AGAIN);
}

ExitStatus setup_load(sj_program *program, const Arguments *arguments) {
    ExitStatus status = setup_check_loads(program, arguments);
    return status ? status : write_loads(program, arguments, true);
}

ExitStatus setup_start(sj_program *program, const Arguments *arguments, int64_t *step_limit) {
    ProgramFacts facts;
    if (sj_run(program, 0) != SJ_OK || program_facts(program, &facts) != SJ_OK)
        return say_failure(program);
    if (arguments->steps == STEPS_NOT_GIVEN)
        return program_step_limit(program, step_limit) == SJ_OK ? STATUS_OK : say_failure(program);
    if (!facts.has_step && arguments->steps > 0)
        say_warning("the spec has no `step`, so --steps does nothing");
    *step_limit = facts.has_step ? arguments->steps : 0;
    return STATUS_OK;
}
