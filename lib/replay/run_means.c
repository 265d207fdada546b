/* Makes frames of the runs that were added up: each host's mean, and the sum of the hosts. */
#include "lib/model/sum.h"
#include "lib/replay/run_lines.h"

#include <string.h>

static void set_spread(struct pt_cell *cell, const struct pt_stats *stats)
{
    cell->runs = stats->count;
    cell->stddev = pt_stats_stddev(stats);
    if (!isfinite(cell->stddev))
        cell->stddev = -1;
    cell->stderr_of_mean = cell->stddev < 0 ? -1 : cell->stddev / sqrt(stats->count);
}

static struct pt_cell tally_mean(const struct pt_tally *tally, const struct pt_run_line *line)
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
static void add_hosts(const struct pt_runs *runs, const struct pt_run_line *first,
                      struct pt_frame *frame, struct pt_cell *cells)
{
    struct pt_stats start = {0}, end = {0}, duration = {0};
    frame->runs = frame->place.cpu_count = 0;
    for (const struct pt_run_line *line = first;; line = &runs->lines.at[line->next_host]) {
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
static void mark_absences(const struct pt_runs *runs, const struct pt_run_line *line, size_t count,
                          struct pt_cell *cells)
{
    for (;; line = &runs->lines.at[line->next_host]) {
        for (size_t i = 0, position = 0; i < count; i++) {
            if (pt_cell_has_value(&cells[i]) && !pt_run_line_seek(line, i, &position)) {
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
static void adjust_metrics(const struct pt_runs *runs, const struct pt_run_line *line,
                           const struct pt_frame *frame, struct pt_cell *cells)
{
    for (size_t i = 0; i < frame->metric_count && (runs->count > 1 || runs->left_out); i++) {
        const struct pt_metric *metric = &frame->metrics[i];
        char room[PT_RATE_KEY_BYTES];
        const char *name = pt_run_line_metric_key(metric, room);
        uint32_t number = pt_keys_find(&runs->metric_names, name, strlen(name));
        const struct pt_tally *tally =
            number < line->metrics.len ? &line->metrics.at[number] : NULL;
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

static struct pt_error *load_line(const struct run_scopes *scopes, const struct pt_run_line *line,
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

static struct pt_error *add_to_others(struct pt_run_line *others, const struct pt_run_line *line,
                                      const struct pt_event *events)
{
    bool ended = line->frame.on_clock && pt_frame_clock_range(&line->frame).until_ns <
                                             pt_frame_clock_range(&others->frame).until_ns;
    others->frame.place.cpu_count += line->frame.place.cpu_count;
    size_t position = 0;
    PT_EACH (part, &line->events) {
        struct pt_cell cell = part->cell;
        if (cell.level_ended || (ended && events[part->event].flags & PT_EVENT_GAUGE))
            continue;
        if (line->frame.runs > PT_MAX(part->stats.count, 1) && pt_cell_has_value(&cell))
            cell.status = PT_PARTIAL;
        PT_TRY(pt_run_line_find_tally(others, part->event, &position));
        pt_cell_add_scope(&others->events.at[position].cell, &cell);
    }
    return NULL;
}

static struct pt_error *load_others(void *context, const uint32_t *indices, size_t count,
                                    struct pt_frame *frame)
{
    const struct run_scopes *scopes = context;
    struct pt_run_line *lines = scopes->runs->lines.at;
    uint32_t first = PT_NONE;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t at = scopes->lines[indices[i]]; at != PT_NONE; at = lines[at].next_host) {
            struct pt_run_line *others = &lines[lines[at].others];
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
        const struct pt_run_line *line = &runs->lines.at[index];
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
    const struct pt_run_line *lines = runs->lines.at;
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
