#include "cli/log_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "formats/number_text.h"

static ExitStatus say_write_failure(const LogFile *log) {
    return say_error(STATUS_FAILED, "cannot write '%s': %s", log->path, strerror(errno));
}

static ExitStatus end_row(LogFile *log) {
    fputc('\n', log->file);
    return fflush(log->file) == 0 && !ferror(log->file) ? STATUS_OK : say_write_failure(log);
}

ExitStatus log_file_open(LogFile *log, const char *path, const Snapshot *snapshot) {
    *log = (LogFile){path, fopen(path, "we")};
    if (!log->file)
        return say_write_failure(log);
    fputs("step,t", log->file);
    for (int i = 0; i < snapshot->outputs.count; i++)
        fprintf(log->file, ",%s", snapshot->outputs.items[i].name);
    return end_row(log);
}

ExitStatus log_file_add(LogFile *log, const Snapshot *snapshot) {
    if (!log->file)
        return STATUS_OK;
    fprintf(log->file, "%" PRId64 ",%s", snapshot->step, number_full(snapshot->t).text);
    for (int i = 0; i < snapshot->outputs.count; i++)
        fprintf(log->file, ",%s", number_full(snapshot->outputs.items[i].value).text);
    return end_row(log);
}

ExitStatus log_file_close(LogFile *log) {
    return !log->file || fclose(log->file) == 0 ? STATUS_OK : say_write_failure(log);
}
