// Switches with the compiler's own setjmp. swapcontext makes a system call each time, and ASan
// intercepts both it and the C library's longjmp.
#include "fiber.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { GUARD_BYTES = 64 << 10, STAGGER_BYTES = 320, STAGGER_STEPS = 199 };

static char *create_stack(void) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
    char *mapping = mmap(NULL, GUARD_BYTES + FIBER_STACK_BYTES, PROT_NONE, flags, -1, 0);
    if (mapping == MAP_FAILED ||
        mprotect(mapping + GUARD_BYTES, FIBER_STACK_BYTES, PROT_READ | PROT_WRITE) != 0) {
        perror("gpu-double: a fiber's stack");
        abort();
    }
    return mapping + GUARD_BYTES;
}

__attribute__((noinline)) static void start(Fiber *fiber, void (*body)(void)) {
    // Stacks that began at the same offset would compete for the same cache sets.
    static unsigned started;
    size_t stagger = started++ % STAGGER_STEPS * STAGGER_BYTES;
    if (!fiber->stack)
        fiber->stack = create_stack();

    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = FIBER_STACK_BYTES - stagger};
    makecontext(&context, body, 0);
    setcontext(&context);
}

// The builtin may not be in the function that set the registers.
__attribute__((noinline)) static void jump(void **registers) {
    __builtin_longjmp(registers, 1);
}

void fiber_switch(Fiber *from, Fiber *to, void (*body)(void)) {
    if (__builtin_setjmp(from->registers))
        return;
    from->is_started = true;
    if (to->is_started)
        jump(to->registers);
    else
        start(to, body);
}
