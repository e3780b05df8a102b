#include "formats/gathering.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

typedef struct {
    const ArrayInfo *array;
    const Share *share;
    ShareSource source;
    double *values; // room for a box, among ranks
    int64_t *bits;
} Gathering;

// Puts this rank's part of the box in its places among `values`.
static bool read_own_part(const Gathering *gathering, const ElementBox *box, double *values,
                          Error *error) {
    const Share *share = gathering->share;
    ElementBox own = {0};
    int64_t strides[SJ_MAX_RANK];
    int64_t stride = 1;
    int64_t start = 0;
    for (int i = gathering->array->rank - 1; i >= 0; stride *= box->count[i--]) {
        int64_t low = larger(box->first[i], share->first[i]);
        int64_t high = smaller(box->first[i] + box->count[i], share->first[i] + share->shape[i]);
        if (low >= high)
            return true;
        own.first[i] = low - share->first[i];
        own.count[i] = high - low;
        strides[i] = stride;
        start += (low - box->first[i]) * stride;
    }
    return gathering->source.read(gathering->source.context, &own,
                                  values + start * element_parts(gathering->array->type), strides,
                                  error);
}

// The bits of -0 are the least integer, so the maximum over the ranks is the holder's value.
static bool combine_parts(const Gathering *gathering, const ElementBox *box, double *values,
                          Error *error) {
    Ranks *ranks = gathering->share->ranks;
    int64_t count =
        element_box_count(box, gathering->array->rank) * element_parts(gathering->array->type);
    for (int64_t i = 0; i < count; i++)
        values[i] = -0.0;
    read_own_part(gathering, box, values, error);
    memcpy(gathering->bits, values, sizeof *values * (size_t)count);
    ranks->call->maximum(ranks, gathering->bits, count);
    memcpy(values, gathering->bits, sizeof *values * (size_t)count);
    return ranks_agree(ranks, error);
}

typedef struct {
    bool is_over;
    ElementBox box;
} Demand;

static void broadcast_demand(Ranks *ranks, Demand *demand) {
    ranks->call->broadcast(ranks, demand, sizeof *demand, 0);
}

static bool read_box(void *context, const ElementBox *box, double *values, Error *error) {
    const Gathering *gathering = context;
    if (!gathering->share->ranks)
        return read_own_part(gathering, box, values, error);
    broadcast_demand(gathering->share->ranks, &(Demand){.box = *box});
    return combine_parts(gathering, box, values, error);
}

static void serve_boxes(const Gathering *gathering) {
    for (Demand demand = {0};;) {
        broadcast_demand(gathering->share->ranks, &demand);
        if (demand.is_over)
            return;
        combine_parts(gathering, &demand.box, gathering->values, &(Error){""});
    }
}

bool gather_for(const ArrayInfo *array, const Share *share, ShareSource source, GatheredWork *work,
                void *context, Error *error) {
    Ranks *ranks = share->ranks;
    Gathering gathering = {array, share, .source = source};
    if (!ranks)
        return work(context, (BoxSource){read_box, &gathering}, error);
    gathering.values = malloc(sizeof(double) * PART_COUNT * ARRAY_PART_ELEMENTS);
    gathering.bits = malloc(sizeof(int64_t) * PART_COUNT * ARRAY_PART_ELEMENTS);
    bool has_room = gathering.values && gathering.bits;
    if (!has_room)
        error_set(error, "out of memory");
    has_room &= ranks_agree(ranks, error);
    if (has_room && ranks->rank == 0) {
        work(context, (BoxSource){read_box, &gathering}, error);
        broadcast_demand(ranks, &(Demand){.is_over = true});
    } else if (has_room) {
        serve_boxes(&gathering);
    }
    free(gathering.values);
    free(gathering.bits);
    return ranks_agree(ranks, error);
}
