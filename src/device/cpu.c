// Runs a kernel on the CPU's threads, each on a slab of its box.
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "device/cpu_pack.h"
#include "device/cpu_stiff.h"
#include "device/cpu_transform.h"
#include "device/host_memory.h"
#include "device/team.h"
#include "plan/stiff_form.h"

// Slabs along the row are whole vectors, and whole cache lines of any type.
enum { ROW_UNIT = 64, SLABS_PER_THREAD = 4, FEW_ARGUMENTS = 8 };

// All that the other threads need of a launch, close together.
typedef struct {
    _Alignas(CACHE_LINE) const Kernel *kernel;
    void *const *arrays;
    const Parameter *parameters;
    double *partials;
    int split;    // the place in the kernel's order of the axis that is divided
    int64_t unit; // slabs are multiples of this
    int slabs;
    void *few_arrays[FEW_ARGUMENTS];
    Parameter few_parameters[FEW_ARGUMENTS];
    int64_t box[2 * MAX_AXES];
} Division;

static int useful_threads(const Kernel *kernel, const Box *box) {
    if (kernel->stiff)
        return kernel->stiff->workers;
    if (!kernel->parallel_axes)
        return 1;
    return (int)fmax(1, fmin(box_points(box) / (double)kernel->form.grain, 1 << 15));
}

static int64_t units_along(const Division *division, int place, int64_t unit) {
    const int64_t *range = division->box + (ptrdiff_t)2 * place;
    return divide_up(range[1] - round_down(range[0], unit), unit);
}

// Divides the outermost axis that is long enough, or else the longest.
static void choose_split(Division *division, int slabs) {
    const Kernel *kernel = division->kernel;
    int64_t most = 0;
    for (int place = 0; place < kernel->order.count && most < (int64_t)SLABS_PER_THREAD * slabs;
         place++) {
        int64_t unit = place + 1 == kernel->order.count ? ROW_UNIT : 1;
        int64_t units = units_along(division, place, unit);
        bool is_much_longer = units > SLABS_PER_THREAD * most || (most < slabs && units > most);
        if (has_axis(kernel->parallel_axes, kernel->order.axes[place]) && is_much_longer) {
            most = units;
            division->split = place;
            division->unit = unit;
        }
    }
    division->slabs = (int)clamp(most, 1, slabs);
}

void partials_start(const Kernel *kernel, double *results) {
    for (int i = 0; i < kernel->outputs.count && kernel->result_count; i++)
        if (kernel->outputs.items[i].array == NO_ARRAY)
            results[kernel->outputs.items[i].result] =
                reduction_identity(kernel->outputs.items[i].reduction);
}

static void run_slab(const Division *division, int slab) {
    const Kernel *kernel = division->kernel;
    int64_t box[2 * MAX_AXES] = {0};
    for (int i = 0; i < 2 * kernel->order.count; i++)
        box[i] = division->box[i];
    if (division->slabs > 1) {
        int64_t *range = box + (ptrdiff_t)2 * division->split;
        int64_t start = round_down(range[0], division->unit);
        int64_t units = units_along(division, division->split, division->unit);
        range[0] = larger(range[0], start + units * slab / division->slabs * division->unit);
        range[1] = smaller(range[1], start + units * (slab + 1) / division->slabs * division->unit);
    }
    double *results = division->partials + (ptrdiff_t)slab * partial_stride(kernel);
    partials_start(kernel, results);
    ((CpuKernel *)kernel->code)(division->arrays, division->parameters, results, box);
}

static void run_share(const void *context, int thread, int threads) {
    const Division *division = context;
    int limit = division->slabs * (thread + 1) / threads;
    for (int slab = division->slabs * thread / threads; slab < limit; slab++)
        run_slab(division, slab);
}

void partials_combine(const Kernel *kernel, const double *partials, int count, double *results) {
    for (int i = 0; i < kernel->outputs.count && kernel->result_count; i++) {
        const KernelOutput *output = &kernel->outputs.items[i];
        if (output->array != NO_ARRAY)
            continue;
        const double *partial = partials + output->result;
        double total = partial[0];
        for (int set = 1; set < count; set++)
            total = reduction_combine(output->reduction, total,
                                      partial[(ptrdiff_t)set * partial_stride(kernel)]);
        results[output->result] = total;
    }
}

static void start_division(Division *division, const Launch *launch) {
    const Kernel *kernel = launch->kernel;
    *division = (Division){kernel,           launch->arrays, launch->parameters,
                           launch->partials, .unit = 1,      .slabs = 1};
    if (kernel->arrays.count <= FEW_ARGUMENTS)
        division->arrays = memcpy(division->few_arrays, launch->arrays,
                                  sizeof(void *) * (size_t)kernel->arrays.count);
    if (kernel->parameters.count <= FEW_ARGUMENTS)
        division->parameters = memcpy(division->few_parameters, launch->parameters,
                                      sizeof(Parameter) * (size_t)kernel->parameters.count);
    box_for_kernel(kernel, &launch->box, division->box);
}

