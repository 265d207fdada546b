/* The page of `perftape report` and `perftape explain`. */
#include "format/open.h"
#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "report/base/unit.h"
#include "report/html/busiest.h"
#include "report/html/chart_group.h"
#include "report/html/findings.h"
#include "report/render/reasons.h"
#include "report/summary/context_summary.h"
#include "report/summary/run_summary.h"

#include <stdio.h>

enum {
    MOST_TABLE_BYTES = 250000,
    MOST_RUN_BYTES = 2300000, /* of the page up to the end of the last run */
    MOST_TILES = 5,
    MOST_COMMANDS = 8,
};

struct html_view {
    struct view view;
    struct view_setup setup;
    const char *command;
    struct explain_request request;
    struct findings findings;
    struct page_data data;
    struct run_summary summary;
    struct context_summary context;
    bool of_whole_runs;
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
    if (frame->case_name)
        html_put(buf, " · case %s", frame->case_name);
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

/* What lacks counts is no headline, and nor is a rate that only repeats its event. */
static void add_tiles(struct pt_buf *buf, const struct pt_frame *frame)
{
    if (frame->has_time)
        html_tile(buf, html_real((double)frame->duration_ns / PT_SECOND).text, "s",
                  frame->runs > 1 && !frame->stretches ? "mean duration" : "duration", "");
    /* The metrics come first. */
    size_t count = 0, events = frame->rows.len - frame->metric_count;
    for (size_t i = 0; i < frame->rows.len && count < MOST_TILES; i++) {
        const struct pt_frame_row *row = &frame->rows.at[(events + i) % frame->rows.len];
        if (!row->cell->present || row->cell->status > PT_SCALED ||
            !strcmp(row->name, "duration_time") ||
            (!view_stands_alone(row) && unit_is_per_cpu_second(row->name, row->unit)))
            continue;
        count++;
        char caveat[32] = "";
        if (row->cell->status == PT_SCALED)
            snprintf(caveat, sizeof caveat, "scaled from %.1f%%", 100 * row->cell->coverage);
        bool prefixed =
            row->metric || !*row->unit || row->cell->value >= 1e8; /* "k msec" helps nobody */
        html_tile(buf, (prefixed ? html_short : html_real)(row->cell->value).text,
                  unit_of_metric(row->name, row->unit), row->name, caveat);
    }
}

static struct pt_error *add_frame(struct view *view, const struct pt_frame *frame)
{
    struct html_view *page = (struct html_view *)view;
    const struct pt_query *query = page->setup.query;
    if (query->scope == PT_SCOPE_ALL && !pt_query_over_time(query) && !query->per_phase &&
        !query->per_run && !frame->case_name)
        add_tiles(&page->tiles, frame);
    page->of_whole_runs = frame->whole_run && !query->per_run;
    reasons_collect(&page->reasons, frame);
    if (page->rows.len <= MOST_TABLE_BYTES)
        PT_TRY(add_heading(page, frame));
    PT_EACH (row, &frame->rows)
        add_row(page, row);
    return NULL;
}

static const char *name_of(const char *path)
{
    return *basename(path) ? basename(path) : path;
}

/* The command or target; or for an input that names neither, its file. */
static void write_head(struct html_view *page)
{
    const struct properties *about = &page->data.about;
    const struct pt_keys *commands = &page->data.commands;
    const struct inputs *files = page->setup.files;
    struct value known = properties_get(about, PT_FACT_COMMAND);
    known = known.kind ? known : properties_get(about, PT_FACT_TARGET);
    struct pt_buf title = {0}, *buf = &page->setup.out->buf;
    if (commands->list.len > 1)
        pt_buf_printf(&title, "%zu different commands", commands->list.len);
    else if (known.kind == VALUE_TEXT)
        pt_buf_puts(&title, known.text);
    else if (files->count && !strcmp(*files->paths, "-"))
        pt_buf_puts(&title, "Standard input");
    else
        pt_buf_printf(&title, files->count > 1 ? "%s and %zu more" : "%s",
                      files->count ? name_of(*files->paths) : PT_DEFAULT_FILE, files->count - 1);
    html_begin(page->setup.out, page->command, pt_buf_text(&title),
               page->summary.hosts.list.len < 2 ? about : NULL);
    buf->failed |= title.failed;
    pt_buf_deinit(&title);
    if (commands->list.len < 2)
        return;
    size_t shown = PT_MIN(commands->list.len, MOST_COMMANDS);
    pt_buf_puts(buf, "<ul class=\"commands\">");
    for (size_t i = 0; i < shown; i++)
        html_put(buf, "<li><code>%s</code></li>", commands->list.at[i].bytes);
    pt_buf_puts(buf, "</ul>\n");
    html_omitted(buf, commands->list.len - shown, "commands", "See perftape info");
}

static void write_notices(struct html_view *page, const struct pt_health *health)
{
    struct pt_buf *buf = &page->setup.out->buf;
    const struct properties *about = &page->data.about;
    for (const char *reason; (reason = reasons_next(&page->reasons));)
        html_put(buf, "<p class=\"notice warn\">Counts are missing: %s.</p>\n", reason);
    if (health->damaged || properties_get(about, "lost_to_damage").kind)
        pt_buf_puts(buf, "<p class=\"notice warn\">Part of the recording was lost to damage. "
                         "Counts that include it are marked as partial.</p>\n");
    if (!health->unfinished && properties_get(about, "stopped_early").kind)
        pt_buf_puts(buf, "<p class=\"notice warn\">The recording is unfinished: it was killed, "
                         "cut short or still growing.</p>\n");
    if (!page->summary.failed_runs)
        return;
    html_put(buf, "<p class=\"notice bad\">The command exited with status %s",
             html_count(page->summary.failed_status).text);
    if (page->data.places.len > 1)
        html_put(buf, "; %u of the runs failed", page->summary.failed_runs);
    pt_buf_puts(buf, ".</p>\n");
}

/* The lines with which the text of a report ends. */
static void write_summary(const struct html_view *page)
{
    struct pt_buf *buf = &page->setup.out->buf;
    const struct run_summary *summary = &page->summary;
    pt_buf_puts(buf, "<dl class=\"summary\">");
    if (page->of_whole_runs && summary->hosts.list.len < 2 && summary->user_ns.count &&
        summary->system_ns.count) {
        html_put(buf, "<div><dt>CPU time</dt><dd>%s s user, %s s sys",
                 html_real(summary->user_ns.mean / PT_SECOND).text,
                 html_real(summary->system_ns.mean / PT_SECOND).text);
        if (summary->max_rss_kib.count)
            html_put(buf, "; %.1f MiB peak memory", summary->max_rss_kib.mean / 1024);
        html_put(buf, "%s</dd></div>\n", summary->user_ns.count > 1 ? " (mean of the runs)" : "");
    }
    for (enum context_topic topic = 0; topic < CONTEXT_TOPICS; topic++)
        if (page->context.lines[topic].len)
            html_put(buf, "<div><dt>%s</dt><dd>%s</dd></div>\n", context_topic_name(topic),
                     page->context.lines[topic].at);
    pt_buf_puts(buf, "</dl>\n");
}

static struct pt_error *write_run(struct html_view *page, uint32_t index, uint32_t count)
{
    const struct pt_query *query = page->setup.query;
    struct pt_buf *buf = &page->setup.out->buf;
    struct page_run *run = &page->data.runs[index];
    if (!chart_group_can_show(run)) {
        pt_buf_puts(buf, "<section>\n");
        busiest_write_totals(buf, run);
        pt_buf_puts(buf, "</section>\n");
        return NULL;
    }
    page_run_thin(run, count);
    return chart_group_write(&(struct chart_group){
        .buf = buf,
        .id = index,
        .sides = {{run, "", 0}},
        .side_count = 1,
        .epoch_ns = run->epoch_ns,
        .findings = &page->findings.of_run[index],
        .notable = &page->findings.series,
        .all_chosen = query->events.len || query->metrics.names.len || query->metrics.formulas.len,
        .most_bytes = (MOST_RUN_BYTES - PT_MIN(buf->len, MOST_RUN_BYTES)) / (count - index)});
}

static struct pt_error *write_runs(struct html_view *page)
{
    struct pt_buf *buf = &page->setup.out->buf;
    uint32_t total = page->data.run_count, count = PT_MIN(total, PAGE_MOST_RUNS);
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        const struct page_run *run = &page->data.runs[i];
        if (!chart_group_can_show(run) && !run->threads.count && !run->processes.count)
            continue;
        if (total > 1)
            html_put(buf, "<details class=\"run\"%s><summary>%s %u of %u%s%s</summary>\n",
                     any ? "" : " open", run->epoch_ns ? "Timeline" : "Run", i + 1, total,
                     run->case_name ? " · case " : "", run->case_name ? run->case_name : "");
        PT_TRY(write_run(page, i, count));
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
    PT_TRY(findings_finish(&page->findings, &page->setup));
    write_head(page);
    write_notices(page, health);
    PT_TRY(findings_write(&page->findings, buf, page->setup.files, &page->data));
    pt_buf_printf(buf, "<div class=\"tiles\">%s</div>\n", pt_buf_text(&page->tiles));
    write_summary(page);
    PT_TRY(write_runs(page));
    pt_buf_printf(buf,
                  "<section>\n<h2>Counts and metrics <small>whatever the zoom</small></h2>\n"
                  "<div class=\"scroll\"><table class=\"counts\">\n%s</table></div>\n",
                  pt_buf_text(&page->rows));
    html_omitted(buf, page->omitted, "rows", "Use --format csv for all");
    html_put(buf, "</section>\n<section>\n<h2>Machine and recording%s</h2>\n",
             page->data.run_count > 1 ? " (first run)" : "");
    html_properties(buf, &page->data.about);
    pt_buf_puts(buf, "</section>\n");
    html_end(buf);
    return pt_error_first(pt_buf_check(&page->rows), pt_buf_check(&page->tiles));
}

static void deinit(struct view *view)
{
    struct html_view *page = (struct html_view *)view;
    findings_deinit(&page->findings);
    page_data_deinit(&page->data);
    run_summary_deinit(&page->summary);
    context_summary_deinit(&page->context);
    pt_buf_deinit(&page->rows);
    pt_buf_deinit(&page->tiles);
}

static struct pt_error *attach(struct view *view, struct pt_sink *replay)
{
    struct html_view *page = (struct html_view *)view;
    PT_TRY(run_summary_attach(&page->summary, page->setup.query, replay));
    PT_TRY(context_summary_attach(&page->context, page->setup.query, replay));
    PT_TRY(findings_attach(&page->findings, &page->setup, page->request, replay));
    return page_data_attach(&page->data, page->setup.query, true, replay);
}

struct pt_error *view_html_create(const struct view_setup *setup, const char *command,
                                  struct explain_request request, struct view **view)
{
    const struct html_view page = {
        {add_frame, finish, deinit, attach, .reads_again = true}, *setup, command, request};
    return view_create(&page, sizeof page, view);
}
