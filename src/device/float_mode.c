#include "device/float_mode.h"

static void flush_denormals(void) {
#if defined(__x86_64__)
    enum { FLUSH_RESULTS = 0x8000, FLUSH_INPUTS = 0x40 };
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | FLUSH_RESULTS | FLUSH_INPUTS);
#elif defined(__aarch64__)
    enum { FLUSH_TO_ZERO = 1 << 24 };
    unsigned long control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | FLUSH_TO_ZERO));
#endif
}

fenv_t float_mode_enter(bool flushes_denormals) {
    fenv_t saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    if (flushes_denormals)
        flush_denormals();
    return saved;
}
