#include "lib/base/number.h"
#include "lib/base/parse.h"
#include "report/base/clock_time.h"
#include "report/diff/words.h"
#include "report/render/diff.h"
#include "report/render/grid.h"

#include <math.h>
#include <string.h>

struct page {
    const struct diff_result *result;
    struct out *out;
    enum out_format format;
    bool has_scopes, has_phases;
};

static void add_runs(struct grid *grid, uint32_t runs)
{
    if (runs)
        grid_count(grid, runs);
    else
        grid_text(grid, OUT_PLAIN, "unknown");
}

static struct pt_error *show_sides(const struct page *page)
{
    static const struct grid_column columns[] = {{"", false}, {"base", false}, {"new", false}};
    struct grid grid = {.columns = columns, .count = PT_COUNT(columns)};
    const struct diff_result *result = page->result;
    if (result->one_case)
        return NULL;
    if (result->case_name && !result->paired)
        grid_say(page->out, page->format, OUT_BOLD, "Case '%s'", result->case_name);
    grid_text(&grid, OUT_DIM, result->paired ? "case" : "file");
    for (int side = 0; side < DIFF_SIDES; side++)
        grid_text(&grid, OUT_PLAIN, result->sides[side].label);
    grid_text(&grid, OUT_DIM, "runs");
    for (int side = 0; side < DIFF_SIDES; side++)
        add_runs(&grid, result->sides[side].runs);
    PT_EACH (difference, &result->differences) {
        if (!strcmp(difference->values[DIFF_BASE], result->sides[DIFF_BASE].label) &&
            !strcmp(difference->values[DIFF_NEW], result->sides[DIFF_NEW].label))
            continue;
        grid_text(&grid, OUT_YELLOW, difference->what);
        for (int side = 0; side < DIFF_SIDES; side++)
            grid_text(&grid, OUT_PLAIN, difference->values[side]);
    }
    return grid_write(&grid, page->out, page->format);
}

/* Both with four significant digits, or more for large counts, and with the same decimals. */
static void add_means(const struct page *page, struct grid *grid, const struct diff_row *row)
{
    double base = row->sides[DIFF_BASE].mean, new = row->sides[DIFF_NEW].mean;
    double size = fmax(fabs(base), fabs(new));
    bool whole = !(fmod(fabs(base), 1) > 0) && !(fmod(fabs(new), 1) > 0);
    unsigned decimals = whole ? 0 : (unsigned)fmax(0, 3 - floor(log10(size)));
    for (int side = 0; side < DIFF_SIDES; side++) {
        const struct diff_sample *sample = &row->sides[side];
        char mean[PT_NUMBER_BYTES] = "-", median[PT_NUMBER_BYTES] = "";
        if (!isnan(sample->mean))
            pt_print_grouped(mean, sample->mean, decimals);
        if (!isnan(sample->median) && page->result->paired)
            pt_print_grouped(median, sample->median, decimals);
        grid_text(grid, OUT_PLAIN, side && page->result->one_case ? "" : mean);
        grid_text(grid, OUT_DIM, median);
    }
}

static void add_place(const struct page *page, struct grid *grid, const struct diff_row *row)
{
    grid_printf(grid, OUT_PLAIN, "%.0u", row->run);
    if (row->epoch_ns)
        grid_text(grid, OUT_PLAIN, clock_text_time(row->epoch_ns + row->start_ns).text);
    else if (row->has_window)
        grid_printf(grid, OUT_PLAIN, "%.3f", (double)row->start_ns / PT_SECOND);
    else
        grid_text(grid, OUT_PLAIN, "");
    grid_text(grid, OUT_PLAIN, *row->phase || !page->has_phases ? row->phase : DIFF_NO_PHASE);
    grid_text(grid, OUT_PLAIN, page->has_scopes ? row->scope : "");
}

static void add_row(const struct page *page, struct grid *grid, const struct diff_row *row)
{
    static const enum out_style styles[] = {[DIFF_UP] = OUT_YELLOW,
                                            [DIFF_DOWN] = OUT_CYAN,
                                            [DIFF_WITHIN_NOISE] = OUT_DIM,
                                            [DIFF_UNTESTED] = OUT_PLAIN,
                                            [DIFF_MISSING] = OUT_DIM};
    struct pt_buf text = {0};
    add_place(page, grid, row);
    grid_text(grid, OUT_DIM, row->kind > DIFF_C2C ? diff_kind_name(row->kind) : "");
    grid_text(grid, OUT_PLAIN, row->name);
    add_means(page, grid, row);
    if (row->kind < DIFF_C2C)
        diff_add_unit(&text, row);
    grid_buf(grid, OUT_DIM, &text);
    diff_add_change(&text, row->change_pct);
    grid_buf(grid, styles[row->verdict], &text);
    diff_add_interval(&text, row);
    grid_buf(grid, OUT_DIM, &text);
    grid_text(grid, styles[row->verdict],
              page->result->one_case ? "" : diff_verdict_name(row->verdict));
    grid_text(grid, OUT_DIM, row->short_note);
}

