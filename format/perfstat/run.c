#include "format/perfstat/run.h"

#include "lib/base/parse.h"
#include "lib/model/event_name.h"

#include <jansson.h>

enum {
    /* Enough for any value that perf prints with a fraction. */
    USUAL_DECIMALS = 6
};

/* The parts of a key in the batch's `counters`. */
struct names {
    const char *scope, *cgroup, *unit, *event;
};

void pt_stat_run_deinit(struct pt_stat_run *run)
{
    pt_schema_deinit(&run->schema);
    pt_vec_deinit(&run->counters);
    pt_vec_deinit(&run->listings);
    pt_vec_deinit(&run->largest);
    pt_vec_deinit(&run->readings);
    pt_vec_deinit(&run->states);
    pt_vec_deinit(&run->absent);
    pt_vec_deinit(&run->stated);
    pt_keys_deinit(&run->events);
    pt_keys_deinit(&run->places);
    pt_buf_deinit(&run->scratch);
    *run = (struct pt_stat_run){0};
}

static struct names names_of(const struct pt_stat_batch *batch, uint32_t counter)
{
    struct names names = {.scope = batch->counters.list.at[counter].bytes};
    names.cgroup = strchr(names.scope, '\0') + 1;
    names.unit = strchr(names.cgroup, '\0') + 1;
    names.event = strchr(names.unit, '\0') + 1;
    return names;
}

/* Sets a string of the schema. perf itself escapes nothing, so what is not JSON stays as it is. */
static struct pt_error *set_text(struct pt_stat_run *run, const struct pt_stat_batch *batch,
                                 const char **field, struct span text)
{
    struct pt_buf *quoted = &run->scratch;
    quoted->len = 0;
    pt_buf_printf(quoted, "\"%.*s\"", (int)span_size(text), text.at);
    PT_TRY(pt_buf_check(quoted));
    json_t *string = NULL;
    if (batch->layout == PT_STAT_JSON && span_find(text, "\\"))
        string = json_loadb(quoted->at, quoted->len, JSON_DECODE_ANY, NULL);
    quoted->at[quoted->len - 1] = '\0';
    struct pt_error *error = pt_schema_set_text(
        &run->schema, field, json_is_string(string) ? json_string_value(string) : quoted->at + 1);
    json_decref(string);
    return error;
}

static struct pt_error *find_place(struct pt_stat_run *run, const struct pt_stat_batch *batch,
                                   const struct names *names, uint32_t *number)
{
    PT_TRY(pt_keys_add(&run->places, names->scope, (size_t)(names->unit - names->scope), number));
    if (*number < run->schema.places.len)
        return NULL;
    struct span scope = span_of(names->scope);
    struct pt_place place;
    uint64_t cpu;
    if (span_take(&scope, PT_STAT_IDS)) {
        place = PT_PLACE_ANYWHERE;
        int32_t *ids[] = {&place.pid, &place.tid, &place.cpu};
        for (size_t i = 0; i < PT_COUNT(ids); i++, span_take(&scope, " ")) {
            struct pt_stat_number id;
            if (pt_stat_number(span_take_word(&scope), &id) && id.whole <= INT32_MAX)
                *ids[i] = (int32_t)id.whole;
        }
        PT_TRY(set_text(run, batch, &place.thread, scope));
    } else if (pt_stat_hardware(scope, &place)) {
        run->schema.flags |= PT_SCHEMA_CPU_WIDE;
    } else if (pt_parse_u64(names->scope, &cpu) && cpu <= INT32_MAX) {
        place.cpu = (int32_t)cpu;
        run->schema.flags |= PT_SCHEMA_CPU_WIDE;
    } else {
        place = PT_PLACE_ANYWHERE;
        const char *dash = pt_stat_thread(scope, &place.tid);
        if (dash)
            PT_TRY(set_text(run, batch, &place.thread, (struct span){scope.at, dash}));
    }
    PT_TRY(set_text(run, batch, &place.cgroup, span_of(names->cgroup)));
    return pt_schema_add_place(&run->schema, place);
}

