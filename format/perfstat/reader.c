/*
 * The source that reads perf stat output, with a segment for each run. It takes the command and the
 * times from the title and the footer, and splits up runs that were appended to one file with
 * nothing between them. The totals that --summary prints after the intervals are skipped, or they
 * would count as another run.
 */
#include "format/perfstat/loss.h"
#include "format/perfstat/perfstat.h"
#include "format/perfstat/segments.h"
#include "lib/base/output.h"
#include "lib/base/parse.h"
#include "lib/model/event_name.h"
#include "lib/model/facts.h"

#include <math.h>

/* One counter's sum over the intervals, by which to recognise the totals of --summary. */
struct interval_sum {
    struct pt_buf counter;
    double sum, tolerance;
    bool follows_intervals;
    bool lacks_counts; /* because of damage, so the summary may be any amount higher */
};

enum {
    /* Every interval costs time for each counter of the run, whether or not it has a row. */
    MOST_COUNTERS_PER_ROW = 4096,
    FREE_CELLS = 1 << 26,
    /* An interval that ends by then is taken for a run's first, as it is with -I 1000. */
    MOST_USUAL_PERIOD_MS = 1500,
    /* And so is one below a heading, which perf repeats only after 25 intervals. */
    MOST_HEADED_PERIOD_MS = 25000
};

struct reader {
    struct pt_source source;
    uint64_t rows, cells;
    struct pt_stat_batch batch;
    struct pt_stat_run run;
    struct pt_stat_losses losses;
    struct pt_stat_segments segments;
    enum pt_record_kind cutting; /* what has just gone out between two segments, or NONE */
    bool open, any_run;
    bool after_gap; /* the one before the next block has gone out */
    size_t next_block;
    uint64_t base_ns; /* where the first interval starts, until that has gone out */
    /* Totals that repeat are several runs: `period` rows each, and those from `done` remain. */
    size_t period, done;
    struct interval_sum interval_sum;
    uint64_t simpleperf_ns; /* the length of its latest table; UINT64_MAX after the warning */
};

/* The rows in one run, where perf wrote several to one file with nothing in between. */
static struct pt_error *find_period(const struct pt_stat_batch *batch, size_t *period)
{
    const struct pt_stat_row *rows = batch->rows.at;
    size_t count = *period = batch->rows.len;
    if (batch->about.announced || count < 2)
        return NULL;
    /* For each prefix, its longest proper prefix that is a suffix too. */
    uint32_t *border = calloc(count, sizeof *border);
    if (!border)
        return pt_fail_memory();
    for (size_t i = 1; i < count; i++) {
        uint32_t size = border[i - 1];
        while (size && rows[i].counter != rows[size].counter)
            size = border[size - 1];
        border[i] = size + (rows[i].counter == rows[size].counter);
    }
    size_t shortest = count - border[count - 1];
    free(border);
    bool same_event_twice = count == 2 && rows[0].count.running_ns == rows[1].count.running_ns &&
                            rows[0].count.running_ns &&
                            rows[0].count.value.whole == rows[1].count.value.whole;
    if (!same_event_twice && count >= 2 * shortest)
        *period = shortest;
    return NULL;
}

static struct pt_error *keep_interval_sum(struct reader *reader)
{
    const struct pt_stat_run *run = &reader->run;
    struct interval_sum *interval_sum = &reader->interval_sum;
    interval_sum->follows_intervals = reader->batch.about.timed;
    interval_sum->lacks_counts = run->schema.incidents.len > 0;
    interval_sum->counter.len = 0;
    interval_sum->sum = 0;
    /* The largest sum is the least likely to match by chance. */
    for (size_t i = 0; i < run->counters.len && interval_sum->follows_intervals; i++) {
        uint32_t series = run->listings.at[run->counters.at[i].first - 1].series;
        if (series == PT_NONE)
            continue;
        const struct pt_event *event = &run->schema.events.at[run->schema.series.at[series].event];
        const struct pt_reading *reading = &run->readings.at[series];
        double sum = pt_event_value(event, reading->value);
        if (sum <= interval_sum->sum || run->counters.at[i].in_ns)
            continue;
        const struct pt_key *key = &reader->batch.counters.list.at[i];
        interval_sum->counter.len = 0;
        pt_buf_add(&interval_sum->counter, key->bytes, key->size);
        interval_sum->sum = sum;
        /* Each interval was rounded, and scaled, on its own. */
        interval_sum->tolerance =
            (event->decimals ? 0.01 * (double)run->blocks : 0) + (reading->enabled ? sum / 4 : 0);
    }
    return pt_buf_check(&interval_sum->counter);
}

