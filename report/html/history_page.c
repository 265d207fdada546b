#include "report/html/history_page.h"

#include "report/diff/words.h"
#include "report/html/page.h"
#include "report/render/diff.h"
#include "report/render/history.h"

enum {
    HEIGHT = 110, /* of a picture, in pixels */
    MARGIN = 8,
    MOST_SERIES = 200,
    MOST_LABELLED = 300, /* points; among more, only those with a verdict can be pointed at */
};

struct page {
    const struct history *history;
    struct pt_buf *buf;
    struct pt_buf text; /* for words on their way to html_put */
    double low, high;   /* of the picture that is being drawn */
};

static const char *const colours[] = {[PT_TREND_STEADY] = "soft",
                                      [PT_TREND_UP] = "orange",
                                      [PT_TREND_DOWN] = "blue",
                                      [PT_TREND_OUTLIER] = "amber"};

/* Puts out the words so far, escaped. */
static void put_text(struct page *page)
{
    html_put(page->buf, "%s", pt_buf_text(&page->text));
    page->text.len = 0;
}

static void add_gates(const struct page *page)
{
    static const char *const tones[] = {
        [DIFF_PASSED] = "good", [DIFF_UNJUDGED] = "warn", [DIFF_TRIPPED] = "bad"};
    PT_EACH (gate, &page->history->gates)
        html_put(page->buf, "<p class=\"notice %s\">" DIFF_GATE_FORMAT "</p>\n",
                 tones[gate->outcome], gate->text, diff_outcome_name(gate->outcome), gate->reason);
}

static void add_change(struct page *page, size_t point, const char *tone, const char *tag)
{
    html_put(page->buf, "<tr><td>%zu</td><td>%s</td><td><span class=\"tag %s\">%s</span></td><td>",
             point + 1, page->history->points.at[point].label, tone, tag);
    put_text(page);
    pt_buf_puts(page->buf, "</td></tr>\n");
}

static void add_changes(struct page *page)
{
    pt_buf_puts(page->buf, "<section><h2>Changes</h2>\n<div class=\"scroll\"><table>\n");
    size_t start = page->buf->len;
    for (size_t i = 0; i < page->history->points.len; i++) {
        const struct history_point *point = &page->history->points.at[i];
        const char *const notes[][2] = {{point->machine_change, "machine"},
                                        {point->warning, "left out"}};
        for (size_t k = 0; k < PT_COUNT(notes); k++) {
            if (!notes[k][0])
                continue;
            pt_buf_puts(&page->text, notes[k][0]);
            add_change(page, i, "warn", notes[k][1]);
        }
        PT_EACH (series, &page->history->series) {
            enum pt_trend_verdict verdict = series->values[i].trend.verdict;
            if (verdict != PT_TREND_UP && verdict != PT_TREND_DOWN)
                continue;
            history_add_name(&page->text, series);
            pt_buf_puts(&page->text, " ");
            history_add_change(&page->text, series, i);
            add_change(page, i, history_verdict_name(verdict), history_verdict_name(verdict));
        }
    }
    if (page->buf->len == start)
        pt_buf_puts(page->buf, "<tr><td>No new level was found.</td></tr>\n");
    pt_buf_puts(page->buf, "</table></div></section>\n");
}

/* In percent of the width. A point is in the middle between its index and the next. */
static double x_of(const struct page *page, double index)
{
    return 100 * index / (double)page->history->points.len;
}

/* What is beyond the range is drawn at its edge. */
static double y_of(const struct page *page, double value)
{
    double share = (value - page->low) / (page->high - page->low);
    return MARGIN + (HEIGHT - 2 * MARGIN) * (1 - fmin(fmax(share, -0.03), 1.03));
}

