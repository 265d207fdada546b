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

static double read_point(const struct pt_store_row *row, size_t slot, enum reading reading)
{
    struct pt_point point = pt_store_point(row, slot);
    if (reading == MEAN || !(point.seconds > 0))
        return pt_point_mean(point);
    return reading == LOW ? point.low : point.high;
}

static long y_of(const struct chart *chart, const struct pt_store_row *row, size_t slot,
                 enum reading reading)
{
    double share = (chart->top - read_point(row, slot, reading)) / (chart->top - chart->bottom);
    return lround(CHART_HEIGHT * share);
}

/* The end of the slots from `first` on that touch and have values. */
static size_t stretch_end(const struct pt_store *store, const struct pt_store_row *row,
                          size_t first)
{
    size_t end = first;
    while (pt_store_point(row, end).seconds > 0 &&
           (end == first || store->slots.at[end].start_ns == store->slots.at[end - 1].end_ns))
        end++;
    return end;
}

/* The line follows the mean. The shape lies between the lowest and highest value, or 0 and it. */
static void draw(const struct chart *chart, const struct chart_side *side,
                 const struct pt_store_row *row, bool shape)
{
    const struct chart_group *group = chart->group;
    const struct pt_store *store = &side->run->lines;
    const struct pt_span *slots = store->slots.at;
    struct pen pen = {.buf = group->buf};
    enum reading edge = shape ? HIGH : MEAN;
    html_put(pen.buf, "<path class=\"%s\" d=\"",
             !shape            ? "line"
             : store->grain_ns ? "band"
                               : "area");
    for (size_t first = 0, end; first < row->points.len; first = PT_MAX(end, first + 1)) {
        end = stretch_end(store, row, first);
        if (end == first)
            continue;
        long left = chart_group_x(group, side, slots[first].start_ns);
        pen_move(&pen, left, y_of(chart, row, first, edge));
        for (size_t i = first; i < end; i++)
            pen_step(&pen, chart_group_x(group, side, slots[i].end_ns), y_of(chart, row, i, edge));
        for (size_t i = end; shape && store->grain_ns && i-- > first;)
            pen_step(&pen, chart_group_x(group, side, slots[i].start_ns), y_of(chart, row, i, LOW));
        if (shape && !store->grain_ns)
            pen_step(&pen, left, lround(CHART_HEIGHT * chart->top / (chart->top - chart->bottom)));
        pt_buf_puts(pen.buf, shape ? "z" : "");
    }
    pt_buf_puts(pen.buf, "\"/>");
}

static void draw_flag(const struct chart_group *group, const struct chart_side *side,
                      const struct pt_store_row *row, enum pt_point_flag flag)
{
    const struct pt_span *slots = side->run->lines.slots.at;
    html_put(group->buf, "<path class=\"%s\" d=\"", flag == PT_POINT_SCALED ? "scaled" : "missing");
    for (size_t i = 0; i < row->points.len; i++) {
        if (!(row->points.at[i].flags & flag))
            continue;
        long left = chart_group_x(group, side, slots[i].start_ns);
        while (pt_store_point(row, i + 1).flags & flag && slots[i + 1].start_ns == slots[i].end_ns)
            i++;
        pt_buf_printf(group->buf, "M%ld %dH%ld", left, flag == PT_POINT_SCALED ? CHART_HEIGHT : 0,
                      chart_group_x(group, side, slots[i].end_ns));
    }
    pt_buf_puts(group->buf, "\"/>");
}

