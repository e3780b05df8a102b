// Tables: what is written, that it loads back, what other programs write, and what is refused.
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "command_support.h"
#include "dice.h"
#include "formats/text_lines.h"
#include "table_support.h"

static bool load_text(TableField *field, const char *text) {
    return table_field_load_bytes(field, text, strlen(text));
}

static void expect_refusal(TableField *field, const char *text, const char *cause) {
    ck_assert_msg(!load_text(field, text), "this was loaded:\n%.300s", text);
    ck_assert_msg(strstr(field->error.message, cause), "no \"%s\" in: %s", cause,
                  field->error.message);
}

static void expect_written(TableField *field, const double *values, const char *text) {
    memcpy(field->values, values, (size_t)field->value_count * sizeof *values);
    table_field_save(field, "saved.csv");
    expect_file("saved.csv", text);
    table_field_destroy(field);
}

START_TEST(each_type_is_written_with_its_own_digits) {
    expect_written(TABLE_FIELD("T", SJ_F64, 0, 2, 3),
                   (double[]){0.1, 0.1 + 0.2, -0.0, NAN, -INFINITY, 1e300},
                   "x,y,T\n0.25,0.25,0.1\n0.25,0.75,0.30000000000000004\n0.25,1.25,-0\n"
                   "0.75,0.25,nan\n0.75,0.75,-inf\n0.75,1.25,1e+300\n");
    expect_written(TABLE_FIELD("u", SJ_F32, 2, 2), (double[]){0.1f, FLT_MAX, 1 / 3.f, 0x1p-149},
                   "x,u[0],u[1]\n0.25,0.1,0.33333334\n0.75,3.4028235e+38,1e-45\n");
    expect_written(TABLE_FIELD("n", SJ_I32, 0, 2), (double[]){INT32_MIN, 1000000000},
                   "x,n\n0.25,-2147483648\n0.75,1000000000\n");
    expect_written(TABLE_FIELD("ψ", SJ_C128, 2, 1), (double[]){1, 2, 3, 4},
                   "x,ψ[0]_re,ψ[0]_im,ψ[1]_re,ψ[1]_im\n0.25,1,2,3,4\n");
}
END_TEST

static double random_value(Dice *dice, Storage storage) {
    static const double SPECIAL[] = {0, -0.0, NAN, INFINITY, -INFINITY, 0x1p-1074, 0x1p-149, 1.234};
    if (storage == STORAGE_U8)
        return dice_between(dice, 0, UINT8_MAX);
    uint64_t bits = 0;
    for (int i = 0; i < 4; i++)
        bits = bits << 16 | (uint64_t)dice_between(dice, 0, UINT16_MAX);
    if (storage == STORAGE_I32)
        return (int32_t)bits;
    union {
        uint64_t bits;
        double f64;
        float f32;
    } any = {bits};
    double value = storage == STORAGE_F32 ? any.f32 : any.f64;
    value = dice_chance(dice, 20) ? DICE_PICK(dice, SPECIAL) : value;
    return storage == STORAGE_F32 ? (float)value : value;
}

static void randomise(TableField *field, Dice *dice) {
    static const double ORIGINS[] = {0, -1, 1 / 3.0, 1e6};
    static const double SPACINGS[] = {1, 0.1, 1e-7, -0.7, 6.283185307179586};
    for (int i = 0; i < field->geometry.axis_count; i++) {
        GeometryAxis *axis = &field->geometry.axes[i];
        axis->origin = DICE_PICK(dice, ORIGINS);
        axis->spacing = DICE_PICK(dice, SPACINGS);
        if (dice_chance(dice, 25))
            axis->negative_from = (axis->points + 1) / 2;
    }
    for (int64_t i = 0; i < field->value_count; i++)
        field->values[i] = random_value(dice, element_storage(field->array.type));
}

