// Looks for NaN and infinities in a view, about as fast as memory can be read.
#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "device/team.h"

enum { ELEMENTS_PER_THREAD = 1 << 17, VECTOR_BYTES = 16 };

typedef uint64_t Words __attribute__((vector_size(VECTOR_BYTES)));

typedef struct {
    View view; // its dimensions have been sorted
    atomic_bool *has_found;
} Search;

// Adding 1 to an exponent carries into the sign's place only if all its bits are set. A word is one
// f64 or two f32.
static bool are_vectors_finite(const char *start, int64_t count, Storage storage) {
    uint64_t exponents = storage == STORAGE_F64 ? 0x7ff0000000000000U : 0x7f8000007f800000U;
    uint64_t ones = exponents & ~(exponents << 1);
    Words carries = {0};
    for (int64_t i = 0; i < count; i++) {
        Words words;
        memcpy(&words, start + i * VECTOR_BYTES, sizeof words);
        carries |= (words & exponents) + ones;
    }
    return ((carries[0] | carries[1]) & (exponents + ones)) == 0;
}

static bool is_run_finite(const char *start, int64_t count, int64_t stride, Storage storage) {
    int lanes = VECTOR_BYTES / storage_bytes(storage);
    int64_t vectors = stride == 1 ? count / lanes : 0;
    for (int64_t i = vectors * lanes; i < count; i++)
        if (!isfinite(storage_load(storage, start, i * stride)))
            return false;
    return are_vectors_finite(start, vectors, storage);
}

static void search_share(const void *context, int thread, int threads) {
    const Search *search = context;
    const View *view = &search->view;
    int64_t total = view_elements(view);
    int64_t limit = even_cut(total, threads, thread + 1);
    for (int64_t done = even_cut(total, threads, thread); done < limit && !*search->has_found;) {
        int64_t count;
        const char *start = view_run(view, done, limit, &count);
        if (!is_run_finite(start, count, view->strides[2], view->storage))
            *search->has_found = true;
        done += count;
    }
}

bool view_is_finite(const View *view, int threads) {
    atomic_bool has_found = false;
    Search search = {view_sorted(*view), &has_found};
    int64_t useful = view_elements(view) / ELEMENTS_PER_THREAD;
    team_run_once((int)smaller(useful, threads), search_share, &search, sizeof search);
    return !has_found;
}
