#include "io/checkpoint_header.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "io/checksum.h"
#include "ir/program.h"

// The first byte is not ASCII and the last is a line end, so a transfer as text shows at once.
static const char SIGNATURE[] = "\x89SJCKPT\n";

enum { FORMAT_VERSION = 1, WORD = 8, MOST_HEADER_BYTES = 1 << 28 };
enum { WORD_SIGNATURE, WORD_VERSION, WORD_BYTES, OPENING_WORDS };

static void put_word(Text *text, uint64_t word) {
    text_append_bytes(text, (const char *)&word, WORD);
}

static void put_real(Text *text, double value) {
    text_append_bytes(text, (const char *)&value, WORD);
}

static void put_string(Text *text, const char *string) {
    static const char ZEROS[WORD] = "";
    size_t length = strlen(string);
    put_word(text, length);
    text_append_bytes(text, string, length);
    text_append_bytes(text, ZEROS, (size_t)round_up((int64_t)length, WORD) - length);
}

static void put_scalar(Text *text, const SavedScalar *scalar) {
    put_string(text, scalar->name);
    put_real(text, scalar->value);
    put_real(text, scalar->start);
}

static void put_constant(Text *text, const SavedConstant *constant) {
    put_string(text, constant->name);
    put_word(text, (uint64_t)constant->count);
    put_real(text, constant->first);
    put_word(text, constant->checksum);
}

static void put_array(Text *text, const SavedArray *array) {
    put_string(text, array->info.name);
    put_string(text, array->axes);
    put_word(text, array->info.type);
    put_word(text, (uint64_t)array->info.rank);
    for (int i = 0; i < array->info.rank; i++)
        put_word(text, (uint64_t)array->info.shape[i]);
    put_word(text, array->is_finite);
    put_word(text, array->checksum);
}

Text checkpoint_header_encode(const CheckpointHeader *header, Arena *arena) {
    Text text = {.arena = arena};
    text_append(&text, SIGNATURE);
    put_word(&text, FORMAT_VERSION);
    put_word(&text, 0);
    put_word(&text, (uint64_t)header->step_count);
    put_word(&text, (uint64_t)header->scalars.count);
    for (int i = 0; i < header->scalars.count; i++)
        put_scalar(&text, &header->scalars.items[i]);
    put_word(&text, (uint64_t)header->constants.count);
    for (int i = 0; i < header->constants.count; i++)
        put_constant(&text, &header->constants.items[i]);
    put_word(&text, (uint64_t)header->arrays.count);
    for (int i = 0; i < header->arrays.count; i++)
        put_array(&text, &header->arrays.items[i]);
    uint64_t bytes = text.length + WORD;
    if (bytes > MOST_HEADER_BYTES)
        arena_fail(arena, "the spec has too many names for a checkpoint");
    memcpy(text.data + WORD_BYTES * WORD, &bytes, WORD);
    put_word(&text, checksum_numbers(text.data, WORD, 0, (int64_t)text.length / WORD));
    return text;
}

typedef struct {
    Arena *arena;
    const uint64_t *next, *end;
} Words;

static _Noreturn void refuse_header(Arena *arena) {
    arena_fail(arena, "it is damaged: its header does not hold together");
}

static uint64_t take_word(Words *words) {
    if (words->next == words->end)
        refuse_header(words->arena);
    return *words->next++;
}

static int64_t take_between(Words *words, int64_t lowest, int64_t highest) {
    int64_t value = (int64_t)take_word(words);
    if (value < lowest || value > highest)
        refuse_header(words->arena);
    return value;
}