static void expect_round_trip(Dice *dice, sj_type type, int components, const int64_t *points) {
    static const char *const NAMES[] = {"u", "T", "X", "index", "nan", "time", "v_im", "θ1"};
    TableField *saved = table_field_create(DICE_PICK(dice, NAMES), type, components, points);
    TableField *loaded = table_field_create(DICE_PICK(dice, NAMES), type, components, points);
    char what[64];
    snprintf(what, sizeof what, "the dice at %llu", (unsigned long long)dice->state);
    randomise(saved, dice);
    memcpy(loaded->geometry.axes, saved->geometry.axes, sizeof saved->geometry.axes);
    table_field_save(saved, "saved.csv");
    table_field_load(loaded, "saved.csv");
    expect_values(loaded, saved->values, what);
    ck_assert_str_eq(loaded->warning.message, "");
    table_field_destroy(loaded);
    table_field_destroy(saved);
}

START_TEST(whatever_is_saved_loads_back_exactly) {
    static const sj_type TYPES[] = {SJ_F64, SJ_F32, SJ_I32, SJ_U8, SJ_C128, SJ_C64};
    Dice dice = {1};
    for (int round = 0; round < 600; round++) {
        int64_t points[4] = {0};
        for (int axis = dice_between(&dice, 0, 2); axis >= 0; axis--)
            points[axis] = dice_between(&dice, 1, 5);
        int components = dice_between(&dice, 0, MOST_COMPONENTS);
        expect_round_trip(&dice, DICE_PICK(&dice, TYPES), components, points);
    }
}
END_TEST

START_TEST(an_array_of_several_boxes_loads_back) {
    Dice dice = {2};
    expect_round_trip(&dice, SJ_U8, 4, (const int64_t[]){2, 17000, 0});
    expect_round_trip(&dice, SJ_C64, 3, (const int64_t[]){2, 150, 151, 0});
}
END_TEST

static const double SIX[] = {1, -2.5, 3, 4e-3, 50, 6.25};

// Each of these holds SIX, for a field of 2 by 3.
static const char *const SPELLINGS[] = {
    "1,-2.5,3,\n0.004,50,6.25,\n",
    "\xef\xbb\xbf"
    "1,-2.5,3\r\n0.004,50,6.25\r\n",
    "1, -2.5, 3\r.004,\t+50., 6.25\r",
    "   1.0D+00  -2.5d0\t3\n   4.0E-03   5e1   6.25  \n",
    "1\t-2,5\t3\t\n0,004\t50\t6,25\t\n",
    "1;\xe2\x88\x92"
    "2,5;3\n\n;;\n0,004;50;6,250\n;;\n",
    "1 -2,5 3\n0,004 50 6,25\n",
    "\"1\",\"-2,5\",\"3\"\n\"0,004\",\"50\",\"6,25\"\n",
    "sep=|\n1|-2.5|3\n0.004|50|6.25\n",
    "% by x and y\n# x, y\n1,-2.5,3\n # 7,8,9\n0.004,50,6.25\n# the end",
    "Temp\xe9rature, run 5\n2024 results,,\n\n\"a, b\",α1,β2\n1,-2.5,3\n0.004,50,6.25\n",
    "Heat over x and y\n1 -2.5 3\n0.004 50 6.25\n",
    ",,,\n,a,b,c\n,1,-2.5,3\n,0.004,50,6.25\n",
    "Run 5\n,Y,X,other\n5,1.25,0.75,6.25\n0,0.25,0.25,1\n3,0.25,0.75,0.004\n"
    "1,0.75,0.25,-2.5\n2,1.25,0.25,3\n4,0.75,0.75,50\n",
    "# x y T\n0.25,0.25,1\n0.25,0.75,-2.5\n0.25,1.25,3\n0.75,0.25,4e-3\n0.75,0.75,50\n"
    "0.75,1.25,6.25\n",
    "T;x;y;S\nK;m;m;K\n1;0,3;0,3;9\n-2,5;0,3;0,8;9\n3;0,3;1,3;9\n0,004;0,8;0,3;9\n"
    "50;0,8;0,8;9\n6,25;0,8;1,3;9\n",
    "site,x,y,T,note\nÅs,.25,.25,1,\"dry, 5%\"\nB2,.25,.75,-2.5,\n,.25,1.25,3,a;b\n"
    "D,.75,.25,.004,\"1,5\"\nE,.75,.75,50,n/a\nF,.75,1.25,6.25,1e999\n",
};

