#include "lib/replay/runs.h"

#include "lib/model/facts.h"
#include "lib/model/row_id.h"
#include "lib/model/sum.h"
#include "lib/replay/level_sum.h"
#include "lib/stats/running.h"

#include <stdio.h>
#include <string.h>

/* One event or metric over one host's runs. */
struct tally {
    struct pt_cell cell; /* the runs added up */
    struct pt_stats stats;
    uint32_t event;
    uint32_t last_run; /* of a metric, and in "(others)": the latest that it had, or 0 */
    uint32_t facts;    /* of a metric: as in that run */
    bool facts_differ; /* between its runs */
};

/* One case, scope and phase on one host. */
struct line {
    struct pt_frame frame; /* of the first run, without its pointers to cells */
    struct pt_stats start, end, duration;
    PT_VEC(struct tally) events;       /* only those that it has, by rising number */
    PT_VEC(struct tally) metrics;      /* by the number of their name */
    PT_VEC(struct pt_range) stretches; /* on a timeline: when its runs were, on the wall clock */
    uint32_t next_host; /* the line of the same scope and phase on another host, or PT_NONE */
    uint32_t of_case;   /* in `cases`, or PT_NONE */
    uint32_t others;    /* if the query ranks: the line of "(others)" for its host and phase */
    uint32_t phase;     /* if the query ranks: it rises with each new phase; else 0 */
    bool has_scopes;    /* of "(others)": one has been added to it */
};

/* The runs of a benchmark's case. */
struct case_runs {
    uint64_t number;         /* in its benchmark */
    struct pt_schema schema; /* of the first */
};

struct pt_runs {
    struct pt_keys case_names;
    PT_VEC(struct case_runs) cases;
    PT_VEC(struct line) lines;
    PT_VEC(uint32_t) first_line; /* for each of `rows` */
    struct pt_keys rows, line_keys, strings, metric_names, hosts;
    PT_VEC(const char *) commands; /* for each of `hosts`; NULL once it has been warned of */
    uint32_t count, last_run, last_host;
    uint32_t others, phase; /* for the next lines */
    bool ranked;            /* there are lines of "(others)" */
    bool averaged;          /* some run is not on a timeline */
    uint32_t left_out;      /* the latest run that was, or 0 */
};

struct pt_error *pt_runs_create(struct pt_runs **runs)
{
    *runs = calloc(1, sizeof **runs);
    return *runs ? NULL : pt_fail_memory();
}

void pt_runs_destroy(struct pt_runs *runs)
{
    if (!runs)
        return;
    PT_EACH (line, &runs->lines) {
        pt_vec_deinit(&line->events);
        pt_vec_deinit(&line->metrics);
        pt_vec_deinit(&line->stretches);
    }
    PT_EACH (each, &runs->cases)
        pt_schema_deinit(&each->schema);
    pt_vec_deinit(&runs->cases);
    pt_keys_deinit(&runs->case_names);
    pt_vec_deinit(&runs->lines);
    pt_vec_deinit(&runs->first_line);
    pt_vec_deinit(&runs->commands);
    struct pt_keys *keys[] = {&runs->rows, &runs->line_keys, &runs->strings, &runs->metric_names,
                              &runs->hosts};
    for (size_t i = 0; i < PT_COUNT(keys); i++)
        pt_keys_deinit(keys[i]);
    free(runs);
}

static struct pt_error *keep(struct pt_runs *runs, const char **text)
{
    return *text ? pt_keys_intern(&runs->strings, text, &(uint32_t){0}) : NULL;
}

enum {
    RATE_KEY_BYTES = 16
};

/* Its name; but the name of a rate changes with its event's spelling. */
static const char *key_of(const struct pt_metric *metric, char room[RATE_KEY_BYTES])
{
    if (!metric->is_rate || metric->event == PT_NONE)
        return metric->name;
    snprintf(room, RATE_KEY_BYTES, "=%u", metric->event);
    return room;
}

static void tally_add(struct tally *tally, const struct pt_cell *cell)
{
    if (!cell->present)
        return;
    pt_cell_add(&tally->cell, cell);
    if (pt_cell_has_value(cell))
        pt_stats_add(&tally->stats, cell->value);
}

/* Moves `position` on to where the event's tally is or belongs. True if it is there. */
static bool seek_event(const struct line *line, size_t event, size_t *position)
{
    /* A new event goes last, however many there are. */
    if (line->events.len && line->events.at[line->events.len - 1].event < event)
        *position = line->events.len;
    while (*position < line->events.len && line->events.at[*position].event < event)
        ++*position;
    return *position < line->events.len && line->events.at[*position].event == event;
}

