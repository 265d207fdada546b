#include "report/diff/matching.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "lib/model/names.h"
#include "lib/replay/sort_key.h"

#include <stdio.h>
#include <string.h>

void diff_matching_deinit(struct diff_matching *matching)
{
    PT_EACH (entry, &matching->entries)
        for (int side = 0; side < DIFF_SIDES; side++)
            diff_tally_deinit(&entry->sides[side]);
    pt_vec_deinit(&matching->entries);
    pt_vec_deinit(&matching->spellings);
    pt_keys_deinit(&matching->keys);
    pt_keys_deinit(&matching->spelling_keys);
    pt_keys_deinit(&matching->strings);
}

/* perf has events, in ns, for times that a recording keeps as facts. */
enum time {
    DURATION_TIME,
    USER_TIME,
    SYSTEM_TIME,
    TIMES
};
static const char *const time_names[TIMES] = {"duration_time", "user_time", "system_time"};

/* One frame on its way into the rows. */
struct visit {
    struct diff_collector *collector;
    const struct pt_frame *frame;
    bool interval;
    double seconds;
    struct diff_origin origin;
    const struct pt_cell *times[TIMES]; /* the first of each that has a value, or NULL */
    uint32_t time_counts[TIMES];
    struct diff_row like;
    struct row_key {
        uint64_t window;
        uint32_t run, phase;
        struct pt_row_id id;
        uint32_t kind, is_rate; /* a level and a count have no rate in common */
    } key;
};

static struct pt_error *add_spelling(struct diff_matching *matching, uint32_t id, const char *name)
{
    uint32_t key[2] = {id}, number;
    PT_TRY(pt_keys_intern(&matching->strings, &name, &key[1]));
    PT_TRY(pt_keys_add(&matching->spelling_keys, key, sizeof key, &number));
    return number < matching->spellings.len
               ? NULL
               : pt_vec_push(&matching->spellings, (struct diff_spelling){id, name});
}

/* `event` is NULL for any other row. A `rate` has its unit per second. */
static struct pt_error *find(struct diff_matching *matching, const struct row_key *key,
                             const struct diff_row *like, const struct pt_event *event, bool rate,
                             struct diff_entry **entry)
{
    uint32_t number;
    PT_TRY(pt_keys_add(&matching->keys, key, sizeof *key, &number));
    bool is_new = number == matching->entries.len;
    if (is_new || strcmp(like->name, matching->entries.at[number].row.name) != 0)
        PT_TRY(add_spelling(matching, key->id.row, like->name));
    if (is_new) {
        struct diff_entry added = {.row = *like};
        added.row.id = key->id.row;
        char unit[64];
        snprintf(unit, sizeof unit, "%.60s/s", like->unit);
        added.row.unit = rate ? unit : like->unit;
        added.row.is_rate = rate;
        const char **texts[] = {&added.row.phase, &added.row.scope, &added.row.name,
                                &added.row.unit};
        for (size_t i = 0; i < PT_COUNT(texts); i++)
            PT_TRY(pt_keys_intern(&matching->strings, texts[i], &(uint32_t){0}));
        if (event)
            PT_TRY(diff_identify(matching->names, event, &added.identity));
        added.is_repeat = event && pt_row_ids_is_repeat(matching->ids, key->id.row);
        PT_TRY(pt_vec_push(&matching->entries, added));
    }
    *entry = &matching->entries.at[number];
    return NULL;
}

struct pt_error *diff_matching_find(struct diff_matching *matching, const struct diff_row *like,
                                    struct diff_entry **entry)
{
    struct row_key key = {.run = like->run, .kind = like->kind};
    PT_TRY(pt_row_ids_scope(matching->ids, like->scope, &PT_PLACE_ANYWHERE, &key.id.scope));
    PT_TRY(pt_row_ids_name(matching->ids, like->name, like->unit, 0, &key.id.row));
    return find(matching, &key, like, NULL, false, entry);
}

/* A total over the types of core is preferred to its parts. */
static uint32_t key_choice(const struct visit *visit, const struct pt_frame_row *row,
                           const struct diff_entry *entry)
{
    if (!row->event)
        return UINT32_MAX;
    return 2 * pt_sort_choice(row->event, visit->collector->query.scope, visit->frame->schema) +
           entry->identity.of_core_type;
}

