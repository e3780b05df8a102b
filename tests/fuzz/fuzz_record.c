// A file of tuning records. Whatever could be read of each is written with a true check and read
// again, which takes its schedule past that check.
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "tune/record_key.h"

static RecordState write_and_read(const Record *record, Record *again) {
    FILE *file = fmemopen(NULL, 2 * sizeof *record, "w+");
    FUZZ_REQUIRE(file);
    record_write(record, file);
    rewind(file);
    RecordState state = record_read(&(RecordReader){.file = file}, again, &(Error){""});
    fclose(file);
    return state;
}

static void check_round_trip(const Record *record, bool is_sound) {
    Record again = {0};
    if (write_and_read(record, &again) != RECORD_SOUND) {
        FUZZ_REQUIRE(!is_sound);
        return;
    }
    for (RecordField field = 0; field < RECORD_FIELDS; field++)
        FUZZ_REQUIRE(strcmp(record_get(record, field), record_get(&again, field)) == 0);
    FUZZ_REQUIRE(record_distance(record, &again) >= 0);
}

bool fuzz_record(FuzzInput input, const char *folder) {
    FILE *file = fopen(fuzz_write(folder, "records.txt", input), "r");
    FUZZ_REQUIRE(file);
    RecordReader reader = {.file = file};
    size_t count = 0;
    size_t sound = 0;
    for (;; count++) {
        Record record = {0};
        Error cause = {""};
        RecordState state = record_read(&reader, &record, &cause);
        if (state == RECORD_ABSENT)
            break;
        FUZZ_REQUIRE(count < input.size);
        FUZZ_REQUIRE((state == RECORD_SOUND) == !error_is_set(&cause));
        check_round_trip(&record, state == RECORD_SOUND);
        sound += state == RECORD_SOUND;
    }
    fclose(file);
    return count > 0 && sound == count;
}
