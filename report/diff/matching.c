#include "report/diff/matching.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "lib/model/names.h"

#include <stdio.h>
#include <string.h>

void diff_matching_deinit(struct diff_matching *matching)
{
    PT_EACH (entry, &matching->entries)
        for (int side = 0; side < DIFF_SIDES; side++)
            diff_tally_deinit(&entry->sides[side]);
    pt_vec_deinit(&matching->entries);
    pt_keys_deinit(&matching->keys);
    pt_keys_deinit(&matching->strings);
}

struct pt_error *diff_matching_find(struct diff_matching *matching, struct diff_entry *like,
                                    struct diff_entry **entry)
{
    struct diff_row *row = &like->row;
    struct {
        uint64_t window;
        uint32_t run, kind, repeat, phase, scope, unit, name;
        struct diff_identity identity;
    } key = {row->window, row->run, row->kind, like->repeat, .identity = like->identity};
    PT_TRY(pt_keys_intern(&matching->strings, &row->phase, &key.phase));
    PT_TRY(pt_keys_intern(&matching->strings, &row->scope, &key.scope));
    PT_TRY(pt_keys_intern(&matching->strings, &row->unit, &key.unit));
    PT_TRY(pt_keys_intern(&matching->strings, &row->name, &key.name));
    if (row->kind == DIFF_EVENT)
        key.name = 0;
    uint32_t number;
    PT_TRY(pt_keys_add(&matching->keys, &key, sizeof key, &number));
    if (number == matching->entries.len)
        PT_TRY(pt_vec_push(&matching->entries, *like));
    *entry = &matching->entries.at[number];
    return NULL;
}

/* One frame on its way into the matching. */
struct visit {
    struct diff_collector *collector;
    bool interval;
    double seconds;
    struct diff_origin origin;
    struct diff_entry like;
};

static struct pt_error *add_to_band(struct diff_entry *entry, const struct visit *visit,
                                    const struct pt_cell *cell, double factor)
{
    struct diff_band **band = &entry->sides[visit->collector->side].band;
    if (!pt_cell_has_value(cell) || visit->seconds == 0)
        return NULL;
    if (!*band && !(*band = calloc(1, sizeof **band)))
        return pt_fail_memory();
    diff_band_add(*band, cell->value * factor, visit->seconds);
    entry->interval_sum += cell->value;
    entry->interval_count += cell->value != 0;
    return NULL;
}

/* `amount`: the value adds up over time, so that it has a rate. */
static struct pt_error *add_cell(struct visit *visit, const char *name, const char *unit,
                                 const struct pt_cell *cell, bool amount)
{
    struct diff_matching *matching = visit->collector->matching;
    bool rate = amount && matching->rates;
    char rate_unit[64];
    if (rate)
        snprintf(rate_unit, sizeof rate_unit, "%.60s/s", unit);
    visit->like.row.name = name;
    visit->like.row.unit = rate ? rate_unit : unit ? unit : "";
    struct diff_entry *entry;
    for (visit->like.repeat = 0;; visit->like.repeat++) {
        PT_TRY(diff_matching_find(matching, &visit->like, &entry));
        if (entry->last_frame != matching->frames)
            break;
    }
    entry->last_frame = matching->frames;
    double factor = rate ? 1 / visit->seconds : 1;
    if (visit->interval)
        return add_to_band(entry, visit, cell, factor);
    entry->grows |= entry->row.kind == DIFF_METRIC && entry->interval_count > 1 &&
                    fabs(entry->interval_sum - cell->value) < 1e-6 * fabs(cell->value);
    entry->interval_sum = 0;
    entry->interval_count = 0;
    return diff_tally_add(&entry->sides[visit->collector->side], cell, factor, &visit->origin);
}

/* perf has events, in ns, for times that a recording keeps as facts. */
static const char *time_of(const struct pt_event *event)
{
    static const char *const names[] = {"duration_time", "user_time", "system_time"};
    if (strcmp(event->unit, "ns") != 0)
        return NULL;
    struct pt_name name;
    pt_name_split(event->name, &name);
    for (size_t i = 0; i < PT_COUNT(names); i++)
        if (!strcmp(name.base, names[i]) && (!*name.pmu || !strcmp(name.pmu, "tool")))
            return names[i];
    return NULL;
}

