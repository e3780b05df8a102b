// What was found, and whether it is a GPU that can be used.
#include <string.h>

#include "card.h"
#include "device/backend.h"
#include "sections.h"
#include "verdict.h"

static void examine_gpu(const Checklist *checklist, const void *subject) {
    (void)subject;
    char description[ERROR_CAPACITY];
    Error error = {""};
    if (!backend_examine(checklist->options.backend, description, sizeof description, &error))
        fail_check("%s", error.message);
    OpenCard card = open_card(checklist);
    size_t left, total;
    require_driver(&card, card.call->memory_left(&left, &total), "count its memory");
    checklist->gpu->is_double = strstr(card.name, "test double") != NULL;
    checklist->gpu->free_bytes = (double)left;
    pass_check("%s; %.1f of %.1f GB free", description, (double)left / 1e9, (double)total / 1e9);
}

void list_doctor(Checklist *checklist) {
    add_function(checklist, "GPU", examine_gpu, NULL);
    add_command(checklist, "doctor", WORDS(STENJIT_COMMAND, "doctor"))->shows_output = true;
}
