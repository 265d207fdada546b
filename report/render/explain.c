#include "report/render/explain.h"

#include "lib/base/parse.h"
#include "lib/base/quote.h"
#include "report/base/clock_time.h"
#include "report/render/table.h"

#include <stdio.h>
#include <string.h>

enum {
    FEWEST_INTERVALS = 10,
    MOST_FILES_NAMED = 4,
};

static struct pt_error *write_row(struct table *table, const struct explain_result *result,
                                  const struct explain_finding *finding,
                                  const struct explain_row *row, const char *text)
{
    struct explain_time time = explain_time_of(result, row);
    struct clock_text clock = {""};
    if (time.epoch_ns)
        clock = clock_text_utc(time.epoch_ns + time.start_ns);
    char unit[128];
    snprintf(unit, sizeof unit, "%.100s%s", row->unit, row->is_rate ? "/sec" : "");
    const struct explain_who *who = &row->who;
    const struct value none = {0},
                       values[] = {
                           value_count((size_t)(finding - result->findings.at) + 1),
                           value_text(explain_shape_name(row->shape)),
                           time.known ? value_fixed(time.start_ns, 9) : none,
                           time.known ? value_fixed(time.end_ns, 9) : none,
                           value_text(clock.text),
                           value_text(row->scope),
                           value_text(row->name),
                           value_text(unit),
                           value_real(row->usual),
                           value_real(row->value),
                           value_text(who->name),
                           who->name && who->pid > 0 ? value_count((uint32_t)who->pid) : none,
                           who->name ? value_real(who->share) : none,
                           value_text(text),
                           time.known ? value_count(time.run) : none,
                           value_text(time.host),
                           who->name && who->tid > 0 ? value_count((uint32_t)who->tid) : none,
                       };
    return table_row(table, values);
}

static struct pt_error *write_table(const struct explain_result *result, struct out *out,
                                    enum out_format format)
{
    static const char *const columns[] = {
        "finding", "shape", "start",   "end",       "time", "scope", "name", "unit",   "usual",
        "value",   "who",   "who_pid", "who_share", "text", "run",   "host", "who_tid"};
    struct table table;
    struct pt_error *error = NULL;
    table_begin(&table, out, format, "perftape.explain/1", columns, PT_COUNT(columns));
    PT_EACH (finding, &result->findings)
        PT_EACH (row, &finding->rows)
            error = error ? error : write_row(&table, result, finding, row, finding->text);
    return table_end(&table, error);
}

static uint64_t round_to(uint64_t ns, int decimals)
{
    uint64_t step = pt_power_of_ten(9 - (unsigned)decimals);
    return (ns + step / 2) / step * step;
}

static bool rounds_well(uint64_t ns, int decimals, uint64_t step_ns)
{
    uint64_t rounded = round_to(ns, decimals);
    return PT_MAX(ns, rounded) - PT_MIN(ns, rounded) <= PT_MIN(step_ns, PT_SECOND) / 8;
}

/* Enough to tell one interval from the next, and to give 5.25 s as that. */
static int decimals_for(const struct explain_row *row, const struct explain_time *time)
{
    uint64_t step_ns = PT_MIN(row->slot_ns, row->span.end_ns - row->span.start_ns);
    int decimals = step_ns >= 950 * PT_MS  ? 0
                   : step_ns >= 95 * PT_MS ? 1
                   : step_ns >= 9 * PT_MS  ? 2
                                           : 3;
    bool is_enough = rounds_well(time->start_ns, decimals, step_ns) &&
                     (row->shape == EXPLAIN_SHIFT || rounds_well(time->end_ns, decimals, step_ns));
    return decimals + (!is_enough && !time->on_clock);
}

static void add_time(struct pt_buf *text, const struct explain_time *time, uint64_t ns,
                     int decimals)
{
    if (time->on_clock)
        pt_buf_printf(text, "%.*s", decimals ? 9 + decimals : 8,
                      clock_text_time(round_to(time->epoch_ns + ns, decimals)).text);
    else
        pt_buf_printf(text, "%.*f", decimals, (double)ns / PT_SECOND);
}

static bool spans_days(const struct explain_timeline *timeline)
{
    return strcmp(clock_text_day(timeline->span.start_ns).text,
                  clock_text_day(timeline->span.end_ns).text) != 0;
}

