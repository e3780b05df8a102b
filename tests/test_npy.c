// Reading and writing .npy files, against those that NumPy writes and reads.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "api_support.h"
#include "base/numbers.h"
#include "formats/npy.h"
#include "numpy.h"

static const ArrayInfo SMALL = {"u", SJ_F64, 3, {2, 3, 4}};
static const ArrayInfo LARGE = {"u", SJ_F64, 2, {401, 499}};

enum { LARGE_COUNT = 401 * 499 };

// What the last load gave, in C order.
static double loaded[LARGE_COUNT];
static int64_t loaded_count;

static int64_t fortran_to_c_order(const ArrayInfo *array, int64_t index) {
    int64_t result = 0;
    for (int i = 0; i < array->rank; i++) {
        result = result * array->shape[i] + index % array->shape[i];
        index /= array->shape[i];
    }
    return result;
}

static bool keep_part(void *context, const double *values, int64_t first, int64_t count,
                      bool fortran_order, Error *error) {
    (void)error;
    ck_assert_int_eq(first, loaded_count);
    ck_assert_int_le(count, ARRAY_PART_ELEMENTS);
    for (int64_t i = 0; i < count; i++)
        loaded[fortran_order ? fortran_to_c_order(context, first + i) : first + i] = values[i];
    loaded_count += count;
    return true;
}

static bool try_load(const char *path, const ArrayInfo *array, Error *error) {
    loaded_count = 0;
    ArraySink sink = {keep_part, (void *)array};
    Share all = share_of_all(array);
    int64_t bytes;
    FILE *file = array_file_open(path, &bytes, error);
    bool is_read = file && npy_read(file, bytes, array, &all, &sink, error);
    if (file)
        fclose(file);
    return is_read;
}

static bool save(const char *path, const ArrayInfo *array, ArraySource source, Error *error) {
    Share all = share_of_all(array);
    return npy_save(path, &(FileArray){array, &all, source}, error);
}

static void load(const char *path, const ArrayInfo *array) {
    Error error = {""};
    ck_assert_msg(try_load(path, array, &error), "%s", error.message);
    ck_assert_int_eq(loaded_count, array_element_count(array));
}

static void expect_counting_up(const char *path, const ArrayInfo *array) {
    load(path, array);
    for (int64_t i = 0; i < loaded_count; i++)
        if (loaded[i] != (double)i)
            ck_abort_msg("%s has %g at %d", path, loaded[i], (int)i);
}

static void expect_refusal(const char *path, const char *cause) {
    Error error = {""};
    ck_assert_msg(!try_load(path, &SMALL, &error), "%s was loaded", path);
    EXPECT_CONTAINS(error.message, cause);
    ck_assert_int_eq(loaded_count, 0);
}

// `path` holds what NumPy makes of the file as f64.
static void expect_as_numpy(const char *path) {
    size_t bytes;
    double *expected = (double *)read_whole_file(path, &bytes);
    ck_assert_uint_eq(bytes, (size_t)loaded_count * sizeof(double));
    for (int64_t i = 0; i < loaded_count; i++)
        if (!have_same_bits(loaded[i], expected[i]))
            ck_abort_msg("%s has %a at %d, not %a", path, expected[i], (int)i, loaded[i]);
    free(expected);
}

START_TEST(loads_every_type_in_every_layout_and_version) {
    run_numpy("import itertools\n"
              "def sample(kind):\n"
              "    a = np.arange(24).astype(kind)\n"
              "    if a.dtype.kind in 'iu':\n"
              "        a[:2] = np.iinfo(kind).min, np.iinfo(kind).max\n"
              "    if a.dtype.kind == 'f':\n"
              "        a /= a.dtype.type(-7)\n"
              "        a[1:4] = np.nan, np.inf, np.finfo(kind).eps\n"
              "    return a.reshape(2, 3, 4)\n"
              "cases = itertools.product('?bBhHiIqQefdg', '<>', 'CF', (1, 2, 3))\n"
              "for i, (kind, bytes, order, version) in enumerate(cases):\n"
              "    a = sample(kind).astype(np.dtype(kind).newbyteorder(bytes), order=order)\n"
              "    with open(f'{i}.npy', 'wb') as file:\n"
              "        np.lib.format.write_array(file, a, version=(version, 0))\n"
              "    a.astype(float).tofile(f'{i}.raw')\n");
    for (int i = 0; i < 13 * 2 * 2 * 3; i++) {
        char path[32];
        snprintf(path, sizeof path, "%d.npy", i);
        load(path, &SMALL);
        snprintf(path, sizeof path, "%d.raw", i);
        expect_as_numpy(path);
    }
}
END_TEST

