// The grammar of a spec's top level.
#include "base/numbers.h"
#include "base/suggest.h"
#include "lang/parser.h"

static Declaration *declare(Parser *parser, Spec *spec, DeclarationKind kind, Name name) {
    Declaration *declaration = ARENA_NEW(parser->arena, Declaration);
    declaration->kind = kind;
    declaration->name = name;
    LIST_APPEND(parser->arena, *spec, declaration);
    return declaration;
}

// The keyword that has just been accepted.
static Name keyword(const Parser *parser) {
    return (Name){parser->token[-1].text, &parser->token[-1].location};
}

// real = "real" ("f32" | "f64")
static void parse_real(Parser *parser, Spec *spec) {
    if (!parser_sees(parser, "f32") && !parser_sees(parser, "f64"))
        parser_refuse(parser, "f32 or f64");
    declare(parser, spec, DECLARE_REAL, parse_name(parser));
}

// values = name "=" expression {"," name "=" expression}
static void parse_values(Parser *parser, Spec *spec, DeclarationKind kind) {
    do {
        Declaration *declaration = declare(parser, spec, kind, parse_name(parser));
        parser_expect(parser, "=");
        declaration->value = parse_expression(parser);
    } while (parser_accept(parser, ","));
}

static void parse_const(Parser *parser, Spec *spec) {
    parse_values(parser, spec, DECLARE_CONST);
}

static void parse_scalar(Parser *parser, Spec *spec) {
    parse_values(parser, spec, DECLARE_SCALAR);
}

static void parse_output(Parser *parser, Spec *spec) {
    parse_values(parser, spec, DECLARE_OUTPUT);
}

// axis = "axis" name "=" expression ("cells" | "nodes") ["from" expression "to" expression]
//        ["periodic"]
static void parse_axis(Parser *parser, Spec *spec) {
    AxisSyntax *axis = &declare(parser, spec, DECLARE_AXIS, parse_name(parser))->axis;
    parser_expect(parser, "=");
    axis->size = parse_expression(parser);
    axis->has_cells = parser_accept(parser, "cells");
    if (!axis->has_cells && !parser_accept(parser, "nodes"))
        parser_refuse(parser, "'cells' or 'nodes'");
    if (parser_accept(parser, "from")) {
        axis->start = parse_expression(parser);
        parser_expect(parser, "to");
        axis->end = parse_expression(parser);
    }
    axis->is_periodic = parser_accept(parser, "periodic");
}

// components = "[" (expression | name "," names) "]"
static void parse_components(Parser *parser, FieldSyntax *field) {
    if (parser->token->kind == TOKEN_NAME && token_is(parser->token + 1, ","))
        field->components = parse_names(parser);
    else
        field->count = parse_expression(parser);
    parser_expect(parser, "]");
}

// field = ("field" | "spectrum") name [components] {"," name [components]}
//         ["over" names] ["staggered" names] [":" name]
static void parse_field(Parser *parser, Spec *spec) {
    int first = spec->count;
    bool is_spectrum = token_is(parser->token - 1, "spectrum");
    do {
        FieldSyntax *field = &declare(parser, spec, DECLARE_FIELD, parse_name(parser))->field;
        field->is_spectrum = is_spectrum;
        if (parser_accept(parser, "["))
            parse_components(parser, field);
    } while (parser_accept(parser, ","));
    FieldSyntax shared = {0};
    if (parser_accept(parser, "over"))
        shared.over = parse_names(parser);
    if (parser_accept(parser, "staggered"))
        shared.staggered = parse_names(parser);
    if (parser_accept(parser, ":"))
        shared.type = parse_name(parser);
    for (int i = first; i < spec->count; i++) {
        FieldSyntax *field = &spec->items[i]->field;
        field->over = shared.over;
        field->staggered = shared.staggered;
        field->type = shared.type;
    }
}

// rule = ("value" | "gradient" | "fill") expression | "robin" expression "," expression | "clamp"
static void parse_rule(Parser *parser, RuleSyntax *syntax) {
    static const struct {
        const char *word;
        Rule rule;
        int values;
    } RULES[] = {{"value", RULE_VALUE, 1},
                 {"gradient", RULE_GRADIENT, 1},
                 {"robin", RULE_ROBIN, 2},
                 {"fill", RULE_FILL, 1},
                 {"clamp", RULE_CLAMP, 0}};
    if (parser_sees(parser, "periodic"))
        fail_at(parser->arena, &parser->token->location,
                "periodic is not a rule of a field; put it at the end of the axis's declaration");
    for (int i = 0; i < COUNT_OF(RULES); i++) {
        if (!parser_accept(parser, RULES[i].word))
            continue;
        syntax->rule = RULES[i].rule;
        for (int j = 0; j < RULES[i].values; j++) {
            if (j > 0)
                parser_expect(parser, ",");
            syntax->values[j] = parse_expression(parser);
        }
        return;
    }
    parser_refuse(parser, "a rule: value, gradient, robin, fill or clamp");
}

// side = name ["." ("lo" | "hi")] ":" rule
static RuleSyntax parse_side(Parser *parser) {
    RuleSyntax syntax = {.axis = parse_name(parser), .sides = {true, true}};
    if (parser_accept(parser, ".")) {
        syntax.sides[SIDE_LOW] = parser_sees(parser, "lo");
        syntax.sides[SIDE_HIGH] = parser_sees(parser, "hi");
        if (!parser_accept(parser, "lo") && !parser_accept(parser, "hi"))
            parser_refuse(parser, "lo or hi");
    }
    parser_expect(parser, ":");
    parse_rule(parser, &syntax);
    return syntax;
}