static struct pt_error *add_time(struct visit *visit, const char *name, struct pt_cell cell)
{
    cell.value /= PT_SECOND;
    cell.stderr_of_mean /= PT_SECOND;
    cell.exact = false;
    visit->like.row.kind = DIFF_RESOURCE;
    visit->like.identity = (struct diff_identity){0};
    return add_cell(visit, name, "sec", &cell, true);
}

static struct pt_error *add_cells(struct visit *visit, const struct pt_frame *frame)
{
    for (size_t i = 0; i < frame->event_count; i++) {
        const struct pt_event *event = &frame->events[i];
        if (!frame->event_cells[i].present)
            continue;
        if (time_of(event)) {
            if (pt_cell_has_value(&frame->event_cells[i]))
                PT_TRY(add_time(visit, time_of(event), frame->event_cells[i]));
            continue;
        }
        visit->like.row.kind = DIFF_EVENT;
        PT_TRY(diff_identify(visit->collector->matching->names, event, &visit->like.identity));
        PT_TRY(add_cell(visit, event->name, event->unit, &frame->event_cells[i],
                        !(event->flags & PT_EVENT_GAUGE)));
    }
    visit->like.row.kind = DIFF_METRIC;
    visit->like.identity = (struct diff_identity){0};
    for (size_t i = 0; i < frame->metric_count; i++)
        if (frame->metric_cells[i].present)
            PT_TRY(add_cell(visit, frame->metrics[i].name, frame->metrics[i].unit,
                            &frame->metric_cells[i], false));
    return NULL;
}

/* The frame's cell for one of perf's time events, if it has a value; else NULL. */
static const struct pt_cell *find_time(const struct pt_frame *frame, const char *name)
{
    for (size_t i = 0; i < frame->event_count; i++) {
        const char *time = time_of(&frame->events[i]);
        if (time && !strcmp(time, name) && pt_cell_has_value(&frame->event_cells[i]))
            return &frame->event_cells[i];
    }
    return NULL;
}

/* `like` has the status, reason and spread. */
static struct pt_error *add_resource(struct visit *visit, const struct pt_frame *frame,
                                     const char *name, const char *unit, double value,
                                     struct pt_cell like)
{
    if (find_time(frame, name))
        return NULL;
    struct pt_cell cell = isnan(value) ? PT_CELL(PT_NOT_COUNTED) : like;
    cell.value = value;
    return add_cell(visit, name, unit, &cell, !strcmp(unit, "sec"));
}

static double fact_or_nan(const struct pt_schema *schema, const char *key)
{
    uint64_t value;
    return pt_fact_number(schema, key, &value) ? (double)value : NAN;
}

static struct pt_cell partial_because(const char *reason)
{
    struct pt_cell cell = PT_CELL(PT_PARTIAL);
    cell.reason = reason;
    return cell;
}

static struct pt_error *add_duration(struct visit *visit, const struct pt_frame *frame)
{
    struct pt_cell like = PT_CELL(PT_MEASURED);
    if (diff_gaps_shorten(visit->collector->gaps, visit->collector->query, frame))
        like = partial_because("a stretch of the recording is missing");
    double spread = fact_or_nan(frame->schema, PT_FACT_ELAPSED_SPREAD) / 1e6;
    like.stderr_of_mean = isnan(spread) ? -1 : spread * visit->seconds;
    return add_resource(visit, frame, "duration_time", "sec",
                        frame->has_time ? visit->seconds : NAN, like);
}

/* The kernel's account of a command leaves out the processes that it did not wait for. */
static struct pt_cell status_of_usage(const struct pt_schema *schema)
{
    PT_EACH (incident, &schema->incidents)
        if (incident->kind == PT_INCIDENT_STILL_RUNNING)
            return partial_because(pt_incident_reason(incident->kind));
    return PT_CELL(PT_MEASURED);
}

/* A sum is no sounder than its parts. */
static struct pt_cell status_of_cpu_time(const struct pt_frame *frame)
{
    const struct pt_cell *parts[] = {find_time(frame, "user_time"),
                                     find_time(frame, "system_time")};
    for (size_t i = 0; i < PT_COUNT(parts); i++)
        if (parts[i] && parts[i]->status == PT_PARTIAL)
            return partial_because(parts[i]->reason);
    return status_of_usage(frame->schema);
}

