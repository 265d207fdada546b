#include "report/html/chart.h"

#include <math.h>

enum reading {
    MEAN,
    LOW,
    HIGH,
    SUM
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

static void pen_line(struct pen *pen, char direction, long length)
{
    if (!length)
        return;
    pt_buf_byte(pen->buf, (uint8_t)direction);
    html_integer(pen->buf, length);
}

/* Up or down first, and then across. */
static void pen_step(struct pen *pen, long x, long y)
{
    pen_line(pen, 'v', y - pen->y);
    pen_line(pen, 'h', x - pen->x);
    *pen = (struct pen){pen->buf, x, y};
}

static double read_point(const struct pt_store_row *row, size_t slot, enum reading reading)
{
    struct pt_point point = pt_store_point(row, slot);
    if (reading == SUM)
        return point.seconds > 0 ? point.sum : NAN;
    if (reading == MEAN || !pt_point_has_peak(point))
        return pt_point_mean(point);
    return reading == LOW ? point.low : point.high;
}

static long y_of(const struct chart *chart, const struct pt_store_row *row, size_t slot,
                 enum reading reading)
{
    double share = (chart->top - read_point(row, slot, reading)) / (chart->top - chart->bottom);
    /* An interval that was cut short can run off the chart. */
    return lround(CHART_HEIGHT * fmax(-0.1, fmin(share, 1.1)));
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
    const struct pt_store *store = chart_side_store(side, chart->store);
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

static void draw_flag(const struct chart *chart, const struct chart_side *side,
                      const struct pt_store_row *row, enum pt_point_flag flag)
{
    const struct chart_group *group = chart->group;
    const struct pt_span *slots = chart_side_store(side, chart->store)->slots.at;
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

static void write_readings(struct pt_buf *buf, const struct pt_store_row *row, enum reading reading)
{
    static const char *const names[] = {"mean", "low", "high", "sum"};
    pt_buf_printf(buf, ",\"%s\":[", names[reading]);
    for (size_t i = 0; i < row->points.len; i++) {
        pt_buf_puts(buf, i ? "," : "");
        if (reading == SUM)
            html_json_count(buf, read_point(row, i, reading));
        else
            html_json_number(buf, read_point(row, i, reading), 4);
    }
    pt_buf_byte(buf, ']');
}

static void write_points(struct pt_buf *buf, const struct pt_store_row *row, enum chart_store store)
{
    bool varies = false;
    PT_EACH (point, &row->points)
        varies |= pt_point_has_peak(*point) &&
                  (point->low < point->high || fabs(pt_point_mean(*point) / point->low - 1) > 1e-6);
    pt_buf_printf(buf, "{\"store\":%d,\"flags\":", store);
    chart_group_json_flags(buf, row);
    for (enum reading reading = MEAN; reading <= SUM; reading++)
        if (reading == MEAN || (reading == SUM ? row->is_rate : varies))
            write_readings(buf, row, reading);
    pt_buf_byte(buf, '}');
}

static void write_data(const struct chart *chart)
{
    const struct chart_group *group = chart->group;
    struct pt_buf *buf = group->buf;
    pt_buf_printf(buf, "<script type=\"application/json\">{\"bottom\":%g,\"top\":%g,",
                  chart->bottom, chart->top);
    chart_group_json_units(buf, chart->named);
    pt_buf_puts(buf, ",\"series\":[");
    for (size_t i = 0, written = 0; i < group->side_count; i++) {
        const struct pt_store_row *row = chart->rows[i];
        if (!row)
            continue;
        pt_buf_printf(buf, "%s{\"side\":%zu,\"steps\":", written++ ? "," : "", i);
        write_points(buf, row, chart->store);
        for (enum chart_store store = CHART_PHASES; store <= CHART_TOTALS; store++) {
            const struct pt_store_row *same =
                pt_store_find(chart_side_store(&group->sides[i], store), row->id);
            if (!same || (store == CHART_TOTALS && !same->is_rate))
                continue;
            pt_buf_puts(buf, store == CHART_PHASES ? ",\"phases\":" : ",\"totals\":");
            write_points(buf, same, store);
        }
        pt_buf_byte(buf, '}');
    }
    pt_buf_puts(buf, "]}</script>");
}

/* Two digits, so that the highest value nearly fills the chart. */
static double axis_end(double value)
{
    double step = html_round_up(value / 10);
    return value > 1e-200 ? ceil(value / step) * step : 0;
}

/* Widens the chart's range by a row's points that have a peak, or by those that have none. */
static void widen(struct chart *chart, const struct pt_store_row *row, bool with_peak)
{
    for (size_t i = 0; row && i < row->points.len; i++) {
        const struct pt_point point = row->points.at[i];
        chart->flags |= point.flags;
        if (!(point.seconds > 0) || pt_point_has_peak(point) != with_peak)
            continue;
        chart->named = chart->named ? chart->named : row;
        chart->low = fmin(chart->low, fmin(read_point(row, i, LOW), pt_point_mean(point)));
        chart->high = fmax(chart->high, fmax(read_point(row, i, HIGH), pt_point_mean(point)));
    }
}

bool chart_measure(struct chart *chart)
{
    chart->low = INFINITY;
    chart->high = -INFINITY;
    for (int with_peak = 1; with_peak >= 0 && !chart->named; with_peak--)
        for (size_t i = 0; i < chart->group->side_count; i++)
            widen(chart, chart->rows[i], with_peak);
    chart->bottom = 0.0 - axis_end(-chart->low); /* never "-0" */
    chart->top = axis_end(chart->high);
    chart->top = chart->top > chart->bottom ? chart->top : 1;
    return chart->named != NULL;
}

/* The script adds the total, and follows the zoom. */
static void write_caption(const struct chart *chart)
{
    const struct chart_group *group = chart->group;
    html_put(group->buf,
             "<figure class=\"row chart\"><figcaption><b>%s</b> <span>%s</span>"
             "<output aria-live=\"off\">",
             chart->named->name, chart_group_unit(chart->named).text);
    for (size_t i = 0; i < group->side_count; i++) {
        const struct chart_side *side = &group->sides[i];
        struct pt_point whole =
            pt_store_whole(chart_side_store(side, chart->store), chart->rows[i]);
        if (pt_point_has_peak(whole))
            html_put(group->buf, "%s%speak %s\n", side->label, *side->label ? ": " : "",
                     html_short(whole.high).text);
    }
    pt_buf_puts(group->buf, "</output></figcaption>\n");
}

void chart_write(const struct chart *chart)
{
    const struct chart_group *group = chart->group;
    const struct pt_store_row *const *rows = chart->rows;
    write_caption(chart);
    html_put(group->buf, "<div class=\"scale\"><span>%s</span><span>%s</span></div>",
             html_short(chart->top).text, html_short(chart->bottom).text);
    chart_group_open_plot(group, chart->named->name);
    for (size_t i = 0; i < group->side_count; i++) {
        if (!rows[i])
            continue;
        const struct chart_side *side = &group->sides[i];
        html_put(group->buf, "<g class=\"values side%zu\">", i);
        if (group->side_count == 1 || chart_side_store(side, chart->store)->grain_ns)
            draw(chart, side, rows[i], true);
        draw(chart, side, rows[i], false);
        pt_buf_puts(group->buf, "</g>");
        draw_flag(chart, side, rows[i], PT_POINT_SCALED);
        draw_flag(chart, side, rows[i], PT_POINT_MISSING);
    }
    chart_group_close_plot(group);
    write_data(chart);
    pt_buf_puts(group->buf, "</figure>\n");
}