static double take_real(Words *words) {
    uint64_t bits = take_word(words);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static const char *take_string(Words *words) {
    int64_t length = take_between(words, 1, WORD * (words->end - words->next - 1));
    const char *string = arena_string(words->arena, (const char *)words->next, (size_t)length);
    words->next += divide_up(length, WORD);
    return string;
}

static SavedScalar take_scalar(Words *words) {
    SavedScalar scalar = {.name = take_string(words)};
    scalar.value = take_real(words);
    scalar.start = take_real(words);
    return scalar;
}

static SavedConstant take_constant(Words *words) {
    SavedConstant constant = {.name = take_string(words)};
    constant.count = take_between(words, 0, INT32_MAX);
    constant.first = take_real(words);
    constant.checksum = take_word(words);
    return constant;
}

// `room` is the bytes that arrays may still take before a sum of them could overflow.
static SavedArray take_array(Words *words, int64_t room) {
    SavedArray array = {.info.name = take_string(words)};
    array.axes = take_string(words);
    array.info.type = (sj_type)take_between(words, SJ_F64, SJ_C64);
    array.info.rank = (int)take_between(words, 1, MAX_ARRAY_AXES);
    room /= element_bytes(array.info.type);
    for (int i = 0; i < array.info.rank; i++) {
        array.info.shape[i] = take_between(words, 0, room);
        room /= larger(1, array.info.shape[i]);
    }
    array.is_finite = take_between(words, 0, 1);
    array.checksum = take_word(words);
    return array;
}

static void take_scalars(Words *words, CheckpointHeader *header) {
    int64_t count = take_between(words, BUILT_IN_SCALARS, INT32_MAX);
    for (int64_t i = 0; i < count; i++)
        LIST_APPEND(words->arena, header->scalars, take_scalar(words));
    double step = header->scalars.items[SCALAR_STEP].value;
    if (!(step >= 0 && step <= 0x1p53 && step == floor(step)))
        refuse_header(words->arena);
}

// Returns the bytes of the whole file.
static int64_t take_contents(Words *words, CheckpointHeader *header) {
    int64_t bytes = header->bytes;
    header->step_count = take_between(words, NO_STEP_COUNT, INT64_MAX);
    take_scalars(words, header);
    for (int64_t left = take_between(words, 0, INT32_MAX); left > 0; left--)
        LIST_APPEND(words->arena, header->constants, take_constant(words));
    for (int64_t left = take_between(words, 0, INT32_MAX); left > 0; left--) {
        LIST_APPEND(words->arena, header->arrays, take_array(words, INT64_MAX - bytes));
        bytes += saved_array_bytes(&header->arrays.items[header->arrays.count - 1]);
    }
    if (words->next != words->end)
        refuse_header(words->arena);
    return bytes;
}

static void read_words(FILE *file, uint64_t *words, int64_t count, Arena *arena) {
    if (fread(words, WORD, (size_t)count, file) != (size_t)count)
        arena_fail(arena, "%s",
                   ferror(file) ? strerror(errno) : "it is truncated: it ends inside its header");
}

static void read_opening(FILE *file, int64_t file_bytes, uint64_t *opening, Arena *arena) {
    if (file_bytes == 0)
        arena_fail(arena, "it is empty");
    size_t present = fread(opening, 1, WORD, file);
    if (memcmp(opening, SIGNATURE, present) != 0)
        arena_fail(arena, "it is not a stenjit checkpoint, or its start is damaged");
    read_words(file, opening + WORD_VERSION, OPENING_WORDS - WORD_VERSION, arena);
    if (opening[WORD_VERSION] > FORMAT_VERSION)
        arena_fail(arena,
                   "it has format version %" PRIu64 ", but stenjit " SJ_VERSION
                   " reads only up to version %d; it comes from a newer stenjit, or is damaged",
                   opening[WORD_VERSION], FORMAT_VERSION);
    uint64_t bytes = opening[WORD_BYTES];
    if (opening[WORD_VERSION] == 0 || bytes <= OPENING_WORDS * WORD || bytes % WORD != 0 ||
        bytes > MOST_HEADER_BYTES)
        refuse_header(arena);
    if (bytes > (uint64_t)file_bytes)
        arena_fail(arena, "it is truncated or damaged: it ends inside its header");
}

CheckpointHeader checkpoint_header_read(FILE *file, int64_t file_bytes, Arena *arena) {
    uint64_t opening[OPENING_WORDS];
    read_opening(file, file_bytes, opening, arena);
    int64_t count = (int64_t)opening[WORD_BYTES] / WORD;
    uint64_t *all = memcpy(ARENA_ARRAY(arena, uint64_t, count), opening, sizeof opening);
    read_words(file, all + OPENING_WORDS, count - OPENING_WORDS, arena);
    CheckpointHeader header = {.bytes = count * WORD, .checksum = all[count - 1]};
    if (checksum_numbers(all, WORD, 0, count - 1) != header.checksum)
        arena_fail(arena, "it is damaged: the checksum of its header is wrong");
    int64_t bytes = take_contents(&(Words){arena, all + OPENING_WORDS, all + count - 1}, &header);
    if (file_bytes != bytes)
        arena_fail(arena, "it is %s: it has %" PRId64 " bytes, and should have %" PRId64,
                   file_bytes < bytes ? "truncated" : "damaged", file_bytes, bytes);
    return header;
}
