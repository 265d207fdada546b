#include "format/perfstat/batch.h"

#include "lib/base/parse.h"

#include <stdio.h>
#include <time.h>

void pt_stat_batch_deinit(struct pt_stat_batch *batch)
{
    pt_stat_lines_deinit(&batch->lines);
    pt_keys_deinit(&batch->counters);
    pt_vec_deinit(&batch->rows);
    pt_buf_deinit(&batch->title);
    pt_buf_deinit(&batch->key);
}

static struct pt_stat_block *open_block(struct pt_stat_batch *batch)
{
    return batch->count ? &batch->blocks[batch->count - 1] : NULL;
}

/* The decimal mark that a line shows, or 0. */
static char mark_of(const struct pt_stat_line *line)
{
    const struct pt_stat_number *value = &line->count.value;
    if (line->kind < PT_STAT_COUNTER)
        return 0;
    if (line->mark)
        return line->mark;
    /* A count with a lone separator may just be garbled; a time or an energy has a fraction. */
    return value->ambiguous || (value->lone && span_empty(line->unit)) ? '\0' : value->mark;
}

static bool is_whole_by_nature(const struct pt_stat_line *line)
{
    return span_empty(line->unit) ? !span_find(line->name, "-clock") : span_is(line->unit, "ns");
}

/* Decides whether 52.104 is a fraction.  */
static struct pt_error *disambiguate(struct pt_stat_batch *batch, struct pt_stat_number *value)
{
    struct pt_stat_lines *lines = &batch->lines;
    enum pt_decimal_mark chosen = batch->options->decimal_mark;
    bool whole = is_whole_by_nature(&lines->line);
    char mark = chosen == PT_DECIMAL_POINT ? '.' : chosen == PT_DECIMAL_COMMA ? ',' : '\0';
    if (!mark && !batch->mark_is_fresh && !(whole && lines->live)) {
        if (lines->input->offset >= batch->mark_ahead_end)
            PT_TRY(pt_stat_lines_look_ahead(lines, mark_of, &batch->mark_ahead,
                                            &batch->mark_ahead_end));
        mark = batch->mark_ahead;
    }
    if (!mark)
        mark = batch->mark;
    unsigned long long number = lines->number;
    struct pt_stat_number grouped = *value;
    pt_stat_regroup(&grouped);
    char digits[24];
    int high = snprintf(digits, sizeof digits, "%u", (unsigned)grouped.whole) - value->places;
    if (!mark && !whole)
        return pt_fail(PT_ERROR_DATA,
                       "%s: line %llu: %.*s%c%s is ambiguous, and nothing else shows the decimal "
                       "mark; give --decimal-mark point or --decimal-mark comma",
                       lines->input->name, number, high, digits, value->mark, digits + high);
    if (!mark && value->mark == '.' && !batch->warned_of_grouping) {
        batch->warned_of_grouping = true;
        pt_warn(&batch->options->log,
                "%s: line %llu: %.*s.%s is ambiguous, and is read as %s because counts are "
                "whole; --decimal-mark point reads it as a fraction",
                lines->input->name, number, high, digits, digits + high, digits);
    }
    if (mark != value->mark)
        *value = grouped;
    return NULL;
}

static struct pt_error *make_key(struct pt_stat_batch *batch, const struct pt_stat_line *line)
{
    const struct span parts[] = {line->scope, line->cgroup, line->unit, line->name};
    size_t size = 0;
    for (size_t i = 0; i < PT_COUNT(parts); i++)
        size += span_size(parts[i]) + 1;
    batch->key.len = 0;
    if (line->simpleperf && (line->tid >= 0 || line->cpu >= 0))
        pt_buf_printf(&batch->key, PT_STAT_IDS "%d %d %d ", line->pid, line->tid, line->cpu);
    char *out = pt_buf_room(&batch->key, size);
    if (!out)
        return pt_fail_memory();
    for (size_t i = 0; i < PT_COUNT(parts); i++) {
        if (!span_empty(parts[i]))
            out = mempcpy(out, parts[i].at, span_size(parts[i]));
        *out++ = '\0';
    }
    batch->key.len += size;
    return NULL;
}

static uint32_t find_counter(const struct pt_stat_batch *batch)
{
    return pt_keys_find(&batch->counters, batch->key.at, batch->key.len);
}

/* Whether a counter that parsed has something wrong with it, going by the lines above. */
static bool is_suspect(const struct pt_stat_batch *batch, const struct pt_stat_line *line)
{
    const struct pt_stat_number *value = &line->count.value;
    if (value->lone && !value->ambiguous && batch->mark_is_fresh && value->mark != batch->mark)
        return true;
    if (batch->has_running && line->layout == PT_STAT_CSV && !line->has_running &&
        line->count.status == PT_MEASURED)
        return true;
    if (!batch->lines.unterminated || line->complete)
        return false;
    if (line->has_running || batch->has_running)
        return true;
    return find_counter(batch) == PT_NONE &&
           (batch->blocks_read > 1 || !pt_stat_is_event(line->name));
}

