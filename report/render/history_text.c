#include "lib/base/number.h"
#include "report/diff/words.h"
#include "report/render/diff.h"
#include "report/render/grid.h"
#include "report/render/history.h"
#include "report/render/sparkline.h"

enum {
    MOST_BARS = 60,
    MOST_OUTLIERS = 10
};

void history_add_title(struct pt_buf *buf, const struct history *history)
{
    size_t count = history->points.len;
    pt_buf_printf(buf, "%zu point%s: %s", count, count == 1 ? "" : "s", history->points.at->label);
    if (count > 1)
        pt_buf_printf(buf, " to %s", history->points.at[count - 1].label);
}

void history_add_value(struct pt_buf *buf, double value)
{
    char text[PT_NUMBER_BYTES];
    double decimals = value == floor(value) ? 0 : fmax(0, 3 - floor(log10(fabs(value))));
    pt_print_grouped(text, value, (unsigned)fmin(decimals, PT_MOST_DECIMALS));
    pt_buf_puts(buf, text);
}

void history_add_change(struct pt_buf *buf, const struct history_series *series, size_t point)
{
    const struct history_value *value = &series->values[point];
    bool alone = value->trend.verdict == PT_TREND_OUTLIER;
    if (isfinite(value->trend.change_pct)) {
        diff_add_change(buf, value->trend.change_pct);
        pt_buf_puts(buf, ", ");
    }
    pt_buf_puts(buf, "from ");
    history_add_value(buf, series->values[alone ? point : value->since].trend.level);
    pt_buf_puts(buf, " to ");
    history_add_value(buf, alone ? value->value : value->trend.level);
    pt_buf_puts(buf, *series->row.unit ? " " : "");
    diff_add_unit(buf, &series->row);
    if (!alone && value->since + 1 < point)
        pt_buf_printf(buf, ", at some point after %u", value->since + 1);
}

/* In a long history, a bar is the mean of several points. */
static void add_sparkline(struct pt_buf *buf, const struct history *history,
                          const struct history_series *series)
{
    size_t count = history->points.len, bars = PT_MIN(count, MOST_BARS);
    double low, high;
    history_span(history, series, &low, &high);
    for (size_t bar = 0; bar < bars; bar++) {
        double sum = 0, sound = 0;
        for (size_t i = bar * count / bars; i < (bar + 1) * count / bars; i++) {
            sum += series->values[i].flaw ? 0 : series->values[i].value;
            sound += !series->values[i].flaw;
        }
        sparkline_add_bar(buf, sound > 0 ? (sum / sound - low) / (high - low) : NAN);
    }
}

static struct pt_error *show_series(const struct history *history, struct out *out,
                                    enum out_format format)
{
    static const struct grid_column columns[] = {
        {"name", false}, {"newest", true}, {"unit", false}, {"noise", true}, {"history", false}};
    struct grid grid = {.columns = columns, .count = PT_COUNT(columns)};
    PT_EACH (series, &history->series) {
        const struct history_value *newest = &series->values[history->points.len - 1];
        struct pt_buf text = {0};
        history_add_name(&text, series);
        grid_buf(&grid, OUT_PLAIN, &text);
        if (newest->flaw)
            pt_buf_puts(&text, "no value");
        else
            history_add_value(&text, newest->value);
        grid_buf(&grid, OUT_PLAIN, &text);
        diff_add_unit(&text, &series->row);
        grid_buf(&grid, OUT_DIM, &text);
        if (isfinite(series->noise_pct))
            pt_buf_printf(&text, "%.2f%%", series->noise_pct);
        grid_buf(&grid, OUT_DIM, &text);
        add_sparkline(&text, history, series);
        grid_buf(&grid, format == OUT_TEXT ? OUT_GREEN : OUT_PLAIN, &text);
    }
    return grid_write(&grid, out, format);
}

static void add_row(struct grid *grid, const struct history *history, size_t point,
                    enum out_style style, const char *what)
{
    grid_printf(grid, OUT_PLAIN, "%zu", point + 1);
    grid_text(grid, OUT_PLAIN, history->points.at[point].label);
    grid_text(grid, style, what);
}

