/* The page of `perftape diff`. */
#include "lib/base/parse.h"
#include "report/diff/words.h"
#include "report/html/chart_group.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_TABLE_BYTES = 1000000,
    MOST_DOTS = 500, /* of one side of a row */
    WIDEST_PCT = 100,
};

static struct html_number unit_of(const struct diff_row *row)
{
    struct pt_buf text = {0};
    struct html_number unit;
    diff_add_unit(&text, row);
    snprintf(unit.text, sizeof unit.text, "%s", text.failed ? row->unit : pt_buf_text(&text));
    pt_buf_deinit(&text);
    return unit;
}

static void write_sides(struct pt_buf *buf, const struct diff_result *result)
{
    pt_buf_puts(buf, "<ul class=\"legend sides\">");
    for (int side = 0; side < DIFF_SIDES - result->one_case; side++) {
        uint32_t runs = result->sides[side].runs;
        html_put(buf, "<li class=\"side%d\">%s: <b>%s</b>", side, diff_side_name(side),
                 result->sides[side].label);
        if (runs)
            html_put(buf, ", %u run%s", runs, runs == 1 ? "" : "s");
        pt_buf_puts(buf, "</li>");
    }
    pt_buf_puts(buf, "</ul>\n");
    if (result->summary)
        html_put(buf, "<p><b>%s</b></p>\n", result->summary);
    static const char *const tones[] = {
        [DIFF_PASSED] = "good", [DIFF_UNJUDGED] = "warn", [DIFF_TRIPPED] = "bad"};
    PT_EACH (gate, &result->gates)
        html_put(buf, "<p class=\"notice %s\"><b>Gate %s: %s.</b> %s</p>\n", tones[gate->outcome],
                 gate->text, diff_outcome_name(gate->outcome), gate->reason);
    PT_EACH (warning, &result->warnings)
        html_put(buf, "<p class=\"notice warn\">%s</p>\n", *warning);
}

static double wider(double pct, double other_pct)
{
    return isfinite(other_pct) ? fmax(pct, fabs(other_pct)) : pct;
}

/* Half the width of the axis that all changes share. Noise sets it only if nothing else does. */
static double axis_pct(const struct diff_result *result)
{
    double sure = 0, any = 0;
    PT_EACH (row, &result->rows) {
        any = wider(any, row->change_pct);
        if (row->verdict == DIFF_UP || row->verdict == DIFF_DOWN)
            sure = wider(wider(wider(sure, row->change_pct), row->ci_low_pct), row->ci_high_pct);
    }
    return html_round_up(fmin(sure > 0 ? sure : fmax(any, 1), WIDEST_PCT));
}

static double position(double pct, double axis)
{
    return 50 + 50 * fmax(-1, fmin(1, pct / axis));
}

static void write_change(struct pt_buf *buf, const struct diff_row *row, double axis)
{
    pt_buf_puts(buf, "<td class=\"number\"><b>");
    diff_add_change(buf, row->change_pct);
    pt_buf_puts(buf, "</b><br><small>");
    diff_add_interval(buf, row);
    html_put(buf,
             "</small></td><td><svg class=\"interval %s\"><line class=\"zero\" x1=\"50%%\" "
             "x2=\"50%%\" y2=\"100%%\"/>",
             diff_verdict_name(row->verdict));
    if (!isnan(row->ci_low_pct) && !isnan(row->ci_high_pct))
        html_put(buf, "<line x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"50%%\" y2=\"50%%\"/>",
                 position(row->ci_low_pct, axis), position(row->ci_high_pct, axis));
    if (fabs(row->change_pct) > axis)
        html_put(buf, "<text x=\"%.0f%%\" y=\"50%%\">%s</text>", position(row->change_pct, axis),
                 row->change_pct > 0 ? "▶" : "◀");
    else if (!isnan(row->change_pct))
        html_put(buf, "<circle cx=\"%.1f%%\" cy=\"50%%\" r=\"4.5\"/>",
                 position(row->change_pct, axis));
    pt_buf_puts(buf, "</svg></td>");
}