static struct pt_error *find_tally(struct line *line, uint32_t event, size_t *position)
{
    if (seek_event(line, event, position))
        return NULL;
    size_t after = line->events.len - *position;
    PT_TRY(pt_vec_resize(&line->events, line->events.len + 1));
    struct tally *tally = &line->events.at[*position];
    memmove(tally + 1, tally, after * sizeof *tally);
    *tally = (struct tally){.event = event};
    return NULL;
}

/* On a timeline, a level is that of the `latest` run. */
static struct pt_error *add_events(struct line *line, const struct pt_frame *frame, bool latest)
{
    size_t position = 0;
    PT_EACH (used, &frame->used_events) {
        size_t i = *used;
        if (!frame->event_cells[i].present)
            continue;
        PT_TRY(find_tally(line, *used, &position));
        struct tally *tally = &line->events.at[position];
        struct pt_level_range range = tally->cell.range;
        pt_level_range_join(&range, frame->event_cells[i].range);
        if (!line->frame.on_clock || !(frame->events[i].flags & PT_EVENT_GAUGE))
            tally_add(tally, &frame->event_cells[i]);
        else if (latest || !tally->cell.present)
            tally->cell = frame->event_cells[i];
        tally->cell.range = range;
    }
    return NULL;
}

/* The mean of "(others)" is over the runs that counted the event, in whichever scope. */
static struct pt_error *count_run_for_others(struct line *others, const struct pt_frame *frame)
{
    size_t position = 0;
    PT_EACH (used, &frame->used_events) {
        if (!pt_cell_has_value(&frame->event_cells[*used]))
            continue;
        PT_TRY(find_tally(others, *used, &position));
        struct tally *tally = &others->events.at[position];
        tally->stats.count += tally->last_run != frame->run;
        tally->last_run = frame->run;
        /* The spread of a sum does not follow from the spreads of its parts. */
        tally->stats.squares = NAN;
    }
    return NULL;
}

static struct pt_error *add_metrics(struct pt_runs *runs, struct line *line,
                                    const struct pt_frame *frame)
{
    for (size_t i = 0; i < frame->metric_count; i++) {
        char room[RATE_KEY_BYTES];
        const char *name = key_of(&frame->metrics[i], room);
        uint32_t number;
        PT_TRY(pt_keys_intern(&runs->metric_names, &name, &number));
        PT_TRY(pt_vec_resize(&line->metrics, runs->metric_names.list.len));
        struct tally *tally = &line->metrics.at[number];
        tally->facts_differ |= tally->last_run && tally->facts != frame->metrics[i].facts;
        tally->facts = frame->metrics[i].facts;
        tally->last_run = frame->run;
        struct pt_cell cell = frame->metric_cells[i];
        PT_TRY(keep(runs, &cell.reason));
        tally->cell.flagged &= cell.flagged || !pt_cell_has_value(&cell);
        tally_add(tally, &cell);
    }
    return NULL;
}

static void set_spread(struct pt_cell *cell, const struct pt_stats *stats)
{
    cell->runs = stats->count;
    cell->stddev = pt_stats_stddev(stats);
    if (!isfinite(cell->stddev))
        cell->stddev = -1;
    cell->stderr_of_mean = cell->stddev < 0 ? -1 : cell->stddev / sqrt(stats->count);
}

static struct pt_cell tally_mean(const struct tally *tally, const struct line *line)
{
    struct pt_cell cell = tally->cell;
    if (line->frame.stretches && pt_cell_has_value(&cell)) {
        cell.status = PT_PARTIAL;
        pt_cell_explain(&cell, PT_CAUSE_BETWEEN_RUNS);
    }
    if (line->frame.runs < 2 || !pt_cell_has_value(&cell))
        return cell;
    cell.value /= tally->stats.count;
    cell.able_ns /= tally->stats.count;
    cell.exact &= cell.count % tally->stats.count == 0;
    cell.count /= tally->stats.count;
    set_spread(&cell, &tally->stats);
    /* A run that stopped early pulls the mean down; one without the event is in its duration. */
    if (line->frame.unfinished || tally->stats.count < line->frame.runs)
        cell.status = PT_PARTIAL;
    if (tally->stats.count < line->frame.runs)
        pt_cell_explain(&cell, line->frame.incident);
    return cell;
}