void explain_when(struct pt_buf *text, const struct explain_result *result,
                  const struct explain_finding *finding)
{
    const struct explain_row *row = finding->rows.at;
    struct explain_time time = explain_time_of(result, row);
    if (row->shape == EXPLAIN_CONDITION) {
        if (strcmp(row->scope, "all") != 0 && result->timelines.len > 1)
            pt_buf_printf(text, "%s, ", row->scope);
        pt_buf_puts(text, "throughout");
        return;
    }
    const struct explain_timeline *timeline = &result->timelines.at[row->timeline];
    if (result->timelines.len > 1 && time.on_clock)
        pt_buf_printf(text, "%s, ", time.host ? time.host : "unknown host");
    else if (result->timelines.len > 1)
        pt_buf_printf(text, "run %u, ", time.run);
    bool lasts =
        row->shape == EXPLAIN_SHIFT && row->span.end_ns + row->slot_ns >= timeline->span.end_ns;
    pt_buf_puts(text, lasts ? "from " : row->shape == EXPLAIN_SHIFT ? "at " : "");
    if (time.on_clock && spans_days(timeline))
        pt_buf_printf(text, "%.10s ", clock_text_day(time.epoch_ns + time.start_ns).text);
    add_time(text, &time, time.start_ns, decimals_for(row, &time));
    if (row->shape != EXPLAIN_SHIFT) {
        pt_buf_puts(text, " to ");
        add_time(text, &time, time.end_ns, decimals_for(row, &time));
    }
    pt_buf_printf(text, "%s%s", time.on_clock ? "" : " s", lasts ? " on" : "");
}

static void add_range(struct pt_buf *text, const struct explain_result *result,
                      const struct explain_row *row)
{
    struct explain_time time = explain_time_of(result, row);
    bool dated = time.on_clock && spans_days(&result->timelines.at[row->timeline]);
    /* On the clock, intervals start at any fraction of a second. */
    int decimals = decimals_for(row, &time);
    decimals = time.on_clock ? PT_MIN(decimals + 1, 3) : decimals;
    pt_buf_puts(text, " --time ");
    for (int end = 0; end < 2; end++) {
        uint64_t ns = end ? time.end_ns : time.start_ns;
        pt_buf_puts(text, end ? "," : "");
        if (dated)
            pt_buf_printf(text, "%.10sT",
                          clock_text_day(round_to(time.epoch_ns + ns, decimals)).text);
        add_time(text, &time, ns, decimals);
    }
}

static void add_each(struct pt_buf *text, const char *option, const pt_strings *values)
{
    PT_EACH (value, values) {
        pt_quote_word(text, option);
        pt_quote_word(text, *value);
    }
}

/* The tasks, the one that matters first. False if they cannot show this row. */
static bool add_tasks(struct pt_buf *text, const struct explain_result *result,
                      const struct explain_row *row)
{
    if (!result->task_option || result->scope_option || (row->is_context && !row->who.name))
        return false;
    bool is_thread = row->who.tid > 0 && row->who.tid != row->who.pid;
    pt_quote_word(text, is_thread && !known_figure(row->known->driver) ? "--per-thread"
                                                                       : result->task_option);
    if (row->is_silence)
        return true;
    pt_buf_puts(text, " --top 10");
    const char *figure = row->is_context ? known_figure(row->known->driver) : row->name;
    if (figure && !row->is_metric) {
        pt_buf_puts(text, row->is_context ? " --context --sort" : " --sort");
        pt_quote_word(text, figure);
    }
    return true;
}

/* Without what chose the series, report would not show it. */
static void add_series(struct pt_buf *text, const struct explain_result *result,
                       const struct explain_row *row)
{
    const struct pt_query *query = &result->query;
    if (!add_tasks(text, result, row) && row->is_context)
        pt_buf_puts(text, " --context");
    if (result->scope_option)
        pt_quote_word(text, result->scope_option);
    if (query->cache_level)
        pt_buf_printf(text, "=L%d", query->cache_level);
    PT_EACH (cpu, &query->cpus)
        pt_buf_printf(text, cpu == query->cpus.at ? " -C %d" : ",%d", *cpu);
    pt_buf_puts(text, query->no_scale ? " --no-scale" : "");
    add_each(text, "-e", &query->events);
    add_each(text, "--metrics-file", &query->metrics.files);
    add_each(text, "-M", &query->metrics.names);
    add_each(text, "--metric", &query->metrics.formulas);
}

