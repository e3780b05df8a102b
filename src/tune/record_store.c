#include "tune/record_store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/whole_file.h"
#include "jit/cache.h"
#include "jit/files.h"
#include "tune/record_key.h"

#define SUFFIX ".txt"
#define DAMAGED_SUFFIX ".damaged-XXXXXX"

// A name is the family, a hyphen, the hash of the whole key, and the suffix.
enum { HASH_DIGITS = 16, STEM_LENGTH = 2 * HASH_DIGITS + 1 };

typedef struct {
    char text[STEM_LENGTH + sizeof SUFFIX];
} FileName;

static FileName name_of(const Record *record) {
    FileName name;
    snprintf(name.text, sizeof name.text, "%.16s-%016" PRIx64 SUFFIX,
             record_get(record, RECORD_FAMILY), record_hash(record, RECORD_KEY_FIELDS));
    return name;
}

static bool locate(char path[PATH_MAX], const char *name, Error *error) {
    char folder[PATH_MAX];
    return cache_tuning_directory(folder, sizeof folder, error) &&
           (path_join(path, folder, name) || error_set(error, "the path of the cache is too long"));
}

static RecordState read_only_record(FILE *file, const char *path, Record *record, Error *cause) {
    RecordReader reader = {.file = file};
    RecordState state = record_read(&reader, record, cause);
    if (state == RECORD_ABSENT)
        error_set(cause, "it is empty");
    if (state == RECORD_SOUND && strcmp(name_of(record).text, path_file_name(path)) != 0)
        error_set(cause, "its name does not match its key; use `stenjit cache import`");
    return error_is_set(cause) && state != RECORD_NEWER ? RECORD_DAMAGED : state;
}

static RecordState explain_failed_open(const char *path, Error *cause) {
    bool is_shortage = errno == ENOMEM || errno == EMFILE || errno == ENFILE;
    error_set(cause, "it cannot be read: %s", strerror(errno));
    struct stat status;
    if (lstat(path, &status) != 0)
        return RECORD_ABSENT;
    return is_shortage ? RECORD_UNREAD : RECORD_DAMAGED;
}

// A pipe in its place must not block.
static RecordState examine(const char *path, Record *record, Error *cause) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!file) {
        RecordState state = explain_failed_open(path, cause);
        if (descriptor >= 0)
            close(descriptor);
        return state;
    }
    RecordState state = read_only_record(file, path, record, cause);
    fclose(file);
    return state;
}

// `shortage` is set if the record is left unread.
static bool load(const char *name, Record *record, const Reporter *reporter, Error *shortage) {
    char path[PATH_MAX];
    Error cause = {""};
    RecordState state = locate(path, name, &cause) ? examine(path, record, &cause) : RECORD_ABSENT;
    if (state == RECORD_DAMAGED || state == RECORD_NEWER)
        report_warning(reporter, "ignoring the %s tuning record %s: %s",
                       state == RECORD_NEWER ? "newer" : "damaged", path, cause.message);
    if (state == RECORD_UNREAD)
        error_set(shortage, "the tuning record %s is left out, since %s", path, cause.message);
    return state == RECORD_SOUND;
}

// With whatever follows the suffix, so it also matches one that was moved aside.
static int is_ours(const struct dirent *entry) {
    const char *name = entry->d_name;
    return strspn(name, "0123456789abcdef-") == STEM_LENGTH &&
           strncmp(name + STEM_LENGTH, SUFFIX, strlen(SUFFIX)) == 0;
}