static struct pt_error *find_host(struct pt_runs *runs, const struct pt_frame *frame,
                                  const struct pt_log *log, uint32_t *host)
{
    const char *name = pt_fact(frame->schema, PT_FACT_HOSTNAME);
    const char *command = frame->case_name ? NULL : pt_fact(frame->schema, PT_FACT_COMMAND);
    /* perf's text names no host, and is taken to come from the same one as its neighbours. */
    if (name && *name)
        PT_TRY(pt_keys_intern(&runs->hosts, &name, &runs->last_host));
    *host = runs->last_host;
    if (frame->run == runs->last_run)
        return NULL;
    runs->last_run = frame->run;
    runs->count++;
    PT_TRY(keep(runs, &command));
    if (*host == runs->commands.len)
        return pt_vec_push(&runs->commands, command);
    if (command && runs->commands.at[*host] && command != runs->commands.at[*host]) {
        pt_warn(log, "the %s is over runs of different commands; --per-run shows each",
                frame->on_clock ? "sum" : "mean");
        runs->commands.at[*host] = NULL;
    }
    return NULL;
}

/* Points `name` at a lasting copy. Runs that are of no case have the number PT_NONE. */
static struct pt_error *find_case(struct pt_runs *runs, const struct pt_schema *schema,
                                  const char **name, uint32_t *number)
{
    *number = PT_NONE;
    if (*name)
        PT_TRY(pt_keys_intern(&runs->case_names, name, number));
    if (*number != runs->cases.len)
        return NULL;
    if (*number == PT_MOST_CASES)
        return pt_fail(PT_ERROR_LIMIT, "there are more than %d cases", PT_MOST_CASES);
    PT_TRY(pt_vec_resize(&runs->cases, *number + 1));
    struct case_runs *added = &runs->cases.at[*number];
    pt_fact_number(schema, PT_FACT_CASE_NUMBER, &added->number);
    return pt_schema_copy(&added->schema, schema);
}

/* Makes the line empty, with the frame as its first. */
static struct pt_error *begin_line(struct pt_runs *runs, struct line *line,
                                   const struct pt_frame *frame)
{
    line->frame = *frame;
    line->frame.runs = 0;
    line->start = line->end = line->duration = (struct pt_stats){0};
    line->events.len = line->metrics.len = 0;
    if (frame->schema->flags & PT_SCHEMA_MEAN)
        line->frame.run = 0;
    PT_TRY(find_case(runs, frame->schema, &line->frame.case_name, &line->of_case));
    PT_TRY(keep(runs, &line->frame.phase));
    PT_TRY(keep(runs, &line->frame.scope));
    PT_TRY(keep(runs, &line->frame.host));
    PT_TRY(keep(runs, &line->frame.place.thread));
    return keep(runs, &line->frame.place.cgroup);
}

static struct pt_range time_of(const struct pt_frame *frame)
{
    return (struct pt_range){frame->epoch_ns + frame->start_ns, frame->epoch_ns + frame->end_ns};
}

static bool overlap(struct pt_range a, struct pt_range b)
{
    return a.from_ns < b.until_ns && b.from_ns < a.until_ns;
}

/* Makes the line's frame reach over another run. Its times count from its earliest run's start. */
static struct pt_error *add_stretch(struct line *line, const struct pt_frame *frame)
{
    struct pt_frame *sum = &line->frame;
    const struct pt_range known = time_of(sum), added = time_of(frame);
    if (!line->stretches.len)
        PT_TRY(pt_vec_push(&line->stretches, known));
    for (size_t i = 0; overlap(known, added) && i < line->stretches.len; i++)
        if (overlap(line->stretches.at[i], added))
            return pt_fail(PT_ERROR_USAGE,
                           "run %u was recorded at the same time as another run of its host, so "
                           "they are not one timeline; give the files of one, or use --per-run",
                           frame->run);
    PT_TRY(pt_vec_push(&line->stretches, added));
    sum->epoch_ns = PT_MIN(sum->epoch_ns, frame->epoch_ns);
    sum->start_ns = PT_MIN(known.from_ns, added.from_ns) - sum->epoch_ns;
    sum->end_ns = PT_MAX(known.until_ns, added.until_ns) - sum->epoch_ns;
    sum->duration_ns += frame->duration_ns;
    sum->stretches = (uint32_t)line->stretches.len;
    sum->run = 0;
    sum->whole_run = false;
    sum->has_gap = true;
    line->start = line->end = line->duration = (struct pt_stats){0};
    return NULL;
}