static void add_verdict(struct grid *grid, const struct history *history,
                        const struct history_series *series, size_t point)
{
    enum pt_trend_verdict verdict = series->values[point].trend.verdict;
    struct pt_buf text = {0};
    add_row(grid, history, point, verdict == PT_TREND_OUTLIER ? OUT_DIM : OUT_BOLD,
            history_verdict_name(verdict));
    history_add_name(&text, series);
    pt_buf_puts(&text, " ");
    history_add_change(&text, series, point);
    grid_buf(grid, OUT_PLAIN, &text);
}

static size_t count_verdicts(const struct history *history, enum pt_trend_verdict verdict)
{
    size_t count = 0;
    PT_EACH (series, &history->series)
        for (size_t i = 0; i < history->points.len; i++)
            count += series->values[i].trend.verdict == verdict;
    return count;
}

/* `hidden` is the number of the oldest outliers, which are not listed. */
static struct pt_error *show_changes(const struct history *history, size_t hidden, struct out *out,
                                     enum out_format format)
{
    static const struct grid_column columns[] = {
        {"point", true}, {"label", false}, {"verdict", false}, {"change", false}};
    struct grid grid = {.columns = columns, .count = PT_COUNT(columns)};
    for (size_t i = 0; i < history->points.len; i++) {
        const struct history_point *point = &history->points.at[i];
        if (point->machine_change) {
            add_row(&grid, history, i, OUT_YELLOW, "");
            grid_text(&grid, OUT_YELLOW, point->machine_change);
        }
        if (point->warning && format == OUT_MARKDOWN) {
            add_row(&grid, history, i, OUT_YELLOW, "");
            grid_printf(&grid, OUT_PLAIN, "left out: %s", point->warning);
        }
        PT_EACH (series, &history->series) {
            enum pt_trend_verdict verdict = series->values[i].trend.verdict;
            if (verdict == PT_TREND_OUTLIER && hidden)
                hidden--;
            else if (verdict != PT_TREND_STEADY)
                add_verdict(&grid, history, series, i);
        }
    }
    if (grid.cells.len)
        grid_gap(out, format);
    return grid_write(&grid, out, format);
}

static void show_remarks(const struct history *history, size_t hidden, struct out *out,
                         enum out_format format)
{
    bool judged = false, newest_alone = false;
    PT_EACH (series, &history->series) {
        judged |= !isnan(series->noise_pct);
        newest_alone |= series->values[history->points.len - 1].trend.verdict == PT_TREND_OUTLIER;
    }
    bool steady = !count_verdicts(history, PT_TREND_UP) && !count_verdicts(history, PT_TREND_DOWN);
    if (steady || hidden || newest_alone || history->gates.len)
        grid_gap(out, format);
    if (steady && judged)
        grid_say(out, format, OUT_PLAIN, "No series has moved to a new level.");
    else if (steady)
        grid_say(out, format, OUT_PLAIN, "It takes %d points on one machine to find a change.",
                 PT_TREND_FEWEST);
    if (newest_alone)
        grid_say(out, format, OUT_DIM,
                 "An outlier at the newest point becomes a new level if the next point agrees.");
    if (hidden)
        grid_say(out, format, OUT_DIM, "Earlier outliers: %zu; --format csv has them all.", hidden);
}

struct pt_error *history_show_text(const struct history *history, struct out *out,
                                   enum out_format format)
{
    static const enum out_style styles[] = {
        [DIFF_PASSED] = OUT_GREEN, [DIFF_UNJUDGED] = OUT_YELLOW, [DIFF_TRIPPED] = OUT_RED};
    struct pt_buf title = {0};
    history_add_title(&title, history);
    grid_say(out, format, OUT_BOLD, "%s", pt_buf_text(&title));
    out->buf.failed |= title.failed;
    pt_buf_deinit(&title);
    grid_gap(out, format);
    size_t outliers = count_verdicts(history, PT_TREND_OUTLIER);
    size_t hidden = outliers - PT_MIN(outliers, MOST_OUTLIERS);
    PT_TRY(show_series(history, out, format));
    PT_TRY(show_changes(history, hidden, out, format));
    show_remarks(history, hidden, out, format);
    PT_EACH (gate, &history->gates)
        grid_say(out, format, styles[gate->outcome], DIFF_GATE_FORMAT, gate->text,
                 diff_outcome_name(gate->outcome), gate->reason);
    return NULL;
}