static bool visit_names(void (*visit)(void *context, const char *name), void *context,
                        Error *error) {
    char folder[PATH_MAX];
    struct dirent **entries;
    if (!cache_tuning_directory(folder, sizeof folder, error))
        return false;
    int count = scandir(folder, &entries, is_ours, alphasort);
    if (count < 0)
        return errno == ENOENT || error_set(error, "cannot read the tuning records at %s: %s",
                                            folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        visit(context, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return true;
}

typedef struct {
    const char *family; // or empty for all
    void (*visit)(void *context, const Record *record);
    void *context;
    const Reporter *reporter;
    Error *shortage;
} Tour;

static void visit_record(void *context, const char *name) {
    const Tour *tour = context;
    Record record;
    if (strncmp(name, tour->family, strlen(tour->family)) == 0 &&
        strcmp(name + STEM_LENGTH, SUFFIX) == 0 &&
        load(name, &record, tour->reporter, tour->shortage))
        tour->visit(tour->context, &record);
}

bool store_visit(void (*visit)(void *context, const Record *record), void *context,
                 const Reporter *reporter, Error *error) {
    return visit_names(visit_record, &(Tour){"", visit, context, reporter, error}, error) &&
           !error_is_set(error);
}

typedef struct {
    const Record *key;
    Record *found;
    bool is_found;
} Quest;

// A search goes on with the records that it can read.
static void warn_of(const Error *shortage, const Reporter *reporter) {
    if (error_is_set(shortage))
        report_warning(reporter, "%s", shortage->message);
}

static bool search_family(Quest quest, void (*consider)(void *quest, const Record *record),
                          const Reporter *reporter) {
    Error shortage = {""};
    Tour tour = {record_get(quest.key, RECORD_FAMILY), consider, &quest, reporter, &shortage};
    visit_names(visit_record, &tour, &(Error){""});
    warn_of(&shortage, reporter);
    return quest.is_found;
}

static void consider_any_device(void *context, const Record *record) {
    Quest *quest = context;
    Record key = *quest->key;
    record_set(&key, RECORD_DEVICE, "%s", record_get(record, RECORD_DEVICE));
    if (record_hash(&key, RECORD_KEY_FIELDS) != record_hash(record, RECORD_KEY_FIELDS) ||
        (quest->is_found &&
         strcmp(record_get(record, RECORD_DATE), record_get(quest->found, RECORD_DATE)) < 0))
        return;
    *quest->found = *record;
    quest->is_found = true;
}

bool store_find(const Record *key, Record *found, const Reporter *reporter) {
    if (!*record_get(key, RECORD_DEVICE))
        return search_family((Quest){key, found, false}, consider_any_device, reporter);
    Error shortage = {""};
    bool is_found = load(name_of(key).text, found, reporter, &shortage);
    warn_of(&shortage, reporter);
    return is_found;
}

static void consider_distance(void *context, const Record *record) {
    Quest *quest = context;
    double distance = record_distance(record, quest->key);
    if (distance > 0 && strcmp(record_get(record, RECORD_SCHEDULE), "default") != 0 &&
        distance < (quest->is_found ? record_distance(quest->found, quest->key) : INFINITY)) {
        *quest->found = *record;
        quest->is_found = true;
    }
}

bool store_find_nearest(const Record *key, Record *found, const Reporter *reporter) {
    return search_family((Quest){key, found, false}, consider_distance, reporter);
}

// Another writer may have done so first.
static bool move_aside(const char *path, const Reporter *reporter, Error *error) {
    char aside[PATH_MAX + sizeof DAMAGED_SUFFIX];
    snprintf(aside, sizeof aside, "%s" DAMAGED_SUFFIX, path);
    int placeholder = mkostemp(aside, O_CLOEXEC);
    if (placeholder >= 0 && close(placeholder) == 0 && rename(path, aside) == 0) {
        report_warning(reporter, "the damaged tuning record was moved to %s", aside);
        return true;
    }
    int cause = errno;
    unlink(aside);
    return cause == ENOENT ||
           error_set(error, "cannot move the damaged record %s aside: %s", path, strerror(cause));
}

static bool write_record(void *record, FILE *file, Error *error) {
    (void)error;
    record_write(record, file);
    return true;
}

bool store_put(const Record *record, const Reporter *reporter, Error *error) {
    char folder[PATH_MAX];
    char path[PATH_MAX];
    if (!locate(folder, "", error) || !locate(path, name_of(record).text, error))
        return false;
    if (!make_folders(folder))
        return error_set(error, "cannot make the folder %s: %s", folder, strerror(errno));
    Record present;
    Error cause = {""};
    RecordState state = examine(path, &present, &cause);
    if (state == RECORD_NEWER || state == RECORD_UNREAD)
        return error_set(error, "%s is left as it is, since %s", path, cause.message);
    return (state != RECORD_DAMAGED || move_aside(path, reporter, error)) &&
           whole_file_write(path, write_record, (void *)record, error);
}

typedef struct {
    int removed;
    Error *error;
} Removal;

static void remove_record(void *context, const char *name) {
    Removal *removal = context;
    char path[PATH_MAX];
    if (!locate(path, name, removal->error))
        return;
    if (remove(path) == 0)
        removal->removed++;
    else if (errno != ENOENT)
        error_set(removal->error, "cannot remove %s: %s", path, strerror(errno));
}

bool store_clear(int *removed, Error *error) {
    Removal removal = {0, error};
    visit_names(remove_record, &removal, error);
    *removed = removal.removed;
    return !error_is_set(error);
}