static struct pt_error *add_times(struct line *line, const struct pt_frame *frame)
{
    const struct pt_frame *timed = frame;
    if (line->frame.on_clock && line->frame.runs) {
        PT_TRY(add_stretch(line, frame));
        timed = &line->frame;
    } else {
        line->frame.runs++;
    }
    pt_stats_add(&line->start, (double)timed->start_ns);
    pt_stats_add(&line->end, (double)timed->end_ns);
    pt_stats_add(&line->duration, (double)timed->duration_ns);
    return NULL;
}

static struct pt_error *add_line(struct pt_runs *runs, const struct pt_frame *frame, uint32_t row)
{
    struct line line = {.next_host = PT_NONE};
    PT_TRY(begin_line(runs, &line, frame));
    uint32_t number = (uint32_t)runs->lines.len;
    if (row == runs->first_line.len) {
        PT_TRY(pt_vec_push(&runs->first_line, number));
    } else {
        struct line *first = &runs->lines.at[runs->first_line.at[row]];
        line.next_host = first->next_host;
        first->next_host = number;
    }
    return pt_vec_push(&runs->lines, line);
}

bool pt_runs_leave_out(const struct pt_schema *last_segment, uint32_t run, bool on_clock)
{
    return run > 1 && !on_clock && pt_fact(last_segment, PT_FACT_INTERRUPTED);
}

struct pt_error *pt_runs_add(struct pt_runs *runs, const struct pt_frame *frame,
                             const struct pt_log *log)
{
    if (pt_runs_leave_out(frame->schema, frame->run, frame->on_clock)) {
        if (runs->left_out != frame->run)
            pt_warn(log, "run %u was interrupted, and is left out", frame->run);
        runs->left_out = frame->run;
        return NULL;
    }
    uint32_t key[2], row[3], number;
    PT_TRY(find_host(runs, frame, log, &key[0]));
    const char *phase = frame->phase ? frame->phase : "";
    PT_TRY(pt_row_ids_scope(frame->ids, frame->scope, &frame->place, &row[0]));
    PT_TRY(pt_keys_intern(&runs->strings, &phase, &row[1]));
    PT_TRY(find_case(runs, frame->schema, &(const char *){frame->case_name}, &row[2]));
    PT_TRY(pt_keys_add(&runs->rows, row, sizeof row, &key[1]));
    PT_TRY(pt_keys_add(&runs->line_keys, key, sizeof key, &number));
    if (number == runs->lines.len)
        PT_TRY(add_line(runs, frame, key[1]));

    struct line *line = &runs->lines.at[number];
    if (frame->is_others) {
        runs->ranked = true;
        runs->others = number;
        runs->phase = key[1];
    }
    line->others = runs->others;
    line->phase = runs->phase;
    runs->averaged |= !line->frame.on_clock;
    if (line->frame.on_clock && line->frame.runs) {
        if (!frame->epoch_ns || frame->schema->flags & PT_SCHEMA_NO_TIME)
            return pt_fail(PT_ERROR_USAGE,
                           "run %u has no clock times, so it cannot join the timeline of the runs "
                           "before it; use --per-run",
                           frame->run);
        /* A run with nothing in the time range is no part of the timeline. */
        if (!frame->has_time)
            return NULL;
        if (!line->frame.has_time)
            PT_TRY(begin_line(runs, line, frame));
    }
    PT_TRY(add_times(line, frame));
    line->frame.has_time &= frame->has_time;
    line->frame.whole_run &= frame->whole_run;
    line->frame.unfinished |= frame->unfinished;
    line->frame.has_gap |= frame->has_gap;
    if (!line->frame.incident)
        line->frame.incident = frame->incident;
    PT_TRY(add_events(line, frame, time_of(frame).until_ns == time_of(&line->frame).until_ns));
    if (runs->ranked)
        PT_TRY(count_run_for_others(&runs->lines.at[line->others], frame));
    return add_metrics(runs, line, frame);
}

static uint64_t whole(double ns)
{
    return ns < 0x1p63 ? (uint64_t)(ns + 0.5) : INT64_MAX;
}

/* The runs of a single timeline are as one. */
static bool are_combined(const struct pt_runs *runs)
{
    return runs->count > 1 && (runs->averaged || runs->hosts.list.len > 1);
}

