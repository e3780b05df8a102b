// Compiles a .cu file as a user would, with NVRTC's default options. Any error fails the check.
#ifndef GPU_CHECK_USER_MODULE_H
#define GPU_CHECK_USER_MODULE_H

#include "card.h"

// Returns the driver's module.
void *load_user_module(const Checklist *checklist, const OpenCard *card, const char *path);

#endif