static bool ends_run(const struct pt_stat_batch *batch, const struct pt_stat_line *line)
{
    const struct pt_stat_about *about = &batch->about;
    if (line->timed != about->timed || line->layout != batch->layout ||
        (line->has_running && !batch->sure && !about->announced))
        return true;
    /* A run of one interval is followed by the next one's first, at much the same time. */
    if (line->timed && batch->headed && batch->interrupted && batch->blocks_read == 1)
        return line->time_ns / 3 * 2 < batch->time_ns;
    if (line->timed)
        return line->time_ns < batch->time_ns ||
               (line->time_ns == batch->time_ns && batch->headed && find_counter(batch) == 0);
    if (about->has_elapsed || line->summary != about->summary)
        return true;
    /* After a line such as "After:", the counters come again. */
    if (line->layout == PT_STAT_TEXT && batch->interrupted && !line->adjacent)
        return find_counter(batch) != PT_NONE;
    return batch->interrupted && !batch->lines.context.titled && find_counter(batch) == 0;
}

/* A clock's "4.000 CPUs utilized" is its value over the period of -I. 0 if the row has none. */
static uint64_t period_of(struct span text, const struct pt_stat_line *line,
                          const struct pt_stat_number *clock)
{
    struct span metric = {.end = span_find(text, "CPUs utilized")};
    if (!metric.end || !(span_is(line->unit, "msec") || span_ends(line->name, "(msec)")))
        return 0;
    while (metric.end > text.at && !is_digit(metric.end[-1]))
        metric.end--;
    metric.at = metric.end;
    for (int marks = 0; metric.at > text.at && (is_digit(metric.at[-1]) || !marks++);)
        metric.at--;
    struct pt_stat_number cpus;
    /* Too few digits say nothing. */
    if (!pt_stat_number(metric, &cpus) || cpus.places < 3 || pt_stat_real(&cpus) < 0.005)
        return 0;
    return (uint64_t)PT_MIN(pt_stat_real(clock) * PT_MS / pt_stat_real(&cpus), 1e18);
}

static void warn_of_cgroup(struct pt_stat_batch *batch, struct span cgroup)
{
    batch->warned_of_cgroup = true;
    pt_warn(&batch->options->log,
            "%s: line %llu: '%.*s' is read as a cgroup, and cgroups are added up; if it is a "
            "remark, put <-- before it",
            batch->lines.input->name, (unsigned long long)batch->lines.number,
            (int)PT_MIN(span_size(cgroup), PT_STAT_QUOTED_BYTES), cgroup.at);
}

static struct pt_error *add_row(struct pt_stat_batch *batch, const struct pt_stat_line *line)
{
    struct pt_stat_row row = {.count = line->count};
    struct pt_stat_block *block = open_block(batch);
    PT_TRY(pt_keys_add(&batch->counters, batch->key.at, batch->key.len, &row.counter));
    if (row.counter >= PT_MOST_SERIES || block->end - block->first >= PT_MOST_SERIES)
        return pt_fail(PT_ERROR_LIMIT, "%s: line %llu: more than %d counters in one run",
                       batch->lines.input->name, (unsigned long long)batch->lines.number,
                       PT_MOST_SERIES);
    batch->about.timed = line->timed;
    batch->about.summary = line->summary;
    batch->about.simpleperf |= line->simpleperf;
    batch->layout = line->layout;
    batch->time_ns = line->time_ns;
    batch->sure |= line->sure;
    batch->any_sure |= line->sure;
    batch->has_running |= line->has_running;
    batch->interrupted = batch->headed = false;
    batch->continuable = line->layout == PT_STAT_TEXT;
    if (line->odd_cgroup && !batch->warned_of_cgroup)
        warn_of_cgroup(batch, line->cgroup);
    if (row.count.value.ambiguous)
        PT_TRY(disambiguate(batch, &row.count.value));
    if (line->timed && batch->blocks_read == 1 && !batch->about.period_ns)
        batch->about.period_ns = period_of(batch->lines.content, line, &row.count.value);
    block->end++;
    return pt_vec_push(&batch->rows, row);
}