START_TEST(a_table_is_read_however_it_is_spelled) {
    TableField *field = TABLE_FIELD("T", SJ_F64, 0, 2, 3);
    for (int i = 0; i < COUNT_OF(SPELLINGS); i++) {
        load_text(field, SPELLINGS[i]);
        expect_values(field, SIX, SPELLINGS[i]);
        ck_assert_str_eq(field->warning.message, "");
    }
    load_text(field, "1,-2.5,3\n0.004,50,6.25");
    expect_values(field, SIX, "no last line end");
    EXPECT_CONTAINS(field->warning.message, "line 2 has no line end");
    table_field_destroy(field);
}
END_TEST

START_TEST(one_axis_takes_a_row_or_a_column) {
    static const char *const TEXTS[] = {"1,-2.5,3\n", "T\n1\n-2.5\n3\n", "sep=;\n1,0\n-2,5\n3\n"};
    TableField *field = TABLE_FIELD("T", SJ_F64, 0, 3);
    for (int i = 0; i < COUNT_OF(TEXTS); i++) {
        load_text(field, TEXTS[i]);
        expect_values(field, SIX, TEXTS[i]);
    }
    expect_refusal(field, "0,5\n1,7\n2,3\n", "names each axis, such as x; if its commas mark");
    expect_refusal(field, "1,5\n2\n3\n", "if the commas mark decimals, add a first line `sep=;`");
    expect_refusal(field, "1O\n1\n2\n3\n", "line 1: '1O' is not a plain number");
    expect_refusal(field, "l\n2\n3\n", "line 1 ('l') was taken for a title");
    expect_refusal(field, "x\n0.25\n0.75\n1.25\n", "line 1 ('x') has 0 columns of values");
    expect_refusal(field, "x,T\n0.25,\n0.75,\n1.25,\n", "line 2: cell 2 is empty");
    table_field_destroy(field);
}
END_TEST

#define FIVE_POINTS "x,y,T\n.25,.25,1\n.25,.75,2\n.25,1.25,3\n.75,.25,4\n.75,.75,5\n"

