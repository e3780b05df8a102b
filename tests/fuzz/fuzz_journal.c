// The log or the .pvd file that a resumed run finds. One that is refused must be left alone. Any
// other must gain a row, and then be fit to continue again.
#include <stdlib.h>
#include <string.h>

#include "formats/vtk.h"
#include "fuzz.h"

enum { RESUMED_STEP = 20 };

static const JournalForm LOG = {"step,t,heat\n", "", ""};

static bool add_row(const char *path, JournalForm form, int64_t resumed_step) {
    Journal journal = {0};
    Error error = {""};
    bool is_open = journal_open(&journal, path, form, resumed_step, &error);
    FUZZ_REQUIRE(is_open == !error_is_set(&error));
    if (is_open) {
        FUZZ_REQUIRE(journal_start(&journal, &error));
        FUZZ_REQUIRE(journal.last_step <= resumed_step);
        FUZZ_REQUIRE(journal_begin_row(&journal, resumed_step + 1));
        FUZZ_REQUIRE(journal_end_row(&journal, &error));
    }
    FUZZ_REQUIRE(journal_close(&journal, &error));
    return is_open;
}

static void require_form(Bytes contents, JournalForm form) {
    char ending[256];
    size_t length =
        (size_t)snprintf(ending, sizeof ending, "\n%s%d\n%s%d\n%s", form.before_step,
                         RESUMED_STEP + 1, form.before_step, RESUMED_STEP + 2, form.trailer);
    FUZZ_REQUIRE(strncmp(contents.data, form.header, strlen(form.header)) == 0);
    FUZZ_REQUIRE(contents.size >= length);
    FUZZ_REQUIRE(strcmp(contents.data + contents.size - length, ending) == 0);
}

static bool continues(FuzzInput input, const char *folder, JournalForm form) {
    const char *path = fuzz_write(folder, "journal", input);
    bool is_accepted = add_row(path, form, RESUMED_STEP);
    FUZZ_REQUIRE(!is_accepted || add_row(path, form, RESUMED_STEP + 1));
    Bytes contents = fuzz_read(path);
    if (is_accepted)
        require_form(contents, form);
    else
        FUZZ_REQUIRE(contents.size == input.size && !memcmp(contents.data, input.data, input.size));
    free(contents.data);
    return is_accepted;
}

bool fuzz_journal(FuzzInput input, const char *folder) {
    bool is_log = continues(input, folder, LOG);
    return continues(input, folder, VTK_COLLECTION) || is_log;
}
