#include "cli/signals.h"

#include <signal.h>

#include "base/clock.h"

// `timeout` sends its one signal twice.
#define SECONDS_OF_ECHO 0.1

static atomic_int first_stop;
static atomic_bool has_stop;
static _Atomic double first_interruption;
static atomic_bool wants_save;
static atomic_bool has_news;

void signals_die_of(int signal_number) {
    sigaction(signal_number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(signal_number);
}

// A batch system and a launcher may each send SIGTERM, so that never hurries.
static void note_stop(int signal_number) {
    atomic_compare_exchange_strong(&first_stop, &(int){0}, signal_number);
    atomic_store(&has_stop, true);
    atomic_store(&has_news, true);
    if (signal_number != SIGINT)
        return;
    double now = clock_seconds();
    atomic_compare_exchange_strong(&first_interruption, &(double){0}, now);
    if (now - atomic_load(&first_interruption) > SECONDS_OF_ECHO)
        signals_die_of(signal_number);
}

static void note_save(int signal_number) {
    (void)signal_number;
    atomic_store(&wants_save, true);
    atomic_store(&has_news, true);
}

static void catch_signal(int signal_number, void (*handler)(int)) {
    sigaction(signal_number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART},
              NULL);
}

// nohup ignores SIGHUP, so that the run outlives its terminal.
void signals_catch_stops(void) {
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        catch_signal(SIGHUP, note_stop);
    catch_signal(SIGINT, note_stop);
    catch_signal(SIGTERM, note_stop);
}

const char *signals_name(int stop) {
    return stop == SIGINT ? "SIGINT" : stop == SIGHUP ? "SIGHUP" : "SIGTERM";
}

int signals_stop(void) {
    return atomic_load(&first_stop);
}

atomic_bool *signals_stop_flag(void) {
    return &has_stop;
}

void signals_catch_saves(void) {
    catch_signal(SIGUSR1, note_save);
}

const atomic_bool *signals_news_flag(void) {
    return &has_news;
}

bool signals_take_save(void) {
    atomic_store(&has_news, false);
    return atomic_exchange(&wants_save, false);
}
