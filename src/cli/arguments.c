#include "cli/arguments.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/suggest.h"
#include "cli/syntax.h"

// The command's own, if there are several of that name.
static const FlagSyntax *find_flag(const CommandSyntax *command, const char *name) {
    const FlagSyntax *found = NULL;
    for (const FlagSyntax *flag = FLAG_SYNTAX; flag->name; flag++)
        if (strcmp(flag->name, name) == 0 && (!found || (flag->group & command->groups)))
            found = flag;
    return found;
}

static ExitStatus refuse_unknown_flag(const CommandSyntax *command, const char *name) {
    Suggestion near = {.typed = name};
    for (const FlagSyntax *flag = FLAG_SYNTAX; flag->name; flag++)
        if (flag->group & command->groups)
            suggestion_consider(&near, flag->name);
    suggestion_consider(&near, "--help");
    if (near.best)
        return say_error(STATUS_USAGE, "unknown flag '%s'%s", name, suggestion_text(&near));
    return say_error(STATUS_USAGE, "unknown flag '%s'; see `stenjit %s --help`", name,
                     command->name);
}

static ExitStatus parse_count(const FlagSyntax *flag, const char *text, int lowest,
                              int64_t *count) {
    errno = 0;
    *count = strtoll(text, NULL, 10);
    if (text[strspn(text, "0123456789")] != '\0' || errno || *count < lowest)
        return say_error(STATUS_USAGE, "%s takes a whole number from %d to 2^63 - 1, not '%s'",
                         flag->name, lowest, text);
    return STATUS_OK;
}

static ExitStatus parse_ranks(const FlagSyntax *flag, const char *text, int64_t *count) {
    *count = strtoll(text, NULL, 10);
    if (text[strspn(text, "0123456789")] != '\0' || *count < 1 || *count > INT_MAX)
        return say_error(STATUS_USAGE, "%s takes a whole number from 1 to 2^31 - 1, not '%s'",
                         flag->name, text);
    return STATUS_OK;
}

static ExitStatus parse_seconds(const FlagSyntax *flag, const char *text, double *seconds) {
    char *end;
    *seconds = strtod(text, &end);
    if (*end || !(*seconds > 0) || isinf(*seconds))
        return say_error(STATUS_USAGE,
                         "%s takes a number of seconds above 0, such as 60 or 0.5, not '%s'",
                         flag->name, text);
    return STATUS_OK;
}

static ExitStatus parse_pair(Arena *arena, const FlagSyntax *flag, const char *text,
                             NamedValue *pair) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || equals[1] == '\0')
        return say_error(STATUS_USAGE, "%s takes %s, not '%s'", flag->name, flag->value, text);
    *pair = (NamedValue){arena_string(arena, text, (size_t)(equals - text)), equals + 1};
    return STATUS_OK;
}

static ExitStatus add_pair(Arena *arena, const FlagSyntax *flag, const char *text,
                           NamedValues *pairs) {
    LIST_APPEND(arena, *pairs, (NamedValue){"", text});
    if (flag->kind == FLAG_RANGE && !strchr(text, '='))
        return STATUS_OK;
    return parse_pair(arena, flag, text, &pairs->items[pairs->count - 1]);
}

static ExitStatus apply_flag(Arguments *arguments, const FlagSyntax *flag, const char *value) {
    Arena *arena = arguments->arena;
    switch (flag->kind) {
    case FLAG_OPTION:
        LIST_APPEND(arena, arguments->options, (NamedValue){flag->option, value});
        break;
    case FLAG_SET:
        return add_pair(arena, flag, value, &arguments->sets);
    case FLAG_LOAD:
        return add_pair(arena, flag, value, &arguments->loads);
    case FLAG_SAVE:
        return add_pair(arena, flag, value, &arguments->saves);
    case FLAG_STEPS:
        return parse_count(flag, value, 0, &arguments->steps);
    case FLAG_EVERY:
        return parse_count(flag, value, 1, &arguments->every);
    case FLAG_RANKS:
        return parse_ranks(flag, value, &arguments->ranks);
    case FLAG_LOG:
        arguments->log = value;
        break;
    case FLAG_BUDGET:
        return parse_seconds(flag, value, &arguments->budget);
    case FLAG_SWEEP:
        return add_pair(arena, flag, value, &arguments->sweeps);
    case FLAG_HEAT_MAP:
        arguments->heat_map = value;
        break;
    case FLAG_RECORDS:
        arguments->records = true;
        break;
    case FLAG_JSON:
        arguments->json = true;
        break;
    case FLAG_QUIET:
        arguments->quiet = true;
        break;
    case FLAG_RANGE:
        return add_pair(arena, flag, value, &arguments->ranges);
    case FLAG_SLICE:
        return parse_pair(arena, flag, value, &arguments->slice);
    case FLAG_CHECKPOINT:
        arguments->checkpoint = value;
        break;
    case FLAG_RESUME:
        arguments->resume = value;
        break;
    case FLAG_ALLOW_NONFINITE:
        arguments->allows_nonfinite = true;
        break;
    }
    return STATUS_OK;
}