/* Holds the line back if it belongs to the next run, or to a block past `most`. */
static struct pt_error *use_counter(struct pt_stat_batch *batch, const struct pt_stat_line *line,
                                    size_t most)
{
    PT_TRY(make_key(batch, line));
    bool ends = batch->blocks_read && ends_run(batch, line);
    /* Prose and a program's output can pass for a counter, but neither end nor join perf's run. */
    bool unlike = line->layout != batch->layout || line->timed != batch->about.timed;
    if (batch->sure && !line->sure && unlike) {
        pt_stat_batch_skip(batch);
        return NULL;
    }
    if (!ends)
        pt_stat_batch_judge_suspects(batch);
    if (!ends && is_suspect(batch, line)) {
        pt_stat_batch_reject(batch);
        return NULL;
    }
    bool later = !batch->blocks_read || line->time_ns > batch->time_ns;
    if (ends || (later && batch->count == most)) {
        batch->over = ends;
        batch->held = true;
        return NULL;
    }
    struct pt_stat_skipped skipped = pt_stat_batch_take_skipped(batch);
    if (!batch->blocks_read)
        batch->about.headed = batch->headed && !batch->interrupted;
    if (later) {
        batch->blocks[batch->count++] =
            (struct pt_stat_block){batch->rows.len, batch->rows.len, line->time_ns,
                                   skipped.lines || skipped.binary, .before = skipped};
        batch->blocks_read++;
    }
    return add_row(batch, line);
}

/* perf writes the local time and no zone, so this takes the reader's. */
static uint64_t parse_date(struct span text)
{
    char date[64] = "";
    memcpy(date, text.at, PT_MIN(span_size(text), sizeof date - 1));
    struct tm fields = {.tm_isdst = -1};
    time_t seconds = strptime(date, "%a %b %d %T %Y", &fields) ? mktime(&fields) : 0;
    return seconds > 0 && (uint64_t)seconds < INT64_MAX / PT_SECOND ? seconds * PT_SECOND : 0;
}

static void use_heading(struct pt_stat_batch *batch, const struct pt_stat_line *line)
{
    batch->mark_is_fresh = false;
    if (batch->blocks_read) {
        batch->over = batch->held = true;
        return;
    }
    struct pt_stat_about *about = &batch->about;
    bool title = line->kind == PT_STAT_TITLE;
    *about = (struct pt_stat_about){.announced = true,
                                    .simpleperf = line->simpleperf,
                                    .epoch_ns = title ? about->epoch_ns : parse_date(line->name)};
    batch->skipped = (struct pt_stat_skipped){0};
    batch->binary_line = batch->suspects.skipped.lines = 0;
    batch->title.len = 0;
    if (title)
        pt_buf_add(&batch->title, line->name.at, span_size(line->name));
}

/* A long command makes a mail wrap the title, whose end says how many runs there were. */
static bool continue_title(struct pt_stat_batch *batch, const struct pt_stat_line *line)
{
    struct pt_buf *title = &batch->title;
    if (batch->blocks_read || !title->len || title->at[title->len - 1] == ':' ||
        !batch->lines.context.adjacent || line->kind != PT_STAT_OTHER)
        return false;
    struct span rest = span_trim(batch->lines.content);
    pt_buf_printf(title, " %.*s", (int)span_size(rest), rest.at);
    return true;
}

/* With --null there is nothing but the elapsed time, which becomes the run's only counter. */
static struct pt_error *add_duration(struct pt_stat_batch *batch, const struct pt_stat_line *footer)
{
    struct pt_stat_line line = {.kind = PT_STAT_COUNTER,
                                .sure = batch->title.len > 0,
                                .complete = true,
                                .unit = span_of("ns"),
                                .name = span_of("duration_time"),
                                .count = footer->count};
    line.count.value = (struct pt_stat_number){.whole = footer->time_ns};
    line.count.missed = 0;
    batch->about.only_elapsed = true;
    return use_counter(batch, &line, 1);
}

static struct pt_error *use_elapsed(struct pt_stat_batch *batch, const struct pt_stat_line *line)
{
    struct pt_stat_about *about = &batch->about;
    if (about->has_elapsed) {
        batch->over = batch->held = true;
        return NULL;
    }
    pt_stat_batch_judge_suspects(batch);
    if (!batch->blocks_read && line->time_ns && !about->has_figures && !line->simpleperf)
        PT_TRY(add_duration(batch, line));
    if (!batch->blocks_read) {
        if (line->simpleperf && line->layout == PT_STAT_CSV)
            batch->content = PT_STAT_SIMPLEPERF_SHEET;
        *about = (struct pt_stat_about){0};
        batch->title.len = 0;
    }
    if (!batch->count || about->timed || batch->layout != line->layout)
        return NULL;
    if (!about->only_elapsed)
        about->announced = batch->sure = true;
    about->simpleperf |= line->simpleperf;
    about->has_elapsed = batch->continuable = true;
    about->elapsed_ns = line->time_ns;
    about->elapsed_spread = line->count.spread;
    return NULL;
}