static void write_series(struct pt_buf *buf, const struct pt_store_row *row, size_t side,
                         bool thinned)
{
    static const char *const names[] = {[MEAN] = "mean", [LOW] = "low", [HIGH] = "high"};
    pt_buf_printf(buf, "{\"side\":%zu,\"flags\":\"", side);
    PT_EACH (point, &row->points)
        pt_buf_byte(buf, '0' + point->flags);
    pt_buf_byte(buf, '"');
    for (enum reading reading = MEAN; reading <= (thinned ? HIGH : MEAN); reading++) {
        pt_buf_printf(buf, ",\"%s\":[", names[reading]);
        for (size_t i = 0; i < row->points.len; i++) {
            pt_buf_puts(buf, i ? "," : "");
            html_json_number(buf, read_point(row, i, reading), 4);
        }
        pt_buf_byte(buf, ']');
    }
    pt_buf_byte(buf, '}');
}

static void write_data(const struct chart *chart, const struct pt_store_row *const *rows,
                       const char *unit)
{
    const struct chart_group *group = chart->group;
    struct pt_buf *buf = group->buf;
    pt_buf_printf(buf, "<script type=\"application/json\">{\"bottom\":%g,\"top\":%g,\"unit\":",
                  chart->bottom, chart->top);
    html_json_text(buf, unit);
    pt_buf_puts(buf, ",\"series\":[");
    for (size_t i = 0, written = 0; i < group->side_count; i++) {
        if (!rows[i])
            continue;
        pt_buf_puts(buf, written++ ? "," : "");
        write_series(buf, rows[i], i, group->sides[i].run->lines.grain_ns);
    }
    pt_buf_puts(buf, "]}</script>");
}

/* Two digits, so that the highest value nearly fills the chart. */
static double axis_end(double value)
{
    double step = html_round_up(value / 10);
    return value > 1e-200 ? ceil(value / step) * step : 0;
}

static void write_caption(const struct chart_group *group, const struct pt_store_row *const *rows,
                          const struct pt_store_row *named)
{
    html_put(group->buf,
             "<figure class=\"row chart\"><figcaption><b>%s</b> <span>%s</span><output>",
             named->name, chart_group_unit(named).text);
    for (size_t i = 0; i < group->side_count; i++) {
        struct pt_point whole = pt_store_whole(&group->sides[i].run->lines, rows[i]);
        if (whole.seconds > 0)
            html_put(group->buf, "%s%speak %s\n", group->sides[i].label,
                     group->side_count > 1 ? ": " : "", html_short(whole.high).text);
    }
    pt_buf_puts(group->buf, "</output></figcaption>\n");
}

void chart_write(const struct chart_group *group, const struct pt_store_row *const *rows)
{
    struct chart chart = {.group = group};
    const struct pt_store_row *named = NULL;
    for (size_t i = 0; i < group->side_count; i++) {
        struct pt_point whole = pt_store_whole(&group->sides[i].run->lines, rows[i]);
        named = !named && whole.seconds > 0 ? rows[i] : named;
        chart.bottom = fmin(chart.bottom, -axis_end(-whole.low));
        chart.top = fmax(chart.top, axis_end(whole.high));
    }
    if (!named)
        return;
    chart.bottom += 0.0; /* never "-0" */
    chart.top = chart.top > chart.bottom ? chart.top : 1;
    write_caption(group, rows, named);
    html_put(group->buf, "<div class=\"scale\"><span>%s</span><span>%s</span></div>",
             html_short(chart.top).text, html_short(chart.bottom).text);
    chart_group_open_plot(group, named->name);
    for (size_t i = 0; i < group->side_count; i++) {
        if (!rows[i])
            continue;
        const struct chart_side *side = &group->sides[i];
        html_put(group->buf, "<g class=\"values side%zu\">", i);
        if (group->side_count == 1 || side->run->lines.grain_ns)
            draw(&chart, side, rows[i], true);
        draw(&chart, side, rows[i], false);
        pt_buf_puts(group->buf, "</g>");
        draw_flag(group, side, rows[i], PT_POINT_SCALED);
        draw_flag(group, side, rows[i], PT_POINT_MISSING);
    }
    chart_group_close_plot(group);
    write_data(&chart, rows, chart_group_unit(named).text);
    pt_buf_puts(group->buf, "</figure>\n");
}