// For a field of 2 by 3.
static const struct {
    const char *text, *cause;
} FAULTS[] = {
    {"", "it has no row of numbers"},
    {"1,2\n3,4\n5,6\n", "hold 3 by 2 numbers, but 'T' has the shape (2, 3) and takes 2 by 3; its "
                        "transpose would fit"},
    {"1,2,3\n", "it may be cut short"},
    {"1,2,3\n4,5", "line 2 ('4,5') has 2 cells, but line 1 has 3; the file seems to be cut short"},
    {"1,2,3\n4,5,6e", "The file may be cut short"},
    {"1.00e+00 2.00e+00 3.00e+00\n4.00e+00 5.00e+00 6.00e+0", "line 2: '6.00e+0' ends the file"},
    {"1,2,3\r\n4,1,500,6\r\n", "line 2 ('4,1,500,6') has 4 cells"},
    {"1,2,3\n4,,6\n", "line 2: cell 2 is empty"},
    {"1\t\t2\t3\n4\t\t5\t6\n", "line 1: cell 2 is empty"},
    {"1,2,3\nTotal\n4,5,6\n", "line 2: 'Total' is not a number"},
    {"1,2,3\n#N/A,0,0\n4,5,6\n", "line 2: '#N/A' is not a number"},
    {"1,2x,3\n1,2,3\n4,5,6\n", "line 1: '2x' is not a plain number"},
    {"0,1,2\n1,2,3\n4,5,6\n", "if line 1 is a header of numbers"},
    {",0,1,2\n0,1,2,3\n1,4,5,6\n", "header=False, index=False"},
    {",a,b\n0,2,3\n1,5,6\n", "line 1 (',a,b') heads an index column"},
    {"1;2;3\n4;1,234;6\n", "line 2: '1,234' is ambiguous"},
    {"1;2;3\n4;1.234;6\n", "line 2: '1.234' is ambiguous"},
    {"0.5,2,3\n4,\"1,234\",6\n", "line 2: '1,234' and '0.5' on line 1 mix points and commas"},
    {"1;2;3\n4;1.234,5;6\n", "line 2: '1.234,5' is not one plain number"},
    {"1;2;3\n4;1 234;6\n", "line 2: '1 234' is not one plain number"},
    {"Run 5\n1%,2%,3%\n4%,5%,6%\n", "line 2: '1%' is a percentage"},
    {"1,2,3\n4,5 K,6\n", "line 2: '5 K' is not a plain number"},
    {"1,2,3\n4,(5),6\n", "line 2: '(5)'"},
    {"1,2,3\n4,0x10,6\n", "line 2: '0x10'"},
    {"1,2,3\n4,5\xb0,6\n", "line 2: '5?'"},
    {"1,2,3\n4,1e999,6\n", "line 2: '1e999' is out of the range"},
    {"1,2,3\n4,1e-999,6\n", "line 2: '1e-999' is out of the range"},
    {"1,2,3\n4,5+1i,6\n", "line 2: '5+1i' is complex, but 'T' is real"},
    {"\xff\xfe"
     "1",
     "UTF-16"},
    {"PK\3\4", ".xlsx"},
    {"ncols 3\nnrows 2\nNODATA_value -9999\n1 2 3\n4 -9999 6\n", "line 1 starts an ESRI grid"},
    {"x,y,T,note\n.25,.25,1,a\n.25,.75,n/a,b\n", "line 3: 'n/a' is not a number"},
    {"x,y,T,note\n.25,.25,1,500,a\n", "has 5 cells, but line 1 has 4"},
    {"x,a,b\n.25,1,2\n.75,3,4\n", "has no column for the axis y"},
    {"x,y,T\n.25,.25,1\n.25,.75,2\n", "it ends on line 3 with 2 of the 6 points"},
    {"x,y,T,T\n.25,.25,1,2\n", "has 2 columns of values, but 'T' takes 1"},
    {FIVE_POINTS, "the first that is missing is x = 0.75, y = 1.25"},
    {FIVE_POINTS ".25,.75,6\n", "line 7 repeats the point x = 0.25, y = 0.75"},
    {FIVE_POINTS ".75,1,6\n", "line 7: '1' is off the grid of 'T', whose nearest y is 1.25"},
    {FIVE_POINTS ".75,1.27,6\n", "line 7: '1.27' is off the grid"},
    {FIVE_POINTS ".75,1.75,6\n", "line 7: '1.75' is off the grid"},
    {FIVE_POINTS "nan,1.25,6\n", "line 7: 'nan' is off the grid"},
    {FIVE_POINTS "inf,1.25,6\n", "line 7: 'inf' is off the grid"},
};

START_TEST(a_fault_is_refused_with_its_line_and_cause) {
    TableField *field = TABLE_FIELD("T", SJ_F64, 0, 2, 3);
    for (int i = 0; i < COUNT_OF(FAULTS); i++)
        expect_refusal(field, FAULTS[i].text, FAULTS[i].cause);
    ck_assert(!table_field_load_bytes(field, "1\0,\0", 4));
    EXPECT_CONTAINS(field->error.message, "binary or UTF-16");
    table_field_destroy(field);
}
END_TEST

START_TEST(a_value_must_fit_the_type) {
    static const struct {
        sj_type type;
        const char *text;
    } CASES[] = {{SJ_F32, "1e39\n"}, {SJ_C64, "1+1e39j\n"},    {SJ_U8, "256\n"},
                 {SJ_U8, "-1\n"},    {SJ_I32, "2147483648\n"}, {SJ_I32, "x,n\n0.25,nan\n"}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        TableField *field = TABLE_FIELD("n", CASES[i].type, 0, 1);
        expect_refusal(field, CASES[i].text, "is out of the range of 'n'");
        table_field_destroy(field);
    }
}
END_TEST