/* The frame's times and events, from all hosts. */
static void add_hosts(const struct pt_runs *runs, const struct line *first, struct pt_frame *frame,
                      struct pt_cell *cells)
{
    struct pt_stats start = {0}, end = {0}, duration = {0};
    frame->runs = frame->place.cpu_count = 0;
    for (const struct line *line = first;; line = &runs->lines.at[line->next_host]) {
        frame->runs += line->frame.runs;
        frame->place.cpu_count += line->frame.place.cpu_count;
        frame->has_time &= line->frame.has_time;
        frame->whole_run &= line->frame.whole_run;
        frame->unfinished |= line->frame.unfinished;
        frame->has_gap |= line->frame.has_gap;
        pt_stats_add(&start, line->start.mean);
        pt_stats_add(&end, line->end.mean);
        pt_stats_add(&duration, line->duration.mean);
        PT_EACH (tally, &line->events) {
            struct pt_cell cell = tally_mean(tally, line);
            if (cell.present)
                pt_cell_add(&cells[tally->event], &cell);
        }
        if (line->next_host == PT_NONE)
            break;
    }
    if (are_combined(runs))
        frame->run = 0;
    if (frame->runs < 2)
        return;
    frame->host = start.count == 1 ? frame->host : NULL;
    frame->epoch_ns = frame->stretches = 0;
    frame->on_clock = false;
    frame->start_ns = whole(start.mean);
    frame->end_ns = whole(end.mean);
    frame->duration_ns = whole(duration.mean);
    frame->duration_stddev_ns = start.count == 1 ? pt_stats_stddev(&first->duration) : -1;
}

/* An event that some hosts did not record is not the fleet's whole count. */
static void mark_absences(const struct pt_runs *runs, const struct line *line, size_t count,
                          struct pt_cell *cells)
{
    for (;; line = &runs->lines.at[line->next_host]) {
        for (size_t i = 0, position = 0; i < count; i++) {
            if (pt_cell_has_value(&cells[i]) && !seek_event(line, i, &position)) {
                cells[i].status = PT_PARTIAL;
                pt_cell_explain(&cells[i], line->frame.incident);
            }
        }
        if (line->next_host == PT_NONE)
            return;
    }
}

static struct pt_cell without_value(const char *reason)
{
    struct pt_cell cell = PT_CELL(PT_NOT_COUNTED);
    cell.reason = reason;
    return cell;
}

/*
 * The cells come from the mean counts, and from the notes and facts of the input's last run. Those
 * can differ by run, so a metric that uses them is the mean of its values instead. The runs of a
 * timeline are added up, and there it has a value only if they all agree with the last.
 */
static void adjust_metrics(const struct pt_runs *runs, const struct line *line,
                           const struct pt_frame *frame, struct pt_cell *cells)
{
    for (size_t i = 0; i < frame->metric_count && (runs->count > 1 || runs->left_out); i++) {
        const struct pt_metric *metric = &frame->metrics[i];
        char room[RATE_KEY_BYTES];
        const char *name = key_of(metric, room);
        uint32_t number = pt_keys_find(&runs->metric_names, name, strlen(name));
        const struct tally *tally = number < line->metrics.len ? &line->metrics.at[number] : NULL;
        bool differ =
            tally && tally->last_run && (tally->facts_differ || tally->facts != metric->facts);
        bool uses_facts = metric->uses_facts || differ, one_host = line->next_host == PT_NONE;
        bool has_values = one_host && tally && !frame->is_others;
        if (one_host && line->frame.stretches) {
            if (differ && pt_cell_has_value(&cells[i]))
                cells[i] = without_value("it depends on the run: use --per-run");
        } else if (uses_facts && has_values) {
            bool flagged = differ ? tally->cell.flagged : cells[i].flagged;
            cells[i] = tally_mean(tally, line);
            cells[i].flagged = flagged && pt_cell_has_value(&cells[i]);
        } else if (uses_facts && cells[i].present) {
            cells[i] = without_value(one_host && frame->is_others
                                         ? "it depends on the run: use --per-run"
                                         : "it depends on the host: use --per-host");
        } else if (has_values && line->frame.runs > 1 && pt_cell_has_value(&cells[i])) {
            set_spread(&cells[i], &tally->stats);
        }
    }
}

/* A thread or a phase that only one of the runs had is a mean over one. */
static void count_one_run(struct pt_cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cells[i].runs = pt_cell_has_value(&cells[i]);
}

/* The scopes of one phase; or, if the query does not rank, of all. */
struct run_scopes {
    struct pt_runs *runs;
    const struct pt_schema *schema;
    struct pt_finisher *finisher;
    const uint32_t *lines; /* each is the first host's */
};

