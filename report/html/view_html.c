/* The page of `perftape report`. */
#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "report/base/unit.h"
#include "report/html/chart_group.h"
#include "report/render/reasons.h"
#include "report/render/view.h"

enum {
    MOST_TABLE_BYTES = 250000,
    MOST_TILES = 5
};

struct html_view {
    struct view view;
    struct view_setup setup;
    struct page_data data;
    struct pt_buf rows, tiles;
    struct reasons reasons;
    uint64_t omitted;
};

static void write_status(struct pt_buf *buf, const struct pt_cell *cell)
{
    if (cell->stddev >= 0 && pt_cell_has_value(cell))
        html_put(buf, "<small>± %s</small> ", html_short(cell->stddev).text);
    if (cell->status == PT_SCALED)
        html_put(buf, "<span class=\"tag warn\">scaled from %.1f%%</span>", 100 * cell->coverage);
    else if (cell->status != PT_MEASURED)
        html_put(buf, "<span class=\"tag%s\">%s</span>", cell->status == PT_PARTIAL ? " warn" : "",
                 pt_status_name(cell->status));
    if (cell->flagged)
        pt_buf_puts(buf, " <span class=\"tag bad\">over its threshold</span>");
    if (reasons_beside(cell))
        html_put(buf, " <small>%s</small>", cell->reason);
}

static void add_row(struct html_view *page, const struct pt_frame_row *row)
{
    const struct pt_cell *cell = row->cell;
    uint32_t depth = row->metric ? row->metric->depth : 0;
    if (!cell->present)
        return;
    if (page->omitted || page->rows.len > MOST_TABLE_BYTES) {
        page->omitted++;
        return;
    }
    char text[PT_NUMBER_BYTES];
    struct value value = value_of_cell(cell);
    html_put(&page->rows, depth ? "<tr><th style=\"padding-left:%uem\">" : "<tr><th>", depth);
    html_put(&page->rows, "%s</th><td class=\"number\">%s</td><td>%s ", row->name,
             value_for_people(&value, text),
             value.kind ? unit_of_metric(row->name, row->unit) : "");
    write_status(&page->rows, cell);
    pt_buf_puts(&page->rows, "</td></tr>\n");
}

static struct pt_error *add_heading(struct html_view *page, const struct pt_frame *frame)
{
    struct pt_buf *buf = &page->rows;
    const char *label;
    PT_TRY(pt_namesakes_label(&page->data.namesakes, frame, &label));
    html_put(buf, "<tr class=\"group\"><th colspan=\"3\">%s", label);
    if (frame->runs > 1)
        html_put(buf, " · from %u runs", frame->runs);
    else if (frame->run && (page->setup.query->per_run || (frame->run > 1 && !frame->on_clock)))
        html_put(buf, " · run %u", frame->run);
    if (frame->phase && *frame->phase)
        html_put(buf, " · %s", frame->phase);
    if (frame->has_time)
        html_window(buf, frame->on_clock ? frame->epoch_ns : 0, frame->start_ns, frame->end_ns);
    pt_buf_puts(buf, "</th></tr>\n");
    return NULL;
}

/* Only what is whole becomes a headline, where there is no room for a warning. */
static void add_tiles(struct pt_buf *buf, const struct pt_frame *frame)
{
    if (frame->has_time)
        html_tile(buf, html_real((double)frame->duration_ns / PT_SECOND).text, "s",
                  frame->runs > 1 ? "mean duration" : "duration");
    /* The metrics come first. */
    size_t count = 0, events = frame->rows.len - frame->metric_count;
    for (size_t i = 0; i < frame->rows.len && count < MOST_TILES; i++) {
        const struct pt_frame_row *row = &frame->rows.at[(events + i) % frame->rows.len];
        if (!row->cell->present || row->cell->status > PT_SCALED)
            continue;
        count++;
        bool prefixed = row->metric || !*row->unit; /* "k msec" helps nobody */
        html_tile(buf, (prefixed ? html_short : html_real)(row->cell->value).text,
                  unit_of_metric(row->name, row->unit), row->name);
    }
}

static struct pt_error *add_frame(struct view *view, const struct pt_frame *frame)
{
    struct html_view *page = (struct html_view *)view;
    const struct pt_query *query = page->setup.query;
    if (query->scope == PT_SCOPE_ALL && !pt_query_over_time(query) && !query->per_phase &&
        !query->per_run)
        add_tiles(&page->tiles, frame);
    reasons_collect(&page->reasons, frame);
    if (page->rows.len <= MOST_TABLE_BYTES)
        PT_TRY(add_heading(page, frame));
    PT_EACH (row, &frame->rows)
        add_row(page, row);
    return NULL;
}

static void write_notices(struct pt_buf *buf, const struct properties *about,
                          const struct pt_health *health, struct reasons *reasons)
{
    for (const char *reason; (reason = reasons_next(reasons));)
        html_put(buf, "<p class=\"notice warn\">Counts are missing: %s.</p>\n", reason);
    if (health->damaged || properties_get(about, "lost_to_damage").kind)
        pt_buf_puts(buf, "<p class=\"notice warn\">Part of the recording was lost to damage. "
                         "Counts that include it are marked as partial.</p>\n");
    if (health->unfinished || properties_get(about, "stopped_early").kind)
        pt_buf_puts(buf, "<p class=\"notice warn\">The recording is unfinished: it was killed, "
                         "cut short or still growing.</p>\n");
}