START_TEST(columns_are_matched_by_name_and_never_crossed) {
    TableField *field = TABLE_FIELD("u", SJ_C128, 2, 1);
    load_text(field, "u[1]_im,u[0]_re,x,u[1]_re,u[0]_im\n4,1,0.25,3,2\n");
    expect_values(field, (double[]){1, 2, 3, 4}, "shuffled");
    load_text(field, "x,a,b\n0.25,1-2i,3\n");
    expect_values(field, (double[]){1, -2, 3, 0}, "a column for each component");
    expect_refusal(field, "x,v[1],v[0]\n0.25,1,2\n", "'v[1]' in the place of u[0]");
    expect_refusal(field, "x,a_im,a_re,b_im,b_re\n0.25,1,2,3,4\n",
                   "'a_im' in the place of u[0]_re");
    expect_refusal(field, "x,v_re,v_im\n0.25,1,2\n", "'v_re' in the place of u[0]");
    expect_refusal(field, "x,a_re,a_im,b_re,b_im\n0.25,1j,2,3,4\n", "holds just one part");
    field->component_names[0] = "NO";
    field->component_names[1] = "O3";
    expect_refusal(field, "x,O3,CO\n0.25,1,2\n", "'O3' in the place of NO");
    expect_refusal(field, "x,O3 (ppb),NO (ppb)\n0.25,1,2\n", "'O3 (ppb)' in the place of NO");
    expect_refusal(field, "x,mean_o3,mean_no\n0.25,1,2\n", "'mean_o3' in the place of NO");
    load_text(field, "x,no (ppb),O3 (no filter)\n0.25,1,2\n");
    expect_values(field, (double[]){1, 0, 2, 0}, "names with units");
    table_field_destroy(field);
}
END_TEST

START_TEST(overlong_lines_and_cells_are_refused) {
    size_t bytes = (size_t)LINE_LIMIT_MIB << 20;
    char *text = memset(calloc(bytes + 1, 1), '1', bytes);
    TableField *field = TABLE_FIELD("T", SJ_F64, 0, 1);
    expect_refusal(field, text, "line 1 reaches the limit of 64 MiB");
    expect_refusal(field, text + bytes - 401, "1...' is too long for a number");
    table_field_destroy(field);
    free(text);
}
END_TEST

START_TEST(no_cut_of_a_saved_table_loads_in_silence) {
    TableField *field = TABLE_FIELD("u", SJ_F64, 2, 2, 2);
    for (int64_t i = 0; i < field->value_count; i++)
        field->values[i] = 1e-20 / (double)(i + 3);
    table_field_save(field, "saved.csv");
    size_t bytes;
    char *text = read_whole_file("saved.csv", &bytes);
    for (size_t cut = 0; cut < bytes; cut++)
        ck_assert(!table_field_load_bytes(field, text, cut) || error_is_set(&field->warning));
    free(text);
    table_field_destroy(field);
}
END_TEST

static void expect_as_numpy_has_it(TableField *field, const char *path, const char *raw_path) {
    double *expected = (double *)read_whole_file(raw_path, NULL);
    table_field_load(field, path);
    expect_values(field, expected, path);
    free(expected);
}

