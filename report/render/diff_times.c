/* The elapsed times of a benchmark's cases, side by side. */
#include "report/diff/words.h"
#include "report/render/diff.h"
#include "report/render/grid.h"

#include <math.h>

static void add_time(struct grid *grid, enum out_style style, double seconds, double like)
{
    struct pt_buf text = {0};
    diff_add_seconds(&text, seconds, like);
    grid_buf(grid, style, &text);
}

static void add_case(struct grid *grid, const struct diff_result *result, enum diff_side side,
                     double like)
{
    const struct diff_row *row = diff_result_duration(result);
    if (!row)
        return;
    const struct diff_sample *sample = &row->sides[side];
    double low = NAN, high = NAN;
    PT_EACH (value, &sample->values) {
        low = fmin(low, value->value);
        high = fmax(high, value->value);
    }
    grid_text(grid, OUT_PLAIN, result->sides[side].label);
    add_time(grid, OUT_BOLD, sample->mean, like);
    const double others[] = {sample->stddev, sample->median, low, high};
    for (size_t i = 0; i < PT_COUNT(others); i++)
        add_time(grid, OUT_PLAIN, others[i], like);
    grid_count(grid, sample->runs);
}

struct pt_error *diff_show_times(const diff_results *results, struct out *out,
                                 enum out_format format)
{
    static const struct grid_column columns[] = {{"case", false},  {"mean", true}, {"stddev", true},
                                                 {"median", true}, {"min", true},  {"max", true},
                                                 {"runs", true}};
    struct grid grid = {.columns = columns, .count = PT_COUNT(columns)};
    /* All are in the unit that suits the shortest. */
    double shortest = NAN;
    PT_EACH (result, results) {
        const struct diff_row *row = diff_result_duration(result);
        for (int side = 0; row && side < DIFF_SIDES; side++)
            shortest = fmin(shortest, row->sides[side].mean);
    }
    add_case(&grid, results->at, DIFF_BASE, shortest);
    PT_EACH (result, results)
        if (!result->one_case)
            add_case(&grid, result, DIFF_NEW, shortest);
    return grid_write(&grid, out, format);
}
