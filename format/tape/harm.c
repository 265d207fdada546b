#include "format/tape/harm.h"

#include "lib/base/parse.h"

enum {
    MOST_WARNINGS = 20
};

static struct pt_error *note(struct pt_harm *harm, uint32_t kind, uint64_t start_ns,
                             uint64_t end_ns)
{
    if (harm->incidents.len >= PT_MOST_INCIDENTS / 2)
        return NULL;
    return pt_vec_push(&harm->incidents, (struct pt_incident){kind, PT_ANY, start_ns, end_ns, 0});
}

void pt_harm_damage(struct pt_harm *harm, uint64_t offset, uint64_t size, const char *why)
{
    harm->recent = true;
    if (harm->health->damaged++ < MOST_WARNINGS)
        pt_warn(harm->log, "%s is damaged: skipped %llu bytes at byte %llu (%s)", harm->name,
                (unsigned long long)size, (unsigned long long)offset, why);
    else if (harm->health->damaged == MOST_WARNINGS + 1)
        pt_warn(harm->log, "%s has more damage, which perftape info lists", harm->name);
}

struct pt_error *pt_harm_loss(struct pt_harm *harm, uint64_t offset, uint64_t start_ns,
                              uint64_t end_ns)
{
    if (!harm->health->damaged)
        pt_harm_damage(harm, offset, 0, "snapshots are missing");
    const struct pt_log *log = harm->health->damaged <= MOST_WARNINGS ? harm->log : NULL;
    if (end_ns > start_ns)
        pt_warn(log, "%s: the counts from %.6f s to %.6f s are lost", harm->name,
                (double)start_ns / PT_SECOND, (double)end_ns / PT_SECOND);
    else
        pt_warn(log, "%s: any counts after %.6f s are lost", harm->name,
                (double)start_ns / PT_SECOND);
    return note(harm, PT_INCIDENT_DAMAGE, start_ns, end_ns);
}

void pt_harm_unfinished(struct pt_harm *harm, uint64_t time_ns)
{
    if (!harm->health->unfinished)
        pt_warn(harm->log,
                "%s is unfinished (killed, cut short or still growing): read up to %.3f s",
                harm->name, (double)time_ns / PT_SECOND);
    harm->health->unfinished = true;
}

struct pt_error *pt_harm_settle(struct pt_harm *harm, struct pt_schema *schema, uint64_t time_ns,
                                bool closed)
{
    /* Samples leave no gap to show that some are missing. */
    if (harm->recent && !harm->incidents.len && schema->flags & PT_SCHEMA_HAS_SAMPLES)
        PT_TRY(note(harm, PT_INCIDENT_DAMAGE, time_ns, time_ns));
    if (!closed)
        PT_TRY(note(harm, PT_INCIDENT_UNFINISHED, time_ns, time_ns));
    PT_EACH (incident, &harm->incidents)
        if (schema->incidents.len < PT_MOST_INCIDENTS)
            PT_TRY(pt_schema_add_incident(schema, *incident));
    harm->incidents.len = 0;
    return NULL;
}
