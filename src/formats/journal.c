#include "formats/journal.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/whole_file.h"

static bool refuse_write(const Journal *journal, Error *error) {
    return error_set(error, "cannot write '%s': %s", journal->path, strerror(errno));
}

static bool refuse_line(const Journal *journal, int64_t line, Error *error) {
    return error_set(error,
                     "cannot continue '%s': line %" PRId64 " is not what this run would have "
                     "written, as when the outputs have changed or a spreadsheet has saved the "
                     "file; move it away, or name another",
                     journal->path, line);
}

// The next row overwrites the trailer.
static bool write_trailer(Journal *journal, Error *error) {
    long length = (long)strlen(journal->form.trailer);
    fputs(journal->form.trailer, journal->file);
    bool is_written = fflush(journal->file) == 0 && !ferror(journal->file) &&
                      (length == 0 || fseek(journal->file, -length, SEEK_CUR) == 0);
    return is_written || refuse_write(journal, error);
}

static bool read_step(const JournalForm *form, const char *row, int64_t *step) {
    size_t start = strlen(form->before_step);
    if (strncmp(row, form->before_step, start) != 0 || !isdigit((unsigned char)row[start]))
        return false;
    *step = strtoll(row + start, NULL, 10);
    return true;
}

// How far an earlier run's file has been read.
typedef struct {
    int64_t resumed_step, lines;
    int64_t step; // of the last row
    bool is_past; // the rows that stay
} Review;

// A run that was killed may have left any line unfinished.
static bool review_line(Journal *journal, Review *review, const char *line, size_t length) {
    int64_t step = 0;
    if (*journal->rest_of_header) {
        if (length > strlen(journal->rest_of_header) ||
            memcmp(line, journal->rest_of_header, length) != 0)
            return false;
        journal->rest_of_header += length;
    } else if (line[length - 1] != '\n' || (*line && strstr(journal->form.trailer, line))) {
        review->is_past = true;
    } else if (read_step(&journal->form, line, &step) && step > review->step) {
        review->step = step;
        review->is_past |= step > review->resumed_step;
        journal->last_step = review->is_past ? journal->last_step : step;
    } else {
        return false;
    }
    journal->kept_bytes += review->is_past ? 0 : (int64_t)length;
    return true;
}

static bool review_lines(Journal *journal, Review *review, Error *error) {
    char *line = NULL;
    size_t capacity = 0;
    bool is_good = true;
    for (ssize_t length; is_good && (length = getline(&line, &capacity, journal->file)) > 0;) {
        review->lines++;
        is_good = review_line(journal, review, line, (size_t)length) ||
                  refuse_line(journal, review->lines, error);
    }
    if (is_good && !feof(journal->file))
        is_good = error_set(error, "cannot read '%s': %s", journal->path, strerror(errno));
    free(line);
    return is_good;
}

bool journal_open(Journal *journal, const char *path, JournalForm form, int64_t resumed_step,
                  Error *error) {
    struct stat status;
    bool continues =
        resumed_step != JOURNAL_NOT_RESUMED && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    *journal = (Journal){.path = path,
                         .form = form,
                         .file = fopen(path, continues ? "r+e" : "we"),
                         .last_step = JOURNAL_NOT_RESUMED,
                         .kept_bytes = continues ? 0 : JOURNAL_NOT_RESUMED,
                         .rest_of_header = form.header};
    if (!journal->file)
        return refuse_write(journal, error);
    Review review = {resumed_step, .step = JOURNAL_NOT_RESUMED};
    return !continues || review_lines(journal, &review, error);
}

bool journal_start(Journal *journal, Error *error) {
    if (!journal->file)
        return true;
    if (journal->kept_bytes != JOURNAL_NOT_RESUMED &&
        (ftruncate(fileno(journal->file), journal->kept_bytes) != 0 ||
         fseeko(journal->file, journal->kept_bytes, SEEK_SET) != 0))
        return refuse_write(journal, error);
    fputs(journal->rest_of_header, journal->file);
    return write_trailer(journal, error);
}

bool journal_begin_row(Journal *journal, int64_t step) {
    if (!journal->file || step <= journal->last_step)
        return false;
    journal->last_step = step;
    fprintf(journal->file, "%s%" PRId64, journal->form.before_step, step);
    return true;
}

bool journal_end_row(Journal *journal, Error *error) {
    fputc('\n', journal->file);
    return write_trailer(journal, error);
}

bool journal_sync(Journal *journal, Error *error) {
    return !journal->file || path_is_stream(journal->path) || fsync(fileno(journal->file)) == 0 ||
           refuse_write(journal, error);
}

bool journal_close(Journal *journal, Error *error) {
    FILE *file = journal->file;
    journal->file = NULL;
    return !file || fclose(file) == 0 || refuse_write(journal, error);
}
