#include "report/html/heat.h"

#include "report/html/png.h"

#include <math.h>
#include <string.h>

enum {
    PIXELS = 1280,
    MOST_WIDE_ROWS = 128, /* more CPUs have few slots, for which half of the pixels will do */
    BRIGHTEST = 253,
    SCALED_COLOUR,
    PARTIAL_COLOUR,
    MARKED_LINES = 4, /* of a CPU's row, if any cell has a bar below it */
    MOST_EXACT_POINTS = 10000,
    TALLEST_ROW = 18,
    USUAL_HEIGHT = 384,
    THREADED_ROWS = 64,
};

/* Lighter all the way, so that it reads without colour vision. page.css has it for the key. */
static const uint8_t ramp[][3] = {
    {24, 22, 64}, {48, 82, 148}, {32, 148, 152}, {124, 204, 96}, {252, 236, 84}};

struct heat {
    const struct pt_store_row *rows; /* of one event, by CPU */
    size_t count;
    double top;
    unsigned flags; /* of the cells that have a value */
    struct pt_buf text;
    struct pt_error *error;
};

static double highest(struct pt_point point)
{
    return pt_point_has_peak(point) ? point.high : pt_point_mean(point);
}

static int by_event_and_cpu(const void *left, const void *right)
{
    const struct pt_store_row *a = left, *b = right;
    if (a->id.row != b->id.row)
        return a->id.row < b->id.row ? -1 : 1;
    return (a->cpu > b->cpu) - (a->cpu < b->cpu);
}

static void fill_palette(struct png *png)
{
    memcpy(png->palette[SCALED_COLOUR], (uint8_t[]){232, 160, 0}, 3);
    memcpy(png->palette[PARTIAL_COLOUR], (uint8_t[]){226, 84, 0}, 3);
    const size_t steps = PT_COUNT(ramp) - 1;
    for (int level = 1; level <= BRIGHTEST; level++) {
        double at = (level - 1.0) / (BRIGHTEST - 1) * steps;
        size_t below = PT_MIN((size_t)at, steps - 1);
        for (int part = 0; part < 3; part++)
            png->palette[level][part] = (uint8_t)lround(
                ramp[below][part] + (at - below) * (ramp[below + 1][part] - ramp[below][part]));
    }
}

static void paint_row(const struct chart_group *group, const struct pt_store_row *row, double top,
                      bool with_bars, uint8_t *pixels, long width)
{
    const struct chart_side *side = group->sides;
    for (size_t i = 0; i < row->points.len; i++) {
        const struct pt_point *point = &row->points.at[i];
        const struct pt_span *slot = &side->run->heat.slots.at[i];
        if (!(point->seconds > 0))
            continue;
        /* The square root keeps one spike from darkening all the rest. */
        double share = highest(*point) > 0 ? fmin(highest(*point) / top, 1) : 0;
        uint8_t level = (uint8_t)(1 + (BRIGHTEST - 1) * sqrt(share));
        if (with_bars && point->flags)
            level = point->flags & PT_POINT_MISSING ? PARTIAL_COLOUR : SCALED_COLOUR;
        long left =
            PT_MIN(chart_group_x(group, side, slot->start_ns) * width / CHART_WIDTH, width - 1);
        long right = chart_group_x(group, side, slot->end_ns) * width / CHART_WIDTH;
        for (long x = left; x < PT_MAX(right, left + 1); x++)
            pixels[x] = PT_MAX(pixels[x], level);
    }
}

static struct pt_error *write_image(const struct chart_group *group, const struct heat *heat)
{
    size_t lines = heat->flags ? MARKED_LINES : 1, height = heat->count * lines;
    uint32_t width = heat->count > MOST_WIDE_ROWS ? PIXELS / 2 : PIXELS;
    uint8_t *rows = calloc(height, width + 1);
    if (!rows)
        return pt_fail_memory();
    struct png png = {.width = width, .height = (uint32_t)height, .rows = rows};
    fill_palette(&png);
    for (size_t i = 0; i < height; i++) {
        uint8_t *pixels = rows + i * (width + 1) + 1;
        bool with_bars = i % lines == lines - 1;
        if (i % lines && !with_bars)
            memcpy(pixels, pixels - (width + 1), width);
        else
            paint_row(group, &heat->rows[i / lines], heat->top, with_bars, pixels, width);
    }
    html_put(group->buf, "<image width=\"%d\" height=\"%d\" preserveAspectRatio=\"none\" href=\"",
             CHART_WIDTH, CHART_HEIGHT);
    struct pt_error *error = png_write_address(group->buf, &png);
    pt_buf_puts(group->buf, "\"/>");
    free(rows);
    return error;
}

/* A wide machine has too many sums to give all their digits. */
static void write_cells(struct pt_buf *buf, const struct pt_store_row *row, bool sums, bool rounded)
{
    pt_buf_puts(buf, sums ? ",\"sum\":[" : ",\"high\":[");
    PT_EACH (point, &row->points) {
        pt_buf_puts(buf, point == row->points.at ? "" : ",");
        double value = !(point->seconds > 0) ? NAN : sums ? point->sum : highest(*point);
        if (sums && !rounded)
            html_json_count(buf, value);
        else
            html_json_number(buf, value, sums ? 4 : 3);
    }
    pt_buf_byte(buf, ']');
}

