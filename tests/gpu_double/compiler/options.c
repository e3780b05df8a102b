// Reads the options of NVRTC and hiprtc. Any that the double would not honour is refused.
#include "options.h"

#include <stdlib.h>
#include <string.h>

const int cuda_arches[CUDA_ARCH_COUNT] = {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};

typedef struct {
    const char *arch_option, *arch_prefix, *no_contraction, *flush, *verbose;
    const char *harmless[4];
} Spelling;

static const Spelling spellings[DIALECT_COUNT] = {
    [DIALECT_CUDA] = {"-arch=",
                      "sm_",
                      "--fmad=false",
                      "--ftz=true",
                      "--ptxas-options=-v",
                      {"--no-cache", "--minimal", "--ftz=false"}},
    [DIALECT_HIP] = {"--offload-arch=",
                     "gfx",
                     "-ffp-contract=off",
                     "-fgpu-flush-denormals-to-zero",
                     NULL,
                     {"-O2", "-O3", "-fno-gpu-flush-denormals-to-zero"}},
};

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_known_arch(Dialect dialect, const char *arch) {
    if (!arch || !starts_with(arch, spellings[dialect].arch_prefix))
        return false;
    if (dialect == DIALECT_HIP)
        return true;
    for (int i = 0; i < CUDA_ARCH_COUNT; i++)
        if (atoi(arch + strlen("sm_")) == cuda_arches[i])
            return true;
    return false;
}

static bool is_harmless(const Spelling *spelling, const char *word) {
    for (const char *const *known = spelling->harmless; *known; known++)
        if (strcmp(word, *known) == 0)
            return true;
    return false;
}

bool options_parse(Dialect dialect, int count, const char *const *words, Options *options,
                   FILE *log) {
    const Spelling *spelling = &spellings[dialect];
    bool contracts = true;
    *options = (Options){0};
    for (int i = 0; i < count; i++) {
        if (starts_with(words[i], spelling->arch_option)) {
            options->arch = words[i] + strlen(spelling->arch_option);
        } else if (strcmp(words[i], spelling->no_contraction) == 0) {
            contracts = false;
        } else if (strcmp(words[i], spelling->flush) == 0) {
            options->flushes_denormals = true;
        } else if (spelling->verbose && strcmp(words[i], spelling->verbose) == 0) {
            options->describes_kernels = true;
        } else if (!is_harmless(spelling, words[i])) {
            fprintf(log, "error: the double does not know the option %s\n", words[i]);
            return false;
        }
    }
    if (!is_known_arch(dialect, options->arch)) {
        fputs("error: invalid value for --gpu-architecture (-arch)\n", log);
        return false;
    }
    if (contracts)
        fprintf(log, "error: the double never contracts, so it needs %s\n",
                spelling->no_contraction);
    return !contracts;
}
