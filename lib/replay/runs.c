#include "lib/replay/runs.h"

#include "lib/model/facts.h"
#include "lib/model/row_id.h"
#include "lib/model/sum.h"
#include "lib/replay/level_sum.h"
#include "lib/replay/run_lines.h"

#include <stdio.h>
#include <string.h>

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

const char *pt_run_line_metric_key(const struct pt_metric *metric, char room[PT_RATE_KEY_BYTES])
{
    if (!metric->is_rate || metric->event == PT_NONE)
        return metric->name;
    snprintf(room, PT_RATE_KEY_BYTES, "=%u", metric->event);
    return room;
}

static void tally_add(struct pt_tally *tally, const struct pt_cell *cell)
{
    if (!cell->present)
        return;
    pt_cell_add(&tally->cell, cell);
    if (pt_cell_has_value(cell))
        pt_stats_add(&tally->stats, cell->value);
}

bool pt_run_line_seek(const struct pt_run_line *line, size_t event, size_t *position)
{
    /* A new event goes last, however many there are. */
    if (line->events.len && line->events.at[line->events.len - 1].event < event)
        *position = line->events.len;
    while (*position < line->events.len && line->events.at[*position].event < event)
        ++*position;
    return *position < line->events.len && line->events.at[*position].event == event;
}

struct pt_error *pt_run_line_find_tally(struct pt_run_line *line, uint32_t event, size_t *position)
{
    if (pt_run_line_seek(line, event, position))
        return NULL;
    size_t after = line->events.len - *position;
    PT_TRY(pt_vec_resize(&line->events, line->events.len + 1));
    struct pt_tally *tally = &line->events.at[*position];
    memmove(tally + 1, tally, after * sizeof *tally);
    *tally = (struct pt_tally){.event = event};
    return NULL;
}

/* On a timeline, a level is that of the `latest` run. */
static struct pt_error *add_events(struct pt_run_line *line, const struct pt_frame *frame,
                                   bool latest)
{
    size_t position = 0;
    PT_EACH (used, &frame->used_events) {
        size_t i = *used;
        if (!frame->event_cells[i].present)
            continue;
        PT_TRY(pt_run_line_find_tally(line, *used, &position));
        struct pt_tally *tally = &line->events.at[position];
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
static struct pt_error *count_run_for_others(struct pt_run_line *others,
                                             const struct pt_frame *frame)
{
    size_t position = 0;
    PT_EACH (used, &frame->used_events) {
        if (!pt_cell_has_value(&frame->event_cells[*used]))
            continue;
        PT_TRY(pt_run_line_find_tally(others, *used, &position));
        struct pt_tally *tally = &others->events.at[position];
        tally->stats.count += tally->last_run != frame->run;
        tally->last_run = frame->run;
        /* The spread of a sum does not follow from the spreads of its parts. */
        tally->stats.squares = NAN;
    }
    return NULL;
}

static struct pt_error *add_metrics(struct pt_runs *runs, struct pt_run_line *line,
                                    const struct pt_frame *frame)
{
    for (size_t i = 0; i < frame->metric_count; i++) {
        char room[PT_RATE_KEY_BYTES];
        const char *name = pt_run_line_metric_key(&frame->metrics[i], room);
        uint32_t number;
        PT_TRY(pt_keys_intern(&runs->metric_names, &name, &number));
        PT_TRY(pt_vec_resize(&line->metrics, runs->metric_names.list.len));
        struct pt_tally *tally = &line->metrics.at[number];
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
    struct pt_case_runs *added = &runs->cases.at[*number];
    pt_fact_number(schema, PT_FACT_CASE_NUMBER, &added->number);
    return pt_schema_copy(&added->schema, schema);
}

/* Makes the line empty, with the frame as its first. */
static struct pt_error *begin_line(struct pt_runs *runs, struct pt_run_line *line,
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

static bool overlap(struct pt_range a, struct pt_range b)
{
    return a.from_ns < b.until_ns && b.from_ns < a.until_ns;
}

/* Makes the line's frame reach over another run. Its times count from its earliest run's start. */
static struct pt_error *add_stretch(struct pt_run_line *line, const struct pt_frame *frame)
{
    struct pt_frame *sum = &line->frame;
    const struct pt_range known = pt_frame_clock_range(sum), added = pt_frame_clock_range(frame);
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

static struct pt_error *add_times(struct pt_run_line *line, const struct pt_frame *frame)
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
    struct pt_run_line line = {.next_host = PT_NONE};
    PT_TRY(begin_line(runs, &line, frame));
    uint32_t number = (uint32_t)runs->lines.len;
    if (row == runs->first_line.len) {
        PT_TRY(pt_vec_push(&runs->first_line, number));
    } else {
        struct pt_run_line *first = &runs->lines.at[runs->first_line.at[row]];
        line.next_host = first->next_host;
        first->next_host = number;
    }
    return pt_vec_push(&runs->lines, line);
}

/* The first run decides between a sum and a mean, so another order would give another total. */
static void warn_of_mixed_runs(struct pt_runs *runs, const struct pt_run_line *line,
                               const struct pt_frame *frame, const struct pt_log *log)
{
    if (runs->mixed || frame->on_clock == line->frame.on_clock)
        return;
    runs->mixed = true;
    pt_warn(log,
            "only some of a host's runs are on a timeline, as rotated ones are; all are %s, as its "
            "first one decides; --per-run shows each",
            line->frame.on_clock ? "added up" : "averaged");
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

    struct pt_run_line *line = &runs->lines.at[number];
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
    warn_of_mixed_runs(runs, line, frame, log);
    PT_TRY(add_times(line, frame));
    line->frame.has_time &= frame->has_time;
    line->frame.whole_run &= frame->whole_run;
    line->frame.unfinished |= frame->unfinished;
    line->frame.has_gap |= frame->has_gap;
    if (!line->frame.incident)
        line->frame.incident = frame->incident;
    PT_TRY(add_events(line, frame,
                      pt_frame_clock_range(frame).until_ns ==
                          pt_frame_clock_range(&line->frame).until_ns));
    if (runs->ranked)
        PT_TRY(count_run_for_others(&runs->lines.at[line->others], frame));
    return add_metrics(runs, line, frame);
}
