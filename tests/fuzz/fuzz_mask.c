// A PNG file, as it is and then sealed, loaded into fields of the size that its header claims. Each
// value must lie from 0 to 1, and an integer field must take the nearer of those.
#include <stdlib.h>

#include "formats/picture.h"
#include "intake_trial.h"
#include "png_seal.h"

enum { MOST_POINTS = 40 };

static int64_t points_for(uint32_t pixels) {
    return pixels >= 1 && pixels <= MOST_POINTS ? pixels : 1;
}

static TrialField field_for(FuzzInput input, sj_type type) {
    int64_t width = points_for(png_number_at(input, PNG_PLACE_OF_WIDTH));
    int64_t height = points_for(png_number_at(input, PNG_PLACE_OF_HEIGHT));
    Geometry geometry = {.axis_count = 2};
    geometry.axes[0] = (GeometryAxis){"x", 0, width, 0, 1, width, 0};
    geometry.axes[1] = (GeometryAxis){"y", 1, height, 0, 1, height, 0};
    return (TrialField){{"mask", type, 2, {width, height}}, geometry};
}

static bool load(FuzzInput input, const char *folder) {
    const char *path = fuzz_write(folder, "mask.png", input);
    TrialField real_field = field_for(input, SJ_F64);
    TrialField whole_field = field_for(input, SJ_U8);
    double *reals = intake_trial(picture_read, path, &real_field);
    if (!reals)
        return false;
    double *wholes = intake_trial(picture_read, path, &whole_field);
    FUZZ_REQUIRE(wholes);
    for (int64_t i = 0; i < array_element_count(&real_field.array); i++)
        FUZZ_REQUIRE(reals[i] >= 0 && reals[i] <= 1 && wholes[i] == (reals[i] >= 0.5));
    free(wholes);
    free(reals);
    return true;
}

bool fuzz_mask(FuzzInput input, const char *folder) {
    if (load(input, folder))
        return true;
    Bytes sealed = png_seal(input);
    bool is_accepted = load((FuzzInput){sealed.data, sealed.size}, folder);
    free(sealed.data);
    return is_accepted;
}