/* `amount`: the value adds up over time, so that it has a rate. */
static struct pt_error *add_cell(struct visit *visit, enum diff_kind kind,
                                 const struct pt_frame_row *row, bool amount)
{
    struct diff_matching *matching = visit->collector->matching;
    const struct pt_cell *cell = row->cell;
    bool rate = amount && matching->rates;
    visit->key.kind = visit->like.kind = kind;
    visit->key.is_rate = rate;
    visit->key.id.row = row->id;
    visit->like.name = row->name;
    visit->like.unit = row->unit ? row->unit : "";
    struct diff_entry *entry;
    size_t known = matching->entries.len;
    PT_TRY(find(matching, &visit->key, &visit->like, row->event, rate, &entry));
    if (matching->entries.len > known)
        entry->row.key_choice = key_choice(visit, row, entry);
    struct diff_tally *tally = &entry->sides[visit->collector->side];
    double factor = rate ? 1 / visit->seconds : 1;
    if (visit->interval) {
        if (!pt_cell_has_value(cell) || visit->seconds == 0)
            return NULL;
        entry->interval_sum += cell->value;
        entry->interval_count += cell->value != 0;
        return diff_tally_add_interval(tally, visit->frame, cell->value * factor);
    }
    if (row->metric && pt_cell_has_value(cell))
        entry->modes |= 1U << row->metric->mode;
    entry->grows |= kind == DIFF_METRIC && entry->interval_count > 1 &&
                    fabs(entry->interval_sum - cell->value) < 1e-6 * fabs(cell->value);
    entry->interval_sum = 0;
    entry->interval_count = 0;
    PT_TRY(diff_tally_add(tally, cell, factor, &visit->origin));
    if (matching->paired)
        diff_pairing_update(&entry->pairing, entry->sides);
    return NULL;
}

bool diff_entry_compare(const struct diff_matching *matching, const struct diff_entry *entry,
                        struct pt_change *change, enum diff_evidence *evidence)
{
    uint32_t pairs = entry->pairing.pairs.from.count;
    if (pairs < 2 ||
        pairs < PT_MAX(entry->sides[DIFF_BASE].values.count, entry->sides[DIFF_NEW].values.count))
        return diff_tally_compare(entry->sides, change, evidence);
    *change = pt_pairs_compare(&entry->pairing.pairs, *matching->paired);
    *evidence = DIFF_PAIRED;
    return true;
}

static struct pt_error *add_resource(struct visit *visit, const char *name, const char *unit,
                                     uint32_t repeat, struct pt_cell cell)
{
    struct pt_frame_row row = {name, unit, &cell};
    PT_TRY(pt_row_ids_name(visit->frame->ids, name, unit, repeat, &row.id));
    return add_cell(visit, DIFF_RESOURCE, &row, !strcmp(unit, "sec"));
}

/* TIMES if the event is none of them. */
static enum time time_of(const struct pt_event *event)
{
    if (strcmp(event->unit, "ns") != 0)
        return TIMES;
    struct pt_name name;
    pt_name_split(event->name, &name);
    for (enum time time = 0; time < TIMES; time++)
        if (!strcmp(name.base, time_names[time]) && (!*name.pmu || !strcmp(name.pmu, "tool")))
            return time;
    return TIMES;
}

static struct pt_error *add_time(struct visit *visit, enum time time, const struct pt_cell *in_ns)
{
    struct pt_cell cell = *in_ns;
    cell.value /= PT_SECOND;
    cell.stderr_of_mean /= PT_SECOND;
    cell.exact = false;
    if (!visit->times[time])
        visit->times[time] = in_ns;
    return add_resource(visit, time_names[time], "sec", visit->time_counts[time]++, cell);
}

/* Where a level happened to be at the last reading says less than its mean. */
static struct pt_error *add_context(struct visit *visit, struct pt_frame_row row)
{
    struct pt_cell cell = *row.cell;
    if (cell.range.weight)
        cell.value = cell.range.mean;
    row.cell = &cell;
    return add_cell(visit, DIFF_CONTEXT, &row, pt_row_adds_up(&row));
}

static struct pt_error *add_cells(struct visit *visit)
{
    PT_EACH (row, &visit->frame->rows) {
        enum time time = row->event ? time_of(row->event) : TIMES;
        if (pt_row_is_context(row) && row->cell->present)
            PT_TRY(add_context(visit, *row));
        else if (time == TIMES && row->cell->present)
            PT_TRY(
                add_cell(visit, row->event ? DIFF_EVENT : DIFF_METRIC, row, pt_row_adds_up(row)));
        else if (pt_cell_has_value(row->cell))
            PT_TRY(add_time(visit, time, row->cell));
    }
    return NULL;
}