START_TEST(loads_every_float16) {
    run_numpy("a = np.arange(65536, dtype='u2').view('f2')\n"
              "np.save('half.npy', a)\n"
              "a.astype(float).tofile('half.raw')\n");
    load("half.npy", &(ArrayInfo){"u", SJ_F64, 1, {65536}});
    expect_as_numpy("half.raw");
}
END_TEST

START_TEST(loads_a_large_array_in_parts) {
    run_numpy("a = np.arange(401 * 499).reshape(401, 499)\n"
              "np.save('c.npy', a.astype('<f8'))\n"
              "np.save('fortran.npy', a.astype('>i4', order='F'))\n");
    expect_counting_up("c.npy", &LARGE);
    expect_counting_up("fortran.npy", &LARGE);
}
END_TEST

START_TEST(loads_what_other_writers_make_and_numpy_accepts) {
    run_numpy_with("import warnings; warnings.simplefilter('ignore')\n"
                   "a = np.arange(24.0).reshape(2, 3, 4)\n"
                   "text = sys.argv[1].encode()\n"
                   "start = b'\\x93NUMPY\\1\\0' + len(text).to_bytes(2, 'little')\n"
                   "open('terse.npy', 'wb').write(start + text + a.astype('<f8').tobytes())\n"
                   "assert (np.load('terse.npy') == a).all()\n"
                   "with open('two.npy', 'wb') as file:\n"
                   "    np.save(file, a)\n"
                   "    np.save(file, -a)\n",
                   "{\"shape\":(2L,3L,4L,),\"fortran_order\":False,\"descr\":\"<f8\"}");
    expect_counting_up("terse.npy", &SMALL);
    expect_counting_up("two.npy", &SMALL);
}
END_TEST

START_TEST(names_the_cause_for_what_is_no_array_of_real_numbers) {
    run_numpy("for i, kind in enumerate([complex, 'f8,i4', object, 'U3', 'M8[s]', 'V8']):\n"
              "    np.save(f'{i}.npy', np.zeros((2, 3, 4), kind))\n"
              "np.savez('both.npz', a=np.zeros((2, 3, 4)))\n");
    expect_refusal("0.npy", "complex");
    expect_refusal("1.npy", "structured");
    expect_refusal("2.npy", "objects");
    expect_refusal("3.npy", "text");
    expect_refusal("4.npy", "dates");
    expect_refusal("5.npy", "raw bytes");
    expect_refusal("both.npz", "archive");
    expect_refusal(write_scratch("table.npy", "1 2 3\n4 5 6\n"), "not a .npy file");
    expect_refusal(write_scratch("nothing.npy", ""), "empty");
    expect_refusal("absent.npy", "No such file");
    expect_refusal(scratch_path("."), "directory");
    expect_refusal("/dev/null", "not a regular file");
}
END_TEST

START_TEST(a_wrong_shape_names_both_shapes) {
    run_numpy("for i, shape in enumerate([(2, 3, 5), (24,), (), (4, 3, 2), (1, 2, 3, 4, 1)]):\n"
              "    np.save(f'{i}.npy', np.zeros(shape))\n");
    expect_refusal("0.npy", "(2, 3, 5), but that of 'u' is (2, 3, 4)");
    expect_refusal("1.npy", "(24,)");
    expect_refusal("2.npy", "()");
    expect_refusal("3.npy", "transpose");
    expect_refusal("4.npy", "(1, 2, 3, 4, 1)");
}
END_TEST

START_TEST(refuses_a_file_cut_at_any_length) {
    run_numpy("np.save('cut.npy', np.zeros((2, 3, 4)))");
    size_t bytes;
    free(read_whole_file("cut.npy", &bytes));
    while (--bytes > 0) {
        ck_assert_int_eq(truncate("cut.npy", (off_t)bytes), 0);
        expect_refusal("cut.npy", "truncated");
    }
}
END_TEST

