#include "emit/stiff.h"

#include "base/numbers.h"
#include "plan/gpu_form.h"

extern const char TEMPLATE_STIFF_LANES[];
extern const char TEMPLATE_STIFF_MATRIX[];
extern const char TEMPLATE_STIFF_STEP[];
extern const char TEMPLATE_STIFF_WORKER[];

enum { LONGEST_FUNCTION = 24000, SCALAR_PIECES_AT_ONCE = 64, NUMBERS_IN_LINE = 16 };

void stiff_print_integers(Text *text, const char *name, const int *values, int count) {
    text_format(text, "TABLE int %s[] = {", name);
    for (int i = 0; i < count; i++)
        text_format(text, "%s%d,", i % NUMBERS_IN_LINE ? " " : "\n    ", values[i]);
    text_append(text, count ? "};\n" : "0};\n");
}

static void end_piece(StiffWriter *writer) {
    text_format(writer->text, "PART void %s%d(WORK, const Cells *cells%s) {\n%s}\n\n", writer->name,
                writer->pieces++, writer->extra_parameters, text_string(&writer->body));
    writer->body = (Text){.arena = writer->arena};
}

void stiff_allow_cut(StiffWriter *writer) {
    if (writer->body.length >= LONGEST_FUNCTION)
        end_piece(writer);
}

void stiff_begin_function(StiffWriter *writer, const char *name, bool is_for_one_lane) {
    writer->name = name;
    writer->extra_parameters = is_for_one_lane ? ", int lane" : "";
    writer->extra_arguments = is_for_one_lane ? ", lane" : "";
    writer->pieces = 0;
}

void stiff_end_function(StiffWriter *writer) {
    if (writer->body.length)
        end_piece(writer);
    text_format(writer->text, "HELPER void %s(WORK, const Cells *cells%s) {\n", writer->name,
                writer->extra_parameters);
    for (int i = 0; i < writer->pieces; i++)
        text_format(writer->text, "    %s%d(work, cells%s);\n", writer->name, i,
                    writer->extra_arguments);
    text_append(writer->text, "}\n\n");
}

// Returns the first piece of the next level.
static int print_level(StiffWriter *writer, StiffPartKind part, int first) {
    const StiffPieces *pieces = &writer->form->parts[part];
    StiffPieces kinds[2] = {0};
    int next = first;
    for (; next < pieces->count && pieces->items[next]->level == pieces->items[first]->level;
         next++)
        LIST_APPEND(writer->arena, kinds[pieces->items[next]->is_scalar], pieces->items[next]);
    for (int i = 0; i < kinds[true].count; i += SCALAR_PIECES_AT_ONCE) {
        int count = (int)smaller(kinds[true].count - i, SCALAR_PIECES_AT_ONCE);
        print_scalar_pieces(writer, part, kinds[true].items + i, count);
        stiff_allow_cut(writer);
    }
    print_vector_pieces(writer, part, kinds[false].items, kinds[false].count);
    return next;
}

static void print_part(StiffWriter *writer, StiffPartKind part, const char *name) {
    stiff_begin_function(writer, name, false);
    for (int first = 0; first < writer->form->parts[part].count;)
        first = print_level(writer, part, first);
    stiff_end_function(writer);
}

static void print_sizes(const Kernel *kernel, Text *text) {
    const StiffForm *form = kernel->stiff;
    const StiffMatrix *matrix = &form->matrix;
    text_format(text, "#define CELLS %.0fLL\n#define UNKNOWNS %d\n#define PLACES %d\n",
                box_points(&kernel->box), matrix->count, form->place_count);
#define PRINT_VECTOR(name)                                                                         \
    text_format(text, "#define " #name " %d\n", stiff_vector_start(form, name));
    STIFF_VECTORS(PRINT_VECTOR)
    text_format(text, "#define MATRIX %d\n#define MATRIX_SIZE %d\n", stiff_matrix_start(form),
                stiff_matrix_size(matrix));
    text_format(text, "#define HEADER_WORDS %d\n#define REPORT_WORDS %d\n#define WORKER_WORDS %d\n",
                STIFF_HEADER_WORDS, stiff_report_words(form), form->worker_words);
    text_format(text, "#define GROUP %d\n#define IS_PRIVATE %d\n#define IS_SMALL %d\n", form->group,
                form->is_private, form->is_unrolled && matrix->is_unrolled);
    if (kernel->gpu)
        text_format(text, "#define GPU_THREADS %d\n#define ROW_RESULTS %d\n#define ROW_ARRAYS %d\n",
                    kernel->gpu->threads, kernel->gpu->row.results, kernel->gpu->row.arrays);
}

static const char *number_text(Arena *arena, double number) {
    return literal(arena, TYPE_F64, (Value){.real = number});
}

static void print_weights(Arena *arena, const double *weights, Text *text) {
    for (int i = 0; i < STIFF_STAGES - 1; i++)
        text_format(text, "%s%s", i ? ", " : "{", number_text(arena, weights[i]));
    text_append(text, "}");
}

static void print_method(Arena *arena, Text *text) {
#define NAME_IN_LIST(name) "    " #name ",\n"
    text_append(text, "enum {\n" STIFF_PHASES(NAME_IN_LIST) "};\n");
    text_append(text, "enum {\n" STIFF_REPORT(NAME_IN_LIST) "};\n");
    text_append(text, "enum {\n" STIFF_FAILURES(NAME_IN_LIST) "};\n");
#define DEFINITION(name, value) "#define " #name " " #value "\n"
    text_append(text, STIFF_CONTROLS(DEFINITION));
    text_format(text, "#define STAGES %d\n#define GAMMA %s\n", STIFF_STAGES,
                number_text(arena, STIFF_GAMMA));
    text_append(text, "TABLE struct { f64 time, drift, reach[STAGES - 1], carry[STAGES - 1]; } "
                      "METHOD[] = {\n");
    for (int i = 0; i < STIFF_STAGES; i++) {
        text_format(text, "    {%s, %s, ", number_text(arena, STIFF_METHOD[i].time),
                    number_text(arena, STIFF_METHOD[i].drift));
        print_weights(arena, STIFF_METHOD[i].reach, text);
        text_append(text, ", ");
        print_weights(arena, STIFF_METHOD[i].carry, text);
        text_append(text, "},\n");
    }
    text_append(text, "};\n");
}

const char *stiff_kernel_text(const Unit *unit, const Kernel *kernel) {
    Text text = {.arena = unit->arena};
    StiffWriter writer = {unit,        kernel, kernel->stiff,
                          unit->arena, &text,  .body = {.arena = unit->arena}};
    text_format(&text, "#define STIFF_KERNEL " UNNAMED "\n#define HAS_FMA %d\n",
                unit->target->has_fma);
    print_sizes(kernel, &text);
    print_method(unit->arena, &text);
    append_template(&text, TEMPLATE_STIFF_LANES);
    print_cell_functions(&writer);
    print_part(&writer, PART_PREPARE, "prepare");
    print_part(&writer, PART_SLOPES, "add_slopes");
    print_part(&writer, PART_JACOBIAN, "add_jacobian");
    print_stiff_matrix(&kernel->stiff->matrix, &text);
    if (!kernel->stiff->matrix.is_unrolled)
        append_template(&text, TEMPLATE_STIFF_MATRIX);
    append_template(&text, TEMPLATE_STIFF_STEP);
    append_template(&text, TEMPLATE_STIFF_WORKER);
    return text_string(&text);
}
