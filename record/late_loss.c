#include "record/late_loss.h"

void late_losses_deinit(struct late_losses *losses)
{
    pt_keys_deinit(&losses->runs);
    pt_vec_deinit(&losses->incidents);
    pt_schema_deinit(&losses->schema);
    pt_vec_deinit(&losses->states);
    *losses = (struct late_losses){0};
}

/* Only a loss that was found at the end has a count: the page faults that were missed. */
static const struct pt_incident *find_loss(const struct pt_schema *schema)
{
    PT_EACH (incident, &schema->incidents)
        if (incident->kind == PT_INCIDENT_PRIVILEGED_EXEC && incident->count)
            return incident;
    return NULL;
}

struct pt_error *late_losses_note(struct late_losses *losses, const struct pt_schema *schema)
{
    const struct pt_incident *incident = find_loss(schema);
    uint32_t number;
    if (!incident)
        return NULL;
    PT_TRY(pt_keys_add(&losses->runs, &schema->run_id, sizeof schema->run_id, &number));
    return number < losses->incidents.len ? NULL : pt_vec_push(&losses->incidents, *incident);
}

/* The others are uncore events, and those that the recorder counts itself. */
static bool follows_tasks(const struct pt_schema *schema, const struct pt_series *series)
{
    return schema->events.at[series->event].flags & PT_EVENT_HAS_ATTR &&
           schema->places.at[series->place].cpu == PT_ANY;
}

static struct pt_error *mark(struct late_losses *losses, struct pt_record *record)
{
    struct pt_snapshot *snapshot = &record->snapshot;
    PT_TRY(pt_vec_resize(&losses->states, snapshot->count));
    for (size_t i = 0; i < snapshot->count; i++) {
        bool lacks =
            snapshot->states[i] && follows_tasks(record->schema, &record->schema->series.at[i]);
        losses->states.at[i] = snapshot->states[i] | (lacks ? PT_INCOMPLETE : 0);
    }
    snapshot->states = losses->states.at;
    return NULL;
}

struct pt_error *late_losses_apply(void *context, struct pt_record *record)
{
    struct late_losses *losses = context;
    const struct pt_schema *schema = record->schema;
    uint32_t number = record->kind == PT_RECORD_NONE
                          ? PT_NONE
                          : pt_keys_find(&losses->runs, &schema->run_id, sizeof schema->run_id);
    if (number == PT_NONE)
        return NULL;
    if (record->kind == PT_RECORD_BEGIN || losses->revision != schema->revision + 1) {
        PT_TRY(pt_schema_copy(&losses->schema, schema));
        if (!find_loss(schema))
            PT_TRY(pt_schema_add_incident(&losses->schema, losses->incidents.at[number]));
        losses->revision = schema->revision + 1;
    }
    record->schema = &losses->schema;
    bool counts = record->kind == PT_RECORD_SNAPSHOT && !record->snapshot.flags;
    return counts ? mark(losses, record) : NULL;
}