static bool is_summary(const struct pt_stat_batch *batch, const struct interval_sum *interval_sum)
{
    if (!interval_sum->follows_intervals || batch->about.timed)
        return false;
    if (batch->about.summary)
        return true;
    if (!interval_sum->counter.len || batch->about.epoch_ns)
        return false;
    uint32_t counter =
        pt_keys_find(&batch->counters, interval_sum->counter.at, interval_sum->counter.len);
    PT_EACH (row, &batch->rows) {
        if (row->counter != counter)
            continue;
        double excess = pt_stat_real(&row->count.value) - interval_sum->sum;
        return (excess > 0 && interval_sum->lacks_counts) ||
               fabs(excess) <= interval_sum->tolerance + interval_sum->sum * 1e-6;
    }
    return false;
}

/* From "'make -j8' (5 runs):", "'system wide':" or "process id '12':". */
static struct pt_error *describe_title(struct pt_schema *schema, struct pt_buf *title)
{
    char *text = title->at, *end = text + title->len;
    *end = '\0';
    char *quote = strchr(text, '\''), *close = strrchr(text, '\'');
    char *runs = strrchr(close ? close : text, '(');
    uint64_t count;
    if (runs && strstr(runs, " runs)") &&
        pt_parse_fixed(runs + 1, strspn(runs + 1, "0123456789"), 0, &count) &&
        count <= UINT32_MAX) {
        schema->flags |= PT_SCHEMA_MEAN;
        schema->mean_runs = (uint32_t)count;
    }
    if (!quote)
        return NULL;
    if (close > quote)
        *close = '\0';
    if (quote > text) {
        memmove(quote, quote + 1, strlen(quote));
        return pt_fact_set(schema, PT_FACT_TARGET, text);
    }
    bool all = !strcmp(++text, "system wide");
    if (!all && strncmp(text, "CPU(s) ", 7) != 0)
        return pt_fact_set(schema, PT_FACT_COMMAND, text);
    schema->flags |= PT_SCHEMA_CPU_WIDE;
    return pt_fact_set(schema, PT_FACT_TARGET, all ? "all CPUs" : text);
}

static struct pt_error *describe(struct pt_schema *schema, struct pt_stat_batch *batch)
{
    const struct pt_stat_about *about = &batch->about;
    schema->epoch_ns = about->epoch_ns;
    PT_TRY(pt_fact_set(schema, PT_FACT_IMPORTED_FROM,
                       about->simpleperf ? "simpleperf stat output" : "perf stat output"));
    if (batch->title.len && !about->timed)
        PT_TRY(describe_title(schema, &batch->title));
    if (about->has_user)
        PT_TRY(pt_fact_set_number(schema, PT_FACT_USER_NS, about->user_ns));
    if (about->has_system)
        PT_TRY(pt_fact_set_number(schema, PT_FACT_SYSTEM_NS, about->system_ns));
    if (about->elapsed_spread <= 0 || about->elapsed_spread > 1e6)
        return NULL;
    return pt_fact_set_number(schema, PT_FACT_ELAPSED_SPREAD,
                              (uint64_t)llround(about->elapsed_spread * 1e6));
}

