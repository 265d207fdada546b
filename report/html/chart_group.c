#include "report/html/chart_group.h"

#include "lib/base/parse.h"
#include "report/base/clock_time.h"
#include "report/base/unit.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_TICKS = 7
};

static double seconds(uint64_t ns)
{
    return (double)ns / PT_SECOND;
}

static uint64_t shown_ns(const struct chart_side *side, uint64_t time_ns)
{
    return time_ns - PT_MIN(time_ns, side->origin_ns);
}

long chart_group_x(const struct chart_group *group, const struct chart_side *side, uint64_t time_ns)
{
    uint64_t at_ns = PT_MIN(PT_MAX(shown_ns(side, time_ns), group->start_ns), group->end_ns);
    return lround(CHART_WIDTH * (double)(at_ns - group->start_ns) /
                  (double)(group->end_ns - group->start_ns));
}

static void add_seconds(struct pt_buf *buf, uint64_t ns)
{
    char text[PT_NUMBER_BYTES];
    pt_print_fixed(text, ns / 1000, 6);
    pt_buf_puts(buf, text);
}

/* The time of day at time 0, in seconds. The whole axis is in the zone of its start. */
static double clock_offset(const struct chart_group *group)
{
    uint64_t start_ns = group->epoch_ns + group->start_ns;
    return seconds(clock_time_of_day_ns(start_ns)) - seconds(group->start_ns);
}

void chart_group_json_times(const struct chart_group *group, const struct chart_side *side,
                            const struct pt_store *store)
{
    if (group->epoch_ns)
        pt_buf_printf(group->buf, "\"clock\":%.6f,", clock_offset(group));
    pt_buf_puts(group->buf, "\"times\":[");
    PT_EACH (slot, &store->slots) {
        pt_buf_puts(group->buf, slot == store->slots.at ? "" : ",");
        add_seconds(group->buf, shown_ns(side, slot->start_ns));
        pt_buf_byte(group->buf, ',');
        add_seconds(group->buf, shown_ns(side, slot->end_ns));
    }
    pt_buf_byte(group->buf, ']');
}

struct html_number chart_group_unit(const struct pt_store_row *row)
{
    struct html_number unit;
    snprintf(unit.text, sizeof unit.text, "%.50s%s",
             *row->unit || row->is_metric ? unit_of_metric(row->name, row->unit)
             : row->is_rate               ? "events"
                                          : "level",
             row->is_rate ? UNIT_PER_WALL_SECOND : "");
    return unit;
}

void chart_group_open_plot(const struct chart_group *group, const char *name)
{
    html_put(group->buf,
             "<div class=\"plot\"><svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\" "
             "role=\"img\" aria-label=\"%s over time\">",
             CHART_WIDTH, CHART_HEIGHT, name);
}

void chart_group_close_plot(const struct chart_group *group)
{
    html_put(group->buf, "<use href=\"#marks-%u\"/></svg></div>\n", group->id);
}

static void widen(struct chart_group *group, const struct chart_side *side, struct pt_span time)
{
    group->start_ns = PT_MIN(group->start_ns, shown_ns(side, time.start_ns));
    group->end_ns = PT_MAX(group->end_ns, shown_ns(side, time.end_ns));
}

static void measure(struct chart_group *group)
{
    group->start_ns = UINT64_MAX;
    group->end_ns = 0;
    for (const struct chart_side *side = group->sides; side < group->sides + group->side_count;
         side++) {
        PT_EACH (slot, &side->run->lines.slots)
            widen(group, side, *slot);
        PT_EACH (mark, &side->run->breaks.list)
            widen(group, side, mark->time);
    }
}

/* page.js draws more, at round times. */
static void write_clock_ticks(const struct chart_group *group)
{
    uint64_t start_ns = group->epoch_ns + group->start_ns;
    html_put(group->buf,
             "<div class=\"row\"><span class=\"label\">%s</span><div class=\"axis\">"
             "<span style=\"left:0\">%s</span></div></div>\n",
             clock_text_day(start_ns).text, clock_text_time(start_ns).text);
}

static void write_ticks(const struct chart_group *group)
{
    double start = seconds(group->start_ns), span = seconds(group->end_ns - group->start_ns);
    double step = html_round_up(span / MOST_TICKS), first = ceil(start / step) * step;
    pt_buf_puts(group->buf, "<div class=\"row\"><span class=\"label\">Time</span>"
                            "<div class=\"axis\">");
    for (int i = 0; i <= MOST_TICKS && first + i * step <= start + span; i++) {
        char text[PT_NUMBER_BYTES];
        pt_print_grouped(text, first + i * step, (unsigned)fmax(0, -floor(log10(step))));
        html_put(group->buf, "<span style=\"left:%.2f%%\">%s s</span>",
                 100 * (first + i * step - start) / span, text);
    }
    pt_buf_puts(group->buf, "</div></div>\n");
}

static void write_marks(const struct chart_group *group, const struct chart_side *side, bool phases)
{
    const struct pt_marks *marks = phases ? &side->run->phases : &side->run->breaks;
    if (!marks->list.len)
        return;
    html_put(group->buf, "<div class=\"row\"><span class=\"label\">%s%s%s</span><div class=\"%s\">",
             phases ? "Phase" : "Not counted", *side->label ? ": " : "", side->label,
             phases ? "marks" : "marks breaks");
    PT_EACH (mark, &marks->list) {
        double left = 100.0 * chart_group_x(group, side, mark->time.start_ns) / CHART_WIDTH;
        double right = 100.0 * chart_group_x(group, side, mark->time.end_ns) / CHART_WIDTH;
        const char *several = phases ? "several phases" : "several gaps or pauses";
        html_put(group->buf, "<span style=\"left:%.3f%%;width:%.3f%%\">%s</span>", left,
                 right - left, mark->mixed ? several : mark->name);
    }
    pt_buf_puts(group->buf, "</div></div>\n");
}