/* Takes the unit off "task-clock (msec)" and "task-clock-msecs". */
static struct span bare_name(const char *event)
{
    static const char *const labels[] = {" (msec)", "-msecs"};
    struct span name = span_of(event);
    for (size_t i = 0; i < PT_COUNT(labels); i++)
        if (span_ends(name, labels[i]) && span_find(name, "-clock"))
            name.end -= strlen(labels[i]);
    return name;
}

static bool is_clock(const char *event)
{
    struct pt_name name;
    pt_name_split(event, &name);
    struct span base = span_of(name.base);
    return span_starts(base, "task-clock") || span_starts(base, "cpu-clock");
}

static struct pt_error *find_event(struct pt_stat_run *run, const struct pt_stat_batch *batch,
                                   const struct names *names, uint32_t repeat, uint32_t *number)
{
    struct pt_buf *key = &run->scratch;
    key->len = 0;
    pt_buf_printf(key, "%u\n%s\n%s", repeat, names->unit, names->event);
    PT_TRY(pt_buf_check(key));
    PT_TRY(pt_keys_add(&run->events, key->at, key->len, number));
    if (*number < run->schema.events.len)
        return NULL;
    struct pt_event event = {.flags = PT_EVENT_PRINTED | PT_EVENT_NOT_SUPPORTED};
    struct span unit = span_of(is_clock(names->event) ? "msec" : names->unit);
    if (span_empty(unit) && pt_name_matches("duration_time", names->event))
        unit = span_of("ns");
    /* The first values need not have the fractions that later ones do. */
    if (!span_empty(unit) && !span_is(unit, "ns") && !span_is(unit, "Bytes"))
        event.decimals = USUAL_DECIMALS;
    PT_TRY(set_text(run, batch, &event.unit, unit));
    PT_TRY(set_text(run, batch, &event.name, bare_name(names->event)));
    PT_TRY(pt_vec_push(&run->largest, 0));
    return pt_schema_add_event(&run->schema, event);
}

/* Sets the counter's `last`. An event that a block lists twice in one place is two events. */
static struct pt_error *find_listing(struct pt_stat_run *run, const struct pt_stat_batch *batch,
                                     uint32_t number)
{
    struct pt_stat_counter *counter = &run->counters.at[number];
    bool again = counter->block == run->blocks;
    uint32_t next = again ? run->listings.at[counter->last].next : counter->first;
    if (!next) {
        struct names names = names_of(batch, number);
        struct pt_stat_listing listing = {
            .repeat = again ? run->listings.at[counter->last].repeat + 1 : 0, .series = PT_NONE};
        PT_TRY(find_event(run, batch, &names, listing.repeat, &listing.event));
        PT_TRY(find_place(run, batch, &names, &listing.place));
        PT_TRY(pt_vec_push(&run->listings, listing));
        next = (uint32_t)run->listings.len;
        *(again ? &run->listings.at[counter->last].next : &counter->first) = next;
        counter->in_ns = is_clock(names.event) && !strstr(names.event, "msec") &&
                         !span_is(span_of(names.unit), "msec");
    }
    counter->block = run->blocks;
    counter->last = next - 1;

    return NULL;
}

/* Notes what a row tells of an event or a series that has not gone out yet. */
static void note_row(struct pt_stat_run *run, const struct pt_stat_listing *listing,
                     const struct pt_stat_count *count)
{
    struct pt_schema *schema = &run->schema;
    if (listing->event >= run->fixed_events) {
        struct pt_event *event = &schema->events.at[listing->event];
        event->decimals = PT_MAX(event->decimals, count->value.places);
        run->largest.at[listing->event] =
            PT_MAX(run->largest.at[listing->event], count->value.whole);
    }
    if (listing->series >= run->readings.len) {
        struct pt_place *place = &schema->places.at[listing->place];
        place->cpu_count = PT_MAX(place->cpu_count, count->cpus);
    }
}

