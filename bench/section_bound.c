// B = laplace(A) on the caller's unpadded arrays beside the library's, and the cost of one call.
#include <stdio.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "sections.h"
#include "spec.h"
#include "support.h"

enum { TINY_SIZE = 8 };

typedef struct {
    const char *name;
    long size;
    int rank;
} Problem;

static const Problem PROBLEMS[] = {{"laplace2d", 4096, 2}, {"laplace3d", 384, 3}};

typedef struct {
    const char *name;
    void *(*allocate)(size_t bytes);
} Allocator;

// The second tells the cost of malloc's small pages and misalignment from that of the kernels.
static const Allocator ALLOCATORS[] = {{"malloc", allocate}, {"huge pages", allocate_huge_pages}};
enum { ALLOCATOR_COUNT = COUNT_OF(ALLOCATORS) };

typedef struct {
    sj_program *program;
    double *a, *b;
} Binding;

static long cells_of(Problem problem) {
    return problem.size * problem.size * (problem.rank == 3 ? problem.size : 1);
}

static Binding bind_arrays(Problem problem, const Allocator *allocator, const Options *options) {
    long cells = cells_of(problem);
    Binding binding = {spec_open(problem.name, problem.size, options),
                       allocator->allocate(cells * sizeof(double)),
                       allocator->allocate(cells * sizeof(double))};
    // `init` leaves a bound array as it is.
    for (long i = 0; i < cells; i++)
        binding.a[i] = 1e-3 * (double)(i % 997);
    const int64_t shape[] = {problem.size, problem.size, problem.size};
    sj_bind(binding.program, "A", binding.a, SJ_F64, SJ_HOST, problem.rank, shape, NULL);
    sj_bind(binding.program, "B", binding.b, SJ_F64, SJ_HOST, problem.rank, shape, NULL);
    spec_check(binding.program);
    return binding;
}

static void release(Binding *binding) {
    sj_close(binding->program);
    free(binding->a);
    free(binding->b);
}

static void apply(void *program, long calls) {
    for (long i = 0; i < calls; i++)
        sj_call(program, "apply");
    spec_check(program);
}

static Contender caller_of(sj_program *program, double updates) {
    return (Contender){.run = apply, .context = program, .updates = updates};
}

static void compare(Problem problem, const Options *options) {
    Binding bindings[ALLOCATOR_COUNT];
    Contender contenders[ALLOCATOR_COUNT + 1];
    for (int i = 0; i < ALLOCATOR_COUNT; i++) {
        bindings[i] = bind_arrays(problem, &ALLOCATORS[i], options);
        contenders[i] = caller_of(bindings[i].program, cells_of(problem));
    }
    Contender *library = &contenders[ALLOCATOR_COUNT];
    *library = caller_of(spec_open(problem.name, problem.size, options), cells_of(problem));

    race(contenders, COUNT_OF(contenders), options);
    for (int i = 0; i < ALLOCATOR_COUNT; i++) {
        printf("%-14s %5ld  %-12s %8.3f %9.3f", problem.name, problem.size, ALLOCATORS[i].name,
               race_rate(&contenders[i]), race_rate(library));
        quartiles_print(race_ratio(&contenders[i], library));
        printf("\n");
        release(&bindings[i]);
    }
    sj_close(library->context);
}

static void time_tiny_call(Problem problem, const Options *options) {
    problem.size = TINY_SIZE;
    Binding binding = bind_arrays(problem, &ALLOCATORS[0], options);
    Contender caller = caller_of(binding.program, 1);
    race(&caller, 1, options);
    release(&binding);

    double microseconds[MOST_ROUNDS];
    for (int round = 0; round < caller.rounds; round++)
        microseconds[round] = 1e6 / caller.rates[round];
    printf("%-53s", "Microseconds of a warm sj_call, bound, 8 x 8:");
    quartiles_print(quartiles_of(microseconds, caller.rounds));
    printf("\n");
}

void section_bound(const Options *options) {
    printf("\nBound arrays\n%-14s %5s  %-12s %8s %9s %*s\n", "spec", "n", "memory", "bound",
           "library", QUARTILES_WIDTH, "bound / library");
    for (int i = 0; i < COUNT_OF(PROBLEMS); i++) {
        Problem problem = PROBLEMS[i];
        if (!options_select(options, problem.name))
            continue;
        problem.size = options_size(options, problem.size);
        compare(problem, options);
        problem.size = prime_below(problem.size);
        compare(problem, options);
    }
    if (options_select(options, PROBLEMS[0].name))
        time_tiny_call(PROBLEMS[0], options);
}