static void write_dots(struct pt_buf *buf, const struct diff_row *row)
{
    double low = INFINITY, high = -INFINITY;
    for (int side = 0; side < DIFF_SIDES; side++) {
        PT_EACH (dot, &row->sides[side].values) {
            low = fmin(low, dot->value);
            high = fmax(high, dot->value);
        }
    }
    pt_buf_puts(buf, "<td><svg class=\"dots\">");
    for (int side = 0; side < DIFF_SIDES; side++) {
        const struct diff_sample *sample = &row->sides[side];
        html_put(buf, "<g class=\"side%d\">", side);
        for (size_t i = 0; i < sample->values.len; i++) {
            const struct diff_value *dot = &sample->values.at[i];
            if (i >= MOST_DOTS && dot->value != low && dot->value != high)
                continue;
            html_put(buf,
                     "<circle %scx=\"%.1f%%\" cy=\"%d\" r=\"3.5\">"
                     "<title>%s run %u: %s</title></circle>",
                     dot->outlier ? "data-outlier " : "",
                     high > low ? 100 * (dot->value - low) / (high - low) : 50, 5 + 10 * side,
                     diff_side_name(side), dot->run, html_real(dot->value).text);
        }
        pt_buf_puts(buf, "</g>");
    }
    pt_buf_puts(buf, "</svg>");
    if (high > low)
        html_put(buf, "<div class=\"ends\"><span>%s</span><span>%s %s</span></div>",
                 html_real(low).text, html_real(high).text, unit_of(row).text);
    pt_buf_puts(buf, "</td>");
}

static void write_row(struct pt_buf *buf, const struct diff_row *row, double axis)
{
    html_put(buf, "<tr><th>%s <small>%s", row->name, unit_of(row).text);
    if (strcmp(row->scope, "all") != 0)
        html_put(buf, " · %s", row->scope);
    if (*row->phase)
        html_put(buf, " · %s", row->phase);
    if (row->run)
        html_put(buf, " · run %u", row->run);
    if (row->has_window)
        html_window(buf, row->epoch_ns, row->start_ns, row->end_ns);
    pt_buf_puts(buf, "</small></th>");
    for (int side = 0; side < DIFF_SIDES; side++) {
        html_put(buf, "<td class=\"number\">%s", html_real(row->sides[side].mean).text);
        if (row->evidence == DIFF_PAIRED)
            html_put(buf, "<br><small>median %s</small>", html_real(row->sides[side].median).text);
        pt_buf_puts(buf, "</td>");
    }
    write_change(buf, row, axis);
    write_dots(buf, row);
    html_put(buf, "<td><span class=\"tag %s\">%s</span> <small>%s</small></td></tr>\n",
             diff_verdict_name(row->verdict), diff_verdict_name(row->verdict), row->short_note);
}

static void write_changes(struct pt_buf *buf, const struct diff_result *result, size_t most_bytes)
{
    double axis = axis_pct(result);
    html_put(buf,
             "<section>\n<h2>Changes%s</h2>\n<div class=\"scroll\"><table class=\"changes\">\n"
             "<tr><th></th><th class=\"number\">Base</th><th class=\"number\">New</th>"
             "<th class=\"number\">Change</th><th>95%% confidence interval<div class=\"ends\">"
             "<span>−%g%%</span><span>0</span><span>+%g%%</span></div></th>"
             "<th>Each run<div class=\"ends\"><span>base above, new below</span></div></th>"
             "<th>Verdict</th></tr>\n",
             result->rates ? " in rates" : "", axis, axis);
    size_t shown = 0;
    for (size_t start = buf->len; shown < result->rows.len && buf->len - start < most_bytes;)
        write_row(buf, &result->rows.at[shown++], axis);
    pt_buf_puts(buf, "</table></div>\n");
    html_omitted(buf, result->rows.len - shown, "rows", "Use --format csv for all");
    PT_EACH (remark, &result->remarks)
        html_put(buf, "<p class=\"hint\">%s</p>\n", *remark);
    pt_buf_puts(buf, "</section>\n");
}

static void write_explanation(struct pt_buf *buf, const struct diff_explanation *explanation)
{
    double widest = 0;
    PT_EACH (share, &explanation->shares)
        widest = fmax(widest, fabs(share->points));
    html_put(buf, "<section>\n<h2>%s ", explanation->measure);
    diff_add_change(buf, explanation->change_pct);
    html_put(buf,
             ", by %s</h2>\n<div class=\"scroll\"><table>\n<tr><th></th>"
             "<th class=\"number\">Own change</th><th>Part of the whole, in points</th></tr>\n",
             explanation->by);
    PT_EACH (share, &explanation->shares) {
        html_put(buf, "<tr><th>%s</th><td class=\"number\">", share->name);
        if (isfinite(share->change_pct))
            diff_add_change(buf, share->change_pct);
        else
            pt_buf_puts(buf, "new");
        html_put(buf, "</td><td class=\"share %s\"><span>", share->points > 0 ? "up" : "down");
        html_put(buf, widest < 0.1 ? "%+.2g" : widest < 10 ? "%+.2f" : "%+.1f", share->points);
        html_put(buf, "</span><div><i style=\"width:%.1f%%\"></i></div></td></tr>\n",
                 widest > 0 ? 100 * fabs(share->points) / widest : 0);
    }
    pt_buf_puts(buf, "</table></div>\n</section>\n");
}