struct pt_error *pt_stat_run_extend_schema(struct pt_stat_run *run, struct pt_stat_batch *batch,
                                           const struct pt_stat_block *block)
{
    struct pt_schema *schema = &run->schema;
    run->blocks++;
    PT_TRY(pt_vec_resize(&run->counters, batch->counters.list.len));
    for (size_t i = block->first; i < block->end; i++) {
        struct pt_stat_row *row = &batch->rows.at[i];
        struct pt_stat_number *value = &row->count.value;
        PT_TRY(find_listing(run, batch, row->counter));
        struct pt_stat_listing *listing = &run->listings.at[run->counters.at[row->counter].last];
        /* Without a unit, old perf printed milliseconds with a fraction, and new perf whole ns. */
        if (run->counters.at[row->counter].in_ns &&
            (!value->places || batch->layout == PT_STAT_JSON))
            *value = (struct pt_stat_number){.whole = value->whole / PT_MS,
                                             .billionths = (uint32_t)(value->whole % PT_MS) * 1000};
        if (listing->series == PT_NONE && row->count.status != PT_NOT_SUPPORTED) {
            listing->series = (uint32_t)schema->series.len;
            schema->events.at[listing->event].flags &= ~PT_EVENT_NOT_SUPPORTED;
            PT_TRY(pt_schema_add_series(schema, listing->event, listing->place));
        }
        row->series = listing->series;
        run->multiplexed |= row->count.missed > 0;
        if (row->series != PT_NONE)
            note_row(run, listing, &row->count);
    }
    return NULL;
}

struct pt_error *pt_stat_run_fill(struct pt_stat_run *run)
{
    struct pt_schema *schema = &run->schema;
    size_t places = schema->places.len, cells = schema->events.len * places;
    /* Each row of the input may bring only so much work. */
    if (cells > PT_MOST_SERIES || cells > 16 * run->listings.len)
        return NULL;
    run->scratch.len = 0;
    pt_buf_repeat(&run->scratch, false, cells);
    PT_TRY(pt_buf_check(&run->scratch));
    char *listed = run->scratch.at;
    PT_EACH (listing, &run->listings)
        listed[listing->event * places + listing->place] = true;
    for (size_t i = 0; i < cells; i++)
        if (!listed[i] && !(schema->events.at[i / places].flags & PT_EVENT_NOT_SUPPORTED))
            PT_TRY(pt_schema_add_series(schema, (uint32_t)(i / places), (uint32_t)(i % places)));
    return NULL;
}

struct pt_error *pt_stat_run_finish_schema(struct pt_stat_run *run)
{
    struct pt_schema *schema = &run->schema;
    for (; run->fixed_events < schema->events.len; run->fixed_events++) {
        uint32_t *decimals = &schema->events.at[run->fixed_events].decimals;
        struct pt_stat_number largest = {run->largest.at[run->fixed_events],
                                         .billionths = 999999999};
        while (*decimals && !pt_stat_scale(&largest, *decimals, &(uint64_t){0}))
            --*decimals;
    }
    /* perf leaves out the threads that counted nothing; any other missing row is a loss. */
    for (size_t i = run->absent.len; i < schema->series.len; i++) {
        bool thread = schema->places.at[schema->series.at[i].place].tid >= 0;
        PT_TRY(pt_vec_push(&run->absent, thread ? 0 : PT_INCOMPLETE));
        run->has_lasting |= !thread;
    }
    PT_TRY(pt_vec_reserve(&run->stated, schema->series.len));
    PT_TRY(pt_vec_resize(&run->states, schema->series.len));
    return pt_vec_resize(&run->readings, schema->series.len);
}