void explain_next_step(struct pt_buf *text, const struct explain_result *result,
                       const struct explain_finding *finding, const struct inputs *files)
{
    const struct explain_row *row = finding->rows.at;
    if (row->advice) {
        pt_buf_puts(text, row->advice);
        return;
    }
    pt_buf_puts(text, "perftape report");
    add_series(text, result, explain_clearest_of_who(finding));
    if (result->timelines.len > 1)
        pt_buf_puts(text, explain_time_of(result, row).on_clock ? "" : " --per-run");
    add_range(text, result, row);
    for (size_t i = 0; i < files->count && files->count <= MOST_FILES_NAMED; i++)
        pt_quote_word(text, strcmp(files->paths[i], "-") ? files->paths[i] : "FILE");
    pt_buf_puts(text, files->count > MOST_FILES_NAMED ? " FILE..." : "");
}

void explain_conclusion(struct pt_buf *text, const struct explain_result *result)
{
    if (!result->findings.len)
        pt_buf_puts(text, "Nothing stands out. ");
    if (result->intervals < FEWEST_INTERVALS)
        pt_buf_printf(text,
                      "With %zu interval%s, there is too little to look for changes in: record for "
                      "longer, or with a shorter -I.",
                      result->intervals, result->intervals == 1 ? "" : "s");
    else if (!result->findings.len)
        pt_buf_printf(text, "No series %s (%zu searched).",
                      result->left_out ? "changed much" : "had a burst, a dip or a shift",
                      result->series);
    if (result->left_out)
        pt_buf_printf(text, "%s--all shows %zu smaller finding%s.", text->len ? " " : "",
                      result->left_out, result->left_out == 1 ? "" : "s");
    bool has_change = false;
    PT_EACH (finding, &result->findings)
        has_change |= finding->rows.at->shape != EXPLAIN_CONDITION;
    if (has_change && !result->task_option)
        pt_buf_printf(text, "%sTo see who it was, record with --per-process.",
                      text->len ? " " : "");
}

static void write_finding(const struct explain_result *result,
                          const struct explain_finding *finding, const struct inputs *files,
                          struct out *out, enum out_format format)
{
    struct pt_buf when = {0}, next = {0};
    size_t number = (size_t)(finding - result->findings.at) + 1;
    explain_when(&when, result, finding);
    explain_next_step(&next, result, finding, files);
    const char *who = finding->who_text;
    if (format == OUT_MARKDOWN) {
        pt_buf_printf(&out->buf, "%zu. **", number);
        pt_escape(&out->buf, pt_buf_text(&when), PT_ESCAPE_MARKDOWN);
        pt_buf_puts(&out->buf, "**");
        const char *const parts[] = {finding->text, who, pt_buf_text(&next)};
        for (size_t i = 0; i < PT_COUNT(parts); i++) {
            pt_buf_puts(&out->buf, !parts[i] ? "" : i + 1 < PT_COUNT(parts) ? " " : "\n   Next: ");
            pt_escape(&out->buf, parts[i] ? parts[i] : "", PT_ESCAPE_MARKDOWN);
        }
        pt_buf_puts(&out->buf, "\n");
    } else {
        pt_buf_printf(&out->buf, "%2zu. ", number);
        out_text(out, pt_buf_text(&when), 0, OUT_BOLD);
        grid_say(out, format, OUT_PLAIN, "  %s", finding->text);
        if (who)
            grid_say(out, format, OUT_PLAIN, "    %s", who);
        grid_say(out, format, OUT_DIM, "    %s", pt_buf_text(&next));
        grid_gap(out, format);
    }
    out->buf.failed |= when.failed || next.failed;
    pt_buf_deinit(&when);
    pt_buf_deinit(&next);
}

struct pt_error *explain_render(const struct explain_result *result, const struct inputs *files,
                                struct out *out, enum out_format format)
{
    if (format == OUT_CSV || format == OUT_JSON)
        return write_table(result, out, format);
    PT_EACH (finding, &result->findings) {
        write_finding(result, finding, files, out, format);
        PT_TRY(out_drain(out));
    }
    struct pt_buf conclusion = {0};
    explain_conclusion(&conclusion, result);
    if (conclusion.len && format == OUT_MARKDOWN && result->findings.len)
        pt_buf_puts(&out->buf, "\n");
    if (conclusion.len)
        grid_say(out, format, OUT_PLAIN, "%s", pt_buf_text(&conclusion));
    out->buf.failed |= conclusion.failed;
    pt_buf_deinit(&conclusion);
    return NULL;
}