static void add_levels(const struct page *page, const struct history_series *series)
{
    size_t count = page->history->points.len;
    for (size_t first = 0, end; first < count; first = end) {
        const struct history_value *value = &series->values[first];
        for (end = first + 1; end < count && !value->flaw && !series->values[end].flaw &&
                              series->values[end].trend.level == value->trend.level;)
            end++;
        double x = x_of(page, (double)first), y = y_of(page, value->trend.level);
        if (!value->flaw)
            html_put(page->buf,
                     "<line x1=\"%.3f%%\" x2=\"%.3f%%\" y1=\"%.1f\" y2=\"%.1f\" "
                     "stroke=\"var(--green)\" stroke-width=\"2\"/>\n",
                     x, x_of(page, (double)end), y, y);
    }
    for (size_t i = 0; i < count; i++)
        if (page->history->points.at[i].machine_change)
            html_put(page->buf,
                     "<line x1=\"%.3f%%\" x2=\"%.3f%%\" y2=\"100%%\" stroke=\"var(--soft)\" "
                     "stroke-dasharray=\"3\"/>\n",
                     x_of(page, (double)i), x_of(page, (double)i));
}

static void add_dot(struct page *page, const struct history_series *series, size_t index)
{
    const struct history_value *value = &series->values[index];
    enum pt_trend_verdict verdict = value->trend.verdict;
    bool crowded = page->history->points.len > MOST_LABELLED && !verdict;
    html_put(page->buf, "<circle cx=\"%.3f%%\" cy=\"%.1f\" r=\"%d\"",
             x_of(page, (double)index + 0.5), y_of(page, value->value),
             crowded   ? 1
             : verdict ? 5
                       : 3);
    if (crowded) {
        pt_buf_puts(page->buf, "/>");
        return;
    }
    html_put(page->buf, " fill=\"var(--%s)\"><title>%zu, %s: ", colours[verdict], index + 1,
             page->history->points.at[index].label);
    if (verdict) {
        pt_buf_printf(&page->text, "%s ", history_verdict_name(verdict));
        history_add_change(&page->text, series, index);
    } else {
        history_add_value(&page->text, value->value);
    }
    put_text(page);
    pt_buf_puts(page->buf, "</title></circle>\n");
}

static void add_picture(struct page *page, const struct history_series *series)
{
    history_span(page->history, series, &page->low, &page->high);
    pt_buf_puts(page->buf, "<h3>");
    history_add_name(&page->text, series);
    put_text(page);
    pt_buf_puts(page->buf, " <small>");
    if (!isfinite(page->low)) {
        pt_buf_puts(page->buf, "no values</small></h3>\n");
        return;
    }
    pt_buf_puts(&page->text, "drawn from ");
    history_add_value(&page->text, page->low);
    pt_buf_puts(&page->text, " to ");
    history_add_value(&page->text, page->high);
    pt_buf_puts(&page->text, " ");
    diff_add_unit(&page->text, &series->row);
    if (isfinite(series->noise_pct))
        pt_buf_printf(&page->text, " · noise %.2f%%", series->noise_pct);
    put_text(page);
    html_put(page->buf,
             "</small></h3>\n<svg width=\"100%%\" height=\"%d\" role=\"img\" aria-label=\"%s at "
             "each point\" fill=\"var(--soft)\" style=\"background:var(--well)\">\n",
             HEIGHT, series->row.name);
    add_levels(page, series);
    for (size_t i = 0; i < page->history->points.len; i++)
        if (!series->values[i].flaw)
            add_dot(page, series, i);
    pt_buf_puts(page->buf, "</svg>\n");
}

static struct pt_error *add_body(struct page *page, struct out *out)
{
    const struct history *history = page->history;
    add_gates(page);
    add_changes(page);
    pt_buf_puts(
        page->buf,
        "<section><h2>Series</h2>\n<p class=\"hint\">A dot is a point, oldest first, and a "
        "green line is a level. A large dot begins a level or is an outlier: point at it to "
        "see which. A dashed line is a change of machine.</p>\n");
    size_t shown = PT_MIN(history->series.len, MOST_SERIES);
    for (size_t i = 0; i < shown; i++) {
        add_picture(page, &history->series.at[i]);
        PT_TRY(out_drain(out));
    }
    html_omitted(page->buf, history->series.len - shown, "series", "Choose some with -e");
    pt_buf_puts(page->buf, "</section>\n");
    html_end(page->buf);
    return pt_buf_check(&page->text);
}

struct pt_error *html_history_page(struct out *out, const struct history *history)
{
    struct page page = {history, &out->buf};
    history_add_title(&page.text, history);
    html_begin(out, "history", pt_buf_text(&page.text), NULL);
    page.text.len = 0;
    struct pt_error *error = add_body(&page, out);
    pt_buf_deinit(&page.text);
    return error;
}
