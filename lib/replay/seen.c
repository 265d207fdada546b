#include "lib/replay/seen.h"

void pt_seen_runs_deinit(struct pt_seen_runs *seen)
{
    pt_keys_deinit(&seen->ids);
    pt_vec_deinit(&seen->in_pieces);
}

/* Two cuts without an id or a date may be of one run, and nothing can show it. */
static bool may_be_one_run(const struct pt_timeline *a, const struct pt_timeline *b)
{
    return a->cut && b->cut && (!a->run_id || !b->run_id) && a->range.from_ns != b->range.from_ns;
}

struct pt_error *pt_seen_runs_add(struct pt_seen_runs *seen, const struct pt_timeline *before,
                                  const struct pt_timeline *after, const struct pt_log *mean_log)
{
    bool new_run = after->run != before->run, piece = after->part || after->cut;
    if (new_run && may_be_one_run(before, after) && !seen->warned_of_ranges) {
        pt_warn(mean_log, "cuts of different times are taken for different runs, and averaged; if "
                          "they are of one run, cut them again to have them added");
        seen->warned_of_ranges = true;
    }
    if (!after->run_id)
        return NULL;
    uint32_t number;
    PT_TRY(pt_keys_add(&seen->ids, &after->run_id, sizeof after->run_id, &number));
    if (number == seen->in_pieces.len)
        return pt_vec_push(&seen->in_pieces, piece);
    seen->in_pieces.at[number] |= piece;
    if (new_run && seen->in_pieces.at[number])
        return pt_fail(PT_ERROR_USAGE,
                       "another run comes between the parts of a run: give each run's files "
                       "together, oldest first");
    if (new_run && !seen->warned_twice) {
        pt_warn(mean_log, "a run is given more than once, and counts each time in the mean");
        seen->warned_twice = true;
    }
    return NULL;
}
