#include "report/render/overview.h"

#include "lib/model/facts.h"

#include <signal.h>
#include <string.h>

enum {
    LEAST_INTERVALS = 3
};

static void halve(double *bars)
{
    for (size_t i = 0; i < OVERVIEW_BARS; i++)
        bars[i] = 2 * i < OVERVIEW_BARS ? bars[2 * i] + bars[2 * i + 1] : 0;
}

static struct pt_error *add_interval(void *context, const struct pt_frame *frame)
{
    struct overview *overview = context;
    if (frame->run > 1)
        return NULL;
    if (overview->intervals == OVERVIEW_BARS * overview->per_bar) {
        overview->per_bar *= 2;
        PT_EACH (shape, &overview->shapes) {
            halve(shape->sums);
            halve(shape->weights);
        }
    }
    size_t bar = overview->intervals++ / overview->per_bar;
    PT_TRY(pt_vec_resize(&overview->shapes, frame->event_count));
    for (size_t i = 0; i < frame->event_count; i++) {
        struct overview_shape *shape = &overview->shapes.at[i];
        if (!shape->name) {
            shape->name = frame->events[i].name;
            PT_TRY(pt_keys_intern(&overview->names, &shape->name, &(uint32_t){0}));
        }
        if (!pt_cell_has_value(&frame->event_cells[i]))
            continue;
        shape->sums[bar] += frame->event_cells[i].value;
        shape->weights[bar] +=
            frame->events[i].flags & PT_EVENT_GAUGE ? 1 : (double)frame->duration_ns;
    }
    return NULL;
}

static void add_fact(struct pt_stats *stats, const struct pt_schema *schema, const char *key)
{
    uint64_t value;
    if (pt_fact_number(schema, key, &value))
        pt_stats_add(stats, (double)value);
}

static struct pt_error *put(struct pt_sink *sink, const struct pt_record *record)
{
    struct overview *overview = (struct overview *)sink;
    if (record->kind == PT_RECORD_END) {
        const struct pt_schema *schema = record->schema;
        add_fact(&overview->user_ns, schema, PT_FACT_USER_NS);
        add_fact(&overview->system_ns, schema, PT_FACT_SYSTEM_NS);
        add_fact(&overview->max_rss_kib, schema, PT_FACT_MAX_RSS_KIB);
        uint64_t status;
        if (pt_fact_number(schema, PT_FACT_EXIT_STATUS, &status) && status &&
            !(status == 128 + SIGTERM && pt_fact(schema, PT_FACT_STOPPED_BY))) {
            overview->failed_runs++;
            overview->failed_status = status;
        }
        const char *host = pt_fact(schema, PT_FACT_HOSTNAME);
        if (host && !overview->several_hosts)
            PT_TRY(pt_keys_intern(&overview->hosts, &host, &(uint32_t){0}));
        overview->several_hosts = overview->hosts.list.len > 1;
    }
    return overview->replay ? overview->replay->put(overview->replay, record) : NULL;
}

static void destroy(struct pt_sink *sink)
{
    struct overview *overview = (struct overview *)sink;
    pt_sink_destroy(overview->replay);
    pt_vec_deinit(&overview->shapes);
    pt_keys_deinit(&overview->names);
    pt_keys_deinit(&overview->hosts);
}

struct pt_error *overview_init(struct overview *overview, const struct pt_query *query)
{
    *overview = (struct overview){.sink = {put, destroy}, .query = *query, .per_bar = 1};
    if (query->scope != PT_SCOPE_ALL || query->per_run || query->per_phase ||
        pt_query_over_time(query))
        return NULL;
    overview->query.intervals = true;
    overview->query.metrics = (struct pt_metric_request){.none = true};
    return pt_replay_create(&overview->query, NULL, (struct pt_frame_sink){add_interval, overview},
                            &overview->replay);
}

/* An event can be listed twice, so the nth of a name goes with the nth. */
static const struct overview_shape *shape_of(const struct overview *overview,
                                             const struct pt_frame *frame, size_t event)
{
    const char *name = frame->events[event].name;
    size_t earlier = 0;
    for (size_t i = 0; i < event; i++)
        earlier += !strcmp(frame->events[i].name, name);
    PT_EACH (shape, &overview->shapes)
        if (!strcmp(shape->name, name) && !earlier--)
            return shape;
    return NULL;
}

void overview_sparkline(const struct overview *overview, const struct pt_frame *frame, size_t event,
                        struct pt_buf *out)
{
    static const char *const levels[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    if (frame->runs != 1 || overview->intervals < LEAST_INTERVALS)
        return;
    const struct overview_shape *shape = shape_of(overview, frame, event);
    size_t bars = shape ? (overview->intervals - 1) / overview->per_bar + 1 : 0;
    double highest = 0;
    for (size_t i = 0; i < bars; i++)
        if (shape->weights[i] > 0)
            highest = fmax(highest, shape->sums[i] / shape->weights[i]);
    for (size_t i = 0; i < bars; i++) {
        /* A stretch that was not counted is a hole, not a low bar. */
        double share =
            shape->weights[i] > 0 && highest > 0 ? shape->sums[i] / shape->weights[i] / highest : 0;
        pt_buf_puts(out, shape->weights[i] > 0 ? levels[lround(fmin(fmax(share, 0), 1) * 7)] : " ");
    }
}
