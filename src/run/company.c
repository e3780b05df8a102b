#include "run/company.h"

#include <stdlib.h>

#include "base/clock.h"

// A failure is noticed within this many steps of the plan.
enum { STEPS_BETWEEN_CHECKS = 4096 };

Company *company_create(Machine *machine, Pact *pact, bool is_direct) {
    Ranks *ranks = pact->ranks;
    Arena *arena = machine->program->graph.arena;
    Company *company = ARENA_NEW(arena, Company);
    *company = (Company){pact,
                         ranks,
                         machine->plan->sharing->decomposition,
                         .is_direct = is_direct,
                         .asked = ARENA_ARRAY(arena, int64_t, ranks->count),
                         .asking = ARENA_ARRAY(arena, int64_t, ranks->count),
                         .parcels = ARENA_ARRAY(arena, Parcel, 2 * ranks->count),
                         .extremes = ARENA_ARRAY(arena, int64_t, machine->room.results)};
    company->post = post_create(machine->plan, ranks, machine->device, &machine->context, is_direct,
                                &company->seconds);
    return company;
}

void company_release_memory(Company *company) {
    post_close(company->post);
    for (int i = 0; i < ROOMS; i++) {
        free(company->room[i]);
        company->room[i] = NULL;
        company->room_bytes[i] = 0;
    }
}

void company_destroy(Company *company) {
    company_release_memory(company);
    for (int i = 0; i < COUNT_OF(company->groups); i++)
        if (company->groups[i])
            company->ranks->call->release(company->groups[i]);
}

bool company_agree(Machine *machine, Error *error) {
    Company *company = machine->company;
    Error failure = {""};
    if (company->pact->has_failed)
        return false;
    machine->device->wait(&machine->context, &failure);
    double start = clock_seconds();
    bool holds = pact_holds(company->pact, error_is_set(&failure) ? &failure : error);
    company->seconds.waiting += clock_seconds() - start;
    company->unchecked_steps = 0;
    if (error_is_set(&failure))
        *error = failure;
    return holds;
}

bool company_reserve(Machine *machine, int room, size_t bytes, Error *error) {
    Company *company = machine->company;
    if (bytes > company->room_bytes[room]) {
        free(company->room[room]);
        company->room[room] = malloc(bytes + bytes / 8);
        company->room_bytes[room] = company->room[room] ? bytes + bytes / 8 : 0;
    }
    if (bytes > company->room_bytes[room])
        error_set(error,
                  "values from other ranks need %zu more bytes of memory, which were refused",
                  bytes);
    return company_agree(machine, error);
}

void company_copy_part(Machine *machine, int slot, double *values, bool is_read) {
    View own = machine_view(machine, slot);
    View listed = view_in_c_order(&own, values, STORAGE_F64, 1);
    machine_copy(machine, is_read ? listed : own, is_read ? own : listed, &(Error){""});
}

static void ship(Execution *execution, const Step *step) {
    Machine *machine = execution->machine;
    Post *post = machine->company->post;
    for (int i = 0; i < step->shipments.count; i++) {
        const Shipment *shipment = &step->shipments.items[i];
        post_add(post, shipment->route, machine->buffers[shipment->from].origin,
                 machine->buffers[shipment->to].origin);
    }
    post_send(post, execution->queue);
    post_receive(post, execution->queue);
}

bool execute_shared_step(Execution *execution, const Step *step) {
    Machine *machine = execution->machine;
    if (++machine->company->unchecked_steps >= STEPS_BETWEEN_CHECKS &&
        !company_agree(machine, execution->error))
        return false;
    if (step->shared)
        return execute_shared_launch(execution, step);
    machine_make_held_launches(machine);
    if (step->gather)
        return execute_gather(machine, step->gather, execution->error);
    if (step->shipments.count)
        ship(execution, step);
    for (int i = 0; i < step->spoiled.count; i++)
        machine_forget_halos(machine, step->spoiled.items[i]);
    return true;
}
