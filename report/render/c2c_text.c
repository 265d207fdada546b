/* The totals and the ranking, for people. */
#include "lib/base/number.h"
#include "lib/base/parse.h"
#include "report/base/clock_time.h"
#include "report/render/c2c.h"
#include "report/render/c2c_inside.h"
#include "report/render/grid.h"

#include <inttypes.h>

enum {
    MOST_DETAILED = 10 /* lines of a whole recording whose inside is shown */
};

static const struct {
    enum pt_c2c_field field;
    const char *label; /* without a space in front, it starts a row */
} summary[] = {
    {PT_C2C_NR_ENTRIES, "samples"},
    {PT_C2C_LOCKS, " locked"},
    {PT_C2C_BLK_DATA, " blocked by data"},
    {PT_C2C_BLK_ADDR, " blocked by address"},
    {PT_C2C_NOMAP, " unmapped"},
    {PT_C2C_NOPARSE, " neither load nor store"},
    {PT_C2C_LOAD, "loads"},
    {PT_C2C_LD_L1HIT, " L1"},
    {PT_C2C_LD_FBHIT, " fill buffer"},
    {PT_C2C_LD_L2HIT, " L2"},
    {PT_C2C_LD_LLCHIT, " LLC"},
    {PT_C2C_RMT_HIT, " remote cache"},
    {PT_C2C_LCL_DRAM, " local DRAM"},
    {PT_C2C_RMT_DRAM, " remote DRAM"},
    {PT_C2C_LD_MISS, " missed"},
    {PT_C2C_LD_UNCACHE, " uncacheable"},
    {PT_C2C_LD_IO, " I/O"},
    {PT_C2C_LD_NOADRS, " without address"},
    {PT_C2C_TOT_HITM, "HITM loads"},
    {PT_C2C_LCL_HITM, " local"},
    {PT_C2C_RMT_HITM, " remote"},
    {PT_C2C_TOT_PEER, "peer loads"},
    {PT_C2C_LCL_PEER, " local"},
    {PT_C2C_RMT_PEER, " remote"},
    {PT_C2C_STORE, "stores"},
    {PT_C2C_ST_L1HIT, " L1 hit"},
    {PT_C2C_ST_L1MISS, " L1 miss"},
    {PT_C2C_ST_NA, " unknown level"},
    {PT_C2C_ST_UNCACHE, " uncacheable"},
    {PT_C2C_ST_NOADRS, " without address"},
};

static struct pt_error *show_summary(const struct pt_c2c_stats *totals, struct out *out,
                                     enum out_format format)
{
    static const struct grid_column columns[] = {{"", false}, {"", true}, {"", false}};
    struct grid grid = {.columns = columns, .count = PT_COUNT(columns)};
    struct pt_buf parts = {0};
    for (size_t i = 0, first = 0; i < PT_COUNT(summary); first = i) {
        for (parts.len = 0; ++i < PT_COUNT(summary) && *summary[i].label == ' ';) {
            char count[PT_NUMBER_BYTES];
            pt_print_grouped(count, totals->of[summary[i].field], 0);
            if (totals->of[summary[i].field])
                pt_buf_printf(&parts, "%s%s%s", parts.len ? ", " : "", count, summary[i].label);
        }
        if (summary[first].field == PT_C2C_TOT_PEER && !parts.len)
            continue;
        grid_text(&grid, OUT_BOLD, summary[first].label);
        grid_count(&grid, totals->of[summary[first].field]);
        grid_text(&grid, OUT_DIM, pt_buf_text(&parts));
    }
    grid.cells.failed |= parts.failed;
    pt_buf_deinit(&parts);
    return grid_write(&grid, out, format);
}

static void add_window(struct grid *grid, const struct c2c_result *result,
                       const struct c2c_window *window)
{
    if (window->run && result->runs > 1)
        grid_count(grid, window->run);
    else
        grid_text(grid, OUT_PLAIN, "");
    if (window->epoch_ns)
        grid_text(
            grid, OUT_PLAIN,
            clock_text_range(window->epoch_ns + window->start_ns, window->epoch_ns + window->end_ns)
                .text);
    else if (result->over_time)
        grid_printf(grid, OUT_PLAIN, "%.3f-%.3f", (double)window->start_ns / PT_SECOND,
                    (double)window->end_ns / PT_SECOND);
    else
        grid_text(grid, OUT_PLAIN, "");
}

