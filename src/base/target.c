#include "base/target.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/hash.h"
#include "base/numbers.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

static const char *const NO_FLAGS[] = {NULL};

#if defined(__x86_64__)

static const char *const AVX512_FLAGS[] = {"-mavx512f",  "-mavx512dq", "-mavx512bw",
                                           "-mavx512vl", "-mfma",      NULL};
static const char *const AVX2_FLAGS[] = {"-mavx2", "-mfma", NULL};

// Best first.
static const Target TARGETS[] = {
    {"avx512", AVX512_FLAGS, 64, 32, .has_fma = true, .has_streaming_stores = true},
    {"avx2", AVX2_FLAGS, 32, 16, .has_fma = true, .has_streaming_stores = true},
    {"sse2", NO_FLAGS, 16, 16, .has_fma = false, .has_streaming_stores = true},
};

static bool runs_here(const Target *target) {
    if (target->flags == AVX512_FLAGS)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    if (target->flags == AVX2_FLAGS)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    return true;
}

static bool has_near_last_level(void) {
    return __builtin_cpu_is("amd");
}

// Leaves out the registers that differ from core to core.
static uint64_t hash_features(void) {
    unsigned unused;
    unsigned words[6] = {0};
    __get_cpuid(1, &unused, &unused, &words[0], &words[1]);
    __get_cpuid_count(7, 0, &unused, &words[2], &words[3], &unused);
    __get_cpuid(0x80000001, &unused, &unused, &words[4], &words[5]);
    return hash_bytes(0, words, sizeof words);
}

// Some makers pad it with spaces at the end.
void processor_name(char name[PROCESSOR_NAME_CAPACITY]) {
    unsigned words[3][4] = {0};
    for (unsigned i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + i, &words[i][0], &words[i][1], &words[i][2], &words[i][3]);
    const char *text = (const char *)words;
    size_t length = strnlen(text, sizeof words);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    snprintf(name, PROCESSOR_NAME_CAPACITY, "%.*s", (int)length, text);
}

#else

static const Target TARGETS[] = {
#if defined(__aarch64__)
    {"neon", NO_FLAGS, 16, 32, .has_fma = true},
#elif defined(__FP_FAST_FMA)
    {"generic", NO_FLAGS, 16, 16, .has_fma = true},
#else
    {"generic", NO_FLAGS, 16, 16, .has_fma = false},
#endif
};

static bool runs_here(const Target *target) {
    (void)target;
    return true;
}

static bool has_near_last_level(void) {
    return false;
}

static uint64_t hash_features(void) {
    return hash_mix(getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
}

void processor_name(char name[PROCESSOR_NAME_CAPACITY]) {
    snprintf(name, PROCESSOR_NAME_CAPACITY, "%s", TARGETS[0].arch);
}

#endif

// Linux lists the level 1 data cache as index 0, and levels 2 and 3 as 2 and 3.
static void read_cache_fact(int index, const char *name, char *text, int capacity) {
    snprintf(text, (size_t)capacity, "/sys/devices/system/cpu/cpu0/cache/index%d/%s", index, name);
    FILE *file = fopen(text, "re");
    if (!file || !fgets(text, capacity, file))
        text[0] = '\0';
    if (file)
        fclose(file);
}

static int64_t cache_bytes(int index, int64_t typical) {
    char text[80];
    read_cache_fact(index, "size", text, sizeof text);
    int64_t kibibytes = strtoll(text, NULL, 10);
    return kibibytes > 0 ? kibibytes << 10 : typical;
}

// The map is words in hexadecimal, with commas between.
static int cache_sharers(int index, int typical) {
    char text[4096];
    read_cache_fact(index, "shared_cpu_map", text, sizeof text);
    int count = 0;
    for (char *word = text; *word; word += *word != '\0')
        count += __builtin_popcountll(strtoull(word, &word, 16));
    return count ? count : typical;
}

static bool refuse_arch(const char *arch, Error *error) {
    char known[64] = "";
    for (int i = 0; i < COUNT_OF(TARGETS); i++) {
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%.15s", i ? ", " : "", TARGETS[i].arch);
    }
    return error_set(error,
                     "unknown architecture '%s'; this build knows %s, and GPUs named as sm_90 or "
                     "gfx90a",
                     arch, known);
}

// How many of `digits` follow the prefix, or 0 if the name has any other form.
static size_t digits_after(const char *arch, const char *prefix, const char *digits) {
    size_t length = strlen(prefix);
    if (strncmp(arch, prefix, length) != 0 || arch[length] == '0')
        return 0;
    size_t count = strspn(arch + length, digits);
    return arch[length + count] ? 0 : count;
}

// AMD's waves are 32 wide from gfx10 on, whose names have four digits.
static bool describe_gpu(Target *target, const char *arch) {
    size_t cuda_digits = digits_after(arch, "sm_", "0123456789");
    size_t hip_digits = digits_after(arch, "gfx", "0123456789abcdef");
    if (cuda_digits != 2 && cuda_digits != 3 && hip_digits != 3 && hip_digits != 4)
        return false;
    *target = (Target){.has_fma = true,
                       .family = cuda_digits ? FAMILY_CUDA : FAMILY_HIP,
                       .wave = hip_digits == 3 ? 64 : 32};
    snprintf(target->arch, sizeof target->arch, "%s", arch);
    return true;
}

int target_capability(const Target *target) {
    return (int)strtol(target->arch + strlen("sm_"), NULL, 10);
}

bool target_describe(Target *target, const char *arch, Error *error) {
    if (arch && describe_gpu(target, arch))
        return true;
    if (!arch)
        arch = getenv("STENJIT_ARCH");
    bool is_named = arch && *arch;
    for (int i = 0; i < COUNT_OF(TARGETS); i++) {
        if (is_named ? strcmp(arch, TARGETS[i].arch) != 0 : !runs_here(&TARGETS[i]))
            continue;
        *target = TARGETS[i];
        target->runs_here = runs_here(target);
        target->features = hash_features();
        target->level1_bytes = cache_bytes(0, 32 << 10);
        target->level2_bytes = cache_bytes(2, 1 << 20);
        target->last_level_bytes = cache_bytes(3, 16 << 20);
        target->has_near_last_level = has_near_last_level();
        target->last_level_sharers = cache_sharers(3, 8);
        return true;
    }
    return refuse_arch(is_named ? arch : "", error);
}

int usable_cores(void) {
    cpu_set_t cores;
    // It fails only if there are more than the set can hold.
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}
