#include "report/summary/run_summary.h"

#include "lib/model/facts.h"
#include "lib/replay/runs.h"

#include <signal.h>

enum {
    SPARKLINE_BARS = 24
};

static struct pt_error *add_interval(void *store, const struct pt_frame *frame)
{
    struct pt_frame shifted = *frame;
    shifted.start_ns += frame->epoch_ns;
    shifted.end_ns += frame->epoch_ns;
    return pt_store_add_frame(store, &shifted);
}

/* Sparklines are of the first run, or of all the runs of a timeline. */
static struct pt_error *add_shapes(struct run_summary *summary, bool on_clock)
{
    const struct pt_query *query = summary->query;
    if (query->scope != PT_SCOPE_ALL || query->per_run || query->per_phase ||
        pt_query_over_time(query))
        return NULL;
    summary->shapes = (struct pt_store){.most_slots = SPARKLINE_BARS, .by_count = true};
    struct pt_query shapes = *query;
    shapes.intervals = true;
    shapes.last_run = on_clock ? 0 : 1;
    shapes.metrics = (struct pt_metric_request){.none = true};
    return pt_replay_add(summary->replay, &shapes,
                         (struct pt_frame_sink){add_interval, &summary->shapes}, NULL);
}

static void add_fact(struct pt_stats *stats, const struct pt_schema *schema, const char *key)
{
    uint64_t value;
    if (pt_fact_number(schema, key, &value))
        pt_stats_add(stats, (double)value);
}

static struct pt_error *hear(void *context, const struct pt_announcement *announcement)
{
    struct run_summary *summary = context;
    const struct pt_schema *schema = announcement->schema;
    summary->has_cases |= announcement->kind == PT_RUN_BEGINS && pt_fact(schema, PT_FACT_CASE);
    if (announcement->kind == PT_RUN_BEGINS && announcement->run == 1 && !summary->has_cases)
        return add_shapes(summary, announcement->on_clock);
    bool mean = !summary->query->per_run && !pt_query_over_time(summary->query);
    if (announcement->kind != PT_SEGMENT_ENDS ||
        (mean && pt_runs_leave_out(schema, announcement->run, announcement->on_clock)))
        return NULL;
    add_fact(&summary->user_ns, schema, PT_FACT_USER_NS);
    add_fact(&summary->system_ns, schema, PT_FACT_SYSTEM_NS);
    add_fact(&summary->max_rss_kib, schema, PT_FACT_MAX_RSS_KIB);
    uint64_t status;
    if (pt_fact_number(schema, PT_FACT_EXIT_STATUS, &status) && status &&
        !(status == 128 + SIGTERM && pt_fact(schema, PT_FACT_STOPPED_BY))) {
        summary->failed_runs++;
        summary->failed_status = status;
    }
    const char *host = pt_fact(schema, PT_FACT_HOSTNAME);
    if (host && summary->hosts.list.len < 2)
        PT_TRY(pt_keys_intern(&summary->hosts, &host, &(uint32_t){0}));
    return NULL;
}

struct pt_error *run_summary_attach(struct run_summary *summary, const struct pt_query *query,
                                    struct pt_sink *replay)
{
    summary->query = query;
    summary->replay = replay;
    return pt_replay_listen(replay, (struct pt_listener){hear, summary});
}

void run_summary_deinit(struct run_summary *summary)
{
    pt_keys_deinit(&summary->hosts);
    pt_store_deinit(&summary->shapes);
}