/* Totals have a length only if perf printed one, and may be the means of -r. */
static void describe_totals(struct pt_schema *schema, struct pt_stat_batch *batch,
                            struct pt_stat_block *block)
{
    const struct pt_stat_row *first = batch->rows.at + block->first;
    const struct pt_stat_row *end = batch->rows.at + block->end;
    bool spread = batch->about.elapsed_spread > 0;
    block->time_ns = batch->about.elapsed_ns;
    for (const struct pt_stat_row *row = first; row < end; row++) {
        spread |= row->count.has_spread;
        if (block->time_ns || row->series == PT_NONE || row->count.value.whole > INT64_MAX)
            continue;
        const struct pt_event *event = &schema->events.at[schema->series.at[row->series].event];
        if (pt_name_matches("duration_time", event->name) && !strcmp(event->unit, "ns"))
            block->time_ns = row->count.value.whole;
    }
    schema->flags |= (block->time_ns ? 0 : PT_SCHEMA_NO_TIME) | (spread ? PT_SCHEMA_MEAN : 0);
    /* The text layout leaves out a spread of zero. In a scope, zero means that perf kept none. */
    bool scoped = *batch->counters.list.at[0].bytes;
    for (const struct pt_stat_row *row = first; row < end && spread; row++)
        if (row->series != PT_NONE &&
            (scoped ? row->count.spread > 0
                    : row->count.has_spread || batch->layout == PT_STAT_TEXT))
            schema->series.at[row->series].spread = row->count.spread;
}

/* perf prints when an interval ends. If the top of the file is gone, it did not start at 0. */
static uint64_t find_base(const struct pt_stat_batch *batch)
{
    if (batch->count < 3 || pt_stat_skipped_rows(&batch->blocks[0].before))
        return 0;
    const struct pt_stat_block *blocks = batch->blocks;
    uint64_t first = blocks[0].time_ns, step = blocks[1].time_ns - first;
    if (first < PT_SECOND / 2 || first / 5 * 2 < step ||
        (blocks[2].time_ns - blocks[1].time_ns) / 3 * 2 > step)
        return 0;
    pt_warn(&batch->options->log,
            "%s: the intervals before %.3f s are missing; the first one is taken to be as long as "
            "the second",
            batch->lines.input->name, (double)first / PT_SECOND);
    return first - step;
}

/* Whether something shows that the first of only one or two intervals began at 0. */
static bool shows_start(const struct pt_stat_batch *batch)
{
    const struct pt_stat_block *blocks = batch->blocks;
    uint64_t first = blocks[0].time_ns;
    if (batch->about.epoch_ns || pt_stat_skipped_rows(&blocks[0].before) ||
        (batch->count == 2 && first / 5 * 2 < blocks[1].time_ns - first))
        return true;
    if (batch->about.period_ns)
        return first / 3 * 2 < batch->about.period_ns;
    for (size_t i = blocks[0].first; i < blocks[0].end; i++)
        if (fabs((double)batch->rows.at[i].count.running_ns / (double)first - 1) < 0.01)
            return true;
    return first <= MOST_USUAL_PERIOD_MS * PT_MS;
}

/*
 * One or two intervals may be from the middle of a run. Nothing then shows how long the first of
 * them is, because a run's last interval is shorter than the others.
 */
static void check_start(struct pt_schema *schema, struct pt_stat_batch *batch)
{
    if (batch->count > 2 || shows_start(batch))
        return;
    uint64_t first = batch->blocks[0].time_ns;
    bool assumed =
        batch->about.headed && !batch->about.period_ns && first <= MOST_HEADED_PERIOD_MS * PT_MS;
    pt_warn(&batch->options->log, "%s: nothing shows when the interval that ends at %.3f s began%s",
            batch->lines.input->name, (double)first / PT_SECOND,
            assumed ? "; it is below the heading, so it is taken for the run's first"
                    : ", so the length of the run is unknown");
    if (assumed)
        return;
    schema->flags |= PT_SCHEMA_NO_TIME;
    for (size_t i = 0; i < batch->count; i++)
        batch->blocks[i].time_ns = 0;
}

