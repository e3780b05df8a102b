#include "run/post.h"

#include "base/clock.h"

typedef struct {
    const Route *route;
    void *from, *to;
} Consignment;

// The messages that go one way.
typedef struct {
    bool is_sent;
    Memory memory;
    int64_t capacity;
    int64_t *places; // by peer: first the bytes of its message, and then where its next piece goes
    ViewCopy *copies;
    int copy_count;
} Mailbag;

struct Post {
    const Plan *plan;
    Ranks *ranks;
    const Device *device;
    DeviceContext *context;
    bool is_direct;
    PostSeconds *seconds;
    Consignment *consignments;
    int consignment_count;
    Parcel *parcels;
    int parcel_count;
    Mailbag outgoing, incoming;
    ViewCopy *own_copies;
};

static Mailbag create_mailbag(Arena *arena, const Sharing *sharing, bool is_sent) {
    const PostRoom *room = &sharing->room;
    return (Mailbag){is_sent, .capacity = is_sent ? room->sent_bytes : room->received_bytes,
                     .places = ARENA_ARRAY(arena, int64_t, sharing->decomposition->rank_count),
                     .copies = ARENA_ARRAY(arena, ViewCopy, room->pieces)};
}

Post *post_create(const Plan *plan, Ranks *ranks, const Device *device, DeviceContext *context,
                  bool is_direct, PostSeconds *seconds) {
    Arena *arena = plan->program->graph.arena;
    const PostRoom *room = &plan->sharing->room;
    Post *post = ARENA_NEW(arena, Post);
    *post = (Post){plan,
                   ranks,
                   device,
                   context,
                   is_direct,
                   seconds,
                   .consignments = ARENA_ARRAY(arena, Consignment, room->shipments),
                   .parcels = ARENA_ARRAY(arena, Parcel, 2 * room->pieces),
                   .outgoing = create_mailbag(arena, plan->sharing, true),
                   .incoming = create_mailbag(arena, plan->sharing, false),
                   .own_copies = ARENA_ARRAY(arena, ViewCopy, room->pieces)};
    return post;
}

static bool open_mailbag(Post *post, Mailbag *bag, Error *error) {
    if (bag->memory.start || bag->capacity == 0)
        return true;
    return (post->is_direct ? post->device->allocate : post->device->allocate_pinned)(
               post->context, (size_t)bag->capacity, bag->is_sent, &bag->memory) ||
           error_set(error,
                     "messages to other ranks need %lld more bytes of memory, which were refused",
                     (long long)bag->capacity);
}

bool post_open(Post *post, Error *error) {
    return open_mailbag(post, &post->outgoing, error) && open_mailbag(post, &post->incoming, error);
}

static void close_mailbag(Post *post, Mailbag *bag) {
    if (bag->memory.start)
        (post->is_direct ? post->device->release : post->device->release_pinned)(post->context,
                                                                                 &bag->memory);
    bag->memory = (Memory){0};
}

void post_close(Post *post) {
    close_mailbag(post, &post->outgoing);
    close_mailbag(post, &post->incoming);
}

void post_add(Post *post, const Route *route, void *from, void *to) {
    post->consignments[post->consignment_count++] = (Consignment){route, from, to};
}

bool post_is_empty(const Post *post) {
    return post->consignment_count == 0;
}

// Of an array's points, with dimensions from the outermost in memory inward. The row is the third.
static View view_of_box(const Plan *plan, const Layout *layout, void *origin, const Box *box) {
    View view = {(char *)origin + layout_offset(layout, box->low) * storage_bytes(layout->storage),
                 layout->storage,
                 MAX_ARRAY_AXES,
                 {1, 1, 1},
                 .strides = {0, 0, 1}};
    int dimension = MAX_ARRAY_AXES - axis_count(box->axes);
    for (int i = 0; i < plan->order.count; i++) {
        int axis = plan->order.axes[i];
        if (!has_axis(box->axes, axis))
            continue;
        view.shape[dimension] = box_extent(box, axis);
        view.strides[dimension++] = layout->strides[axis];
    }
    return view;
}

static const Pieces *pieces_for(const Mailbag *bag, const Consignment *consignment) {
    return bag->is_sent ? &consignment->route->sent : &consignment->route->received;
}

static View piece_view(const Post *post, const Consignment *consignment, const Piece *piece,
                       bool is_sent) {
    const Route *route = consignment->route;
    View view = view_of_box(post->plan, is_sent ? route->from : route->to,
                            is_sent ? consignment->from : consignment->to, &piece->box);
    view.is_on_gpu = context_is_gpu(post->context);
    return view;
}

