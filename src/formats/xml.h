// Users' text inside XML.
#ifndef SJ_FORMATS_XML_H
#define SJ_FORMATS_XML_H

#include <stdbool.h>
#include <stdio.h>

// XML has no way to write a control character, or a byte that is not UTF-8.
bool xml_can_hold(const char *text);

// As the content of an element or of an attribute in double quotes. What XML cannot hold becomes a
// question mark.
void xml_put_text(FILE *file, const char *text);

#endif
