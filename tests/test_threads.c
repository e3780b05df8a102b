// Separate programs on separate threads, which share a cold cache, libtcc and FFTW. The pass `tsan`
// runs this under ThreadSanitizer.
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/numbers.h"
#include "scenarios.h"
#include "support.h"

typedef struct {
    const char *scenario, *backend;
    int variant;
} Part;

typedef struct {
    const Scenario *scenario;
    pthread_barrier_t *start;
    Play play;
} Player;

// Those that are equal race to compile one source, and to write one entry or record.
static const Part CAST[] = {
    {"file", "cpu", 0},
    {"file", "cpu", 0},
    {"file", "tcc", 0},
    {"file", "reference", 1},
    {"bound", "cpu", 1},
    {"bound", "auto", 2},
    {"bound", "tcc", 1},
    {"checkpoint", "tcc", 0},
    {"checkpoint", "reference", 1},
    {"transform", "cpu", 0},
    {"transform", "tcc", 0},
    {"transform", "tcc", 1},
    {"transform", "reference", 0},
    {"solve", "tcc", 0},
    {"solve", "reference", 0},
    {"stiff", "tcc", 0},
    {"stiff", "reference", 0},
    {"large", "tcc", 0},
    {"tune", "tcc", 0},
    {"tune", "tcc", 0},
};

enum { PLAYERS = COUNT_OF(CAST) };

static void *perform(void *context) {
    Player *player = context;
    pthread_barrier_wait(player->start);
    scenario_play(player->scenario, &player->play);
    return NULL;
}

static Player cast(int number, pthread_barrier_t *start) {
    Part part = CAST[number];
    char name[16];
    snprintf(name, sizeof name, "%d", number);
    const char *folder = scratch_path(name);
    ck_assert_int_eq(mkdir(folder, 0700), 0);
    return (Player){scenario_named(part.scenario), start,
                    (Play){part.backend, folder, .threads = 2, .variant = part.variant}};
}

static void assert_as_if_alone(const Player *player) {
    Play alone = player->play;
    scenario_play(player->scenario, &alone);
    ck_assert_str_eq(player->play.error.message, "");
    ck_assert_msg(plays_agree(&player->play, &alone), "%s on %s gave %.17g, but %.17g alone",
                  player->scenario->name, alone.backend, player->play.digest, alone.digest);
}

START_TEST(programs_on_threads_give_what_they_give_alone) {
    static Player players[PLAYERS];
    pthread_t threads[PLAYERS];
    pthread_barrier_t start;
    use_cold_cache();
    pthread_barrier_init(&start, NULL, PLAYERS);
    for (int i = 0; i < PLAYERS; i++) {
        players[i] = cast(i, &start);
        ck_assert_int_eq(pthread_create(&threads[i], NULL, perform, &players[i]), 0);
    }
    for (int i = 0; i < PLAYERS; i++)
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
    pthread_barrier_destroy(&start);
    for (int i = 0; i < PLAYERS; i++)
        assert_as_if_alone(&players[i]);
}
END_TEST

Suite *threads_suite(void) {
    Suite *suite = suite_create("threads");
    TCase *tests = tcase_create("threads");
    tcase_add_test(tests, programs_on_threads_give_what_they_give_alone);
    suite_add_tcase(suite, tests);
    return suite;
}
