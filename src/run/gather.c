// Replaces numbers of elements with their values, asking whichever ranks own them. It works on the
// host: a GPU's copies the box that holds the elements asked of it.
#include <string.h>

#include "base/clock.h"
#include "run/company.h"

// The place of an element in a view.
typedef struct {
    int64_t at[MAX_ARRAY_AXES];
} Element;

typedef struct {
    Machine *machine;
    Company *company;
    const Box *whole;
    View own;
    Element own_start; // in the whole array
    int bits[MAX_ARRAY_AXES];

    double *wanted; // numbers, and in the end values, in the order of the slots' points
    int64_t wanted_count;
    int64_t *places; // of those that must be asked for
    int *owners;     // likewise
    double *sorted;  // the same, by owner
    int64_t asked_count;
    double *served; // what the ranks ask of this one, itself included, in their order
    int64_t served_count;
} Gathering;

// In this rank's part, which it may lie outside.
static inline Element element_numbered(const Gathering *gathering, double number) {
    Element element = {0};
    int64_t rest = number >= 0 && number < 0x1p62 ? (int64_t)number : 0;
    for (int i = gathering->own.rank - 1; i >= 0; i--) {
        element.at[i] =
            (rest & (((int64_t)1 << gathering->bits[i]) - 1)) - gathering->own_start.at[i];
        rest >>= gathering->bits[i];
    }
    return element;
}

// A device that has failed leaves any bits, so an element is checked even where it should be there.
static inline bool look_up(const View *view, Element element, double *value) {
    int64_t offset = 0;
    for (int i = 0; i < view->rank; i++) {
        if (element.at[i] < 0 || element.at[i] >= view->shape[i])
            return false;
        offset += element.at[i] * view->strides[i];
    }
    *value = storage_load(view->storage, view->origin, offset);
    return true;
}

static int owner_of(const Gathering *gathering, Element element) {
    const Decomposition *decomposition = gathering->company->decomposition;
    const Box *whole = gathering->whole;
    Place place = decomposition->own;
    FOR_EACH_AXIS (axis, whole->axes) {
        int i = axis_rank(whole->axes, axis);
        int dimension = dimension_along(decomposition, whole, axis);
        if (dimension != NO_DIMENSION &&
            (element.at[i] < 0 || element.at[i] >= gathering->own.shape[i]))
            place.at[dimension] =
                owning_part(decomposition, whole, axis,
                            whole->low[axis] + gathering->own_start.at[i] + element.at[i]);
    }
    return rank_at(decomposition, place);
}

static void copy_slots(const Gathering *gathering, const Gather *gather, bool is_read) {
    int64_t each = gathering->wanted_count / gather->slots.count;
    for (int i = 0; i < gather->slots.count && each > 0; i++)
        company_copy_part(gathering->machine, gather->slots.items[i], gathering->wanted + i * each,
                          is_read);
}

// Goes from `wanted` to `sorted`, or back. It overwrites the company's `asked`.
static void move_by_owner(const Gathering *gathering, bool goes_back) {
    const Company *company = gathering->company;
    int64_t *next = company->asked;
    for (int64_t rank = 0, used = 0; rank < company->ranks->count; rank++) {
        next[rank] = used;
        used += company->asking[rank];
    }
    for (int64_t i = 0; i < gathering->asked_count; i++) {
        double *sorted = &gathering->sorted[next[gathering->owners[i]]++];
        double *wanted = &gathering->wanted[gathering->places[i]];
        *(goes_back ? wanted : sorted) = *(goes_back ? sorted : wanted);
    }
}

// On a CPU, a rank's own elements are looked up at once.
static void find_owners(Gathering *gathering) {
    Company *company = gathering->company;
    const Gathering constant = *gathering; // so that stores to `wanted` cannot seem to change it
    memset(company->asking, 0, sizeof *company->asking * (size_t)company->ranks->count);
    for (int64_t i = 0; i < constant.wanted_count; i++) {
        Element element = element_numbered(&constant, constant.wanted[i]);
        if (!constant.own.is_on_gpu && look_up(&constant.own, element, &constant.wanted[i]))
            continue;
        int owner = owner_of(gathering, element);
        company->asking[owner]++;
        gathering->places[gathering->asked_count] = i;
        gathering->owners[gathering->asked_count++] = owner;
    }
}

