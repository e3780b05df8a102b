typedef long long i64;

enum { COPIES, EXCHANGES, TESTS };

template <typename T> HELPER void move_element(char *to, char *from, bool exchanges) {
    const T value = *(T *)from;
    if (exchanges)
        *(T *)from = *(T *)to;
    *(T *)to = value;
}

HELPER bool is_finite_at(const char *place, i64 element_bytes) {
    if (element_bytes == 8)
        return (*(const i64 *)place >> 52 & 0x7ff) != 0x7ff;
    return (*(const int *)place >> 23 & 0xff) != 0xff;
}

/* Copies or exchanges `count` elements of two arrays with three dimensions, the last two of which
 * have `rows` and `columns`. Strides count bytes. A test only reads the source, and sets the int at
 * `to` if an element is not finite. */
KERNEL(256)
copy_view(char *to, i64 to_plane, i64 to_row, i64 to_column, char *from, i64 from_plane,
          i64 from_row, i64 from_column, i64 count, i64 rows, i64 columns, i64 element_bytes,
          i64 action) {
    const bool exchanges = action == EXCHANGES;
    for (i64 item = BLOCK_NUMBER * 256LL + THREAD_NUMBER; item < count; item += BLOCK_COUNT * 256LL) {
        const i64 column = item % columns;
        const i64 row = item / columns % rows;
        const i64 plane = item / columns / rows;
        char *target = to + plane * to_plane + row * to_row + column * to_column;
        char *source = from + plane * from_plane + row * from_row + column * from_column;
        if (action == TESTS && !is_finite_at(source, element_bytes)) {
            *(int *)to = 1;
            return;
        }
        if (action == TESTS)
            continue;
        if (element_bytes == 8)
            move_element<i64>(target, source, exchanges);
        else if (element_bytes == 4)
            move_element<int>(target, source, exchanges);
        else
            move_element<char>(target, source, exchanges);
    }
}