START_TEST(numpy_and_the_tables_understand_each_other) {
    run_numpy("random = np.random.default_rng(1)\n"
              "a = random.normal(size=(2, 3, 4)) * 10.0**random.integers(-300, 300, (2, 3, 4))\n"
              "a.flat[:5] = np.nan, np.inf, -np.inf, -0.0, 5e-324\n"
              "c = np.stack([a, a[::-1]], axis=-1).view(complex)\n"
              "a.tofile('a.raw'); c.tofile('c.raw')\n"
              "np.savetxt('a.txt', a.reshape(-1, 4), header='u\\nat t = 1', footer='end')\n"
              "np.savetxt('c.txt', c.reshape(-1, 4))\n"
              "np.savetxt('c.csv', c.reshape(-1, 4), delimiter=',')\n");
    TableField *real = TABLE_FIELD("u", SJ_F64, 2, 3, 4);
    TableField *pairs = TABLE_FIELD("u", SJ_C128, 2, 3, 4);
    expect_as_numpy_has_it(real, "a.txt", "a.raw");
    expect_as_numpy_has_it(pairs, "c.txt", "c.raw");
    expect_as_numpy_has_it(pairs, "c.csv", "c.raw");
    pairs->geometry.axes[1].spacing = 1 / 3.0;
    table_field_save(pairs, "saved.csv");
    run_numpy("table = np.loadtxt('saved.csv', delimiter=',', skiprows=1)\n"
              "c = np.fromfile('c.raw').reshape(2, 12, 2).transpose(1, 0, 2)\n"
              "assert table[:, 2:].tobytes() == c.tobytes()\n"
              "named = np.genfromtxt('saved.csv', delimiter=',', names=True)\n"
              "assert named.dtype.names == ('x', 'y', 'u0_re', 'u0_im', 'u1_re', 'u1_im')\n"
              "assert (named['y'] == np.tile(0.25 + np.arange(4) * (1 / 3), 3)).all()\n"
              "table = np.column_stack([np.arange(12), table])\n"
              "np.savetxt('shuffled.csv', np.random.default_rng(1).permutation(table),\n"
              "           ['%d', '%.2f', '%.2f'] + 4 * ['%.17g'], ',', comments='',\n"
              "           header=',' + ','.join(named.dtype.names))\n");
    expect_as_numpy_has_it(pairs, "shuffled.csv", "c.raw");
    table_field_destroy(pairs);
    table_field_destroy(real);
}
END_TEST

START_TEST(the_command_loads_back_each_kind_of_field) {
    write_table_spec();
    EXPECT_STATUS(0, "run", TABLE_SPEC, "--backend", "reference", EACH_FIELD("--save", "α.csv"));
    EXPECT_STATUS(0, "run", TABLE_SPEC, "--backend", "reference", EACH_FIELD("--save", "1.npy"));
    EXPECT_STATUS(0, "run", TABLE_SPEC, "--backend", "reference", "--set", "seed=2",
                  EACH_FIELD("--load", "α.csv"), EACH_FIELD("--save", "2.npy"));
    run_numpy("for name in 'θ', 'flux', 'c', 'mask', 'wave', 'S':\n"
              "    assert np.load(name + '1.npy').tobytes() == np.load(name + '2.npy').tobytes()\n"
              "read = lambda name: np.genfromtxt(name + 'α.csv', delimiter=',', names=True,\n"
              "                                  encoding='utf-8')\n"
              "assert read('c').dtype.names == ('x', 'y', 'NO', 'O3')\n"
              "assert (read('θ')['θ'] == np.load('θ1.npy').ravel()).all()\n"
              "assert np.allclose(read('flux')['y'][:4], np.arange(4) / 4)\n"
              "assert np.allclose(read('S')['kx'][::3], 2 * np.pi * np.fft.fftfreq(6, 1 / 6))\n");
    EXPECT_ERROR(1, "cannot load 'fluxα.csv': line 2: '0' is off the grid", "run", TABLE_SPEC,
                 "--backend", "reference", "--load", "θ=fluxα.csv");
}
END_TEST

Suite *tables_suite(void) {
    TCase *tests = command_case_create("tables");
    tcase_add_test(tests, each_type_is_written_with_its_own_digits);
    tcase_add_test(tests, whatever_is_saved_loads_back_exactly);
    tcase_add_test(tests, an_array_of_several_boxes_loads_back);
    tcase_add_test(tests, a_table_is_read_however_it_is_spelled);
    tcase_add_test(tests, one_axis_takes_a_row_or_a_column);
    tcase_add_test(tests, a_fault_is_refused_with_its_line_and_cause);
    tcase_add_test(tests, a_value_must_fit_the_type);
    tcase_add_test(tests, columns_are_matched_by_name_and_never_crossed);
    tcase_add_test(tests, overlong_lines_and_cells_are_refused);
    tcase_add_test(tests, no_cut_of_a_saved_table_loads_in_silence);
    tcase_add_test(tests, numpy_and_the_tables_understand_each_other);
    tcase_add_test(tests, the_command_loads_back_each_kind_of_field);
    Suite *suite = suite_create("tables");
    suite_add_tcase(suite, tests);
    return suite;
}