static void write_data(const struct chart_group *group, const struct heat *heat)
{
    struct pt_buf *buf = group->buf;
    const struct pt_store *store = &group->sides->run->heat;
    bool rounded = store->rows.len * store->slots.len > MOST_EXACT_POINTS;
    pt_buf_printf(buf, "<script type=\"application/json\">{\"merged\":%s,\"rounded\":%s,",
                  store->grain_ns ? "true" : "false", rounded ? "true" : "false");
    chart_group_json_units(buf, heat->rows);
    pt_buf_puts(buf, ",\"times\":");
    chart_group_json_times(group, group->sides, store->slots.at, store->slots.len);
    pt_buf_puts(buf, ",\"rows\":[");
    for (const struct pt_store_row *row = heat->rows; row < heat->rows + heat->count; row++) {
        pt_buf_printf(buf, "%s{\"cpu\":%d,\"flags\":", row == heat->rows ? "" : ",", row->cpu);
        chart_group_json_flags(buf, row);
        write_cells(buf, row, false, rounded);
        if (row->is_rate)
            write_cells(buf, row, true, rounded);
        pt_buf_byte(buf, '}');
    }
    pt_buf_puts(buf, "]}</script>");
}

static void measure(struct heat *heat)
{
    double highest_sliver = 0;
    for (const struct pt_store_row *row = heat->rows; row < heat->rows + heat->count; row++) {
        PT_EACH (point, &row->points) {
            double *top = pt_point_has_peak(*point) ? &heat->top : &highest_sliver;
            *top = fmax(*top, highest(*point));
            heat->flags |= point->seconds > 0 ? point->flags : 0;
        }
    }
    heat->top = heat->top > 0 ? heat->top : highest_sliver;
}

static struct pt_error *write_map(const struct chart_group *group, const struct heat *heat)
{
    size_t count = heat->count, row_height = PT_MAX(PT_MIN(USUAL_HEIGHT / count, TALLEST_ROW), 1);
    const struct pt_store_row *first = heat->rows;
    html_put(group->buf,
             "<figure class=\"row heat\" style=\"--height:%zupx\"><figcaption><b>%s</b> "
             "<span>%s</span>",
             count * row_height, first->name, chart_group_unit(first).text);
    if (heat->flags & PT_POINT_SCALED)
        pt_buf_puts(group->buf, " <span class=\"tag warn\">scaled</span>");
    if (heat->flags & PT_POINT_MISSING)
        pt_buf_puts(group->buf, " <span class=\"tag warn\">partial</span>");
    html_put(group->buf,
             "<div class=\"key\"><span>0</span><span>%s</span><span>%s</span></div>"
             "</figcaption>\n<div class=\"scale\"><span>CPU%d</span><span>CPU%d</span></div>",
             html_short(heat->top / 4).text, html_short(heat->top).text, first->cpu,
             first[count - 1].cpu);
    chart_group_open_plot(group, first->name);
    PT_TRY(write_image(group, heat));
    chart_group_close_plot(group);
    write_data(group, heat);
    pt_buf_puts(group->buf, "</figure>\n");
    return NULL;
}

static void write_job(void *maps, size_t index)
{
    struct heat *heat = &((struct heat_maps *)maps)->list.at[index];
    struct chart_group group = *((struct heat_maps *)maps)->group;
    group.buf = &heat->text;
    measure(heat);
    heat->error = write_map(&group, heat);
}

struct pt_error *heat_start(struct heat_maps *maps, const struct chart_group *group)
{
    const struct pt_store *store = &group->sides->run->heat;
    size_t count = group->side_count == 1 ? store->rows.len : 0;
    *maps = (struct heat_maps){group};
    pt_thread_pool_init(&maps->pool);
    PT_TRY(pt_vec_resize(&maps->rows, count));
    struct pt_store_row *rows = maps->rows.at;
    for (size_t i = 0; i < count; i++)
        rows[i] = store->rows.at[i];
    if (count)
        qsort(rows, count, sizeof *rows, by_event_and_cpu);
    for (size_t i = 0; i < count;) {
        struct heat heat = {&rows[i]};
        for (; i < count && rows[i].id.row == heat.rows->id.row; i++)
            heat.count++;
        if (heat.count > 1)
            PT_TRY(pt_vec_push(&maps->list, heat));
    }
    pt_thread_pool_start(&maps->pool, write_job, maps, maps->list.len, count >= THREADED_ROWS);
    return NULL;
}

struct pt_error *heat_finish(struct heat_maps *maps, struct pt_buf *buf)
{
    const struct pt_store *store = &maps->group->sides->run->heat;
    struct pt_error *error = NULL;
    pt_thread_pool_deinit(&maps->pool);
    if (maps->list.len)
        html_put(buf,
                 "<h3>By CPU <small>%s%shatched: not counted; a bar below: scaled or partial; "
                 "-e chooses the events</small></h3>\n",
                 store->grain_ns ? "each cell has its highest interval; " : "",
                 store->full ? "not all CPUs fit: see -C; " : "");
    PT_EACH (heat, &maps->list) {
        error = pt_error_first(error, heat->error);
        pt_buf_add(buf, heat->text.at, heat->text.len);
        buf->failed |= heat->text.failed;
        pt_buf_deinit(&heat->text);
    }
    pt_vec_deinit(&maps->list);
    pt_vec_deinit(&maps->rows);
    return error;
}
