#include "format/perfstat/loss.h"

static bool is_last(const struct pt_stat_batch *batch, const struct pt_stat_block *block)
{
    return batch->over && block == &batch->blocks[batch->count - 1];
}

void pt_stat_losses_begin(struct pt_stat_losses *losses, const struct pt_stat_batch *batch,
                          uint64_t base_ns)
{
    const struct pt_stat_block *blocks = batch->blocks;
    uint64_t length_ns = blocks[0].time_ns - base_ns;
    /* A run's last interval is short, and a measure of the others only if there is no better. */
    bool needs_last = batch->count == 2 && pt_stat_skipped_rows(&blocks[0].before);
    for (size_t i = 1; i < batch->count; i++)
        if (needs_last || !is_last(batch, &blocks[i]))
            length_ns = PT_MIN(length_ns, blocks[i].time_ns - blocks[i - 1].time_ns);
    *losses = (struct pt_stat_losses){base_ns, {length_ns, length_ns}, .first = true};
}

struct pt_error *pt_stat_losses_find_gap(struct pt_stat_losses *losses, struct pt_stat_run *run,
                                         struct pt_stat_batch *batch,
                                         const struct pt_stat_block *block, bool *found)
{
    const struct pt_stat_skipped *before = &block->before;
    uint64_t usual_ns = PT_MAX(PT_MIN(losses->lengths_ns[0], losses->lengths_ns[1]), 1);
    uint64_t passed_ns = block->time_ns - losses->time_ns;
    bool last = is_last(batch, block);
    bool room = before->binary || before->rows + before->doubtful_time >= block->end - block->first;
    bool skipped = losses->first ? pt_stat_skipped_rows(before)
                                 : before->lines || before->binary || before->doubtful_line;
    /* The last interval can be so short that a whole one before it makes no jump. */
    bool jumped = last && room ? passed_ns > usual_ns / 10 * 9 : passed_ns / 3 * 2 > usual_ns;
    *found = batch->about.timed && skipped && jumped;
    if (!*found)
        return NULL;
    if (!before->lines && !before->binary)
        pt_stat_batch_damage(batch, "line %llu cannot be read, and an interval is missing there",
                             (unsigned long long)before->doubtful_line);
    uint64_t start_ns = losses->time_ns;
    losses->time_ns = block->time_ns - (last ? (passed_ns - 1) % usual_ns + 1 : usual_ns);
    losses->unsure_start = last || (losses->first && batch->count < PT_STAT_MOST_BLOCKS);
    return pt_schema_note_loss(&run->schema, PT_INCIDENT_DAMAGED_TEXT, start_ns, losses->time_ns);
}

/* Whether a lost row may be of a series that no row names, so that no sum can be trusted. */
static bool may_hide_series(const struct pt_stat_losses *losses, const struct pt_stat_run *run,
                            const struct pt_stat_batch *batch, const struct pt_stat_block *block,
                            size_t missing)
{
    const struct pt_stat_skipped *before = &block->before, *within = &block->within;
    const struct pt_place *place = run->schema.places.at;
    bool rows = pt_stat_skipped_rows(before) || pt_stat_skipped_rows(within);
    /* A thread is listed only where it counted something. */
    if (place->tid >= 0)
        return rows || !batch->about.timed;
    /* Other intervals name every series. */
    if (batch->about.timed && !(rows && losses->first && is_last(batch, block)))
        return false;
    if (before->binary || within->binary)
        return true;
    if (*batch->counters.list.at[0].bytes || *place->cgroup)
        return before->lines + within->lines != missing;
    /* Where each line is a run, so was the lost one. */
    return !batch->about.announced && batch->counters.list.len == 1;
}

struct pt_error *pt_stat_losses_mark(struct pt_stat_losses *losses, struct pt_stat_run *run,
                                     const struct pt_stat_batch *batch,
                                     const struct pt_stat_block *block)
{
    uint64_t start_ns = losses->time_ns;
    bool timed = batch->about.timed, all = losses->unsure_start;
    size_t missing = block->damaged ? run->states.len : 0;
    for (size_t i = block->first; block->damaged && i < block->end; i++)
        missing -= batch->rows.at[i].series != PT_NONE;
    all |= block->damaged && may_hide_series(losses, run, batch, block, missing);
    if (all)
        pt_stat_run_mark_all(run);

    losses->lacks_end =
        timed && is_last(batch, block) && (batch->skipped.binary || batch->skipped.rows > missing);
    losses->lengths_ns[1] = losses->lengths_ns[0];
    losses->lengths_ns[0] = block->time_ns - start_ns;
    losses->time_ns = block->time_ns;
    losses->first = losses->unsure_start = false;
    /* In totals, the lost row may have been an event's only one. */
    bool lacks_rows = all || missing || (block->damaged && !timed);
    if (!lacks_rows && !losses->lacks_end)
        return NULL;
    return pt_schema_note_loss(&run->schema, PT_INCIDENT_DAMAGED_TEXT,
                               lacks_rows ? start_ns : block->time_ns, block->time_ns);
}
