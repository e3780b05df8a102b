#include "cli/sweep_plan.h"

#include <string.h>

#include "api/internal.h"
#include "api/tuning.h"
#include "base/suggest.h"
#include "cli/setup.h"
#include "plan/schedule_text.h"

typedef LIST(const char *) Names;

typedef struct {
    SweepPlan *plan;
    const Arguments *arguments;
    Names settable;
} Sorting;

static Names list_settable(sj_program *program, Arena *arena) {
    static const sj_kind KINDS[] = {SJ_CONST, SJ_SCALAR, SJ_AXIS};
    Names names = {0};
    for (size_t i = 0; i < sizeof KINDS / sizeof *KINDS; i++) {
        const char *name;
        for (int j = 0; (name = sj_name(program, KINDS[i], j)); j++)
            LIST_APPEND(arena, names,
                        arena_format(arena, "%s%s", KINDS[i] == SJ_AXIS ? "n" : "", name));
    }
    return names;
}

static bool is_settable(const Names *names, const char *key) {
    for (int i = 0; i < names->count; i++)
        if (strcmp(names->items[i], key) == 0)
            return true;
    return false;
}

static bool is_schedule_key(const char *key) {
    return choice_parse_key(&(Choice){0}, key, FOR_CPU | FOR_GPU, &(Error){""});
}

static void add_setting(const Sorting *sorting, SweptKey swept) {
    Arena *arena = sorting->arguments->arena;
    SweptKeys *settings = &sorting->plan->settings;
    for (int i = 0; i < settings->count; i++)
        if (strcmp(settings->items[i].key, swept.key) == 0)
            arena_fail(arena, "'%s' is swept twice; give all its values at once", swept.key);
    if (is_schedule_key(swept.key))
        say_warning("sweeping the spec's own '%s'; for the schedule's key, write all:%s", swept.key,
                    swept.key);
    LIST_APPEND(arena, *settings, swept);
}

// The spec's names come first, so that a key which a later version adds changes no command.
static void sort_keys(void *context) {
    const Sorting *sorting = context;
    Arena *arena = sorting->arguments->arena;
    SweepPlan *plan = sorting->plan;
    for (int i = 0; i < sorting->arguments->sweeps.count; i++) {
        NamedValue given = sorting->arguments->sweeps.items[i];
        SweptKey swept = sweep_split(arena, given.name, given.value);
        if (is_settable(&sorting->settable, swept.key))
            add_setting(sorting, swept);
        else
            LIST_APPEND(arena, plan->choices, swept);
    }
    for (int i = 0; i < plan->settings.count; i++)
        LIST_APPEND(arena, plan->all, plan->settings.items[i]);
    for (int i = 0; i < plan->choices.count; i++)
        LIST_APPEND(arena, plan->all, plan->choices.items[i]);
    if (sweep_size(&plan->all) > MOST_SWEPT_TRIALS)
        arena_fail(arena, "a sweep has at most %d combinations", MOST_SWEPT_TRIALS);
}

static ExitStatus refuse_unknown_key(const Sorting *sorting, const char *key, int scope) {
    enum { MOST_LISTED = 40 };
    char keys[SCHEDULE_TEXT_CAPACITY];
    Text names = {.arena = sorting->arguments->arena};
    Suggestion near = {.typed = key};
    schedule_list_keys(scope, keys, sizeof keys);
    for (int i = 0; i < KEY_COUNT; i++)
        suggestion_consider(&near, SCHEDULE_KEYS[i].name);
    for (int i = 0; i < sorting->settable.count; i++) {
        suggestion_consider(&near, sorting->settable.items[i]);
        if (i < MOST_LISTED)
            text_format(&names, "%s%s", i ? ", " : "", sorting->settable.items[i]);
    }
    return say_error(STATUS_USAGE,
                     "unknown key '%s' to sweep%s\n  the schedule has: %s\n  the spec has: %s", key,
                     suggestion_text(&near), keys, text_string(&names));
}

static ExitStatus check_keys_exist(const Sorting *sorting, sj_program *program) {
    ProgramFacts facts;
    if (program_facts(program, &facts) != SJ_OK)
        return say_failure(program);
    const SweptKeys *choices = &sorting->plan->choices;
    for (int i = 0; i < choices->count; i++)
        if (!is_schedule_key(choices->items[i].key) && !strchr(choices->items[i].key, ':'))
            return refuse_unknown_key(sorting, choices->items[i].key,
                                      facts.gpu ? FOR_GPU : FOR_CPU);
    return STATUS_OK;
}

static ExitStatus check_case(const Sorting *sorting, int64_t number) {
    const SweepPlan *plan = sorting->plan;
    Arguments arguments = sweep_plan_case(plan, sorting->arguments, number);
    sj_program *program;
    ExitStatus status = setup_open_again(&arguments, &program);
    if (!status)
        status = check_keys_exist(sorting, program);
    if (status && plan->settings.count && sj_error(program) && !blames_memory(sj_error(program)))
        status = say_error(STATUS_USAGE, "the spec cannot be swept with %s",
                           sweep_plan_label(plan, arguments.arena, number));
    if (!status && program_check_sweep(program, &plan->choices) != SJ_OK)
        status = say_refusal(sj_error(program));
    sj_close(program);
    return status;
}

ExitStatus sweep_plan_create(SweepPlan *plan, sj_program *program, const Arguments *arguments) {
    *plan = (SweepPlan){0};
    Sorting sorting = {plan, arguments, list_settable(program, arguments->arena)};
    Error error = {""};
    if (!arena_try(arguments->arena, &error, sort_keys, &sorting))
        return say_refusal(error.message);
    ExitStatus status = STATUS_OK;
    for (int64_t i = 0; !status && i < sweep_size(&plan->settings); i++)
        status = check_case(&sorting, i);
    return status;
}

static NamedValue setting_of(const SweepPlan *plan, int64_t number, int key) {
    const SweptKey *swept = &plan->settings.items[key];
    return (NamedValue){swept->key, swept->values.items[sweep_place(&plan->settings, number, key)]};
}

Arguments sweep_plan_case(const SweepPlan *plan, const Arguments *arguments, int64_t number) {
    Arguments changed = *arguments;
    changed.sets.capacity = changed.sets.count; // so that appending makes a copy
    for (int i = 0; i < plan->settings.count; i++)
        LIST_APPEND(arguments->arena, changed.sets, setting_of(plan, number, i));
    return changed;
}

const char *sweep_plan_label(const SweepPlan *plan, Arena *arena, int64_t number) {
    Text label = {.arena = arena};
    for (int i = 0; i < plan->settings.count; i++) {
        NamedValue setting = setting_of(plan, number, i);
        text_format(&label, "%s%s=%s", i ? ", " : "", setting.name, setting.value);
    }
    return text_string(&label);
}