/*
 * Whether "<not counted>" means never enabled, as for a sleeping task, which takes nothing from a
 * sum. A CPU's own counter is always enabled unless it is offline, and old perf printed no
 * percentage for a counter that multiplexing had starved.
 */
static bool was_idle(const struct pt_stat_run *run, const struct pt_stat_batch *batch,
                     const struct pt_stat_row *row)
{
    const struct pt_stat_count *count = &row->count;
    const struct pt_place *place = &run->schema.places.at[run->schema.series.at[row->series].place];
    return count->status == PT_NOT_COUNTED && !count->missed && !count->running_ns &&
           (*place->cgroup || (place->cpu < 0 && !count->cpus)) &&
           (batch->has_running || (batch->layout == PT_STAT_TEXT && !run->multiplexed));
}

static uint8_t add_count(struct pt_stat_run *run, struct pt_stat_batch *batch,
                         const struct pt_stat_row *row)
{
    const struct pt_stat_count *count = &row->count;
    if (count->status != PT_MEASURED)
        return was_idle(run, batch, row) ? 0 : PT_INCOMPLETE;
    const struct pt_event *event = &run->schema.events.at[run->schema.series.at[row->series].event];
    struct pt_reading sum = run->readings.at[row->series];
    uint64_t value;
    if (!pt_stat_scale(&count->value, event->decimals, &value) ||
        __builtin_add_overflow(sum.value, value, &sum.value) ||
        __builtin_add_overflow(sum.running, count->running_ns, &sum.running)) {
        pt_stat_batch_damage(batch, "before line %llu: the sum of %.100s passes 64 bits",
                             (unsigned long long)batch->lines.number, event->name);
        return PT_INCOMPLETE;
    }
    if (count->value.places > event->decimals && count->value.billionths &&
        !run->warned_of_rounding) {
        run->warned_of_rounding = true;
        pt_warn(&batch->options->log, "%s: %s is rounded to %u decimal places",
                batch->lines.input->name, event->name, event->decimals);
    }
    sum.enabled += count->missed;
    run->readings.at[row->series] = sum;
    bool unscaled = batch->about.simpleperf && count->missed;
    if (unscaled && !run->warned_of_shares) {
        run->warned_of_shares = true;
        pt_warn(
            &batch->options->log,
            "%s: simpleperf does not scale counts, so those with a share below 100%% are partial",
            batch->lines.input->name);
    }
    return unscaled || count->partial ? PT_LOADED | PT_INCOMPLETE : PT_LOADED;
}

static void state_all(struct pt_stat_run *run)
{
    run->stated.len = run->states.len;
    for (uint32_t i = 0; i < run->stated.len; i++)
        run->stated.at[i] = i;
}

void pt_stat_run_mark_all(struct pt_stat_run *run)
{
    PT_EACH (state, &run->states)
        *state |= PT_INCOMPLETE;
    state_all(run);
}

void pt_stat_run_snapshot(struct pt_stat_run *run, struct pt_stat_batch *batch,
                          const struct pt_stat_block *block, struct pt_snapshot *snapshot)
{
    size_t count = run->states.len;
    bool all = count && (block->damaged || run->has_lasting);
    if (all && block->damaged)
        memset(run->states.at, PT_INCOMPLETE, count);
    else if (all)
        memcpy(run->states.at, run->absent.at, count);
    for (size_t i = 0; !all && i < run->stated.len; i++)
        run->states.at[run->stated.at[i]] = 0;
    run->stated.len = 0;
    for (size_t i = block->first; i < block->end; i++) {
        const struct pt_stat_row *row = &batch->rows.at[i];
        if (row->series == PT_NONE)
            continue;
        run->states.at[row->series] = add_count(run, batch, row);
        run->stated.at[run->stated.len++] = row->series;
    }
    if (all)
        state_all(run);
    *snapshot = (struct pt_snapshot){.time_ns = block->time_ns,
                                     .count = count,
                                     .readings = run->readings.at,
                                     .states = run->states.at};
}