static struct pt_error *show_rows(const struct page *page, const char *title, enum diff_kind first,
                                  enum diff_kind last)
{
    const struct grid_column columns[] = {{"run", true},
                                          {"start", true},
                                          {"phase", false},
                                          {"scope", false},
                                          {"", false},
                                          {"name", false},
                                          {page->result->one_case ? "mean" : "base", true},
                                          {"median", true},
                                          {"new", true},
                                          {"median", true},
                                          {"unit", false},
                                          {"change", true},
                                          {"95% interval", true},
                                          {"verdict", false},
                                          {"", false}};
    struct grid grid = {.columns = columns, .count = PT_COUNT(columns)};
    PT_EACH (row, &page->result->rows) {
        bool idle = row->kind == DIFF_C2C && !row->gated && !(row->sides[DIFF_BASE].mean > 0) &&
                    !(row->sides[DIFF_NEW].mean > 0);
        if (row->kind >= first && row->kind <= last && !idle && !row->is_detail)
            add_row(page, &grid, row);
    }
    if (grid.cells.len && !page->result->one_case)
        grid_gap(page->out, page->format);
    if (grid.cells.len && title)
        grid_say(page->out, page->format, OUT_BOLD, "%s", title);
    return grid_write(&grid, page->out, page->format);
}

static struct pt_error *show_explanations(const struct page *page)
{
    const struct diff_explanation *first = page->result->explanations.at;
    if (!page->result->explanations.len)
        return NULL;
    static const struct grid_column columns[] = {
        {"by", false}, {"", false}, {"its change", true}, {"points", true}, {"share", true}};
    struct grid grid = {.columns = columns, .count = PT_COUNT(columns), .indent = 2};
    PT_EACH (explanation, &page->result->explanations) {
        PT_EACH (share, &explanation->shares) {
            struct pt_buf text = {0};
            grid_text(&grid, OUT_DIM, share == explanation->shares.at ? explanation->by : "");
            grid_text(&grid, OUT_PLAIN, share->name);
            diff_add_change(&text, share->change_pct);
            grid_buf(&grid, OUT_PLAIN, &text);
            grid_printf(&grid, OUT_PLAIN, "%+.1f", round(share->points * 10) / 10 + 0);
            grid_printf(&grid, OUT_PLAIN, "%.0f%%",
                        round(100 * share->points / explanation->change_pct) + 0);
        }
    }
    grid_gap(page->out, page->format);
    grid_say(page->out, page->format, OUT_BOLD, "Why %s %s by %.1f%%", first->measure,
             first->change_pct > 0 ? "rose" : "fell", fabs(first->change_pct));
    return grid_write(&grid, page->out, page->format);
}

static struct pt_error *show_context(const struct page *page)
{
    static const struct grid_column columns[] = {{"context", false}, {"", false}, {"", false}};
    struct grid grid = {.columns = columns, .count = PT_COUNT(columns)};
    PT_EACH (context, &page->result->context) {
        for (int side = 0; side < DIFF_SIDES - page->result->one_case; side++) {
            grid_text(&grid, OUT_DIM, side ? "" : context->topic);
            grid_text(&grid, OUT_DIM, page->result->one_case ? "" : diff_side_name(side));
            grid_text(&grid, OUT_PLAIN, *context->lines[side] ? context->lines[side] : "-");
        }
    }
    if (grid.cells.len)
        grid_gap(page->out, page->format);
    return grid_write(&grid, page->out, page->format);
}

static struct pt_error *show_result(const struct diff_result *result, struct out *out,
                                    enum out_format format)
{
    struct page page = {.result = result, .out = out, .format = format};
    PT_EACH (row, &result->rows) {
        page.has_scopes |= strcmp(row->scope, "all") != 0;
        page.has_phases |= *row->phase != '\0';
    }
    PT_TRY(show_sides(&page));
    PT_TRY(show_rows(&page, NULL, DIFF_EVENT, DIFF_CONTEXT));
    PT_TRY(show_explanations(&page));
    PT_TRY(show_context(&page));
    PT_TRY(show_rows(&page, "Memory samples", DIFF_C2C, DIFF_C2C));
    return show_rows(&page, "Contended loads", DIFF_VARIABLE, DIFF_FUNCTION);
}

static void show_conclusions(const diff_results *results, struct out *out, enum out_format format)
{
    static const enum out_style styles[] = {OUT_GREEN, OUT_YELLOW, OUT_RED};
    PT_EACH (result, results)
        if (result->summary)
            grid_say(out, format, OUT_BOLD, "%s", result->summary);
    PT_EACH (result, results)
        PT_EACH (gate, &result->gates)
            grid_say(out, format, styles[gate->outcome], DIFF_GATE_FORMAT, gate->text,
                     diff_outcome_name(gate->outcome), gate->reason);
}

static struct pt_error *show_top(const diff_results *results, struct out *out)
{
    show_conclusions(results, out, OUT_MARKDOWN);
    PT_EACH (result, results)
        PT_EACH (warning, &result->warnings)
            grid_say(out, OUT_MARKDOWN, OUT_PLAIN, "Warning: %s.", *warning);
    return results->at->paired ? diff_show_times(results, out, OUT_MARKDOWN) : NULL;
}

/* A comment is read from its top, and a terminal from its end. */
struct pt_error *diff_show_text(const diff_results *results, struct out *out,
                                enum out_format format)
{
    if (format == OUT_MARKDOWN)
        PT_TRY(show_top(results, out));
    bool has_more = false;
    PT_EACH (result, results) {
        if (result > results->at)
            grid_gap(out, format);
        PT_TRY(show_result(result, out, format));
        has_more |= result->remarks.len || result->gates.len || result->summary;
    }
    if (format != OUT_MARKDOWN && results->at->paired && diff_result_duration(results->at)) {
        grid_gap(out, format);
        PT_TRY(diff_show_times(results, out, format));
    }
    if (has_more)
        grid_gap(out, format);
    PT_EACH (result, results)
        PT_EACH (remark, &result->remarks)
            grid_say(out, format, OUT_PLAIN, "%s", *remark);
    if (format != OUT_MARKDOWN)
        show_conclusions(results, out, format);
    return NULL;
}
