#include "formats/npy_header.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char SIGNATURE[] = "\x93NUMPY";

enum {
    SIGNATURE_BYTES = sizeof SIGNATURE - 1,
    DICTIONARY_LIMIT_BYTES = 1 << 24,
    DATA_ALIGNMENT = 64,
};

enum { KEY_TYPE = 1, KEY_ORDER = 2, KEY_SHAPE = 4, ALL_KEYS = 7 };

typedef struct {
    const char *next;
    NpyHeader *header;
    int keys_seen;
    Error *error;
} HeaderParser;

static void skip_space(HeaderParser *parser) {
    parser->next += strspn(parser->next, " \t\r\n");
}

static bool take(HeaderParser *parser, const char *word) {
    skip_space(parser);
    size_t length = strlen(word);
    if (strncmp(parser->next, word, length) != 0)
        return false;
    parser->next += length;
    return true;
}

// The strings that matter here are short, printable ASCII and have no escapes.
static bool parse_string(HeaderParser *parser, char text[NPY_TYPE_TEXT_CAPACITY]) {
    if (!take(parser, "'") && !take(parser, "\""))
        return false;
    char quote = parser->next[-1];
    int length = 0;
    for (; *parser->next != quote; parser->next++) {
        bool is_printable = *parser->next >= ' ' && *parser->next <= '~';
        if (!is_printable || length == NPY_TYPE_TEXT_CAPACITY - 1)
            return false;
        text[length++] = *parser->next;
    }
    parser->next++;
    text[length] = '\0';
    return true;
}

// type: string | "[" ...
static bool parse_type(HeaderParser *parser) {
    if (take(parser, "["))
        return error_set(parser->error, "it holds a structured array; save one of its columns");
    char text[NPY_TYPE_TEXT_CAPACITY];
    return parse_string(parser, text) && npy_type_parse(&parser->header->type, text, parser->error);
}

// order: "True" | "False"
static bool parse_order(HeaderParser *parser) {
    parser->header->fortran_order = take(parser, "True");
    return parser->header->fortran_order || take(parser, "False");
}

// size: digits ["L"], the letter being Python 2's
static bool parse_size(HeaderParser *parser, int64_t *size) {
    skip_space(parser);
    size_t digits = strspn(parser->next, "0123456789");
    if (digits == 0 || digits > 18)
        return false;
    *size = strtoll(parser->next, NULL, 10);
    parser->next += digits;
    take(parser, "L");
    return true;
}

// shape: "(" {size ","} [size] ")"
static bool parse_shape(HeaderParser *parser) {
    NpyHeader *header = parser->header;
    header->rank = 0;
    if (!take(parser, "("))
        return false;
    while (!take(parser, ")")) {
        if (header->rank == NPY_MAX_RANK || !parse_size(parser, &header->shape[header->rank++]))
            return false;
        if (!take(parser, ","))
            return take(parser, ")");
    }
    return true;
}

// entry: "'descr':" type | "'fortran_order':" order | "'shape':" shape
static bool parse_entry(HeaderParser *parser) {
    char key[NPY_TYPE_TEXT_CAPACITY];
    if (!parse_string(parser, key) || !take(parser, ":"))
        return false;
    if (strcmp(key, "descr") == 0) {
        parser->keys_seen |= KEY_TYPE;
        return parse_type(parser);
    }
    if (strcmp(key, "fortran_order") == 0) {
        parser->keys_seen |= KEY_ORDER;
        return parse_order(parser);
    }
    parser->keys_seen |= KEY_SHAPE;
    return strcmp(key, "shape") == 0 && parse_shape(parser);
}

// dictionary: "{" {entry ","} [entry] "}"
static bool parse_dictionary(HeaderParser *parser) {
    if (!take(parser, "{"))
        return false;
    while (!take(parser, "}")) {
        if (!parse_entry(parser))
            return false;
        if (!take(parser, ","))
            return take(parser, "}");
    }
    return true;
}