/* With --interval, simpleperf prints the totals so far again and again, each like a whole run. */
static void warn_of_running_totals(struct reader *reader)
{
    const struct pt_stat_batch *batch = &reader->batch;
    uint64_t before_ns = reader->simpleperf_ns;
    if (!batch->about.simpleperf || before_ns == UINT64_MAX)
        return;
    reader->simpleperf_ns = batch->about.elapsed_ns;
    if (!before_ns || batch->about.elapsed_ns / 3 * 2 < before_ns)
        return;
    reader->simpleperf_ns = UINT64_MAX;
    pt_warn(&batch->options->log,
            "%s: each table is read as a run; if they are from simpleperf stat --interval, their "
            "mean is of no use, so give --per-run",
            batch->lines.input->name);
}

static struct pt_error *extend_schema(struct reader *reader)
{
    struct pt_stat_batch *batch = &reader->batch;
    reader->next_block = 0;
    for (size_t i = 0; i < batch->count; i++)
        PT_TRY(pt_error_at(pt_stat_run_extend_schema(&reader->run, batch, &batch->blocks[i]), "%s",
                           batch->lines.input->name));
    return NULL;
}

/* Where rows were lost the list no longer repeats, and its first counter has to mark the runs. */
static size_t end_of_run(const struct pt_stat_batch *batch, size_t first, size_t period)
{
    if (batch->about.announced || !batch->blocks[0].damaged)
        return PT_MIN(first + period, batch->rows.len);
    size_t end = first + 1;
    while (end < batch->rows.len && batch->rows.at[end].counter != batch->rows.at[0].counter)
        end++;
    return end;
}

/* Leaves the batch without blocks at the end of the input. */
static struct pt_error *find_run(struct reader *reader)
{
    struct pt_stat_batch *batch = &reader->batch;
    if (!reader->period || reader->done == batch->rows.len) {
        PT_TRY(pt_stat_batch_begin(batch));
        if (is_summary(batch, &reader->interval_sum))
            PT_TRY(pt_stat_batch_begin(batch));
        reader->period = reader->done = 0;
        if (batch->about.timed || !batch->count)
            return NULL;
        PT_TRY(find_period(batch, &reader->period));
    }
    batch->blocks[0].first = reader->done;
    batch->blocks[0].end = reader->done = end_of_run(batch, reader->done, reader->period);
    return NULL;
}

static struct pt_error *begin(struct reader *reader, struct pt_record *record)
{
    struct pt_stat_batch *batch = &reader->batch;
    struct pt_stat_run *run = &reader->run;
    PT_TRY(find_run(reader));
    if (!batch->count && reader->any_run)
        return NULL;
    if (!batch->count)
        return pt_stat_batch_refuse(batch);
    pt_stat_run_deinit(run);
    pt_stat_segments_deinit(&reader->segments);
    PT_TRY(extend_schema(reader));
    PT_TRY(describe(&run->schema, batch));
    if (batch->count == 1 && batch->blocks[0].damaged)
        PT_TRY(pt_stat_run_fill(run));
    if (!batch->about.timed)
        describe_totals(&run->schema, batch, &batch->blocks[0]);
    else
        check_start(&run->schema, batch);
    warn_of_running_totals(reader);
    /* Threads come and go, so the run may get further segments, which need an id to share. */
    run->schema.id_is_made_up =
        !batch->over && run->schema.places.len && run->schema.places.at[0].tid >= 0;
    run->schema.run_id = run->schema.id_is_made_up ? pt_random_id() : 0;
    reader->base_ns = find_base(batch);
    pt_stat_losses_begin(&reader->losses, batch, reader->base_ns);
    reader->open = reader->any_run = true;
    record->kind = PT_RECORD_BEGIN;
    return pt_stat_run_finish_schema(run);
}

/* A base or a gap, at the time that the run has reached. */
static struct pt_snapshot base_or_gap(const struct reader *reader, uint32_t flags)
{
    return (struct pt_snapshot){.time_ns = reader->losses.time_ns,
                                .flags = flags,
                                .count = reader->run.states.len,
                                .readings = reader->run.readings.at,
                                .states = reader->run.states.at};
}