static struct pt_error *add_resources(struct visit *visit, const struct pt_frame *frame)
{
    const struct pt_schema *schema = frame->schema;
    visit->like.row.kind = DIFF_RESOURCE;
    if (visit->collector->query->scope != PT_SCOPE_HOST)
        visit->like.row.scope = "all";
    if (!visit->collector->matching->rates)
        PT_TRY(add_duration(visit, frame));
    /* The rest is known only for the command as a whole. */
    if (!frame->whole_run || visit->collector->query->cpus.len)
        return NULL;
    double user = fact_or_nan(schema, PT_FACT_USER_NS) / PT_SECOND;
    double system = fact_or_nan(schema, PT_FACT_SYSTEM_NS) / PT_SECOND;
    const struct pt_cell usage = status_of_usage(schema);
    PT_TRY(add_resource(visit, frame, "cpu_time", "sec", user + system, status_of_cpu_time(frame)));
    PT_TRY(add_resource(visit, frame, "user_time", "sec", user, usage));
    PT_TRY(add_resource(visit, frame, "system_time", "sec", system, usage));
    return add_resource(visit, frame, "max_rss", "KiB", fact_or_nan(schema, PT_FACT_MAX_RSS_KIB),
                        usage);
}

/* A recording that stops early still has the whole of an earlier window, and a true rate. */
static bool is_cut_short(const struct diff_collector *collector, const struct pt_frame *frame)
{
    uint64_t until_ns = collector->query->until_ns;
    return frame->unfinished && !collector->matching->rates &&
           !(until_ns && frame->end_ns + frame->schema->period_ns / 2 >= until_ns);
}

static struct visit begin_visit(struct diff_collector *collector, const struct pt_frame *frame)
{
    const struct pt_schema *schema = frame->schema;
    uint32_t summary_runs =
        schema->mean_runs ? schema->mean_runs : collector->matching->summary_runs;
    collector->matching->frames++;
    return (struct visit){
        .collector = collector,
        .seconds = (double)frame->duration_ns / PT_SECOND,
        .origin = {frame->run, (schema->flags & PT_SCHEMA_MEAN) != 0, summary_runs,
                   is_cut_short(collector, frame)},
        .like.row = {.run = collector->query->per_run ? frame->run : 0,
                     .phase = collector->query->per_phase ? frame->phase : "",
                     .scope = frame->scope},
    };
}

static struct pt_error *take_interval(void *collector, const struct pt_frame *frame)
{
    struct visit visit = begin_visit(collector, frame);
    visit.interval = true;
    return add_cells(&visit, frame);
}

/* Notes the frame's stretch of time, and tells whether it is the first frame of it. */
static bool advance(struct diff_collector *collector, const struct pt_frame *frame)
{
    const struct pt_query *query = collector->query;
    if (frame->run == collector->run && frame->start_ns == collector->start_ns &&
        frame->end_ns == collector->end_ns)
        return false;
    /* Windows are matched by their place after the start of the side's own range. */
    uint64_t middle_ns = frame->start_ns + (frame->end_ns - frame->start_ns) / 2;
    if (query->window_ns)
        collector->window = middle_ns / query->window_ns - query->from_ns / query->window_ns;
    else if (query->intervals)
        collector->window = frame->run == collector->run ? collector->window + 1 : 0;
    collector->run = frame->run;
    collector->start_ns = frame->start_ns;
    collector->end_ns = frame->end_ns;
    return true;
}

static struct pt_error *take_frame(void *context, const struct pt_frame *frame)
{
    struct diff_collector *collector = context;
    if (collector->matching->rates && frame->schema->flags & PT_SCHEMA_NO_TIME)
        return pt_fail(PT_ERROR_USAGE,
                       "there are no rates: the input does not say how long it ran");
    struct visit visit = begin_visit(collector, frame);
    bool first = advance(collector, frame);
    visit.like.row.window = collector->window;
    if (pt_query_over_time(collector->query)) {
        visit.like.row.has_window = true;
        visit.like.row.start_ns = frame->start_ns;
        visit.like.row.end_ns = frame->end_ns;
    }
    PT_TRY(add_cells(&visit, frame));
    return first && collector->gaps ? add_resources(&visit, frame) : NULL;
}

struct pt_error *diff_collector_replay(struct diff_collector *collector, const struct pt_log *log,
                                       struct pt_sink **replay)
{
    collector->replayed = *collector->query;
    collector->replayed.per_run = true;
    collector->replayed.intervals |= collector->intervals;
    if (collector->replayed.scope == PT_SCOPE_THREAD)
        collector->replayed.scope = PT_SCOPE_THREAD_NAME;
    const struct pt_frame_sink sink = {collector->intervals ? take_interval : take_frame,
                                       collector};
    return pt_replay_create(&collector->replayed, log, sink, replay);
}
