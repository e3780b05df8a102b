// Lets one process write a file from an array whose parts are on many ranks.
#ifndef SJ_FORMATS_GATHERING_H
#define SJ_FORMATS_GATHERING_H

#include "formats/subject.h"
#include "io/share.h"

// Reads a box of this rank's share, counted from the share's first element, into `values` with
// these strides, which count elements.
typedef struct {
    bool (*read)(void *context, const ElementBox *box, double *values, const int64_t *strides,
                 Error *error);
    void *context;
} ShareSource;

typedef bool GatheredWork(void *context, BoxSource whole, Error *error);

// The first rank does the work, while the others give it the boxes that it reads. All get the same
// result and the same error.
bool gather_for(const ArrayInfo *array, const Share *share, ShareSource source, GatheredWork *work,
                void *context, Error *error);

#endif
