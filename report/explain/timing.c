#include "report/explain/timing.h"

#include "lib/base/parse.h"

/* Some intervals in a row. */
struct stretch {
    struct pt_span span;
    double sum, seconds; /* as in a point */
    double lead;         /* how far past the half-way mark they are, times their length */
};

/* Looks for the stretch in which a series is most past the half-way mark of a change. */
struct timing_search {
    struct explain_row *row;
    bool of_next; /* it is for the shift at which the row ends */
    struct pt_span around;
    double from, reach;
    struct stretch latest, best;
    uint32_t before; /* another search in the same series, or PT_NONE */
};

struct series_key {
    struct pt_row_id id;
    uint32_t is_context;
};

static struct pt_span widen(uint64_t start_ns, uint64_t end_ns, uint64_t slack_ns)
{
    return (struct pt_span){start_ns - PT_MIN(start_ns, slack_ns), end_ns + slack_ns};
}

static bool is_within(struct pt_span span, struct pt_span around)
{
    return span.start_ns >= around.start_ns && span.end_ns <= around.end_ns;
}

void timing_init(struct timing *timing, struct explain_finding *finding,
                 const struct explain_timeline *timeline)
{
    *timing = (struct timing){finding};
    PT_EACH (row, &finding->rows)
        if (row->rough.reach != 0)
            timing->around = timeline->span;
}

void timing_deinit(struct timing *timing)
{
    pt_vec_deinit(&timing->searches);
    pt_keys_deinit(&timing->series);
    pt_vec_deinit(&timing->last_search);
}

static struct pt_error *add_search(struct timing *timing, struct timing_search search)
{
    if (search.reach == 0)
        return NULL;
    const struct series_key key = {search.row->id, search.row->is_context};
    uint32_t series;
    PT_TRY(pt_keys_add(&timing->series, &key, sizeof key, &series));
    if (series == timing->last_search.len)
        PT_TRY(pt_vec_push(&timing->last_search, PT_NONE));
    search.before = timing->last_search.at[series];
    timing->last_search.at[series] = (uint32_t)timing->searches.len;
    struct pt_span *needed = search.of_next ? &timing->at_next : &timing->around;
    needed->start_ns = PT_MIN(needed->start_ns, search.around.start_ns);
    needed->end_ns = PT_MAX(needed->end_ns, search.around.end_ns);
    return pt_vec_push(&timing->searches, search);
}

/* It narrows `around` to what they need. */
static struct pt_error *add_searches(struct timing *timing)
{
    timing->around = timing->at_next = (struct pt_span){UINT64_MAX, 0};
    PT_EACH (row, &timing->finding->rows) {
        uint64_t start_ns = row->span.start_ns, end_ns = row->span.end_ns;
        struct pt_span own =
            widen(start_ns, row->shape == EXPLAIN_SHIFT ? start_ns : end_ns, row->slack_ns);
        struct pt_span next = widen(end_ns, end_ns, row->rough.next_slack_ns);
        PT_TRY(add_search(timing,
                          (struct timing_search){row, false, own, row->usual, row->rough.reach}));
        PT_TRY(add_search(
            timing, (struct timing_search){row, true, next, row->value, row->rough.next_reach}));
    }
    return NULL;
}

static void take(struct timing_search *search, const struct pt_cell *cell, struct pt_span span,
                 double seconds)
{
    double value = search->row->is_rate ? cell->value / seconds : cell->value;
    if (!is_within(span, search->around) ||
        (cell->status == PT_PARTIAL && value <= search->row->rough.least_partial))
        return;
    struct stretch *latest = &search->latest;
    if (!(latest->lead > 0))
        *latest = (struct stretch){span};
    latest->span.end_ns = span.end_ns;
    latest->sum += search->row->is_rate ? cell->value : value * seconds;
    latest->seconds += seconds;
    latest->lead += seconds * ((value - search->from) / search->reach - 0.5);
    if (latest->lead > search->best.lead)
        search->best = *latest;
}

struct pt_error *timing_add(struct timing *timing, const struct pt_frame *frame,
                            struct pt_span span, bool is_context)
{
    if (!frame->duration_ns ||
        !(is_within(span, timing->around) || is_within(span, timing->at_next)))
        return NULL;
    if (!timing->searches.len)
        PT_TRY(add_searches(timing));
    struct series_key key = {.is_context = is_context};
    PT_TRY(pt_frame_scope_id(frame, &key.id.scope));
    PT_EACH (row, &frame->rows) {
        key.id.row = row->id;
        uint32_t series = pt_keys_find(&timing->series, &key, sizeof key);
        if (series == PT_NONE || !pt_cell_has_value(row->cell))
            continue;
        for (uint32_t i = timing->last_search.at[series]; i != PT_NONE;
             i = timing->searches.at[i].before)
            take(&timing->searches.at[i], row->cell, span, (double)frame->duration_ns / PT_SECOND);
    }
    return NULL;
}

/* A shift stays, so its stretch is the one that lasts to the end. */
void timing_finish(struct timing *timing)
{
    PT_EACH (search, &timing->searches) {
        struct explain_row *row = search->row;
        const struct stretch *found = row->shape == EXPLAIN_SHIFT ? &search->latest : &search->best;
        if (!(found->lead > 0))
            continue;
        if (row->shape != EXPLAIN_SHIFT) {
            row->span = found->span;
            row->value = found->sum / found->seconds;
        } else if (search->of_next) {
            row->span.end_ns = PT_MAX(found->span.start_ns, row->span.start_ns + 1);
        } else {
            row->span.start_ns = PT_MIN(found->span.start_ns, row->span.end_ns - 1);
        }
    }
}
