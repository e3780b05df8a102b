#include "io/joint_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"

// A share goes in about so many pieces, since file systems want large writes.
enum { USUAL_PIECES = 32, LEAST_PIECE_BYTES = 1 << 19, MOST_PIECE_BYTES = 1 << 24 };

// What the first rank tells the others of its draft. No path means that nothing is to be written.
typedef struct {
    char path[PATH_MAX];
    int64_t header_bytes, bytes;
} Notice;

typedef struct {
    Ranks *ranks;
    const char *path;
    Draft draft; // open on the first rank only
    Notice notice;
} JointFile;

// For an error whose cause is set on every rank.
static bool refuse(const JointFile *file, const Error *cause, Error *error) {
    return error_set(error, "cannot write '%s': %s", file->path, cause->message);
}

static bool is_null_device(const char *path) {
    struct stat found;
    struct stat null;
    return stat(path, &found) == 0 && stat("/dev/null", &null) == 0 && S_ISCHR(found.st_mode) &&
           found.st_rdev == null.st_rdev;
}

static bool open_draft(JointFile *file, Error *error) {
    if (is_null_device(file->path))
        return true;
    if (path_is_stream(file->path))
        return error_set(error, "cannot write '%s': several ranks cannot share a device or a pipe",
                         file->path);
    if (!whole_file_check_existing(file->path, error) ||
        !draft_open(&file->draft, file->path, error))
        return false;
    strcpy(file->notice.path, file->draft.path);
    return true;
}

static bool check_reach(const JointFile *file, Error *cause) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)file->notice.bytes)
        return error_set(cause, "%s", strerror(EFBIG));
    int descriptor = open(file->notice.path, O_WRONLY | O_CLOEXEC);
    if (descriptor >= 0)
        return close(descriptor) == 0 || error_set(cause, "%s", strerror(errno));
    if (errno != ENOENT)
        return error_set(cause, "%s", strerror(errno));
    return error_set(cause, "rank %d does not see the folder that rank 0 does; choose a shared one",
                     file->ranks->rank);
}

// MPI libraries cope badly with a file that fails on some ranks only, so each tries it first.
static bool announce(JointFile *file, Error *cause) {
    if (!ranks_agree(file->ranks, cause))
        return false;
    file->ranks->call->broadcast(file->ranks, &file->notice, sizeof file->notice, 0);
    if (*file->notice.path)
        check_reach(file, cause);
    return ranks_agree(file->ranks, cause);
}

static bool begin(JointFile *file, Error *error) {
    if (file->ranks->rank == 0)
        open_draft(file, error);
    return ranks_agree(file->ranks, error);
}

bool joint_file_check(Ranks *ranks, const char *path, Error *error) {
    JointFile file = {.ranks = ranks, .path = path};
    Error cause = {""};
    bool is_good = begin(&file, error) && (announce(&file, &cause) || refuse(&file, &cause, error));
    if (file.draft.file)
        draft_discard(&file.draft);
    return is_good;
}

static int64_t bytes_of(const FileArray *entry) {
    return array_element_count(entry->array) * element_bytes(entry->array->type);
}

// The space is claimed now, where the file system can, so that a full disk is found by one rank.
static bool lay_out(JointFile *file, const ArrayFile *contents, Error *cause) {
    FILE *stream = file->draft.file;
    Notice *notice = &file->notice;
    if (!contents->write_header(contents->context, stream, cause))
        return false;
    notice->bytes = notice->header_bytes = ftello(stream);
    for (int i = 0; i < contents->count; i++)
        notice->bytes += bytes_of(&contents->arrays[i]);
    if (fseeko(stream, notice->bytes, SEEK_SET) != 0 ||
        (contents->trailer && fputs(contents->trailer, stream) < 0) || fflush(stream) != 0 ||
        ferror(stream))
        return error_set(cause, "%s", strerror(errno));
    if (fallocate(fileno(stream), 0, 0, notice->bytes) == 0)
        return true;
    bool has_no_room = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return !has_no_room || error_set(cause, "%s", strerror(errno));
}

