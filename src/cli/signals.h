// Signals that ask a long command to stop, or to save its work.
#ifndef SJ_CLI_SIGNALS_H
#define SJ_CLI_SIGNALS_H

#include <stdatomic.h>
#include <stdbool.h>

// Catches SIGINT, SIGTERM and SIGHUP. A second SIGINT ends the process.
void signals_catch_stops(void);

// The first of those that has come, or 0.
int signals_stop(void);
const char *signals_name(int stop);

// Set once one has, for work that polls a flag.
atomic_bool *signals_stop_flag(void);

// Catches SIGUSR1.
void signals_catch_saves(void);

// Whether one has come since the last call.
bool signals_take_save(void);

// Set by every signal that is caught, and cleared by signals_take_save.
const atomic_bool *signals_news_flag(void);

// Ends the process as the signal would have, so that a shell's loop ends too.
void signals_die_of(int signal_number);

#endif
