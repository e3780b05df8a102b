#include "formats/xml.h"

#include <string.h>

#include "base/text.h"

// 0 if XML cannot hold the character.
static int writable_length(const char *text) {
    return (unsigned char)*text < ' ' ? 0 : utf8_character_length(text);
}

bool xml_can_hold(const char *text) {
    while (writable_length(text))
        text += writable_length(text);
    return *text == '\0';
}

void xml_put_text(FILE *file, const char *text) {
    while (*text) {
        int length = writable_length(text);
        if (length == 0)
            fputc('?', file);
        else if (strchr("<>&\"", *text))
            fprintf(file, "&#%d;", *text);
        else
            fwrite(text, 1, (size_t)length, file);
        text += length ? length : 1;
    }
}
