#include "format/tape/damage.h"

#include "lib/base/parse.h"

enum {
    MOST_WARNINGS = 20
};

static struct pt_error *note(struct pt_damage *damage, uint32_t kind, uint64_t start_ns,
                             uint64_t end_ns)
{
    if (damage->incidents.len >= PT_MOST_INCIDENTS / 2)
        return NULL;
    return pt_vec_push(&damage->incidents, (struct pt_incident){kind, PT_ANY, start_ns, end_ns, 0});
}

void pt_damage_found(struct pt_damage *damage, uint64_t offset, uint64_t size, const char *why)
{
    damage->recent = true;
    if (damage->health->damaged++ < MOST_WARNINGS)
        pt_warn(damage->log, "%s is damaged: skipped %llu bytes at byte %llu (%s)", damage->name,
                (unsigned long long)size, (unsigned long long)offset, why);
    else if (damage->health->damaged == MOST_WARNINGS + 1)
        pt_warn(damage->log, "%s has more damage, which perftape info lists", damage->name);
}

struct pt_error *pt_damage_loss(struct pt_damage *damage, uint64_t offset, uint64_t start_ns,
                                uint64_t end_ns)
{
    if (!damage->health->damaged)
        pt_damage_found(damage, offset, 0, "snapshots are missing");
    const struct pt_log *log = damage->health->damaged <= MOST_WARNINGS ? damage->log : NULL;
    if (end_ns > start_ns)
        pt_warn(log, "%s: the counts from %.6f s to %.6f s are lost", damage->name,
                (double)start_ns / PT_SECOND, (double)end_ns / PT_SECOND);
    else
        pt_warn(log, "%s: any counts after %.6f s are lost", damage->name,
                (double)start_ns / PT_SECOND);
    return note(damage, PT_INCIDENT_DAMAGE, start_ns, end_ns);
}

void pt_damage_unfinished(struct pt_damage *damage, uint64_t time_ns)
{
    if (!damage->health->unfinished)
        pt_warn(damage->log,
                "%s is unfinished (killed, cut short or still growing): read up to %.3f s",
                damage->name, (double)time_ns / PT_SECOND);
    damage->health->unfinished = true;
}

struct pt_error *pt_damage_move_incidents(struct pt_damage *damage, struct pt_schema *schema,
                                          uint64_t time_ns, bool closed)
{
    /* Samples leave no gap to show that some are missing. */
    if (damage->recent && !damage->incidents.len && schema->flags & PT_SCHEMA_HAS_SAMPLES)
        PT_TRY(note(damage, PT_INCIDENT_DAMAGE, time_ns, time_ns));
    if (!closed)
        PT_TRY(note(damage, PT_INCIDENT_UNFINISHED, time_ns, time_ns));
    PT_EACH (incident, &damage->incidents)
        if (schema->incidents.len < PT_MOST_INCIDENTS)
            PT_TRY(pt_schema_add_incident(schema, *incident));
    damage->incidents.len = 0;
    return NULL;
}
