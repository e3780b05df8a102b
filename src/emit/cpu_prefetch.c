// Prints the prefetches of a body of CPU code, for the rows that its loads and stores have used.
#include "emit/cpu_address.h"

static bool uses_row(const Body *body, const char *pointer, int64_t displacement) {
    for (int i = 0; i < body->used_rows.count; i++)
        if (body->used_rows.items[i].pointer == pointer &&
            body->used_rows.items[i].displacement == displacement)
            return true;
    return false;
}

void note_used_row(Printer *printer, const Address *address, const char *pointer) {
    Body *body = printer->body;
    if (!uses_row(body, pointer, address->displacement))
        LIST_APPEND(printer->arena, body->used_rows,
                    (UsedRow){address->array, pointer, address->displacement});
}

// In strips, fetch what the next row reads first, since a strip is too short for the hardware to
// notice. Otherwise fetch ahead in the rows that were not read just before.
void print_prefetches(Printer *printer, int unroll) {
    const Kernel *kernel = printer->kernel;
    Body *body = printer->body;
    for (int i = 0; i < body->used_rows.count && kernel->form.prefetch; i++) {
        const UsedRow *row = &body->used_rows.items[i];
        const Layout *layout = kernel->arrays.items[row->array].layout;
        int outer = kernel->order.count > 1 ? kernel->order.axes[kernel->order.count - 2] : -1;
        int64_t next = outer >= 0 && has_axis(layout->box.axes, outer) ? layout->strides[outer] : 0;
        if (kernel->order.count == 2)
            next *= unroll;
        if (outer >= 0 && uses_row(body, row->pointer, row->displacement + next))
            continue;
        int64_t ahead =
            kernel->form.strip ? next : kernel->form.prefetch / storage_bytes(layout->storage);
        text_format(&body->text, "        PREFETCH(%s + %lld);\n", row->pointer,
                    (long long)row->displacement + ahead +
                        (body->kind == BODY_EDGE ? body->start : 0));
    }
}
