#include "report/convert/identity.h"

#include "lib/base/parse.h"

void identity_deinit(struct identity *identity)
{
    pt_keys_deinit(&identity->used);
}

/* Cuts that different versions write have to agree, so this never changes. */
static uint64_t mix(uint64_t hash, uint64_t number)
{
    hash = (hash ^ number) * 0x9e3779b97f4a7c15 + 1;
    return hash ^ hash >> 32;
}

/* Runs that are alike, or one that is given twice, stay apart in the output. */
static struct pt_error *claim(struct identity *identity, uint64_t id)
{
    if (!id || pt_keys_find(&identity->used, &id, sizeof id) != PT_NONE)
        id = mix(id, identity->used.list.len) | 1;
    identity->run_id = id;
    return pt_keys_add(&identity->used, &id, sizeof id, &(uint32_t){0});
}

struct pt_error *identity_begin(struct identity *identity, const struct pt_timeline *timeline,
                                const struct pt_schema *schema, bool new_run, bool by_time)
{
    /* With rising parts, cuts that are joined are one run to version 1.0 too. */
    identity->part = new_run ? timeline->part : PT_MAX(timeline->part, identity->part + 1);
    if (!new_run)
        return NULL;
    identity->run_id = timeline->run_id;
    bool has_id = timeline->run_id && !schema->id_is_made_up;
    identity->wanted = by_time && !has_id && !timeline->cut;
    return by_time && has_id ? claim(identity, timeline->run_id) : NULL;
}

struct pt_error *identity_learn(struct identity *identity, const struct pt_schema *schema,
                                const struct pt_snapshot *snapshot)
{
    if (!identity->wanted || snapshot->flags & PT_SNAPSHOT_BASE)
        return NULL;
    identity->wanted = false;
    /* perf's date is in the reader's time zone, so only its seconds are the same for all. */
    uint64_t id = mix(schema->epoch_ns % (60 * PT_SECOND), snapshot->time_ns);
    for (size_t i = 0; i < snapshot->count; i++)
        if (snapshot->states[i] & PT_LOADED)
            id = mix(mix(id, snapshot->readings[i].value), snapshot->readings[i].running);
    return claim(identity, id);
}
