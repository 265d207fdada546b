#include "report/explain/timing.h"

#include "report/explain/changes.h"
#include "report/explain/timelines.h"

#include <math.h>

enum {
    MOST_SLOTS = 1024,
    MOST_POINTS = 1 << 14,
    SHORT_SLOTS = 3, /* a burst of so few may fill none of them */
};

void timing_init(struct timing *timing, struct explain_finding *finding,
                 const struct explain_timeline *timeline)
{
    const struct explain_row *lead = finding->rows.at;
    const struct pt_store store = {MOST_SLOTS, .most_points = MOST_POINTS};
    *timing = (struct timing){finding, .counts = store, .context = store};
    if (!timeline->counts.grain_ns && !timeline->context.grain_ns)
        return;
    uint64_t end_ns = lead->shape == EXPLAIN_SHIFT ? lead->span.start_ns : lead->span.end_ns;
    timing->around = (struct pt_span){
        lead->span.start_ns - PT_MIN(lead->span.start_ns, lead->slack_ns), end_ns + lead->slack_ns};
}

void timing_deinit(struct timing *timing)
{
    pt_store_deinit(&timing->counts);
    pt_store_deinit(&timing->context);
}

struct pt_error *timing_add(struct timing *timing, const struct pt_frame *frame,
                            struct pt_span span, bool is_context)
{
    if (span.start_ns < timing->around.start_ns || span.end_ns > timing->around.end_ns)
        return NULL;
    return timelines_store(is_context ? &timing->context : &timing->counts, frame, span);
}

/* How far the series goes from its usual level, as a whole or at its furthest. */
static double reach(const struct explain_row *row, const struct pt_store_row *fine)
{
    double change = row->value - row->usual;
    if (row->shape == EXPLAIN_SHIFT ||
        row->span.end_ns - row->span.start_ns > SHORT_SLOTS * row->slot_ns)
        return change;
    PT_EACH (point, &fine->points)
        if ((pt_point_mean(*point) - row->usual) / change > 1)
            change = pt_point_mean(*point) - row->usual;
    return change;
}

/* The stretch in which the series is most past the half-way mark. That of a shift has no end. */
static void place(struct explain_row *row, const struct pt_store *store,
                  const struct pt_store_row *fine)
{
    double change = reach(row, fine), sum = 0, best = 0;
    size_t first = 0;
    struct pt_span found = row->span;
    for (size_t i = 0; i < fine->points.len; i++) {
        struct pt_point point = fine->points.at[i];
        if (!(point.seconds > 0))
            continue;
        first = sum > 0 ? first : i;
        sum = fmax(sum, 0) + point.seconds * ((pt_point_mean(point) - row->usual) / change - 0.5);
        if (sum <= (row->shape == EXPLAIN_SHIFT ? 0 : best))
            continue;
        best = sum;
        found = (struct pt_span){store->slots.at[first].start_ns, store->slots.at[i].end_ns};
    }
    if (row->shape == EXPLAIN_SHIFT) {
        row->span.start_ns = PT_MIN(found.start_ns, row->span.end_ns - 1);
    } else if (best > 0) {
        row->span = found;
        row->value = pt_point_mean(pt_store_window(store, fine, found));
    }
}

void timing_finish(struct timing *timing)
{
    PT_EACH (row, &timing->finding->rows) {
        const struct pt_store *store = row->is_context ? &timing->context : &timing->counts;
        const struct pt_store_row *fine = pt_store_find(store, row->id);
        uint64_t end_ns = row->shape == EXPLAIN_SHIFT ? row->span.start_ns : row->span.end_ns;
        if (fine && row->value != row->usual && row->span.start_ns >= timing->around.start_ns &&
            end_ns <= timing->around.end_ns)
            place(row, store, fine);
    }
}
