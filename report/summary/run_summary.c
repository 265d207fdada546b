#include "report/summary/run_summary.h"

#include "lib/model/facts.h"
#include "lib/replay/runs.h"

#include <signal.h>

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
    return pt_replay_listen(replay, (struct pt_listener){hear, summary});
}

void run_summary_deinit(struct run_summary *summary)
{
    pt_keys_deinit(&summary->hosts);
}