// Anything but padding after the dictionary means that the length, and so the data's place, is
// wrong.
static bool parse_header(NpyHeader *header, const char *text, size_t length, Error *error) {
    HeaderParser parser = {.next = text, .header = header, .error = error};
    bool is_parsed = parse_dictionary(&parser);
    skip_space(&parser);
    if (!is_parsed || parser.keys_seen != ALL_KEYS || parser.next != text + length)
        return error_set(error, "its header is damaged");
    return true;
}

static bool read_bytes(FILE *file, void *data, size_t bytes, Error *error) {
    if (fread(data, 1, bytes, file) == bytes)
        return true;
    if (ferror(file))
        return error_set(error, "%s", strerror(errno));
    return error_set(error, "it is truncated: it ends inside its header");
}

static bool read_signature(FILE *file, Error *error) {
    char start[SIGNATURE_BYTES] = {0};
    size_t bytes = fread(start, 1, sizeof start, file);
    if (ferror(file))
        return error_set(error, "%s", strerror(errno));
    if (bytes == 0)
        return error_set(error, "it is empty");
    if (memcmp(start, "PK\3\4", 4) == 0 || memcmp(start, "PK\5\6", 4) == 0)
        return error_set(error, "it is a .npz or zip archive; save one array with numpy.save");
    if (memcmp(start, SIGNATURE, bytes) != 0)
        return error_set(error, "it is not a .npy file, as written by numpy.save");
    return true;
}

bool npy_has_signature(FILE *file) {
    char start[SIGNATURE_BYTES];
    bool has = fread(start, sizeof start, 1, file) == 1 && !memcmp(start, SIGNATURE, sizeof start);
    rewind(file);
    return has;
}

// The length is little-endian, in 2 bytes in version 1 and in 4 afterwards.
static bool read_length(FILE *file, size_t *length, Error *error) {
    unsigned char version[2];
    if (!read_bytes(file, version, sizeof version, error))
        return false;
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return error_set(error, "its format version is %d.%d, and only 1.0, 2.0 and 3.0 are known",
                         version[0], version[1]);
    unsigned char bytes[4] = {0};
    if (!read_bytes(file, bytes, version[0] == 1 ? 2 : 4, error))
        return false;
    *length = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (size_t)bytes[3] << 24;
    if (*length > DICTIONARY_LIMIT_BYTES)
        return error_set(error, "its header is damaged: it claims to be %zu bytes long", *length);
    return true;
}

bool npy_header_read(NpyHeader *header, FILE *file, Error *error) {
    size_t length = 0;
    if (!read_signature(file, error) || !read_length(file, &length, error))
        return false;
    char *text = calloc(length + 1, 1);
    if (!text)
        return error_set(error, "out of memory");
    bool is_read =
        read_bytes(file, text, length, error) && parse_header(header, text, length, error);
    free(text);
    return is_read;
}

void npy_header_write(const ArrayInfo *array, FILE *file) {
    char type[NPY_TYPE_TEXT_CAPACITY];
    char shape[NPY_SHAPE_TEXT_CAPACITY];
    char dictionary[sizeof type + sizeof shape + 64];
    npy_type_format(npy_type_of(array->type), type);
    npy_shape_format(array->rank, array->shape, shape);
    int used = snprintf(dictionary, sizeof dictionary,
                        "{'descr': '%s', 'fortran_order': False, 'shape': %s, }", type, shape);

    int prefix_bytes = SIGNATURE_BYTES + 4;
    int data_offset = ((prefix_bytes + used) / DATA_ALIGNMENT + 1) * DATA_ALIGNMENT;
    int length = data_offset - prefix_bytes;
    unsigned char version_and_length[] = {1, 0, length & 255, length >> 8 & 255};
    fputs(SIGNATURE, file);
    fwrite(version_and_length, 1, sizeof version_and_length, file);
    fprintf(file, "%-*s\n", length - 1, dictionary);
}

void npy_shape_format(int rank, const int64_t *shape, char text[NPY_SHAPE_TEXT_CAPACITY]) {
    char *end = stpcpy(text, "(");
    for (int i = 0; i < rank; i++)
        end += sprintf(end, "%s%" PRId64, i ? ", " : "", shape[i]);
    strcpy(end, rank == 1 ? ",)" : ")");
}