// A reduction's slabs do not depend on the number of threads, so neither does its result.
static bool launch_on_threads(Queue *team, const Launch *launch) {
    const Kernel *kernel = launch->kernel;
    if (kernel->stiff) {
        cpu_launch_stiff(team, launch);
        return true;
    }
    Division division;
    start_division(&division, launch);
    int useful = useful_threads(kernel, &launch->box);
    int threads = (int)smaller(useful, team_size(team));
    if (useful > 1)
        choose_split(&division,
                     kernel->result_count ? (int)smaller(useful, LAUNCH_PARTIALS) : threads);
    team_run(team, (int)smaller(threads, division.slabs), run_share, &division,
             offsetof(Division, box) + sizeof(int64_t) * 2 * (size_t)kernel->order.count);
    partials_combine(kernel, launch->partials, division.slabs, launch->results);
    return true;
}

static void with_team(DeviceContext *context, const KernelList *const *kernels, int list_count,
                      void (*work)(Queue *queue, void *work_context), void *work_context) {
    const DeviceOptions *options = &context->options;
    int64_t useful = cpu_transform_threads(context);
    for (int i = 0; i < list_count; i++)
        for (int j = 0; j < kernels[i]->count && useful < options->threads; j++)
            useful =
                larger(useful, useful_threads(kernels[i]->items[j], &kernels[i]->items[j]->box));
    team_gather((int)smaller(useful, options->threads), options->flushes_denormals, work,
                work_context);
}

static bool check_array(DeviceContext *context, const View *view, const char *name, Error *error) {
    (void)context;
    return !view->is_on_gpu ||
           error_set(error,
                     "'%s' is bound to device memory, but this program runs on the CPU; bind it "
                     "with SJ_HOST, or choose the back end cuda or hip",
                     name);
}

static bool open_cpu(DeviceContext *context, LaunchRoom room, Error *error) {
    (void)room;
    return context->target.runs_here ||
           error_set(error, "this CPU cannot run code for %s", context->target.arch);
}

static bool ignore_stream(DeviceContext *context, void *stream, Error *error) {
    (void)context;
    (void)stream;
    (void)error;
    return true;
}

static bool test_finite(DeviceContext *context, const View *view, bool *is_finite, Error *error) {
    (void)error;
    *is_finite = view_is_finite(view, context->options.threads);
    return true;
}

static bool copy_views(DeviceContext *context, ViewCopy copy, Error *error) {
    (void)error;
    view_copy(copy, context->options.threads);
    return true;
}

static AnyFunction *find_code(DeviceContext *context, const Compiler *compiler, void *module,
                              const char *symbol, Error *error) {
    (void)context;
    AnyFunction *code = compiler->find(module, symbol);
    if (!code)
        error_set(error, "the compiled code has no function %s", symbol);
    return code;
}

// The calling thread does part of each launch, so nothing is left to wait for.
static bool wait_for_nothing(DeviceContext *context, Error *error) {
    (void)context;
    (void)error;
    return true;
}

static void lend_cpu(Queue *team, void (*work)(void *work_context), void *work_context) {
    (void)team;
    work(work_context);
}

static void fill_memory(DeviceContext *context, const Memory *memory, size_t bytes, uint8_t value) {
    (void)context;
    memset(memory->start, value, bytes);
}

static void start_clock(DeviceContext *context) {
    context->clock_start = clock_seconds();
}

static bool read_clock(DeviceContext *context, double *seconds, Error *error) {
    (void)error;
    *seconds = clock_seconds() - context->clock_start;
    return true;
}

const Device CPU_DEVICE = {
    .check_array = check_array,
    .open = open_cpu,
    .close = cpu_free_transforms,
    .set_stream = ignore_stream,
    .available_bytes = host_available_bytes,
    .allocate = host_allocate,
    .release = host_release,
    .allocate_pinned = host_allocate,
    .release_pinned = host_release,
    .fill = fill_memory,
    .copy = copy_views,
    .test_finite = test_finite,
    .load = find_code,
    .with_queue = with_team,
    .launch = launch_on_threads,
    .pack = cpu_pack,
    .lend = lend_cpu,
    .plan_transforms = cpu_plan_transforms,
    .run_transforms = cpu_run_transforms,
    .wait = wait_for_nothing,
    .start_clock = start_clock,
    .read_clock = read_clock,
};
