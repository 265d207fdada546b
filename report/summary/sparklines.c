#include "report/summary/sparklines.h"

#include "format/file_list.h"
#include "format/outline.h"
#include "lib/model/facts.h"
#include "lib/replay/timeline.h"

enum {
    MOST_BARS = 24
};

/* Bars have equal numbers of intervals, so the time of gaps and pauses says nothing about them. */
struct length {
    const struct sparklines *sparklines;
    struct pt_timeline timeline;
    uint64_t intervals, end_ns; /* so far; of the latest segment */
    bool complete;
};

/* Where the range cuts the segment, its intervals are taken to be evenly spread. */
static uint64_t intervals_in(struct pt_range range, const struct pt_outline *outline,
                             uint64_t start_ns)
{
    if (!range.from_ns && range.until_ns >= outline->end_ns)
        return outline->intervals;
    uint64_t from_ns = PT_MAX(range.from_ns, start_ns),
             until_ns = PT_MIN(range.until_ns, outline->end_ns);
    if (from_ns >= until_ns)
        return 0;
    return (uint64_t)((pt_u128)outline->intervals * (until_ns - from_ns) /
                      (outline->end_ns - start_ns));
}

static struct pt_error *add_segment(void *context, const struct pt_outline *outline)
{
    struct length *length = context;
    bool new_run, is_next_part = outline->schema->part == length->timeline.part + 1;
    PT_TRY(pt_timeline_begin(&length->timeline, NULL, outline->schema, &new_run));
    length->complete = length->timeline.run > 1 && !length->sparklines->on_clock;
    const struct pt_range range =
        pt_query_range(length->sparklines->query, outline->schema, length->timeline.run);
    uint64_t start_ns = !new_run && is_next_part ? length->end_ns : outline->start_ns;
    length->intervals += length->complete ? 0 : intervals_in(range, outline, start_ns);
    length->end_ns = outline->end_ns;
    return NULL;
}

static struct pt_error *measure(struct length *length, struct pt_file_list *list)
{
    const struct inputs *files = length->sparklines->files;
    const struct pt_query *query = length->sparklines->query;
    const struct pt_outline_visitor visitor = {add_segment, length, .ends_only = true,
                                               .enough = &length->complete};
    PT_TRY(pt_file_list_init(list, files->paths, files->count));
    if (query->when.dated)
        PT_TRY(pt_file_list_narrow(
            list,
            (struct pt_range){query->from_ns, query->until_ns ? query->until_ns : UINT64_MAX}));
    for (size_t i = 0; i < list->paths.len && !length->complete; i++)
        PT_TRY(pt_outline_file(list->paths.at[i], files->reading.decimal_mark, &visitor));
    return NULL;
}

/* If the input cannot be read twice, as a pipe cannot, each interval is added by itself. */
static uint64_t bar_intervals(void *context)
{
    struct sparklines *sparklines = context;
    if (sparklines->measured)
        return sparklines->bar_intervals;
    struct length length = {sparklines};
    struct pt_file_list list;
    struct pt_error *error = measure(&length, &list);
    sparklines->measured = true;
    sparklines->bar_intervals = error ? 0 : length.intervals / MOST_BARS;
    pt_file_list_deinit(&list);
    pt_error_destroy(error);
    return sparklines->bar_intervals;
}

static struct pt_error *add_frame(void *store, const struct pt_frame *frame)
{
    return pt_store_add_frame(
        store, frame,
        (struct pt_span){frame->epoch_ns + frame->start_ns, frame->epoch_ns + frame->end_ns});
}

static struct pt_error *hear(void *context, const struct pt_announcement *announcement)
{
    struct sparklines *sparklines = context;
    if (announcement->kind != PT_RUN_BEGINS || announcement->run > 1 ||
        pt_fact(announcement->schema, PT_FACT_CASE))
        return NULL;
    sparklines->on_clock = announcement->on_clock;
    struct pt_query query = *sparklines->query;
    query.intervals = true;
    query.coarse = (struct pt_coarseness){bar_intervals, sparklines};
    query.last_run = announcement->on_clock ? 0 : 1;
    query.metrics = (struct pt_metric_request){.none = true};
    return pt_replay_add(sparklines->replay, &query,
                         (struct pt_frame_sink){add_frame, &sparklines->store}, NULL);
}

struct pt_error *sparklines_attach(struct sparklines *sparklines, const struct pt_query *query,
                                   const struct inputs *files, struct pt_sink *replay)
{
    if (query->scope != PT_SCOPE_ALL || query->per_run || query->per_phase ||
        pt_query_over_time(query))
        return NULL;
    *sparklines = (struct sparklines){
        {.most_slots = MOST_BARS, .by_count = true, .takes_batches = true}, query, files, replay};
    return pt_replay_listen(replay, (struct pt_listener){hear, sparklines});
}

void sparklines_deinit(struct sparklines *sparklines)
{
    pt_store_deinit(&sparklines->store);
}
