// Reads the brightness of each pixel into a field, a row at a time.
#include <errno.h>
#include <inttypes.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "formats/picture.h"
#include "formats/png_file.h"

// Without a palette, libpng gives these channels, each of two bytes with the high one first.
enum { RED, GREEN, BLUE, ALPHA, CHANNELS, PIXEL_BYTES = 2 * CHANNELS, FULL = 0xffff };

typedef struct {
    int64_t red, green, blue, alpha; // from 0 to FULL
} Pixel;

// The weights of Rec. 709's luma.
enum { RED_WEIGHT = 2126, GREEN_WEIGHT = 7152, BLUE_WEIGHT = 722, WHOLE_WEIGHT = 10000 };

enum { SIGNATURE_BYTES = 8 };

typedef struct {
    FILE *file;
    const Intake *intake;
    Error *error;
    png_structp png;
    png_infop info;
    png_bytep row;
    bool lacked_memory;
    png_bytep palette_alphas;
    png_colorp palette; // NULL unless the pixels are its indices, of a byte each
    int palette_size, palette_alpha_count;
    int64_t rounded; // pixels that an integer field could not hold
    bool has_transparency, has_darkness;
} MaskReader;

// The pixels of one pass: all of them, unless the file is interlaced.
typedef struct {
    int64_t first_column, column_step, first_row, row_step;
} Pass;

static void fail(png_structp png, const char *cause) {
    MaskReader *reader = png_get_error_ptr(png);
    if (reader->lacked_memory)
        error_set(reader->error, "out of memory");
    else if (ferror(reader->file))
        error_set(reader->error, "%s", strerror(errno));
    else if (feof(reader->file))
        error_set(reader->error, "the PNG file is truncated");
    else
        error_set(reader->error, "the PNG file is damaged (%s)", cause);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *warning) {
    (void)png, (void)warning;
}

// So that a lack of memory is not blamed on the file.
static void *allocate(png_structp png, png_alloc_size_t bytes) {
    MaskReader *reader = png_get_mem_ptr(png);
    void *memory = malloc(bytes);
    reader->lacked_memory |= !memory;
    return memory;
}

static void release(png_structp png, void *memory) {
    (void)png;
    free(memory);
}

static bool check_field(const Intake *intake, Error *error) {
    const Geometry *geometry = intake->geometry;
    if (geometry->axis_count == 2 && !geometry->has_components && !geometry->is_spectrum)
        return true;
    const char *obstacle = geometry->is_spectrum      ? "is a spectrum"
                           : geometry->has_components ? "has components"
                           : geometry->axis_count < 2 ? "has fewer"
                                                      : "has more";
    return error_set(error, "a picture fills a plain field of two axes, and '%s' %s; use .npy",
                     intake->array->name, obstacle);
}

static bool check_signature(FILE *file, Error *error) {
    png_byte start[SIGNATURE_BYTES] = {0};
    size_t count = fread(start, 1, sizeof start, file);
    if (ferror(file))
        return error_set(error, "%s", strerror(errno));
    if (memcmp(start, "\xff\xd8\xff", 3) == 0)
        return error_set(error, "it is a JPEG file; export the picture as PNG");
    if (count == 0 || png_sig_cmp(start, 0, count) != 0)
        return error_set(error, "it is not a PNG file");
    return true;
}

static bool is_plot(const MaskReader *reader) {
    png_textp texts = NULL;
    int count = png_get_text(reader->png, reader->info, &texts, NULL);
    for (int i = 0; i < count; i++)
        if (strcmp(texts[i].key, PLOT_MARK_KEY) == 0 && strcmp(texts[i].text, PLOT_MARK_TEXT) == 0)
            return true;
    return false;
}

static bool check_header(const MaskReader *reader) {
    const GeometryAxis *axes = reader->intake->geometry->axes;
    int64_t width = png_get_image_width(reader->png, reader->info);
    int64_t height = png_get_image_height(reader->png, reader->info);
    if (is_plot(reader))
        return error_set(reader->error, "it is a plot that stenjit drew, which does not hold the "
                                        "values; save and load them as .npy");
    if (width == axes[0].points && height == axes[1].points)
        return true;
    return error_set(reader->error,
                     "the picture is %" PRId64 " pixels wide and %" PRId64 " high, but '%s' has "
                     "%" PRId64 " by %" PRId64 " points; resize the picture, or the grid with "
                     "--set n%s=%" PRId64 " --set n%s=%" PRId64,
                     width, height, reader->intake->array->name, axes[0].points, axes[1].points,
                     axes[0].name, width - axes[0].extra_points, axes[1].name,
                     height - axes[1].extra_points);
}

// Chunks about gamma and colour profiles are skipped. A damaged chunk is never just dropped, since
// it might be the one that says what is transparent.
static void read_header(const MaskReader *reader) {
    png_structp png = reader->png;
    png_init_io(png, reader->file);
    png_set_sig_bytes(png, SIGNATURE_BYTES);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_benign_errors(png, false);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "tEXt", 1);
    png_read_info(png, reader->info);
}

static int64_t channel(const png_byte *bytes, int which) {
    return bytes[2 * which] << 8 | bytes[2 * which + 1];
}

