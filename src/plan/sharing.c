#include "plan/sharing.h"

bool depths_cover(const Depths *depths, const Depths *other) {
    for (int dimension = 0; dimension < DIMENSIONS; dimension++)
        for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++)
            if (depths->at[dimension][side] < other->at[dimension][side])
                return false;
    return true;
}

Depths depths_along(Depths depths, unsigned dimensions) {
    for (int dimension = 0; dimension < DIMENSIONS; dimension++)
        if (!(dimensions >> dimension & 1))
            depths.at[dimension][SIDE_LOW] = depths.at[dimension][SIDE_HIGH] = 0;
    return depths;
}

void include_depths(Depths *depths, const Depths *other) {
    for (int dimension = 0; dimension < DIMENSIONS; dimension++)
        for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++)
            depths->at[dimension][side] =
                larger(depths->at[dimension][side], other->at[dimension][side]);
}

static int direction_digit(int direction, int dimension) {
    return direction / (dimension == 0 ? 9 : dimension == 1 ? 3 : 1) % 3;
}

uint32_t directions_within(const Depths *depths) {
    uint32_t directions = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        bool is_reached = direction != DIRECTIONS / 2;
        for (int dimension = 0; dimension < DIMENSIONS; dimension++) {
            int digit = direction_digit(direction, dimension);
            is_reached &= digit == WITHIN || depths->at[dimension][digit > WITHIN] > 0;
        }
        directions |= (uint32_t)is_reached << direction;
    }
    return directions;
}

int axis_cut_by(const Decomposition *decomposition, const Box *box, int dimension) {
    FOR_EACH_AXIS (axis, box->axes)
        if (dimension_along(decomposition, box, axis) == dimension)
            return axis;
    return MAX_AXES;
}

Box grown_box(const Decomposition *decomposition, Box box, const Depths *depths) {
    FOR_EACH_AXIS (axis, box.axes) {
        int dimension = dimension_along(decomposition, &box, axis);
        if (dimension == NO_DIMENSION)
            continue;
        box.low[axis] -= depths->at[dimension][SIDE_LOW];
        box.high[axis] += depths->at[dimension][SIDE_HIGH];
    }
    return box;
}

Box box_with_halo(const Decomposition *decomposition, const Box *whole, const Depths *depths) {
    Box bounds = *whole;
    FOR_EACH_AXIS (axis, whole->axes)
        if (has_images(decomposition, whole, axis))
            bounds.axes &= ~axis_bit(axis);
    Box owned = owned_box(decomposition, whole, decomposition->own);
    return box_overlap(grown_box(decomposition, owned, depths), &bounds);
}

Box own_part_of_slot(const Sharing *sharing, int slot) {
    const Decomposition *decomposition = sharing->decomposition;
    const Box *whole = &sharing->wholes[slot]->box;
    return in_own_indices(decomposition, whole,
                          part_of_box(decomposition, whole, decomposition->own));
}

int64_t bytes_for_others(const Pieces *pieces, Storage storage, int own_rank) {
    int64_t bytes = 0;
    for (int i = 0; i < pieces->count; i++)
        bytes += pieces->items[i].peer == own_rank ? 0 : piece_bytes(&pieces->items[i], storage);
    return bytes;
}
