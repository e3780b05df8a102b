// A canvas as a PNG file. Only the files libpng_*.c use libpng, and a build without that library
// has no_libpng.c in their place.
#ifndef SJ_FORMATS_PNG_FILE_H
#define SJ_FORMATS_PNG_FILE_H

#include <stdio.h>

#include "formats/canvas.h"

// The text chunk by which a plot is told from a mask.
#define PLOT_MARK_KEY "Software"
#define PLOT_MARK_TEXT "stenjit"

bool png_file_write(const Canvas *canvas, FILE *file, Error *error);

#endif
