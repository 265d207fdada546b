/* One event or metric over time: a step for each slot, and a band where slots were merged. */
#include "report/html/chart_group.h"

#include <math.h>

enum reading {
    MEAN,
    LOW,
    HIGH
};

struct chart {
    const struct chart_group *group;
    double bottom, top;
};

/* Relative moves are shorter than absolute ones. */
struct pen {
    struct pt_buf *buf;
    long x, y;
};

static void pen_move(struct pen *pen, long x, long y)
{
    pt_buf_printf(pen->buf, "M%ld %ld", x, y);
    *pen = (struct pen){pen->buf, x, y};
}

/* Up or down first, and then across. */
static void pen_step(struct pen *pen, long x, long y)
{
    if (y != pen->y)
        pt_buf_printf(pen->buf, "v%ld", y - pen->y);
    if (x != pen->x)
        pt_buf_printf(pen->buf, "h%ld", x - pen->x);
    *pen = (struct pen){pen->buf, x, y};
}

static double read_point(const struct strip_track *track, size_t slot, enum reading reading)
{
    struct strip_point point = strip_point(track, slot);
    if (reading == MEAN || !(point.seconds > 0))
        return strip_mean(point);
    return reading == LOW ? point.low : point.high;
}

static long y_of(const struct chart *chart, const struct strip_track *track, size_t slot,
                 enum reading reading)
{
    double share = (chart->top - read_point(track, slot, reading)) / (chart->top - chart->bottom);
    return lround(CHART_HEIGHT * share);
}

/* The end of the slots from `first` on that touch and have values. */
static size_t stretch_end(const struct strip *strip, const struct strip_track *track, size_t first)
{
    size_t end = first;
    while (strip_point(track, end).seconds > 0 &&
           (end == first || strip->slots.at[end].start_ns == strip->slots.at[end - 1].end_ns))
        end++;
    return end;
}

/* The line follows the mean. The shape lies between the lowest and highest value, or 0 and it. */
static void draw(const struct chart *chart, const struct chart_side *side,
                 const struct strip_track *track, bool shape)
{
    const struct chart_group *group = chart->group;
    const struct strip *strip = &side->run->lines;
    const struct strip_slot *slots = strip->slots.at;
    struct pen pen = {.buf = group->buf};
    enum reading edge = shape ? HIGH : MEAN;
    html_put(pen.buf, "<path class=\"%s\" d=\"",
             !shape            ? "line"
             : strip->grain_ns ? "band"
                               : "area");
    for (size_t first = 0, end; first < track->points.len; first = PT_MAX(end, first + 1)) {
        end = stretch_end(strip, track, first);
        if (end == first)
            continue;
        long left = chart_group_x(group, side, slots[first].start_ns);
        pen_move(&pen, left, y_of(chart, track, first, edge));
        for (size_t i = first; i < end; i++)
            pen_step(&pen, chart_group_x(group, side, slots[i].end_ns),
                     y_of(chart, track, i, edge));
        for (size_t i = end; shape && strip->grain_ns && i-- > first;)
            pen_step(&pen, chart_group_x(group, side, slots[i].start_ns),
                     y_of(chart, track, i, LOW));
        if (shape && !strip->grain_ns)
            pen_step(&pen, left, lround(CHART_HEIGHT * chart->top / (chart->top - chart->bottom)));
        pt_buf_puts(pen.buf, shape ? "z" : "");
    }
    pt_buf_puts(pen.buf, "\"/>");
}

static void draw_flag(const struct chart_group *group, const struct chart_side *side,
                      const struct strip_track *track, enum strip_flag flag)
{
    const struct strip_slot *slots = side->run->lines.slots.at;
    html_put(group->buf, "<path class=\"%s\" d=\"", flag == STRIP_SCALED ? "scaled" : "missing");
    for (size_t i = 0; i < track->points.len; i++) {
        if (!(track->points.at[i].flags & flag))
            continue;
        long left = chart_group_x(group, side, slots[i].start_ns);
        while (strip_point(track, i + 1).flags & flag && slots[i + 1].start_ns == slots[i].end_ns)
            i++;
        pt_buf_printf(group->buf, "M%ld %dH%ld", left, flag == STRIP_SCALED ? CHART_HEIGHT : 0,
                      chart_group_x(group, side, slots[i].end_ns));
    }
    pt_buf_puts(group->buf, "\"/>");
}

