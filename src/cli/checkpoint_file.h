// Which file a run's checkpoint goes to, so that it costs no better one.
#ifndef SJ_CLI_CHECKPOINT_FILE_H
#define SJ_CLI_CHECKPOINT_FILE_H

#include "cli/message.h"

// Among ranks it is collective, and gives all the same status.
ExitStatus checkpoint_file_write(sj_program *program, const char *pattern, int64_t step,
                                 bool says_so);

#endif
