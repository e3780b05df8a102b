// Arrays in random layouts, with guard bytes in every gap and an inaccessible page on each side.
#include "guarded_array.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// As a float it is huge, so a guard that is read spoils the result.
enum { GUARD_BYTE = 0x7b };

typedef enum { C_ORDER, FORTRAN_ORDER, FIRST_DIMENSION_LAST } Order;

static size_t element_bytes(const GuardedArray *array) {
    static const size_t bytes[] = {[SJ_F64] = 8, [SJ_F32] = 4, [SJ_I32] = 4, [SJ_U8] = 1};
    return bytes[array->type];
}

// Which dimension has the n-th smallest stride.
static int nth_fastest(Order order, int rank, int n) {
    if (order == FORTRAN_ORDER)
        return n;
    if (order == FIRST_DIMENSION_LAST)
        return (rank - n) % rank;
    return rank - 1 - n;
}

static void choose_strides(GuardedArray *array, Dice *dice) {
    static const Order orders[] = {C_ORDER, C_ORDER, C_ORDER, FORTRAN_ORDER, FIRST_DIMENSION_LAST};
    Order order = DICE_PICK(dice, orders);
    bool is_sub_array = dice_chance(dice, 45);
    bool may_reverse = dice_chance(dice, 25);
    int64_t stride = is_sub_array && dice_chance(dice, 25) ? dice_between(dice, 2, 3) : 1;
    for (int n = 0; n < array->rank; n++) {
        int d = nth_fastest(order, array->rank, n);
        array->strides[d] = may_reverse && dice_chance(dice, 60) ? -stride : stride;
        stride *= array->shape[d] + (is_sub_array ? dice_between(dice, 1, 5) : 0);
    }
}

static void map_pages(GuardedArray *array, size_t least_bytes) {
    size_t page = (size_t)getpagesize();
    array->bytes = (least_bytes + page - 1) / page * page;
    unsigned char *mapping =
        mmap(NULL, array->bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(mapping, MAP_FAILED);
    array->pages = mapping + page;
    ck_assert_int_eq(mprotect(array->pages, array->bytes, PROT_READ | PROT_WRITE), 0);
    memset(array->pages, GUARD_BYTE, array->bytes);
}

// The elements lie flush against one of the inaccessible pages, or a few elements away from it.
void guarded_array_create(GuardedArray *array, Dice *dice) {
    choose_strides(array, dice);
    size_t span = 1, below_origin = 0;
    array->count = 1;
    for (int d = 0; d < array->rank; d++) {
        size_t reach = (size_t)((array->shape[d] - 1) * llabs(array->strides[d]));
        span += reach;
        below_origin += array->strides[d] < 0 ? reach : 0;
        array->count *= array->shape[d];
    }
    size_t size = element_bytes(array);
    size_t gap = dice_chance(dice, 30) ? (size_t)dice_between(dice, 1, 15) : 0;
    map_pages(array, (span + gap) * size);
    size_t lowest = dice_chance(dice, 60) ? array->bytes / size - span - gap : gap;
    array->data = array->pages + (lowest + below_origin) * size;
}

void guarded_array_destroy(GuardedArray *array) {
    size_t page = (size_t)getpagesize();
    munmap(array->pages - page, array->bytes + 2 * page);
}

static unsigned char *element_at(const GuardedArray *array, int64_t index) {
    int64_t offset = 0;
    for (int d = array->rank - 1; d >= 0; d--) {
        offset += index % array->shape[d] * array->strides[d];
        index /= array->shape[d];
    }
    return array->data + offset * (int64_t)element_bytes(array);
}

double guarded_array_get(const GuardedArray *array, int64_t index) {
    const void *element = element_at(array, index);
    switch (array->type) {
    case SJ_F64:
        return *(const double *)element;
    case SJ_F32:
        return *(const float *)element;
    case SJ_I32:
        return *(const int32_t *)element;
    default:
        return *(const uint8_t *)element;
    }
}

void guarded_array_set(const GuardedArray *array, int64_t index, double value) {
    void *element = element_at(array, index);
    switch (array->type) {
    case SJ_F64:
        *(double *)element = value;
        break;
    case SJ_F32:
        *(float *)element = (float)value;
        break;
    case SJ_I32:
        *(int32_t *)element = (int32_t)value;
        break;
    default:
        *(uint8_t *)element = (uint8_t)value;
    }
}

bool guarded_array_is_intact(const GuardedArray *array) {
    unsigned char *copy = malloc(array->bytes);
    memcpy(copy, array->pages, array->bytes);
    for (int64_t i = 0; i < array->count; i++)
        memset(copy + (element_at(array, i) - array->pages), GUARD_BYTE, element_bytes(array));
    bool intact = true;
    for (size_t i = 0; i < array->bytes; i++)
        intact &= copy[i] == GUARD_BYTE;
    free(copy);
    return intact;
}