// Splits `--flag=value` and `-Ivalue`. The value is NULL if the word has none.
static NamedValue split_flag(Arena *arena, const char *word) {
    size_t length = strncmp(word, "-I", 2) == 0 ? 2 : strcspn(word, "=");
    const char *rest = word + length;
    return (NamedValue){arena_string(arena, word, length), *rest ? rest + (*rest == '=') : NULL};
}

// Takes the flag at *next, and the word after it if that is its value.
static ExitStatus parse_flag(Arguments *arguments, const CommandSyntax *command,
                             char *const **next) {
    NamedValue given = split_flag(arguments->arena, *(*next)++);
    const FlagSyntax *flag = find_flag(command, given.name);
    if (!flag)
        return refuse_unknown_flag(command, given.name);
    if (!(flag->group & command->groups))
        return say_error(STATUS_USAGE, "%s does not go with '%s'; see `stenjit %s --help`",
                         flag->name, command->name, command->name);
    if (!flag->value && given.value)
        return say_error(STATUS_USAGE, "%s takes no value", flag->name);
    if (!flag->value)
        return apply_flag(arguments, flag, "1");
    if (!given.value && **next && strncmp(**next, "--", 2) != 0)
        given.value = *(*next)++;
    if (!given.value || !*given.value)
        return say_error(STATUS_USAGE, "%s needs a value: %s", flag->name, flag->value);
    return apply_flag(arguments, flag, given.value);
}

static ExitStatus take_operand(Arguments *arguments, const CommandSyntax *command,
                               const char *word) {
    bool is_file = arguments->operand && (command->groups & GROUP_CACHE);
    const char **place = is_file ? &arguments->file : &arguments->operand;
    if (!command->operand || *place)
        return say_error(STATUS_USAGE, "unexpected argument '%s'; see `stenjit %s --help`", word,
                         command->name);
    *place = word;
    return STATUS_OK;
}

ExitStatus arguments_parse(Arguments *arguments, Arena *arena, const CommandSyntax *command,
                           char *const *words) {
    *arguments = (Arguments){.arena = arena, .steps = STEPS_NOT_GIVEN};
    bool flags_ended = false;
    ExitStatus status = STATUS_OK;
    while (!status && *words) {
        if (flags_ended || (*words)[0] != '-') {
            status = take_operand(arguments, command, *words++);
        } else if (strcmp(*words, "--") == 0) {
            flags_ended = true;
            words++;
        } else {
            status = parse_flag(arguments, command, &words);
        }
    }
    if (!status && command->operand && !arguments->operand)
        return say_error(STATUS_USAGE, "'%s' needs an argument: stenjit %s %s%s", command->name,
                         command->name, command->operand,
                         command->groups & GROUP_CACHE ? "; see `stenjit cache --help`" : "");
    return status;
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, strlen(text) + 1);
}

static uint64_t hash_pairs(uint64_t hash, const NamedValues *pairs, bool with_values) {
    for (int i = 0; i < pairs->count; i++)
        hash = hash_text(hash_text(hash, pairs->items[i].name),
                         with_values ? pairs->items[i].value : "");
    return hash_mix(hash, (uint64_t)pairs->count);
}

uint64_t arguments_outline(const Arguments *arguments) {
    int64_t numbers[] = {arguments->steps,
                         arguments->every,
                         arguments->ranks,
                         arguments->json,
                         arguments->allows_nonfinite,
                         arguments->resume != NULL};
    uint64_t hash = hash_bytes(0, numbers, sizeof numbers);
    hash = hash_bytes(hash, &arguments->budget, sizeof arguments->budget);
    hash = hash_text(hash, arguments->checkpoint ? arguments->checkpoint : "");
    hash = hash_pairs(hash, &arguments->options, false);
    hash = hash_pairs(hash, &arguments->loads, false);
    hash = hash_pairs(hash, &arguments->sets, true);
    hash = hash_pairs(hash, &arguments->saves, true);
    return hash_pairs(hash, &arguments->sweeps, true);
}
