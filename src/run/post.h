// Carries pieces of arrays between ranks, packed into one message for each peer.
#ifndef SJ_RUN_POST_H
#define SJ_RUN_POST_H

#include "base/ranks.h"
#include "device/device.h"
#include "plan/sharing.h"

typedef struct Post Post;

typedef struct {
    double packing, waiting;
} PostSeconds;

// It fails through the plan's arena. A direct one keeps its messages in the device's own memory.
Post *post_create(const Plan *plan, Ranks *ranks, const Device *device, DeviceContext *context,
                  bool is_direct, PostSeconds *seconds);
// Gets the memory for the messages, unless it has that.
bool post_open(Post *post, Error *error);
void post_close(Post *post);

// Adds a route between two arrays, given by their origins, to those that are sent next.
void post_add(Post *post, const Route *route, void *from, void *to);
bool post_is_empty(const Post *post);

// Between these two, the pieces that are sent may change, and a GPU may be given other work. One
// that has failed still takes part.
void post_send(Post *post, Queue *queue);
void post_receive(Post *post, Queue *queue);

#endif
