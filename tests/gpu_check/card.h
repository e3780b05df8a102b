// Direct use of the first GPU, for a check's function. Any error fails the check.
#ifndef GPU_CHECK_CARD_H
#define GPU_CHECK_CARD_H

#include "checklist.h"
#include "device/gpu_driver.h"

typedef struct {
    Card card;
    const DriverFunctions *call;
    Target target;
    char name[DEVICE_NAME_CAPACITY];
} OpenCard;

// It stays current for the rest of the process.
OpenCard open_card(const Checklist *checklist);

void require_driver(const OpenCard *card, int status, const char *action);

#endif
