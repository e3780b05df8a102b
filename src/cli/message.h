// Exit statuses, and messages on standard error.
#ifndef SJ_CLI_MESSAGE_H
#define SJ_CLI_MESSAGE_H

#include "base/error.h"
#include "stenjit.h"

typedef enum {
    STATUS_OK = 0,
    STATUS_FAILED = 1, // a bad spec, file or run
    STATUS_USAGE = 2,  // a bad command line
    STATUS_NOT_FINITE = 3,
    STATUS_SIGNAL = 128, // plus the number of the signal that stopped the run
} ExitStatus;

// Those that print an error return the status to end with.
ExitStatus say_error(ExitStatus status, const char *format, ...) PRINTF_LIKE(2, 3);
void say_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void say_progress(const char *format, ...) PRINTF_LIKE(1, 2);

// For a terminal: progress that the next message overwrites, or that is erased at the end.
void say_transient(const char *format, ...) PRINTF_LIKE(1, 2);
void say_transient_end(void);

// For a rank that another speaks for. Only its first error is kept, until that is taken.
void say_nothing_but_keep_errors(void);
Error say_take_kept_error(void);
void say_aloud_again(void);

// Prints the handle's error, and returns STATUS_FAILED.
ExitStatus say_failure(const sj_program *program);

bool blames_memory(const char *message);

// For the error of a call that took words from the command line, which is at fault unless memory
// ran out.
ExitStatus say_refusal(const char *message);

// For the error of a call that took a name from the command line. It is the spec's fault if it has
// a place in the spec, and otherwise the command line's.
ExitStatus say_refused_name(const sj_program *program);

// Fails, with a message, if anything written to standard output so far was lost.
ExitStatus flush_results(void);

#endif