static void measure_messages(Post *post, Mailbag *bag) {
    for (int i = 0; i < post->consignment_count; i++) {
        const Pieces *pieces = pieces_for(bag, &post->consignments[i]);
        for (int j = 0; j < pieces->count; j++) {
            int peer = pieces->items[j].peer;
            if (peer == post->ranks->rank)
                continue;
            if (bag->places[peer] == 0)
                post->parcels[post->parcel_count++] = (Parcel){peer, .is_sent = bag->is_sent};
            bag->places[peer] +=
                piece_bytes(&pieces->items[j], post->consignments[i].route->from->storage);
        }
    }
}

static void list_copies(Post *post, Mailbag *bag, const Consignment *consignment) {
    const Pieces *pieces = pieces_for(bag, consignment);
    for (int i = 0; i < pieces->count; i++) {
        const Piece *piece = &pieces->items[i];
        if (piece->peer == post->ranks->rank)
            continue;
        View array = piece_view(post, consignment, piece, bag->is_sent);
        View packed = view_in_c_order(&array, (char *)bag->memory.start + bag->places[piece->peer],
                                      array.storage, 1);
        packed.is_on_gpu = array.is_on_gpu && post->is_direct;
        bag->places[piece->peer] += piece_bytes(piece, array.storage);
        bag->copies[bag->copy_count++] =
            bag->is_sent ? (ViewCopy){packed, array, false} : (ViewCopy){array, packed, false};
    }
}

// Adds its parcels to the post's, and lists the copies to or from them.
static void lay_out(Post *post, Mailbag *bag) {
    int first = post->parcel_count;
    measure_messages(post, bag);
    int64_t used = 0;
    for (Parcel *parcel = post->parcels + first; parcel < post->parcels + post->parcel_count;
         parcel++) {
        parcel->data = (char *)bag->memory.start + used;
        parcel->bytes = bag->places[parcel->peer];
        bag->places[parcel->peer] = used;
        used += parcel->bytes;
    }
    bag->copy_count = 0;
    for (int i = 0; i < post->consignment_count; i++)
        list_copies(post, bag, &post->consignments[i]);
    for (int i = first; i < post->parcel_count; i++)
        bag->places[post->parcels[i].peer] = 0;
}

// Returns how many there are.
static int list_own_copies(Post *post) {
    int count = 0;
    for (int i = 0; i < post->consignment_count; i++) {
        const Consignment *consignment = &post->consignments[i];
        const Route *route = consignment->route;
        const Piece *sent = route->sent.items;
        for (int j = 0; j < route->received.count; j++) {
            if (route->received.items[j].peer != post->ranks->rank)
                continue;
            while (sent->peer != post->ranks->rank)
                sent++;
            post->own_copies[count++] =
                (ViewCopy){piece_view(post, consignment, &route->received.items[j], false),
                           piece_view(post, consignment, sent++, true), false};
        }
    }
    return count;
}

static void note_time(double *total, double *since) {
    double now = clock_seconds();
    *total += now - *since;
    *since = now;
}

static void start_parcels(void *context) {
    const Post *post = context;
    post->ranks->call->start(post->ranks, post->parcels, post->parcel_count);
}

static void finish_parcels(void *context) {
    const Post *post = context;
    post->ranks->call->finish(post->ranks);
}

// MPI knows nothing of a GPU's stream, so all that uses the messages' memory must have finished.
void post_send(Post *post, Queue *queue) {
    post->device->wait(post->context, &(Error){""});
    double since = clock_seconds();
    post->parcel_count = 0;
    lay_out(post, &post->incoming);
    lay_out(post, &post->outgoing);
    post->device->pack(queue, post->outgoing.copies, post->outgoing.copy_count);
    post->device->wait(post->context, &(Error){""});
    note_time(&post->seconds->packing, &since);
    post->device->lend(queue, start_parcels, post);
    note_time(&post->seconds->waiting, &since);
    post->device->pack(queue, post->own_copies, list_own_copies(post));
    note_time(&post->seconds->packing, &since);
}

void post_receive(Post *post, Queue *queue) {
    double since = clock_seconds();
    post->device->lend(queue, finish_parcels, post);
    note_time(&post->seconds->waiting, &since);
    post->device->pack(queue, post->incoming.copies, post->incoming.copy_count);
    note_time(&post->seconds->packing, &since);
    post->consignment_count = 0;
}