static double fact_or_nan(const struct pt_schema *schema, const char *key)
{
    uint64_t value;
    return pt_fact_number(schema, key, &value) ? (double)value : NAN;
}

/* Not counted if the value is NaN, and partial if there is a reason. */
static struct pt_cell cell_of(double value, const char *reason)
{
    struct pt_cell cell = PT_CELL(isnan(value) ? PT_NOT_COUNTED
                                  : reason     ? PT_PARTIAL
                                               : PT_MEASURED);
    cell.value = value;
    cell.reason = reason;
    return cell;
}

static struct pt_error *add_duration(struct visit *visit)
{
    const struct pt_frame *frame = visit->frame;
    struct pt_cell cell = cell_of(frame->has_time ? visit->seconds : NAN,
                                  frame->has_gap ? "a stretch of the recording is missing" : NULL);
    double spread = fact_or_nan(frame->schema, PT_FACT_ELAPSED_SPREAD) / 1e6;
    cell.stderr_of_mean = isnan(spread) ? -1 : spread * visit->seconds;
    return add_resource(visit, time_names[DURATION_TIME], "sec", 0, cell);
}

static struct pt_error *add_usage(struct visit *visit)
{
    const struct pt_schema *schema = visit->frame->schema;
    /* The kernel's account of a command leaves out the processes that it did not wait for. */
    const char *reason = NULL;
    PT_EACH (incident, &schema->incidents)
        if (incident->kind == PT_INCIDENT_STILL_RUNNING)
            reason = pt_incident_reason(incident->kind);
    const double seconds[] = {[USER_TIME] = fact_or_nan(schema, PT_FACT_USER_NS) / PT_SECOND,
                              [SYSTEM_TIME] = fact_or_nan(schema, PT_FACT_SYSTEM_NS) / PT_SECOND};
    struct pt_cell sum = cell_of(seconds[USER_TIME] + seconds[SYSTEM_TIME], reason);
    /* A sum is no sounder than its parts. */
    for (enum time time = SYSTEM_TIME; time >= USER_TIME && pt_cell_has_value(&sum); time--) {
        if (visit->times[time] && visit->times[time]->status == PT_PARTIAL) {
            sum.status = PT_PARTIAL;
            sum.reason = visit->times[time]->reason;
        }
    }
    PT_TRY(add_resource(visit, "cpu_time", "sec", 0, sum));
    for (enum time time = USER_TIME; time <= SYSTEM_TIME; time++)
        if (!visit->times[time])
            PT_TRY(add_resource(visit, time_names[time], "sec", 0, cell_of(seconds[time], reason)));
    return add_resource(visit, "max_rss", "KiB", 0,
                        cell_of(fact_or_nan(schema, PT_FACT_MAX_RSS_KIB), reason));
}

static struct pt_error *add_resources(struct visit *visit)
{
    const struct diff_collector *collector = visit->collector;
    if (collector->query.scope != PT_SCOPE_HOST) {
        visit->like.scope = "all";
        visit->like.has_scope = visit->like.is_others = false;
        PT_TRY(
            pt_row_ids_scope(visit->frame->ids, "all", &PT_PLACE_ANYWHERE, &visit->key.id.scope));
    }
    if (!collector->matching->rates && !visit->times[DURATION_TIME])
        PT_TRY(add_duration(visit));
    /* The rest is known only for the command as a whole. */
    return visit->frame->whole_run && !collector->query.cpus.len ? add_usage(visit) : NULL;
}

/* A recording that stops early still has the whole of an earlier window, and a true rate. */
static bool is_cut_short(const struct diff_collector *collector, const struct pt_frame *frame)
{
    uint64_t until_ns =
        pt_query_range(&collector->query, frame->schema, PT_MAX(frame->run, 1)).until_ns;
    return frame->unfinished && !collector->matching->rates &&
           (frame->stretches || frame->end_ns + frame->schema->period_ns / 2 < until_ns);
}