// The boxes into which a share is cut, whose elements follow each other in its C order.
typedef struct {
    ArrayInfo array;
    Share share;
    int64_t total; // elements to write
    int64_t most;  // in one piece
    int64_t done;
} Pieces;

// Fortran order is the C order of the dimensions in reverse.
static Pieces pieces_create(const FileArray *entry, bool fortran_order) {
    Pieces pieces = {*entry->array, .share = *entry->share};
    int rank = entry->array->rank;
    for (int i = 0; i < rank && fortran_order; i++) {
        pieces.array.shape[i] = entry->array->shape[rank - 1 - i];
        pieces.share.shape[i] = entry->share->shape[rank - 1 - i];
        pieces.share.first[i] = entry->share->first[rank - 1 - i];
    }
    int bytes = element_bytes(entry->array->type);
    pieces.total = pieces.share.is_first_copy ? share_element_count(entry->share, entry->array) : 0;
    pieces.most =
        clamp(pieces.total * bytes / USUAL_PIECES, LEAST_PIECE_BYTES, MOST_PIECE_BYTES) / bytes;
    return pieces;
}

// Sets the box of the next piece, and gives its elements. After the last, the pieces are empty.
static int64_t pieces_next(Pieces *pieces, FileBox *box) {
    const Share *share = &pieces->share;
    memset(box->count, 0, sizeof box->count);
    if (pieces->done == pieces->total)
        return 0;
    int64_t elements = 1;
    int64_t stride = 1;
    for (int i = box->rank - 1; i >= 0; stride *= share->shape[i--]) {
        int64_t index = pieces->done / stride % share->shape[i];
        box->first[i] = share->first[i] + index;
        box->count[i] =
            elements == stride ? clamp(pieces->most / stride, 1, share->shape[i] - index) : 1;
        elements *= box->count[i];
    }
    pieces->done += elements;
    return elements;
}

// With no file, the elements are only read.
static void write_pieces(SharedFile *file, int64_t start, Pieces *pieces, const ArraySource *source,
                         Error *cause) {
    const ArrayInfo *array = &pieces->array;
    Ranks *ranks = pieces->share.ranks;
    FileBox box = {
        .start = start, .element_bytes = element_bytes(array->type), .rank = array->rank};
    memcpy(box.shape, array->shape, sizeof *box.shape * (size_t)array->rank);
    void *elements = malloc((size_t)(pieces->most * box.element_bytes));
    if (!elements)
        error_set(cause, "out of memory");
    while (ranks_agree(ranks, cause) && ranks_maximum(ranks, pieces->done < pieces->total)) {
        int64_t first = pieces->done;
        int64_t count = pieces_next(pieces, &box);
        if (count)
            source->read(source->context, elements, first, count, cause);
        if (ranks_agree(ranks, cause) && file)
            ranks->call->write_box(file, &box, elements, cause);
    }
    free(elements);
}

static bool write_arrays(const JointFile *file, const ArrayFile *contents, Error *cause) {
    const RankCalls *call = file->ranks->call;
    const char *path = file->notice.path;
    SharedFile *shared = *path ? call->open_file(file->ranks, path, cause) : NULL;
    int64_t start = file->notice.header_bytes;
    for (int i = 0; i < contents->count && ranks_agree(file->ranks, cause); i++) {
        const FileArray *entry = &contents->arrays[i];
        Pieces pieces = pieces_create(entry, contents->fortran_order);
        write_pieces(shared, start, &pieces, &entry->source, cause);
        start += bytes_of(entry);
    }
    if (shared)
        call->close_file(shared, cause);
    return ranks_agree(file->ranks, cause);
}

bool joint_file_write(Ranks *ranks, const char *path, const ArrayFile *contents, Error *error) {
    JointFile file = {.ranks = ranks, .path = path};
    if (!begin(&file, error))
        return false;
    Error cause = {""};
    if (file.draft.file)
        lay_out(&file, contents, &cause);
    bool is_written = announce(&file, &cause) && write_arrays(&file, contents, &cause);
    if (file.draft.file && is_written)
        draft_publish(&file.draft, &cause);
    else if (file.draft.file)
        draft_discard(&file.draft);
    return ranks_agree(file.ranks, &cause) || refuse(&file, &cause, error);
}
