#include "lib/replay/shared_deltas.h"

void pt_shared_deltas_deinit(struct pt_shared_deltas *shared)
{
    pt_deltas_deinit(&shared->deltas);
    *shared = (struct pt_shared_deltas){0};
}

struct pt_error *pt_shared_deltas_catch_up(struct pt_shared_deltas *shared)
{
    if (!shared->deferred)
        return NULL;
    struct pt_snapshot snapshot = {0};
    PT_TRY(shared->latest.fetch(shared->latest.context, shared->latest.position, &snapshot));
    if (shared->counted)
        pt_deltas_add(&shared->deltas, &snapshot, shared->deferred);
    else
        pt_deltas_skip(&shared->deltas, &snapshot, false);
    shared->deferred = 0;
    return NULL;
}

struct pt_error *pt_shared_deltas_add(struct pt_shared_deltas *shared,
                                      const struct pt_record *record, const struct pt_step *step)
{
    bool bypassed = pt_shared_deltas_are_bypassed(shared, record);
    bool counted = step->kind == PT_STEP_COUNT && !bypassed;
    if (!record->deferred || counted != shared->counted)
        PT_TRY(pt_shared_deltas_catch_up(shared));
    shared->deltas.backwards.len = 0;
    if (record->deferred) {
        shared->latest = *record->deferred;
        shared->deferred += record->deferred->intervals;
        shared->counted = counted;
        return NULL;
    }
    if (counted)
        pt_deltas_add(&shared->deltas, &record->snapshot, 1);
    else if (!bypassed)
        pt_deltas_skip(&shared->deltas, &record->snapshot, step->kind == PT_STEP_GAP);
    return NULL;
}
