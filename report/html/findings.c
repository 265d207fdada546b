#include "report/html/findings.h"

#include "lib/base/parse.h"
#include "report/html/chart_group.h"
#include "report/render/explain.h"

#include <stdio.h>

enum {
    MOST_BYTES = 200000,
    MOST_MARKED = 40
};

void findings_deinit(struct findings *findings)
{
    explainer_deinit(&findings->explainer);
    explain_result_deinit(&findings->result);
    for (int i = 0; i < PAGE_MOST_RUNS; i++)
        pt_vec_deinit(&findings->of_run[i].list);
    pt_keys_deinit(&findings->series);
}

struct pt_error *findings_attach(struct findings *findings, const struct view_setup *setup,
                                 struct explain_request request, struct pt_sink *replay)
{
    if (setup->files->count > 1 && inputs_have_pipe(setup->files)) {
        pt_warn(setup->log, "the page has no findings, because one of several inputs is a pipe; "
                            "save it to a file");
        return NULL;
    }
    struct pt_query totals = *setup->query;
    totals.scope = PT_SCOPE_ALL;
    totals.order = (struct pt_scope_order){0};
    totals.per_run = totals.per_phase = totals.context = false;
    request.query = request.query ? request.query : &totals;
    findings->searched = true;
    return explainer_attach(&findings->explainer, &request, replay, &findings->result);
}

struct pt_error *findings_finish(struct findings *findings, const struct view_setup *setup)
{
    struct pt_error *error =
        findings->searched ? explainer_finish(&findings->explainer, setup->files) : NULL;
    if (!error || pt_error_kind(error) == PT_ERROR_MEMORY)
        return error;
    findings->searched = false;
    pt_warn(setup->log, "the page has no findings: %s", pt_error_message(error));
    pt_error_destroy(error);
    return NULL;
}

/* The index of the page's run that shows the row, or PT_NONE. */
static uint32_t locate(const struct explain_result *result, const struct explain_row *row,
                       const struct page_data *data, struct pt_span *span)
{
    const struct explain_time time = explain_time_of(result, row);
    if (row->shape == EXPLAIN_CONDITION || !time.known || time.run > data->places.len)
        return PT_NONE;
    const struct page_place *place = &data->places.at[time.run - 1];
    if (!place->run || place->run > PAGE_MOST_RUNS ||
        !chart_group_can_show(&data->runs[place->run - 1]))
        return PT_NONE;
    *span = (struct pt_span){place->shift_ns + time.start_ns, place->shift_ns + time.end_ns};
    return place->run - 1;
}

static struct pt_error *write_finding(struct findings *findings, struct pt_buf *buf, size_t index,
                                      const struct inputs *files, const struct page_data *data)
{
    const struct explain_result *result = &findings->result;
    const struct explain_finding *finding = &result->findings.at[index];
    const struct explain_row *lead = finding->rows.at;
    struct pt_mark mark = {0};
    uint32_t run = locate(result, lead, data, &mark.time);
    struct pt_buf when = {0}, next = {0};
    explain_when(&when, result, finding);
    explain_next_step(&next, result, finding, files);
    html_put(buf, "<li><b>%s</b> %s %s", pt_buf_text(&when), finding->text,
             finding->who_text ? finding->who_text : "");
    if (run != PT_NONE)
        html_put(buf,
                 " <button type=\"button\" data-group=\"%u\" data-from=\"%.6f\" data-to=\"%.6f\" "
                 "aria-label=\"Zoom to finding %zu\" hidden>Zoom</button>",
                 run, (double)mark.time.start_ns / PT_SECOND, (double)mark.time.end_ns / PT_SECOND,
                 index + 1);
    html_put(buf,
             lead->advice ? "<p class=\"hint\">%s</p></li>\n"
                          : "<p class=\"hint\"><code>%s</code></p></li>\n",
             pt_buf_text(&next));
    buf->failed |= when.failed || next.failed;
    pt_buf_deinit(&when);
    pt_buf_deinit(&next);
    PT_EACH (row, &finding->rows)
        PT_TRY(pt_keys_add(&findings->series, row->name, strlen(row->name), &(uint32_t){0}));
    if (run == PT_NONE || lead->shape == EXPLAIN_SHIFT || index >= MOST_MARKED)
        return NULL;
    snprintf(mark.name, sizeof mark.name, "%zu", index + 1);
    return pt_vec_push(&findings->of_run[run].list, mark);
}

struct pt_error *findings_write(struct findings *findings, struct pt_buf *buf,
                                const struct inputs *files, const struct page_data *data)
{
    if (!findings->searched)
        return NULL;
    size_t count = findings->result.findings.len, shown = 0;
    pt_buf_puts(buf, "<section class=\"findings\">\n<h2>Findings <small>of perftape "
                     "explain</small></h2>\n<ol>\n");
    for (size_t start = buf->len; shown < count && buf->len - start < MOST_BYTES; shown++)
        PT_TRY(write_finding(findings, buf, shown, files, data));
    pt_buf_puts(buf, "</ol>\n");
    html_omitted(buf, count - shown, "findings", "See perftape explain --all");
    struct pt_buf conclusion = {0};
    explain_conclusion(&conclusion, &findings->result);
    if (conclusion.len)
        html_put(buf, "<p class=\"%s\">%s</p>\n", count ? "hint" : "", pt_buf_text(&conclusion));
    pt_buf_puts(buf, "</section>\n");
    buf->failed |= conclusion.failed;
    pt_buf_deinit(&conclusion);
    return NULL;
}