/* Gives the gap before the next block, or else the block. */
static struct pt_error *give_block(struct reader *reader, struct pt_snapshot *snapshot)
{
    struct pt_stat_batch *batch = &reader->batch;
    struct pt_stat_run *run = &reader->run;
    const struct pt_stat_block *block = &batch->blocks[reader->next_block];
    bool gap = false;
    if (!reader->after_gap)
        PT_TRY(pt_stat_losses_find_gap(&reader->losses, run, batch, block, &gap));
    reader->after_gap = gap;
    if (gap) {
        *snapshot = base_or_gap(reader, PT_SNAPSHOT_GAP);
        return NULL;
    }
    reader->next_block++;
    reader->rows += block->end - block->first;
    pt_stat_run_snapshot(run, batch, block, snapshot);
    reader->cells += run->stated.len;
    if (reader->cells > FREE_CELLS + reader->rows * MOST_COUNTERS_PER_ROW)
        return pt_fail(PT_ERROR_LIMIT,
                       "%s: the intervals list fewer than 1 in %d of the run's counters",
                       batch->lines.input->name, MOST_COUNTERS_PER_ROW);
    reader->source.health.snapshots++;
    return pt_stat_losses_mark(&reader->losses, run, batch, block);
}

static struct pt_error *next_of_run(struct reader *reader, struct pt_record *record)
{
    struct pt_stat_batch *batch = &reader->batch;
    struct pt_stat_run *run = &reader->run;
    record->kind = PT_RECORD_SNAPSHOT;
    if (reader->base_ns || reader->losses.lacks_end) {
        record->snapshot =
            base_or_gap(reader, reader->base_ns ? PT_SNAPSHOT_BASE : PT_SNAPSHOT_GAP);
        reader->base_ns = 0;
        reader->losses.lacks_end = false;
        return NULL;
    }
    if (reader->next_block == batch->count && !batch->over) {
        PT_TRY(pt_stat_batch_next(batch));
        PT_TRY(extend_schema(reader));
        PT_TRY(pt_stat_run_finish_schema(run));
    }
    if (reader->next_block == batch->count) {
        record->kind = PT_RECORD_END;
        reader->open = false;
        return keep_interval_sum(reader);
    }
    return give_block(reader, &record->snapshot);
}

static struct pt_error *next(struct pt_source *source, struct pt_record *record)
{
    struct reader *reader = (struct reader *)source;
    struct pt_stat_segments *segments = &reader->segments;
    struct pt_stat_run *run = &reader->run;
    enum pt_record_kind last = reader->cutting;
    *record = (struct pt_record){.schema = &run->schema};
    reader->cutting = last == PT_RECORD_END ? PT_RECORD_BEGIN : PT_RECORD_NONE;
    if (!reader->open)
        return begin(reader, record);
    if (last == PT_RECORD_END)
        return pt_stat_segments_begin(segments, run, record);
    if (last == PT_RECORD_BEGIN) {
        pt_stat_segments_base(segments, record);
        return NULL;
    }
    if (!reader->batch.over && !reader->after_gap && pt_stat_segments_due(segments, run)) {
        record->schema = segments->part ? &segments->schema : &run->schema;
        record->kind = reader->cutting = PT_RECORD_END;
        return NULL;
    }
    PT_TRY(next_of_run(reader, record));
    return pt_stat_segments_map(segments, run, record);
}

static void destroy(struct pt_source *source)
{
    struct reader *reader = (struct reader *)source;
    pt_stat_batch_deinit(&reader->batch);
    pt_stat_run_deinit(&reader->run);
    pt_stat_segments_deinit(&reader->segments);
    pt_buf_deinit(&reader->interval_sum.counter);
    free(reader);
}

struct pt_error *pt_perfstat_reader_create(struct pt_input *input,
                                           const struct pt_read_options *options,
                                           struct pt_source **source)
{
    struct reader *reader = malloc(sizeof *reader);
    if (!reader)
        return pt_fail_memory();
    *reader = (struct reader){
        .source = {next, destroy, {.format = "perf stat", .bytes_total = input->size}},
        .batch = {.options = options,
                  .health = &reader->source.health,
                  .lines = {.input = input, .live = options->wait != NULL}},
    };
    *source = &reader->source;
    return NULL;
}
