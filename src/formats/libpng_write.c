// Writes a canvas with its palette. The file holds no date, so equal pictures have equal bytes.
#include <errno.h>
#include <png.h>
#include <string.h>

#include "formats/picture.h"
#include "formats/png_file.h"

bool picture_check_support(Error *error) {
    (void)error;
    return true;
}

static void fail(png_structp png, const char *cause) {
    error_set(png_get_error_ptr(png), "%s", cause);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *warning) {
    (void)png, (void)warning;
}

// libpng's own would lose the reason for a failure.
static void write_bytes(png_structp png, png_bytep bytes, size_t count) {
    if (fwrite(bytes, 1, count, png_get_io_ptr(png)) != count)
        png_error(png, strerror(errno));
}

static void write_header(png_structp png, png_infop info, const Canvas *canvas) {
    png_color palette[PALETTE_SIZE];
    for (int i = 0; i < PALETTE_SIZE; i++) {
        Colour colour = canvas->palette[i];
        palette[i] = (png_color){colour.red, colour.green, colour.blue};
    }
    png_text mark = {PNG_TEXT_COMPRESSION_NONE, .key = PLOT_MARK_KEY, .text = PLOT_MARK_TEXT};
    png_set_IHDR(png, info, (png_uint_32)canvas->width, (png_uint_32)canvas->height, 8,
                 PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_set_PLTE(png, info, palette, PALETTE_SIZE);
    png_set_text(png, info, &mark, 1);
    png_write_info(png, info);
}

static void write_picture(png_structp png, png_infop info, const Canvas *canvas, FILE *file) {
    png_set_write_fn(png, file, write_bytes, NULL);
    // libpng filters no palette by default, but in this one close entries stand for close values.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    write_header(png, info, canvas);
    for (int y = 0; y < canvas->height; y++)
        png_write_row(png, canvas->pixels + y * canvas->width);
    png_write_end(png, NULL);
}

static bool try_to_write(png_structp png, png_infop info, const Canvas *canvas, FILE *file) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    write_picture(png, info, canvas, file);
    return true;
}

bool png_file_write(const Canvas *canvas, FILE *file, Error *error) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, fail, ignore_warning);
    png_infop info = png_create_info_struct(png);
    bool is_written =
        info ? try_to_write(png, info, canvas, file) : error_set(error, "out of memory");
    png_destroy_write_struct(&png, &info);
    return is_written;
}
