#include "report/diff/gaps.h"

struct diff_gap {
    uint32_t run;
    uint64_t start_ns, end_ns;
};

void diff_gaps_deinit(struct diff_gaps *gaps)
{
    pt_vec_deinit(&gaps->list);
}

struct pt_error *diff_gaps_put(struct diff_gaps *gaps, const struct pt_query *query,
                               const struct pt_record *record)
{
    if (record->kind == PT_RECORD_BEGIN)
        return pt_timeline_begin(&gaps->timeline, record->schema, &(bool){false});
    if (record->kind != PT_RECORD_SNAPSHOT)
        return NULL;
    struct pt_step step = pt_timeline_step(&gaps->timeline, query, &record->snapshot);
    const struct diff_gap gap = {gaps->timeline.run, step.start_ns, step.end_ns};
    return step.kind == PT_STEP_GAP ? pt_vec_push(&gaps->list, gap) : NULL;
}

bool diff_gaps_shorten(const struct diff_gaps *gaps, const struct pt_query *query,
                       const struct pt_frame *frame)
{
    /* A total spans its run's range, and a gap hides the marks of any phase. */
    bool anywhere = !pt_query_over_time(query);
    /* The list is in order, and frames are about its end. */
    for (size_t i = gaps->list.len; i-- && gaps->list.at[i].run >= frame->run;) {
        const struct diff_gap *gap = &gaps->list.at[i];
        if (gap->run != frame->run)
            continue;
        if (anywhere || gap->start_ns < frame->end_ns)
            return anywhere || gap->end_ns > frame->start_ns;
    }
    return false;
}
