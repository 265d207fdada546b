#include "report/html/chart_group.h"

#include "lib/base/parse.h"
#include "report/base/clock_time.h"
#include "report/base/unit.h"
#include "report/html/busiest.h"
#include "report/html/heat.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_TICKS = 7,
    LEAST_THREAD_BYTES = 40000,
    MOST_THREAD_BYTES = 900000,
};

static double seconds(uint64_t ns)
{
    return (double)ns / PT_SECOND;
}

static uint64_t shown_ns(const struct chart_side *side, uint64_t time_ns)
{
    return time_ns - PT_MIN(time_ns, side->origin_ns);
}

const struct pt_store *chart_side_store(const struct chart_side *side, enum chart_store which)
{
    const struct pt_store *const stores[] = {&side->run->lines, &side->run->context,
                                             &side->run->by_phase, &side->run->totals};
    return stores[which];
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

/* The wall clock at time 0, if the group has one; else 0. */
static uint64_t started_ns(const struct chart_group *group)
{
    return group->side_count == 1 ? group->sides->run->started_ns : 0;
}

/* The time of day at time 0, in seconds. The whole axis is in the zone of its start. */
static double clock_offset(const struct chart_group *group)
{
    uint64_t start_ns = started_ns(group) + group->start_ns;
    return seconds(clock_time_of_day_ns(start_ns)) - seconds(group->start_ns);
}

void chart_group_json_times(const struct chart_group *group, const struct chart_side *side,
                            const struct pt_span *slots, size_t count)
{
    pt_buf_byte(group->buf, '[');
    for (size_t i = 0; i < count; i++) {
        pt_buf_puts(group->buf, i ? "," : "");
        add_seconds(group->buf, shown_ns(side, slots[i].start_ns));
        pt_buf_byte(group->buf, ',');
        add_seconds(group->buf, shown_ns(side, slots[i].end_ns));
    }
    pt_buf_byte(group->buf, ']');
}

void chart_group_json_units(struct pt_buf *buf, const struct pt_store_row *row)
{
    pt_buf_puts(buf, "\"unit\":");
    html_json_text(buf, chart_group_unit(row).text);
    if (!row->is_rate)
        return;
    pt_buf_puts(buf, ",\"countUnit\":");
    html_json_text(buf, row->unit);
}

void chart_group_json_flags(struct pt_buf *buf, const struct pt_store_row *row)
{
    pt_buf_byte(buf, '"');
    PT_EACH (point, &row->points)
        pt_buf_byte(buf, "0123456789abcdef"[page_point_flags(*point)]);
    pt_buf_byte(buf, '"');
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
    html_put(group->buf, "<use href=\"#marks-%zu\"/></svg></div>\n", group->offset);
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

/* The script draws more, at round times. */
static void write_clock_ticks(const struct chart_group *group)
{
    uint64_t start_ns = started_ns(group) + group->start_ns;
    html_put(group->buf,
             "<div class=\"row\"><span class=\"label\">%s</span><div class=\"axis clock\">"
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

enum mark_kind {
    PHASES,
    BREAKS,
    FINDINGS
};

static void write_marks(const struct chart_group *group, const struct chart_side *side,
                        const struct pt_marks *marks, enum mark_kind kind)
{
    static const struct {
        const char *label, *class, *several;
    } kinds[] = {[PHASES] = {"Phase", "phases", "several phases"},
                 [BREAKS] = {"Not counted", "breaks", "several gaps or pauses"},
                 [FINDINGS] = {"Finding", "found", ""}};
    if (!marks || !marks->list.len)
        return;
    html_put(group->buf,
             "<div class=\"row\"><span class=\"label\">%s%s%s</span><div class=\"marks %s\">",
             kinds[kind].label, *side->label ? ": " : "", side->label, kinds[kind].class);
    PT_EACH (mark, &marks->list) {
        double left = 100.0 * chart_group_x(group, side, mark->time.start_ns) / CHART_WIDTH;
        double right = 100.0 * chart_group_x(group, side, mark->time.end_ns) / CHART_WIDTH;
        html_put(group->buf, "<span style=\"left:%.3f%%;width:%.3f%%\" data-from=\"", left,
                 right - left);
        add_seconds(group->buf, shown_ns(side, mark->time.start_ns));
        pt_buf_puts(group->buf, "\" data-to=\"");
        add_seconds(group->buf, shown_ns(side, mark->time.end_ns));
        html_put(group->buf, "\" data-side=\"%d\">%s</span>", (int)(side - group->sides),
                 mark->mixed ? kinds[kind].several : mark->name);
    }
    pt_buf_puts(group->buf, "</div></div>\n");
}

/* It stays in sight while the charts scroll. */
static void write_ruler(const struct chart_group *group)
{
    pt_buf_puts(group->buf, "<div class=\"ruler\">\n<p class=\"controls\" hidden><span></span>"
                            "<button type=\"button\" hidden>Reset zoom</button></p>\n");
    write_marks(group, group->sides, group->findings, FINDINGS);
    for (const struct chart_side *side = group->sides; side < group->sides + group->side_count;
         side++) {
        write_marks(group, side, &side->run->phases, PHASES);
        write_marks(group, side, &side->run->breaks, BREAKS);
    }
    if (started_ns(group))
        write_clock_ticks(group);
    if (!group->epoch_ns)
        write_ticks(group);
    pt_buf_puts(group->buf, "</div>\n");
}

/* Drawn once, and used by every chart. */
static void define_overlay(const struct chart_group *group)
{
    struct pt_buf *buf = group->buf;
    html_put(buf, "<svg class=\"defs\" aria-hidden=\"true\"><g id=\"marks-%zu\">", group->offset);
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
    bool thinned = false, breaks = false, per_cpu_second = false;
    pt_buf_puts(group->buf, "<ul class=\"legend\">");
    for (size_t i = 0; i < group->side_count; i++) {
        const struct page_run *run = group->sides[i].run;
        breaks |= run->breaks.list.len > 0;
        for (enum chart_store which = CHART_LINES; which <= CHART_CONTEXT; which++) {
            const struct pt_store *store = chart_side_store(&group->sides[i], which);
            thinned |= store->grain_ns > 0;
            PT_EACH (row, &store->rows) {
                struct pt_point whole = pt_store_whole(store, row);
                flags |= whole.seconds > 0 ? whole.flags : 0;
                per_cpu_second |= unit_is_per_cpu_second(row->name, row->unit);
            }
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
        {per_cpu_second, "words",
         "/wall-sec is per second of the clock, /CPU-sec per second of CPU time"},
    };
    for (size_t i = 0; i < PT_COUNT(keys); i++)
        if (keys[i].shown)
            html_put(group->buf, "<li class=\"%s\">%s</li>", keys[i].kind, keys[i].text);
    pt_buf_puts(group->buf, "</ul>\n");
}

static void write_data(const struct chart_group *group)
{
    struct pt_buf *buf = group->buf;
    pt_buf_puts(buf, "<script type=\"application/json\">{\"start\":");
    add_seconds(buf, group->start_ns);
    pt_buf_puts(buf, ",\"end\":");
    add_seconds(buf, group->end_ns);
    pt_buf_puts(buf, ",\"epoch\":");
    add_seconds(buf, group->epoch_ns);
    if (started_ns(group))
        pt_buf_printf(buf, ",\"clock\":%.6f", clock_offset(group));
    pt_buf_printf(buf, ",\"shortest\":%g,\"sides\":[",
                  group->side_count == 1 ? seconds(group->sides->run->shortest_ns) : 0);
    for (size_t i = 0; i < group->side_count; i++) {
        pt_buf_puts(buf, i ? ",{\"label\":" : "{\"label\":");
        html_json_text(buf, group->sides[i].label);
        for (enum chart_store which = 0; which < CHART_STORES; which++) {
            const struct pt_store *store = chart_side_store(&group->sides[i], which);
            pt_buf_puts(buf, which ? "," : ",\"times\":[");
            chart_group_json_times(group, &group->sides[i], store->slots.at, store->slots.len);
        }
        pt_buf_puts(buf, "]}");
    }
    pt_buf_puts(buf, "]}</script>\n");
}

/* The threads come first on the page, but are written last, into the room that is left. */
static struct pt_error *write_details(const struct chart_group *group, struct heat_maps *maps)
{
    struct pt_buf rest = {0};
    struct chart_group below = *group;
    below.buf = &rest;
    if (group->side_count == 1)
        chart_list_write(&below, true);
    struct pt_error *error = heat_finish(maps, &rest);
    size_t used = group->buf->len - group->offset + rest.len;
    size_t left = group->most_bytes - PT_MIN(group->most_bytes, used);
    if (!error && group->side_count == 1)
        error = busiest_write(group, PT_MIN(PT_MAX(left, LEAST_THREAD_BYTES), MOST_THREAD_BYTES));
    pt_buf_puts(group->buf, pt_buf_text(&rest));
    group->buf->failed |= rest.failed;
    pt_buf_deinit(&rest);
    return error;
}

struct pt_error *chart_group_write(struct chart_group *group)
{
    struct pt_buf *buf = group->buf;
    group->offset = buf->len;
    measure(group);
    struct heat_maps maps;
    struct pt_error *error = heat_start(&maps, group);
    html_put(buf, "<section class=\"chart-group\" data-group=\"%u\">\n<h2>Over time</h2>\n",
             group->id);
    write_legend(group);
    write_data(group);
    define_overlay(group);
    write_ruler(group);
    chart_list_write(group, false);
    error = pt_error_first(error, write_details(group, &maps));
    pt_buf_puts(buf, "</section>\n");
    return error;
}