// libpng would silently take an index beyond the palette for black.
static Pixel palette_entry(const MaskReader *reader, int index) {
    enum { WIDENING = FULL / UINT8_MAX };
    if (index >= reader->palette_size)
        png_error(reader->png, "a pixel's colour is not in the palette");
    png_color colour = reader->palette[index];
    int alpha = index < reader->palette_alpha_count ? reader->palette_alphas[index] : UINT8_MAX;
    return (Pixel){WIDENING * colour.red, WIDENING * colour.green, WIDENING * colour.blue,
                   WIDENING * alpha};
}

static Pixel pixel_in_row(const MaskReader *reader, int64_t place) {
    if (reader->palette)
        return palette_entry(reader, reader->row[place]);
    const png_byte *bytes = reader->row + place * PIXEL_BYTES;
    return (Pixel){channel(bytes, RED), channel(bytes, GREEN), channel(bytes, BLUE),
                   channel(bytes, ALPHA)};
}

// All is exact up to the one division, so an 8-bit grey g gives the f64 nearest to g / 255.
static double brightness(Pixel pixel) {
    const int64_t white = (int64_t)WHOLE_WEIGHT * FULL;
    int64_t luma = RED_WEIGHT * pixel.red + GREEN_WEIGHT * pixel.green + BLUE_WEIGHT * pixel.blue;
    return (double)(luma * pixel.alpha + white * (FULL - pixel.alpha)) / (double)(white * FULL);
}

static void put_pixel(MaskReader *reader, int64_t column, int64_t row, Pixel pixel) {
    const ArrayInfo *array = reader->intake->array;
    double value = brightness(pixel);
    reader->has_transparency |= pixel.alpha < FULL;
    reader->has_darkness |= value < 1;
    if (array->type == SJ_U8 || array->type == SJ_I32) {
        reader->rounded += value != 0 && value != 1;
        value = value >= 0.5;
    }
    int64_t index[SJ_MAX_RANK] = {column, array->shape[1] - 1 - row};
    intake_put(reader->intake, index, value, 0);
}

// A pass with no columns has no rows in the file.
static void read_pass(MaskReader *reader, Pass pass) {
    int64_t width = reader->intake->array->shape[0];
    int64_t height = pass.first_column < width ? reader->intake->array->shape[1] : 0;
    for (int64_t row = pass.first_row; row < height; row += pass.row_step) {
        png_read_row(reader->png, reader->row, NULL);
        int64_t place = 0;
        for (int64_t column = pass.first_column; column < width; column += pass.column_step)
            put_pixel(reader, column, row, pixel_in_row(reader, place++));
    }
}

static void choose_form_of_rows(MaskReader *reader) {
    png_structp png = reader->png;
    if (png_get_color_type(png, reader->info) == PNG_COLOR_TYPE_PALETTE) {
        png_set_packing(png);
        png_get_PLTE(png, reader->info, &reader->palette, &reader->palette_size);
        png_get_tRNS(png, reader->info, &reader->palette_alphas, &reader->palette_alpha_count,
                     NULL);
        return;
    }
    png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, FULL, PNG_FILLER_AFTER);
}

// libpng would need the whole picture in memory to merge the passes of an interlaced file.
static void read_pixels(MaskReader *reader) {
    png_structp png = reader->png;
    choose_form_of_rows(reader);
    png_read_update_info(png, reader->info);
    reader->row = png_malloc(png, png_get_rowbytes(png, reader->info));
    if (png_get_interlace_type(png, reader->info) == PNG_INTERLACE_NONE)
        read_pass(reader, (Pass){0, 1, 0, 1});
    else
        for (int i = 0; i < PNG_INTERLACE_ADAM7_PASSES; i++)
            read_pass(reader, (Pass){PNG_PASS_START_COL(i), PNG_PASS_COL_OFFSET(i),
                                     PNG_PASS_START_ROW(i), PNG_PASS_ROW_OFFSET(i)});
    png_read_end(png, NULL);
}

static bool try_to_read(MaskReader *reader) {
    if (setjmp(png_jmpbuf(reader->png)))
        return false;
    read_header(reader);
    if (!check_header(reader))
        return false;
    read_pixels(reader);
    return true;
}

static void warn_of_losses(const MaskReader *reader) {
    const Intake *intake = reader->intake;
    if (reader->has_transparency && !reader->has_darkness)
        report_warning(intake->reporter,
                       "transparent pixels count as white, so '%s' is 1 everywhere; give the "
                       "picture a black background",
                       intake->array->name);
    if (reader->rounded > 0)
        report_warning(intake->reporter,
                       "%" PRId64 " %s neither black nor white; '%s' holds integers, and takes 1 "
                       "from half brightness up and 0 below",
                       reader->rounded, reader->rounded == 1 ? "pixel is" : "pixels are",
                       intake->array->name);
}

bool picture_read(FILE *file, const Intake *intake, Error *error) {
    if (!check_field(intake, error) || !check_signature(file, error))
        return false;
    MaskReader reader = {.file = file, .intake = intake, .error = error};
    reader.png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &reader, fail, ignore_warning,
                                          &reader, allocate, release);
    reader.info = png_create_info_struct(reader.png);
    bool is_read = reader.info ? try_to_read(&reader) : error_set(error, "out of memory");
    png_free(reader.png, reader.row);
    png_destroy_read_struct(&reader.png, &reader.info, NULL);
    if (is_read)
        warn_of_losses(&reader);
    return is_read;
}