static void write_differences(struct pt_buf *buf, const struct diff_result *result)
{
    if (!result->differences.len || result->one_case)
        return;
    pt_buf_puts(buf, "<section>\n<h2>What else differs</h2>\n<table class=\"facts\">\n"
                     "<tr><th></th><th>Base</th><th>New</th></tr>\n");
    PT_EACH (difference, &result->differences)
        html_put(buf, "<tr><th>%s</th><td>%s</td><td>%s</td></tr>\n", difference->what,
                 difference->values[DIFF_BASE], difference->values[DIFF_NEW]);
    pt_buf_puts(buf, "</table>\n</section>\n");
}

static void write_context(struct pt_buf *buf, const struct diff_result *result)
{
    if (!result->context.len)
        return;
    pt_buf_puts(buf, "<section>\n<h2>Context</h2>\n<table class=\"facts\">\n"
                     "<tr><th></th><th>Base</th><th>New</th></tr>\n");
    PT_EACH (context, &result->context)
        html_put(buf, "<tr><th>%s</th><td>%s</td><td>%s</td></tr>\n", context->topic,
                 context->lines[DIFF_BASE], context->lines[DIFF_NEW]);
    pt_buf_puts(buf, "</table>\n</section>\n");
}

static struct pt_error *write_timelines(struct pt_buf *buf, struct page_data *data, size_t results)
{
    struct chart_group group = {.buf = buf, .side_count = DIFF_SIDES};
    bool first_only = false;
    for (int side = 0; side < DIFF_SIDES; side++) {
        struct page_run *run = data[side].runs;
        if (!chart_group_can_show(run))
            return NULL;
        page_run_thin(run, DIFF_SIDES * results);
        group.sides[side] =
            (struct chart_side){run, diff_side_name(side), run->lines.slots.at->start_ns};
        first_only |= data[side].run_count > 1;
    }
    bool shifted = group.sides[DIFF_BASE].origin_ns != group.sides[DIFF_NEW].origin_ns;
    if (!shifted)
        group.sides[DIFF_BASE].origin_ns = group.sides[DIFF_NEW].origin_ns = 0;
    PT_TRY(chart_group_write(&group));
    if (first_only || shifted)
        html_put(buf, "<p class=\"hint\">%s%s</p>\n",
                 first_only ? "The timelines are those of each side's first run. " : "",
                 shifted ? "Each side's time counts from its own first interval." : "");
    return NULL;
}

/* It is one of `results`, which share the room on the page. */
static struct pt_error *write_result(struct pt_buf *buf, const struct diff_result *result,
                                     size_t results)
{
    struct page_data *data = result->pages;
    if (result->case_name && !result->paired)
        html_put(buf, "<h2>Case %s</h2>\n", result->case_name);
    write_sides(buf, result);
    write_changes(buf, result, MOST_TABLE_BYTES / results);
    pt_buf_puts(buf, "<div class=\"columns\">\n");
    PT_EACH (explanation, &result->explanations)
        write_explanation(buf, explanation);
    pt_buf_puts(buf, "</div>\n");
    write_differences(buf, result);
    write_context(buf, result);
    PT_TRY(write_timelines(buf, data, results));
    pt_buf_puts(buf, "<div class=\"columns\">\n");
    for (int side = 0; side < DIFF_SIDES - result->one_case; side++) {
        html_put(buf, "<section>\n<h2>Machine and recording: %s</h2>\n", diff_side_name(side));
        html_properties(buf, &data[side].about);
        pt_buf_puts(buf, "</section>\n");
    }
    pt_buf_puts(buf, "</div>\n");
    return NULL;
}

struct pt_error *html_diff_page(struct out *out, const diff_results *results)
{
    const struct diff_result *first = results->at;
    struct pt_buf *buf = &out->buf, title = {0};
    pt_buf_puts(&title, first->sides[DIFF_BASE].label);
    if (!first->one_case)
        pt_buf_printf(&title, " → %s", first->sides[DIFF_NEW].label);
    if (first->paired && results->len > 1)
        pt_buf_printf(&title, " and %zu more", results->len - 1);
    html_begin(out, "diff", pt_buf_text(&title), NULL);
    buf->failed |= title.failed;
    pt_buf_deinit(&title);
    PT_EACH (result, results)
        PT_TRY(write_result(buf, result, results->len));
    html_end(buf);
    return pt_buf_check(buf);
}
