// One queue holds the deferred work of all streams, oldest first.
#include "queue.h"

#include <stdlib.h>

#include "memory.h"

enum { QUEUE_CAPACITY = 1024 };

typedef struct {
    Channel channel;
    Ticket ticket;
    Work *work;
    bool chosen;
} Entry;

static Entry entries[QUEUE_CAPACITY];
static int entry_count;
static Ticket last_ticket;

Work *work_create(void (*run)(Device *, const void *), size_t detail_bytes) {
    Work *work = allocate_zeroed(sizeof *work + detail_bytes);
    work->run = run;
    work->references = 1;
    return work;
}

void work_release(Work *work) {
    if (work && --work->references == 0)
        free(work);
}

static void run_chosen(void) {
    bool exposed = false;
    int kept = 0;
    for (int i = 0; i < entry_count; i++) {
        Entry entry = entries[i];
        if (!entry.chosen) {
            entries[kept++] = entry;
            continue;
        }
        if (entry.work && !entry.channel.device->sticky_error) {
            if (!exposed)
                memory_expose(true);
            exposed = true;
            entry.work->run(entry.channel.device, entry.work->details);
        }
        work_release(entry.work);
    }
    entry_count = kept;
    if (exposed)
        memory_expose(false);
}

Ticket queue_add(Channel channel, Work *work) {
    if (entry_count == QUEUE_CAPACITY) {
        for (int i = 0; i < QUEUE_CAPACITY / 2; i++)
            entries[i].chosen = true;
        run_chosen();
    }
    entries[entry_count++] = (Entry){.channel = channel, .ticket = ++last_ticket, .work = work};
    return last_ticket;
}

// -1 if that work has run.
static int position_of(Ticket ticket) {
    int position = entry_count - 1;
    while (position >= 0 && entries[position].ticket != ticket)
        position--;
    return position;
}

bool queue_is_pending(Ticket ticket) {
    return position_of(ticket) >= 0;
}

void queue_run_through(Ticket ticket) {
    int last = position_of(ticket);
    if (last < 0)
        return;
    Channel target = entries[last].channel;
    // The legacy stream waits for earlier work in all blocking streams, and they for its.
    bool awaited[ORDER_NON_BLOCKING + 1] = {false};
    for (int i = last; i >= 0; i--) {
        Channel channel = entries[i].channel;
        if (channel.device != target.device)
            continue;
        if (channel.stream != target.stream && !awaited[channel.ordering])
            continue;
        entries[i].chosen = true;
        awaited[ORDER_BLOCKING] |= channel.ordering == ORDER_LEGACY;
        awaited[ORDER_LEGACY] |= channel.ordering == ORDER_BLOCKING;
    }
    run_chosen();
}

void queue_run_device(const Device *device) {
    for (int i = 0; i < entry_count; i++)
        entries[i].chosen = entries[i].channel.device == device;
    run_chosen();
}