static struct pt_error *show_ranking(const struct c2c_result *result, struct out *out,
                                     enum out_format format)
{
    static const struct grid_column columns[] = {
        {"#", true},       {"run", true},      {"seconds", true},
        {"line", true},    {"share", true},    C2C_COUNT_COLUMNS,
        {"threads", true}, {"verdict", false}, {"variables", false}};
    struct grid grid = {.columns = columns, .count = PT_COUNT(columns)};
    enum pt_c2c_field rank = result->rank;
    if (rank == PT_C2C_TOT_HITM && !result->totals.of[rank])
        rank = result->totals.of[PT_C2C_TOT_PEER] ? PT_C2C_TOT_PEER : PT_C2C_NR_ENTRIES;
    PT_EACH (line, &result->lines) {
        grid_count(&grid, (uint64_t)(line - result->lines.at) + 1);
        add_window(&grid, result, &line->window);
        grid_printf(&grid, OUT_PLAIN, "0x%" PRIx64, line->address);
        grid_printf(&grid, OUT_PLAIN, "%.1f%%",
                    100 * (double)line->stats.of[rank] /
                        (double)PT_MAX(result->totals.of[rank], 1));
        c2c_add_counts(&grid, &result->totals, &line->stats);
        grid_count(&grid, line->thread_count);
        grid_text(&grid, c2c_verdict_style(line->verdict), c2c_verdict_name(line->verdict));
        grid_text(&grid, OUT_PLAIN, line->variables);
    }
    return grid_write(&grid, out, format);
}

static void say_extent(const struct c2c_result *result, struct out *out, enum out_format format)
{
    char contended[PT_NUMBER_BYTES], all[PT_NUMBER_BYTES];
    pt_print_grouped(contended, result->contended_count, 0);
    pt_print_grouped(all, result->line_count, 0);
    if (pt_c2c_is_blind(&result->totals))
        grid_say(out, format, OUT_BOLD,
                 "Lines: %s. These samples have no data source, so they cannot show contention.",
                 all);
    else
        grid_say(out, format, OUT_BOLD, "Contended lines: %s of %s%s", contended, all,
                 result->over_time ? ", counted in each window" : "");
    if (!result->lines.len && result->line_count)
        grid_say(out, format, OUT_PLAIN, "--all shows every line, and who touched it.");
}

struct pt_error *c2c_show_report(const struct c2c_result *result, bool in_full, struct out *out,
                                 enum out_format format)
{
    PT_TRY(show_summary(&result->totals, out, format));
    grid_gap(out, format);
    say_extent(result, out, format);
    PT_TRY(show_ranking(result, out, format));
    size_t detailed = result->over_time ? 0 : PT_MIN(result->lines.len, MOST_DETAILED);
    if (in_full)
        detailed = result->lines.len;
    if (result->lines.len && result->lines.len < result->contended_count)
        grid_say(out, format, OUT_DIM, "-n shows more lines.");
    for (size_t i = 0; i < detailed; i++) {
        grid_gap(out, format);
        PT_TRY(c2c_show_inside(result, i, in_full, out, format));
    }
    if (detailed < result->lines.len) {
        grid_gap(out, format);
        grid_say(out, format, OUT_DIM, "--offsets shows the inside of every line.");
    }
    return NULL;
}

static struct pt_error *show_parts(const struct c2c_result *result, struct out *out,
                                   enum out_format format)
{
    static const struct grid_column columns[] = {
        {"run", true}, {"seconds", true}, {"scope", false}, C2C_COUNT_COLUMNS};
    struct grid grid = {.columns = columns, .count = PT_COUNT(columns)};
    PT_EACH (part, &result->parts) {
        add_window(&grid, result, &part->window);
        grid_text(&grid, OUT_PLAIN, part->scope);
        c2c_add_counts(&grid, &result->totals, &part->stats);
    }
    return grid_write(&grid, out, format);
}

struct pt_error *c2c_show_totals(const struct c2c_result *result, bool split, struct out *out,
                                 enum out_format format)
{
    if (split)
        return show_parts(result, out, format);
    static const struct grid_column columns[] = {{"name", false}, {"value", true}, {"", false}};
    struct grid grid = {.columns = columns, .count = PT_COUNT(columns)};
    for (int field = 0; field < PT_C2C_FIELDS; field++) {
        grid_text(&grid, OUT_PLAIN, pt_c2c_name(field));
        grid_count(&grid, result->totals.of[field]);
        grid_text(&grid, OUT_DIM, pt_c2c_meaning(field));
    }
    return grid_write(&grid, out, format);
}
