#include "report/explain/result.h"

void explain_result_deinit(struct explain_result *result)
{
    PT_EACH (finding, &result->findings)
        pt_vec_deinit(&finding->rows);
    PT_EACH (timeline, &result->timelines) {
        pt_vec_deinit(&timeline->runs);
        pt_store_deinit(&timeline->counts);
        pt_store_deinit(&timeline->context);
    }
    pt_vec_deinit(&result->findings);
    pt_vec_deinit(&result->timelines);
    pt_arena_deinit(&result->arena);
}

bool explain_is_fall(const struct explain_row *row)
{
    return (row->value > row->usual) == row->known->opposite;
}

const struct explain_row *explain_clearest_of_who(const struct explain_finding *finding)
{
    PT_EACH (row, &finding->rows)
        if (row->who.name == finding->who.name)
            return row;
    return finding->rows.at;
}

const char *explain_shape_name(enum explain_shape shape)
{
    static const char *const names[] = {"burst", "dip", "shift", "condition"};
    return names[shape];
}

struct explain_time explain_time_of(const struct explain_result *result,
                                    const struct explain_row *row)
{
    if (row->timeline == PT_NONE)
        return (struct explain_time){0};
    const struct explain_timeline *timeline = &result->timelines.at[row->timeline];
    const struct explain_run *run = timeline->runs.at;
    PT_EACH (later, &timeline->runs)
        run = later->start_ns <= row->span.start_ns ? later : run;
    uint64_t zero_ns = timeline->on_clock ? run->epoch_ns : 0;
    return (struct explain_time){run->number,
                                 run->epoch_ns,
                                 row->span.start_ns - PT_MIN(zero_ns, row->span.start_ns),
                                 row->span.end_ns - PT_MIN(zero_ns, row->span.end_ns),
                                 timeline->on_clock,
                                 true,
                                 timeline->host};
}
