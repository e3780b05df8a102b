// What follows from a GPU form: the sizes of its launches, and how full they are.
#include <math.h>

#include "base/numbers.h"
#include "plan/gpu_form.h"

int64_t gpu_grid(const Kernel *kernel, const Box *box) {
    const GpuForm *form = kernel->gpu;
    if (form->kind != GPU_DIRECT || kernel->limits.count == 0)
        return form->grid;
    return (int64_t)fmin((double)form->grid, ceil(box_points(box) / form->threads));
}

int64_t gpu_partial_elements(const Kernel *kernel) {
    Box kept = kernel->box;
    kept.axes = kernel->parallel_axes;
    return (int64_t)box_points(&kept);
}

// A wave finishes each element of a partial reduction.
int64_t gpu_finishing_grid(const Kernel *kernel, int64_t grid) {
    const GpuForm *form = kernel->gpu;
    if (form->kind == GPU_PARTIAL && form->splits > 1)
        return divide_up(gpu_partial_elements(kernel) * form->wave, form->threads);
    return kernel->result_count > 0 && grid > 1;
}

double gpu_active_share(const Kernel *kernel) {
    const GpuForm *form = kernel->gpu;
    double launched = (double)form->blocks * form->threads;
    if (form->kind == GPU_SCATTER)
        return fmin(1, box_points(&kernel->box) / launched);
    if (form->kind == GPU_PARTIAL)
        return (double)(gpu_partial_elements(kernel) * form->lanes * form->splits) / launched;
    double active = 1;
    FOR_EACH_AXIS (axis, kernel->box.axes) {
        int64_t skipped = (kernel->box.low[axis] - form->first[axis]) / form->points[axis];
        int64_t needed = divide_up(kernel->box.high[axis] - form->first[axis], form->points[axis]);
        active *= (double)(needed - skipped);
    }
    return active / launched;
}