static void write_series(struct pt_buf *buf, const struct strip_track *track, size_t side,
                         bool thinned)
{
    static const char *const names[] = {[MEAN] = "mean", [LOW] = "low", [HIGH] = "high"};
    pt_buf_printf(buf, "{\"lane\":%zu,\"flags\":\"", side);
    PT_EACH (point, &track->points)
        pt_buf_byte(buf, '0' + point->flags);
    pt_buf_byte(buf, '"');
    for (enum reading reading = MEAN; reading <= (thinned ? HIGH : MEAN); reading++) {
        pt_buf_printf(buf, ",\"%s\":[", names[reading]);
        for (size_t i = 0; i < track->points.len; i++) {
            pt_buf_puts(buf, i ? "," : "");
            html_json_number(buf, read_point(track, i, reading), 4);
        }
        pt_buf_byte(buf, ']');
    }
    pt_buf_byte(buf, '}');
}

static void write_data(const struct chart *chart, const struct strip_track *const *tracks,
                       const char *unit)
{
    const struct chart_group *group = chart->group;
    struct pt_buf *buf = group->buf;
    pt_buf_printf(buf, "<script type=\"application/json\">{\"bottom\":%g,\"top\":%g,\"unit\":",
                  chart->bottom, chart->top);
    html_json_text(buf, unit);
    pt_buf_puts(buf, ",\"series\":[");
    for (size_t i = 0, written = 0; i < group->side_count; i++) {
        if (!tracks[i])
            continue;
        pt_buf_puts(buf, written++ ? "," : "");
        write_series(buf, tracks[i], i, group->sides[i].run->lines.grain_ns);
    }
    pt_buf_puts(buf, "]}</script>");
}

/* Two digits, so that the highest value nearly fills the chart. */
static double axis_end(double value)
{
    double step = html_round_up(value / 10);
    return value > 1e-200 ? ceil(value / step) * step : 0;
}

static void write_caption(const struct chart_group *group, const struct strip_track *const *tracks,
                          const struct strip_track *named)
{
    html_put(group->buf,
             "<figure class=\"row chart\"><figcaption><b>%s</b> <span>%s</span><output>",
             named->name, chart_group_unit(named).text);
    for (size_t i = 0; i < group->side_count; i++) {
        struct strip_point whole = tracks[i] ? strip_whole(tracks[i]) : (struct strip_point){0};
        if (whole.seconds > 0)
            html_put(group->buf, "%s%speak %s\n", group->sides[i].label,
                     group->side_count > 1 ? ": " : "", html_short(whole.high).text);
    }
    pt_buf_puts(group->buf, "</output></figcaption>\n");
}

void chart_write(const struct chart_group *group, const struct strip_track *const *tracks)
{
    struct chart chart = {.group = group};
    const struct strip_track *named = NULL;
    for (size_t i = 0; i < group->side_count; i++) {
        struct strip_point whole = tracks[i] ? strip_whole(tracks[i]) : (struct strip_point){0};
        named = whole.seconds > 0 ? tracks[i] : named;
        chart.bottom = fmin(chart.bottom, -axis_end(-whole.low));
        chart.top = fmax(chart.top, axis_end(whole.high));
    }
    if (!named)
        return;
    chart.bottom += 0.0; /* never "-0" */
    chart.top = chart.top > chart.bottom ? chart.top : 1;
    write_caption(group, tracks, named);
    html_put(group->buf, "<div class=\"scale\"><span>%s</span><span>%s</span></div>",
             html_short(chart.top).text, html_short(chart.bottom).text);
    chart_group_open_plot(group, named->name);
    for (size_t i = 0; i < group->side_count; i++) {
        if (!tracks[i])
            continue;
        const struct chart_side *side = &group->sides[i];
        html_put(group->buf, "<g class=\"values lane%zu\">", i);
        if (group->side_count == 1 || side->run->lines.grain_ns)
            draw(&chart, side, tracks[i], true);
        draw(&chart, side, tracks[i], false);
        pt_buf_puts(group->buf, "</g>");
        draw_flag(group, side, tracks[i], STRIP_SCALED);
        draw_flag(group, side, tracks[i], STRIP_MISSING);
    }
    chart_group_close_plot(group);
    write_data(&chart, tracks, chart_group_unit(named).text);
    pt_buf_puts(group->buf, "</figure>\n");
}
