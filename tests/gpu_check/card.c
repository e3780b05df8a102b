// Opens the first GPU through the library's own table of driver functions.
#include "card.h"

#include <string.h>

#include "verdict.h"

OpenCard open_card(const Checklist *checklist) {
    OpenCard opened;
    DeviceContext context = {.target.family =
                                 checklist->options.is_cuda ? FAMILY_CUDA : FAMILY_HIP};
    Error error = {""};
    if (!card_find(&opened.card, &context, &opened.target, &error))
        fail_check("%s", error.message);
    opened.call = &opened.card.driver->call;
    memcpy(opened.name, context.name, sizeof opened.name);
    require_driver(&opened, opened.card.driver->vendor->enter(&opened.card), "open the device");
    return opened;
}

void require_driver(const OpenCard *card, int status, const char *action) {
    Error error = {""};
    if (!driver_check(card->card.driver, status, action, &error))
        fail_check("%s", error.message);
}