// From `sorted` to the owners' `served`, or back.
static void pass_on(const Gathering *gathering, bool goes_back) {
    Company *company = gathering->company;
    Ranks *ranks = company->ranks;
    double *sorted = gathering->sorted;
    double *served = gathering->served;
    int count = 0;
    for (int rank = 0; rank < ranks->count; rank++) {
        Parcel ours = {rank, !goes_back, sorted, (int64_t)sizeof(double) * company->asking[rank]};
        Parcel theirs = {rank, goes_back, served, (int64_t)sizeof(double) * company->asked[rank]};
        if (rank == ranks->rank && ours.bytes)
            memcpy(goes_back ? sorted : served, goes_back ? served : sorted, (size_t)ours.bytes);
        if (rank != ranks->rank && ours.bytes)
            company->parcels[count++] = ours;
        if (rank != ranks->rank && theirs.bytes)
            company->parcels[count++] = theirs;
        sorted += company->asking[rank];
        served += company->asked[rank];
    }
    double start = clock_seconds();
    ranks->call->start(ranks, company->parcels, count);
    ranks->call->finish(ranks);
    company->seconds.waiting += clock_seconds() - start;
}

// The least view of this rank's part that holds what is asked of it, and where that starts.
static View served_view(const Gathering *gathering, Element *start) {
    View view = gathering->own;
    Element end = {0};
    *start = (Element){{view.shape[0], view.shape[1], view.shape[2]}};
    for (int64_t i = 0; i < gathering->served_count; i++) {
        Element element = element_numbered(gathering, gathering->served[i]);
        for (int j = 0; j < view.rank; j++) {
            start->at[j] = clamp(element.at[j], 0, start->at[j]);
            end.at[j] = clamp(element.at[j] + 1, end.at[j], view.shape[j]);
        }
    }
    for (int j = 0; j < view.rank; j++)
        view = view_slice(view, j, start->at[j], larger(0, end.at[j] - start->at[j]));
    return view;
}

static bool serve(const Gathering *gathering, Error *error) {
    Machine *machine = gathering->machine;
    View values = gathering->own;
    Element start = {0};
    if (values.is_on_gpu) {
        View needed = served_view(gathering, &start);
        if (!company_reserve(machine, ROOM_FOR_COPY,
                             sizeof(double) * (size_t)view_elements(&needed), error))
            return false;
        values =
            view_in_c_order(&needed, gathering->company->room[ROOM_FOR_COPY], needed.storage, 1);
        machine_copy(machine, values, needed, &(Error){""});
    }
    for (int64_t i = 0; i < gathering->served_count; i++) {
        Element element = element_numbered(gathering, gathering->served[i]);
        for (int j = 0; j < values.rank; j++)
            element.at[j] -= start.at[j];
        look_up(&values, element, &gathering->served[i]);
    }
    return true;
}

// Most of the room is never touched if few elements are another rank's.
static bool ask(Gathering *gathering, const Gather *gather, Error *error) {
    Machine *machine = gathering->machine;
    Company *company = gathering->company;
    size_t count = (size_t)gathering->wanted_count;
    if (!company_reserve(machine, ROOM_FOR_OWN,
                         (2 * sizeof(double) + sizeof(int64_t) + sizeof(int)) * count, error))
        return false;
    gathering->wanted = company->room[ROOM_FOR_OWN];
    gathering->sorted = gathering->wanted + count;
    gathering->places = (int64_t *)(gathering->sorted + count);
    gathering->owners = (int *)(gathering->places + count);
    copy_slots(gathering, gather, true);
    find_owners(gathering);
    move_by_owner(gathering, false);
    company->ranks->call->trade(company->ranks, company->asking, company->asked);
    for (int rank = 0; rank < company->ranks->count; rank++)
        gathering->served_count += company->asked[rank];
    if (!company_reserve(machine, ROOM_FOR_OTHERS, sizeof(double) * (size_t)gathering->served_count,
                         error))
        return false;
    gathering->served = company->room[ROOM_FOR_OTHERS];
    pass_on(gathering, false);
    return true;
}

static Gathering start_gathering(Machine *machine, const Gather *gather) {
    const Decomposition *decomposition = machine->company->decomposition;
    const Box *whole = &machine->plan->sharing->wholes[gather->source]->box;
    Box part = part_of_box(decomposition, whole, decomposition->own);
    View points = machine_view(machine, gather->slots.items[0]);
    Gathering gathering = {machine, machine->company, whole, machine_view(machine, gather->source),
                           .wanted_count = view_elements(&points) * gather->slots.count};
    FOR_EACH_AXIS (axis, whole->axes) {
        gathering.own_start.at[axis_rank(whole->axes, axis)] = part.low[axis] - whole->low[axis];
        gathering.bits[axis_rank(whole->axes, axis)] = index_bits(whole, axis);
    }
    return gathering;
}

bool execute_gather(Machine *machine, const Gather *gather, Error *error) {
    Gathering gathering = start_gathering(machine, gather);
    if (!ask(&gathering, gather, error) || !serve(&gathering, error))
        return false;
    pass_on(&gathering, true);
    move_by_owner(&gathering, true);
    copy_slots(&gathering, gather, false);
    for (int i = 0; i < gather->slots.count; i++)
        machine_forget_halos(machine, gather->slots.items[i]);
    return true;
}