static void use_cpu_time(struct pt_stat_about *about, const struct pt_stat_line *line)
{
    if (line->kind == PT_STAT_USER && about->has_elapsed && !about->has_user) {
        about->has_user = true;
        about->user_ns = line->time_ns;
    } else if (line->kind == PT_STAT_SYSTEM && about->has_elapsed && !about->has_system) {
        about->has_system = true;
        about->system_ns = line->time_ns;
    }
}

/* perf puts a counter's percentages after the last of its metrics, and a mail may wrap them. */
static void continue_row(struct pt_stat_batch *batch, const struct pt_stat_count *more)
{
    struct pt_stat_about *about = &batch->about;
    if (!batch->continuable || !batch->rows.len)
        return;
    if (about->has_elapsed && about->elapsed_spread <= 0)
        about->elapsed_spread = more->spread;
    if (about->has_elapsed && !about->only_elapsed)
        return;
    struct pt_stat_count *count = &batch->rows.at[batch->rows.len - 1].count;
    if (!count->missed && !about->has_elapsed)
        count->missed = more->missed;
    if (!count->has_spread) {
        count->has_spread = more->has_spread;
        count->spread = more->spread;
    }
}

static struct pt_error *use_line(struct pt_stat_batch *batch, size_t most)
{
    const struct pt_stat_line *line = &batch->lines.line;
    if (batch->lines.binary)
        pt_stat_batch_skip_binary(batch);
    batch->lines.binary = false; /* the line may be held, and come here again */
    char mark = mark_of(line);
    if (mark && (line->mark || !line->count.value.lone || !batch->mark_is_fresh)) {
        batch->mark = mark;
        batch->mark_is_fresh = true;
    }
    switch (line->kind) {
    case PT_STAT_COUNTER:
        return use_counter(batch, line, most);
    case PT_STAT_BLANK:
        return NULL;
    case PT_STAT_MORE:
        continue_row(batch, &line->count);
        return NULL;
    case PT_STAT_OTHER:
    case PT_STAT_UNREADABLE:
    case PT_STAT_METRIC:
        if (!continue_title(batch, line))
            pt_stat_batch_skip(batch);
        return NULL;
    case PT_STAT_HEADING:
        batch->headed = true;
        batch->interrupted &= batch->blocks_read > 0;
        batch->mark_is_fresh = false;
        break;
    case PT_STAT_STARTED:
    case PT_STAT_TITLE:
        use_heading(batch, line);
        break;
    case PT_STAT_ELAPSED:
        batch->continuable = false;
        return use_elapsed(batch, line);
    case PT_STAT_USER:
    case PT_STAT_SYSTEM:
        use_cpu_time(&batch->about, line);
        break;
    case PT_STAT_END:
        batch->over = batch->held = true;
        break;
    }
    batch->continuable = false;
    return NULL;
}

static struct pt_error *read_blocks(struct pt_stat_batch *batch, size_t most)
{
    batch->count = batch->rows.len = 0;
    if (batch->over)
        return NULL;
    do {
        if (!batch->held)
            PT_TRY(pt_stat_lines_next(&batch->lines));
        batch->held = false;
        PT_TRY(use_line(batch, most));
    } while (!batch->held);
    batch->health->bytes_read = batch->lines.input->offset;
    return pt_buf_check(&batch->title);
}

static char is_from_perf(const struct pt_stat_line *line)
{
    return line->kind == PT_STAT_TITLE || (line->kind == PT_STAT_COUNTER && line->sure) ? 1 : 0;
}

struct pt_error *pt_stat_batch_begin(struct pt_stat_batch *batch)
{
    for (;;) {
        pt_keys_deinit(&batch->counters);
        batch->about = (struct pt_stat_about){0};
        batch->title.len = batch->blocks_read = 0;
        batch->over = batch->sure = batch->has_running = false;
        PT_TRY(read_blocks(batch, PT_STAT_MOST_BLOCKS));
        if (!batch->count || batch->sure || batch->about.announced)
            return NULL;
        /* Doubtful rows count only where the input has nothing better. */
        char better = is_from_perf(&batch->lines.line);
        if (batch->any_sure)
            better = 1;
        if (!better && !batch->none_sure && !batch->lines.live)
            PT_TRY(pt_stat_lines_look_ahead(&batch->lines, is_from_perf, &better, &(uint64_t){0}));
        batch->any_sure = better;
        batch->none_sure = !better;
        if (!better || !batch->over)
            return NULL;
    }
}

struct pt_error *pt_stat_batch_next(struct pt_stat_batch *batch)
{
    return read_blocks(batch, 1);
}