static void write_thread(struct pt_buf *buf, const struct threads *threads,
                         const struct thread_row *row)
{
    double share = threads->total > 0 ? 100 * row->rank / threads->total : 0;
    html_put(buf, "<tr><th>%s</th><td class=\"share\">", row->name);
    if (pt_cell_has_value(row->cells))
        html_put(buf, "<span>%.1f%%</span><div><i style=\"width:%.1f%%\"></i></div>", share, share);
    pt_buf_puts(buf, "</td>");
    for (size_t i = 0; i < threads->column_count; i++) {
        const struct pt_cell *cell = &row->cells[i];
        char text[PT_NUMBER_BYTES];
        struct value value = value_of_cell(cell);
        html_put(buf, "<td class=\"number\">%s", value_for_people(&value, text));
        if (cell->present && cell->status != PT_MEASURED && cell->status != PT_IDLE)
            html_put(buf, " <small>%s</small>", pt_status_name(cell->status));
        pt_buf_puts(buf, "</td>");
    }
    pt_buf_puts(buf, "</tr>\n");
}

static void write_threads(struct pt_buf *buf, const struct threads *threads)
{
    if (!threads->count)
        return;
    size_t shown = PT_MIN(threads->count, THREADS_SHOWN);
    const char *plural = threads->are_processes ? "processes" : "threads";
    html_put(buf,
             "<section class=\"threads\">\n<h2>Busiest %s</h2>\n<div class=\"scroll\">"
             "<table>\n<tr><th>%s</th><th>Share of %s</th>",
             plural, threads->are_processes ? "Process" : "Thread", threads->columns->name);
    for (size_t i = 0; i < threads->column_count; i++)
        html_put(buf, "<th class=\"number\">%s <small>%s</small></th>", threads->columns[i].name,
                 threads->columns[i].unit);
    pt_buf_puts(buf, "</tr>\n");
    for (size_t i = 0; i < shown; i++)
        write_thread(buf, threads, &threads->rows[i]);
    pt_buf_puts(buf, "</table></div>\n");
    html_omitted(buf, threads->count - shown, plural,
                 threads->are_processes ? "See perftape report --per-process"
                                        : "See perftape report --per-thread");
    pt_buf_puts(buf, "</section>\n");
}

static struct pt_error *write_runs(struct pt_buf *buf, struct page_data *data)
{
    uint32_t total = data->run_count, count = PT_MIN(total, PAGE_MOST_RUNS);
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        struct page_run *run = &data->runs[i];
        if (!chart_group_can_show(run) && !run->threads.count)
            continue;
        pt_store_thin(&run->lines, count);
        pt_store_thin(&run->heat, count);
        struct chart_group group = {.buf = buf, .id = i, .sides = {{run, "", 0}}, .side_count = 1};
        group.epoch_ns = run->epoch_ns;
        if (total > 1)
            html_put(buf, "<details class=\"run\"%s><summary>%s %u of %u</summary>\n",
                     any ? "" : " open", run->epoch_ns ? "Timeline" : "Run", i + 1, total);
        if (chart_group_can_show(run))
            PT_TRY(chart_group_write(&group));
        write_threads(buf, &run->threads);
        pt_buf_puts(buf, total > 1 ? "</details>\n" : "");
        any = true;
    }
    if (any)
        html_omitted(buf, total - count, "runs", "The counts below include them");
    else
        pt_buf_puts(buf, "<p class=\"notice\">There are too few intervals for a timeline. "
                         "A shorter period (-I) gives more.</p>\n");
    return NULL;
}

static struct pt_error *finish(struct view *view, const struct pt_health *health)
{
    struct html_view *page = (struct html_view *)view;
    struct pt_buf *buf = &page->setup.out->buf;
    const struct properties *about = &page->data.about;
    struct value title = properties_get(about, PT_FACT_COMMAND);
    title = title.kind ? title : properties_get(about, PT_FACT_TARGET);
    html_begin(buf, "report", title.kind == VALUE_TEXT ? title.text : "Counters", about);
    write_notices(buf, about, health, &page->reasons);
    pt_buf_printf(buf, "<div class=\"tiles\">%s</div>\n", pt_buf_text(&page->tiles));
    PT_TRY(write_runs(buf, &page->data));
    pt_buf_printf(buf,
                  "<section>\n<h2>Counts and metrics</h2>\n"
                  "<div class=\"scroll\"><table class=\"counts\">\n%s</table></div>\n",
                  pt_buf_text(&page->rows));
    html_omitted(buf, page->omitted, "rows", "Use --format csv for all");
    html_put(buf, "</section>\n<section>\n<h2>Machine and recording%s</h2>\n",
             page->data.run_count > 1 ? " (first run)" : "");
    html_properties(buf, about);
    pt_buf_puts(buf, "</section>\n");
    html_end(buf);
    return pt_error_first(pt_buf_check(&page->rows), pt_buf_check(&page->tiles));
}

static void deinit(struct view *view)
{
    struct html_view *page = (struct html_view *)view;
    page_data_deinit(&page->data);
    pt_buf_deinit(&page->rows);
    pt_buf_deinit(&page->tiles);
}

static struct pt_error *attach(struct view *view, struct pt_sink *replay)
{
    struct html_view *page = (struct html_view *)view;
    return page_data_attach(&page->data, page->setup.query, true, replay);
}

struct pt_error *view_html_create(const struct view_setup *setup, struct view **view)
{
    const struct html_view page = {.view = {add_frame, finish, deinit, attach}, .setup = *setup};
    return view_create(&page, sizeof page, view);
}