/* Drawn once, and used by every chart. */
static void define_overlay(const struct chart_group *group)
{
    struct pt_buf *buf = group->buf;
    html_put(buf, "<svg class=\"defs\" aria-hidden=\"true\"><g id=\"marks-%u\">", group->id);
    for (const struct chart_side *side = group->sides; side < group->sides + group->side_count;
         side++) {
        pt_buf_puts(buf, "<path class=\"break\" d=\"");
        PT_EACH (mark, &side->run->breaks.list)
            pt_buf_printf(buf, "M%ld 0H%ldV%dH%ldz",
                          chart_group_x(group, side, mark->time.start_ns),
                          chart_group_x(group, side, mark->time.end_ns), CHART_HEIGHT,
                          chart_group_x(group, side, mark->time.start_ns));
        pt_buf_puts(buf, "\"/><path class=\"boundary\" d=\"");
        PT_EACH (mark, &side->run->phases.list)
            if (!mark->mixed && group->side_count == 1)
                pt_buf_printf(buf, "M%ld 0V%d", chart_group_x(group, side, mark->time.start_ns),
                              CHART_HEIGHT);
        pt_buf_puts(buf, "\"/>");
    }
    pt_buf_puts(buf, "</g></svg>\n");
}

static void write_legend(const struct chart_group *group)
{
    unsigned flags = 0;
    bool thinned = false, breaks = false;
    pt_buf_puts(group->buf, "<ul class=\"legend\">");
    for (size_t i = 0; i < group->side_count; i++) {
        const struct page_run *run = group->sides[i].run;
        thinned |= run->lines.grain_ns > 0;
        breaks |= run->breaks.list.len > 0;
        PT_EACH (row, &run->lines.rows) {
            struct pt_point whole = pt_store_whole(&run->lines, row);
            flags |= whole.seconds > 0 ? whole.flags : 0;
        }
        if (group->side_count > 1)
            html_put(group->buf, "<li class=\"side%zu\">%s</li>", i, group->sides[i].label);
    }
    const struct {
        bool shown;
        const char *kind, *text;
    } keys[] = {
        {thinned, "band", "lowest to highest of the merged intervals, around their mean"},
        {flags & PT_POINT_SCALED, "scaled",
         "scaled: counted for part of the time (bar at the bottom)"},
        {flags & PT_POINT_MISSING, "missing", "partial, or without a value (bar at the top)"},
        {breaks, "break", "gap or pause"},
    };
    for (size_t i = 0; i < PT_COUNT(keys); i++)
        if (keys[i].shown)
            html_put(group->buf, "<li class=\"%s\">%s</li>", keys[i].kind, keys[i].text);
    pt_buf_puts(group->buf, "</ul>\n");
}

static void write_charts(const struct chart_group *group, size_t side)
{
    const struct pt_store *own = &group->sides[side].run->lines;
    PT_EACH (row, &own->rows) {
        const struct pt_store_row *rows[DIFF_SIDES] = {0};
        for (size_t i = 0; i < group->side_count; i++) {
            rows[i] = pt_store_find(&group->sides[i].run->lines, row->id);
            /* perf's output does not say that an event is a level, and a rate has another axis. */
            rows[i] = rows[i] && rows[i]->is_rate == row->is_rate ? rows[i] : NULL;
        }
        if (!side || !rows[0])
            chart_write(group, rows);
    }
    if (own->full)
        html_put(group->buf,
                 "<p class=\"hint\">Only the first %zu are drawn. Choose others with "
                 "-e and -M.</p>\n",
                 own->most_rows);
}

static void write_data(const struct chart_group *group)
{
    struct pt_buf *buf = group->buf;
    pt_buf_printf(
        buf,
        "<script type=\"application/json\">{\"start\":%.9f,\"end\":%.9f,\"epoch\":%.3f,\"sides\":[",
        seconds(group->start_ns), seconds(group->end_ns), seconds(group->epoch_ns));
    for (size_t i = 0; i < group->side_count; i++) {
        pt_buf_puts(buf, i ? ",{\"label\":" : "{\"label\":");
        html_json_text(buf, group->sides[i].label);
        pt_buf_byte(buf, ',');
        chart_group_json_times(group, &group->sides[i], &group->sides[i].run->lines);
        pt_buf_byte(buf, '}');
    }
    pt_buf_puts(buf, "]}</script>\n");
}

struct pt_error *chart_group_write(struct chart_group *group)
{
    struct pt_buf *buf = group->buf;
    measure(group);
    pt_buf_puts(buf, "<section class=\"chart-group\">\n<div class=\"heading\"><h2>Over time</h2>"
                     "<p class=\"controls\" hidden><span></span>"
                     "<button type=\"button\" hidden>Reset zoom</button></p></div>\n");
    write_legend(group);
    write_data(group);
    define_overlay(group);
    pt_buf_puts(buf, "<div class=\"ruler\">\n");
    for (size_t i = 0; i < 2 * group->side_count; i++)
        write_marks(group, &group->sides[i / 2], i % 2 == 0);
    (group->epoch_ns ? write_clock_ticks : write_ticks)(group);
    pt_buf_puts(buf, "</div>\n");
    for (size_t i = 0; i < group->side_count; i++)
        write_charts(group, i);
    PT_TRY(heat_write(group));
    pt_buf_puts(buf, "</section>\n");
    return NULL;
}