static struct pt_error *load_line(const struct run_scopes *scopes, const struct line *line,
                                  struct pt_frame *frame)
{
    const struct pt_runs *runs = scopes->runs;
    struct pt_finisher *finisher = scopes->finisher;
    *frame = line->frame;
    frame->schema = scopes->schema;
    PT_TRY(pt_finisher_prepare(finisher, frame));
    add_hosts(runs, line, frame, finisher->event_cells.at);
    mark_absences(runs, line, frame->event_count, finisher->event_cells.at);
    pt_finisher_evaluate(finisher, frame);
    adjust_metrics(runs, line, frame, finisher->metric_cells.at);
    if (are_combined(runs) && frame->runs == 1 && line->frame.run) {
        count_one_run(finisher->event_cells.at, frame->event_count);
        count_one_run(finisher->metric_cells.at, frame->metric_count);
    }
    if (line->of_case != PT_NONE)
        frame->schema = &runs->cases.at[line->of_case].schema;
    return NULL;
}

static struct pt_error *load_scope(void *context, uint32_t index, struct pt_frame *frame,
                                   bool *exists)
{
    const struct run_scopes *scopes = context;
    *exists = true;
    return load_line(scopes, &scopes->runs->lines.at[scopes->lines[index]], frame);
}

static struct pt_error *add_to_others(struct line *others, const struct line *line,
                                      const struct pt_event *events)
{
    bool ended =
        line->frame.on_clock && time_of(&line->frame).until_ns < time_of(&others->frame).until_ns;
    others->frame.place.cpu_count += line->frame.place.cpu_count;
    size_t position = 0;
    PT_EACH (part, &line->events) {
        struct pt_cell cell = part->cell;
        if (cell.level_ended || (ended && events[part->event].flags & PT_EVENT_GAUGE))
            continue;
        if (line->frame.runs > PT_MAX(part->stats.count, 1) && pt_cell_has_value(&cell))
            cell.status = PT_PARTIAL;
        PT_TRY(find_tally(others, part->event, &position));
        pt_cell_add_scope(&others->events.at[position].cell, &cell);
    }
    return NULL;
}

static struct pt_error *load_others(void *context, const uint32_t *indices, size_t count,
                                    struct pt_frame *frame)
{
    const struct run_scopes *scopes = context;
    struct line *lines = scopes->runs->lines.at;
    uint32_t first = PT_NONE;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t at = scopes->lines[indices[i]]; at != PT_NONE; at = lines[at].next_host) {
            struct line *others = &lines[lines[at].others];
            /* A host that has none of these scopes is no part of the sum. */
            if (!others->has_scopes) {
                others->has_scopes = true;
                others->next_host = first;
                first = lines[at].others;
            }
            PT_TRY(add_to_others(others, &lines[at], scopes->finisher->catalog->events.at));
        }
    }
    return load_line(scopes, &lines[first], frame);
}

static int by_case_and_phase(const void *left, const void *right, void *context)
{
    const struct pt_runs *runs = context;
    uint64_t keys[2][4];
    for (int i = 0; i < 2; i++) {
        uint32_t index = *(const uint32_t *)(i ? right : left);
        const struct line *line = &runs->lines.at[index];
        uint64_t number = line->of_case == PT_NONE ? 0 : runs->cases.at[line->of_case].number;
        memcpy(keys[i], (uint64_t[]){number, line->of_case, line->phase, index}, sizeof keys[i]);
    }
    for (size_t i = 0; i < PT_COUNT(keys[0]); i++)
        if (keys[0][i] != keys[1][i])
            return keys[0][i] < keys[1][i] ? -1 : 1;
    return 0;
}

struct pt_error *pt_runs_send(struct pt_runs *runs, const struct pt_schema *schema,
                              struct pt_ranking *ranking)
{
    ranking->finisher->all_runs = true;
    ranking->finisher->bound = 0;
    const struct line *lines = runs->lines.at;
    uint32_t *firsts = runs->first_line.at;
    size_t count = 0;
    PT_EACH (first, &runs->first_line)
        if (!lines[*first].frame.is_others)
            firsts[count++] = *first;
    if (count)
        qsort_r(firsts, count, sizeof *firsts, by_case_and_phase, runs);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && lines[firsts[end]].phase == lines[firsts[start]].phase)
            end++;
        struct run_scopes scopes = {runs, schema, ranking->finisher, firsts + start};
        PT_TRY(pt_ranking_send(
            ranking, &(struct pt_scope_list){end - start, load_scope, load_others, &scopes}));
    }
    return NULL;
}