static struct pt_error *begin_visit(struct visit *visit, struct diff_collector *collector,
                                    const struct pt_frame *frame)
{
    const struct pt_schema *schema = frame->schema;
    const struct pt_query *query = &collector->query;
    struct diff_matching *matching = collector->matching;
    *visit = (struct visit){
        .collector = collector,
        .frame = frame,
        .seconds = (double)frame->duration_ns / PT_SECOND,
        .origin = {collector->runs_before + frame->run, (schema->flags & PT_SCHEMA_MEAN) != 0,
                   schema->mean_runs ? schema->mean_runs : matching->summary_runs,
                   is_cut_short(collector, frame)},
        .like = {.run = query->per_run ? frame->run : 0,
                 .phase = query->per_phase ? frame->phase : "",
                 .scope = frame->scope,
                 .has_scope = !frame->unplaced,
                 .is_others = frame->is_others},
    };
    visit->key.run = visit->like.run;
    PT_TRY(pt_keys_intern(&matching->strings, &visit->like.phase, &visit->key.phase));
    return pt_frame_scope_id(frame, &visit->key.id.scope);
}

struct pt_error *diff_collect_interval(void *collector, const struct pt_frame *frame)
{
    struct visit visit;
    PT_TRY(begin_visit(&visit, collector, frame));
    visit.interval = true;
    return add_cells(&visit);
}

/* Windows are matched by their place after the start of the side's own range. */
static uint64_t number_window(struct diff_collector *collector, const struct pt_frame *frame,
                              bool carries_on)
{
    const struct pt_query *query = &collector->query;
    uint64_t shift_ns = pt_query_shift(query, frame->schema);
    uint64_t middle_ns = shift_ns + frame->start_ns + (frame->end_ns - frame->start_ns) / 2;
    if (!carries_on)
        collector->origin_ns =
            query->when.dated && query->from_ns
                ? query->from_ns
                : shift_ns + pt_query_range(query, frame->schema, frame->run).from_ns;
    uint64_t window = middle_ns / query->window_ns - collector->origin_ns / query->window_ns;
    /* The part of a window after a restart is no repeat of the part before it, and has no match. */
    bool split =
        carries_on && frame->run != collector->run && window == (collector->window & UINT32_MAX);
    return split ? window | (uint64_t)(2 * frame->run + collector->side) << 32 : window;
}

/* Notes the frame's stretch of time, and tells whether it is the first frame of it. */
static bool advance(struct diff_collector *collector, const struct pt_frame *frame)
{
    const struct pt_query *query = &collector->query;
    if (frame->run == collector->run && frame->start_ns == collector->start_ns &&
        frame->end_ns == collector->end_ns)
        return false;
    bool carries_on =
        frame->run == collector->run || (collector->run && query->when.clock && !query->per_run);
    if (query->window_ns)
        collector->window = number_window(collector, frame, carries_on);
    else if (query->intervals)
        collector->window = carries_on ? collector->window + 1 : 0;
    collector->run = frame->run;
    collector->start_ns = frame->start_ns;
    collector->end_ns = frame->end_ns;
    return true;
}

struct pt_error *diff_collect_frame(void *context, const struct pt_frame *frame)
{
    struct diff_collector *collector = context;
    if (collector->matching->rates && frame->schema->flags & PT_SCHEMA_NO_TIME)
        return pt_fail(PT_ERROR_USAGE,
                       "there are no rates: the input does not say how long it ran");
    struct visit visit;
    PT_TRY(begin_visit(&visit, collector, frame));
    bool first = advance(collector, frame);
    visit.key.window = visit.like.window = collector->window;
    if (pt_query_over_time(&collector->query)) {
        visit.like.has_window = true;
        visit.like.start_ns = frame->start_ns;
        visit.like.end_ns = frame->end_ns;
        visit.like.epoch_ns = frame->on_clock ? frame->epoch_ns : 0;
    }
    PT_TRY(add_cells(&visit));
    return first && collector->resources ? add_resources(&visit) : NULL;
}

struct pt_query diff_collector_query(const struct diff_collector *collector)
{
    struct pt_query query = collector->query;
    query.join_stretches = !query.per_run;
    query.per_run = true;
    query.ids = collector->matching->ids;
    /* Thread ids differ from run to run. */
    if (query.scope == PT_SCOPE_THREAD)
        query.scope = PT_SCOPE_THREAD_NAME;
    if (query.scope == PT_SCOPE_PROCESS)
        query.scope = PT_SCOPE_PROCESS_NAME;
    return query;
}