// boundary = "boundary" destination {"," destination} (":" rule | "{" {side | ";"} "}")
static void parse_boundary(Parser *parser, Spec *spec) {
    Declaration *boundary = declare(parser, spec, DECLARE_BOUNDARY, keyword(parser));
    do
        LIST_APPEND(parser->arena, boundary->bounded, parse_destination(parser));
    while (parser_accept(parser, ","));
    if (parser_accept(parser, ":")) {
        RuleSyntax everywhere = {.sides = {true, true}};
        parse_rule(parser, &everywhere);
        LIST_APPEND(parser->arena, boundary->rules, everywhere);
        return;
    }
    if (!parser_accept(parser, "{"))
        parser_refuse(parser, "':' or '{'");
    while (!parser_accept(parser, "}"))
        if (!parser_accept(parser, ";"))
            LIST_APPEND(parser->arena, boundary->rules, parse_side(parser));
}

// def = "def" name ["(" [names] ")"] "=" expression
static void parse_def(Parser *parser, Spec *spec) {
    Declaration *def = declare(parser, spec, DECLARE_DEF, parse_name(parser));
    if (parser_accept(parser, "(") && !parser_accept(parser, ")")) {
        def->parameters = parse_names(parser);
        parser_expect(parser, ")");
    }
    parser_expect(parser, "=");
    def->value = parse_expression(parser);
}

static void parse_routine(Parser *parser, Spec *spec, Name name, RoutineKind kind) {
    Declaration *proc = declare(parser, spec, DECLARE_PROC, name);
    proc->routine = kind;
    proc->body = parse_block(parser);
}

static void parse_init(Parser *parser, Spec *spec) {
    parse_routine(parser, spec, keyword(parser), ROUTINE_INIT);
}

static void parse_step(Parser *parser, Spec *spec) {
    parse_routine(parser, spec, keyword(parser), ROUTINE_STEP);
}

static void parse_proc(Parser *parser, Spec *spec) {
    if (parser_sees(parser, "init") || parser_sees(parser, "step"))
        fail_at(parser->arena, &parser->token->location, "write %s { ... } without proc",
                parser->token->text);
    parse_routine(parser, spec, parse_name(parser), ROUTINE_PROC);
}

// run = "run" [expression "steps"] ["to" expression] ["until" expression]
static void parse_run(Parser *parser, Spec *spec) {
    RunSyntax *run = &declare(parser, spec, DECLARE_RUN, keyword(parser))->run;
    bool ends_by_time = parser_sees(parser, "to") && !token_is(parser->token + 1, "steps");
    if (!ends_by_time && !parser_sees(parser, "until")) {
        run->steps = parse_expression(parser);
        parser_expect(parser, "steps");
    }
    if (parser_accept(parser, "to"))
        run->end_time = parse_expression(parser);
    if (parser_accept(parser, "until"))
        run->until = parse_expression(parser);
}

// include = "include" string
static void parse_include(Parser *parser, Spec *spec) {
    const Token *path = parser->token;
    if (path->kind != TOKEN_STRING)
        parser_refuse(parser, "a file name in quotes");
    parser->token++;
    declare(parser, spec, DECLARE_INCLUDE, (Name){path->text, &path->location});
}

static void parse_declaration(Parser *parser, Spec *spec) {
    static const struct {
        const char *word;
        void (*parse)(Parser *parser, Spec *spec);
    } FORMS[] = {{"real", parse_real},         {"const", parse_const},    {"scalar", parse_scalar},
                 {"axis", parse_axis},         {"field", parse_field},    {"spectrum", parse_field},
                 {"boundary", parse_boundary}, {"def", parse_def},        {"init", parse_init},
                 {"step", parse_step},         {"proc", parse_proc},      {"output", parse_output},
                 {"run", parse_run},           {"include", parse_include}};
    Suggestion suggestion = {.typed = parser->token->text};
    for (int i = 0; i < COUNT_OF(FORMS); i++) {
        if (parser_accept(parser, FORMS[i].word)) {
            FORMS[i].parse(parser, spec);
            return;
        }
    }
    for (int i = 0; i < COUNT_OF(FORMS); i++)
        suggestion_consider(&suggestion, FORMS[i].word);
    suggestion_consider(&suggestion, "periodic");
    suggestion_consider(&suggestion, "staggered");
    if (suggestion.best && suggestion.distance > 0)
        fail_at(parser->arena, &parser->token->location, "expected a declaration, but found '%s'%s",
                parser->token->text, suggestion_text(&suggestion));
    if (parser->token == parser->first)
        fail_at(parser->arena, &parser->token->location,
                "expected a declaration, such as const or axis, but found '%s'; if this line is a "
                "title or a remark, put // before it",
                parser->token->text);
    parser_refuse(parser, "a declaration (const, scalar, axis, field, boundary, def, init, step, "
                          "proc, output, run, real or include)");
}

Spec parse_spec(Arena *arena, const Source *source, const Reporter *reporter) {
    Parser parser = parser_start(arena, source, reporter);
    if (parser.token->kind == TOKEN_END)
        warn_at(reporter, &parser.token->location, "this text is empty, or has only comments");
    Spec spec = {0};
    while (parser.token->kind != TOKEN_END)
        if (!parser_accept(&parser, ";"))
            parse_declaration(&parser, &spec);
    return spec;
}