START_TEST(refuses_a_damaged_header) {
    run_numpy("np.save('good.npy', np.zeros((2, 3, 4), '<f8'))\n"
              "good = open('good.npy', 'rb').read()\n"
              "edits = [(b'False', b'Maybe'), (b'(2, 3', b'(-2,3'), (b'shape', b'shade'),\n"
              "         (b'}', b' '), (b\"'fortran_order': False,\", b' ' * 23),\n"
              "         (b'} ', b'}\\0'), (b'4), }' + b' ' * 20, b'9' * 21 + b'), }'),\n"
              "         (b'\\1\\0v\\0', b'\\1\\0w\\0'), (b'\\1\\0v\\0', b'\\2\\0v\\0')]\n"
              "for i, edit in enumerate(edits):\n"
              "    open(f'{i}.npy', 'wb').write(good.replace(*edit, 1))\n"
              "open('newer.npy', 'wb').write(good.replace(b'\\1', b'\\4', 1))\n"
              "open('odd.npy', 'wb').write(good.replace(b'<f8', b'<f3', 1))\n");
    for (int i = 0; i < 9; i++) {
        char path[32];
        snprintf(path, sizeof path, "%d.npy", i);
        expect_refusal(path, "damaged");
    }
    expect_refusal("newer.npy", "version is 4.0");
    expect_refusal("odd.npy", "'<f3'");
}
END_TEST

// Element i is i % 251, which every type holds.
static bool count_up(void *context, void *data, int64_t first, int64_t count, Error *error) {
    (void)error;
    const ArrayInfo *array = context;
    ck_assert_int_le(count, ARRAY_PART_ELEMENTS);
    for (int64_t i = 0; i < count; i++) {
        uint8_t value = (uint8_t)((first + i) % 251);
        if (array->type == SJ_F64)
            ((double *)data)[i] = value;
        else if (array->type == SJ_F32)
            ((float *)data)[i] = value;
        else if (array->type == SJ_I32)
            ((int32_t *)data)[i] = value;
        else
            ((uint8_t *)data)[i] = value;
    }
    return true;
}

START_TEST(saves_each_type_in_c_order) {
    ArrayInfo arrays[] = {
        {"float64.npy", SJ_F64, 2, {401, 499}},
        {"float32.npy", SJ_F32, 4, {2, 3, 4, 5}},
        {"int32.npy", SJ_I32, 1, {7}},
        {"uint8.npy", SJ_U8, 3, {1, 300, 300}},
    };
    for (int i = 0; i < COUNT_OF(arrays); i++) {
        Error error = {""};
        ArraySource source = {count_up, &arrays[i]};
        ck_assert_msg(save(arrays[i].name, &arrays[i], source, &error), "%s", error.message);
    }
    run_numpy("import os\n"
              "shapes = dict(float64=(401, 499), float32=(2, 3, 4, 5), int32=(7,),\n"
              "              uint8=(1, 300, 300))\n"
              "for kind, shape in shapes.items():\n"
              "    a = np.load(kind + '.npy', mmap_mode='r')\n"
              "    assert a.dtype == kind and a.shape == shape and a.flags.c_contiguous\n"
              "    assert (a.ravel() == np.arange(a.size) % 251).all()\n"
              "    assert a.offset % 64 == 0\n"
              "    assert os.path.getsize(kind + '.npy') == a.offset + a.nbytes\n");
}
END_TEST

static bool fail_after_one_part(void *context, void *data, int64_t first, int64_t count,
                                Error *error) {
    return first ? error_set(error, "no more") : count_up(context, data, first, count, error);
}

START_TEST(a_source_that_fails_leaves_no_file) {
    Error error = {""};
    ArraySource source = {fail_after_one_part, (void *)&LARGE};
    ck_assert(!save("u.npy", &LARGE, source, &error));
    EXPECT_CONTAINS(error.message, "no more");
    ck_assert_int_ne(access("u.npy", F_OK), 0);
}
END_TEST

Suite *npy_suite(void) {
    TCase *tests = tcase_create("npy");
    tcase_add_checked_fixture(tests, enter_scratch_folder, NULL);
    tcase_add_test(tests, loads_every_type_in_every_layout_and_version);
    tcase_add_test(tests, loads_every_float16);
    tcase_add_test(tests, loads_a_large_array_in_parts);
    tcase_add_test(tests, loads_what_other_writers_make_and_numpy_accepts);
    tcase_add_test(tests, names_the_cause_for_what_is_no_array_of_real_numbers);
    tcase_add_test(tests, a_wrong_shape_names_both_shapes);
    tcase_add_test(tests, refuses_a_file_cut_at_any_length);
    tcase_add_test(tests, refuses_a_damaged_header);
    tcase_add_test(tests, saves_each_type_in_c_order);
    tcase_add_test(tests, a_source_that_fails_leaves_no_file);
    Suite *suite = suite_create("npy");
    suite_add_tcase(suite, tests);
    return suite;
}
