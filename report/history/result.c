#include "report/history/result.h"

#include "report/diff/words.h"

/* A picture is at least this many times as high as the noise, so that noise looks small. */
#define NOISES_HIGH 12

void history_deinit(struct history *history)
{
    pt_vec_deinit(&history->points);
    pt_vec_deinit(&history->series);
    pt_vec_deinit(&history->spellings);
    pt_vec_deinit(&history->gates);
    pt_arena_deinit(&history->arena);
}

struct pt_error *history_keep(struct history *history, struct pt_buf *buf, const char **text)
{
    *text = pt_buf_text(buf);
    struct pt_error *error =
        pt_error_first(pt_buf_check(buf), pt_arena_keep(&history->arena, text));
    pt_buf_deinit(buf);
    return error;
}

const char *history_verdict_name(enum pt_trend_verdict verdict)
{
    static const char *const names[] = {"", "up", "down", "outlier"};
    return names[verdict];
}

void history_add_name(struct pt_buf *buf, const struct history_series *series)
{
    if (*series->case_name)
        pt_buf_printf(buf, "%s: ", series->case_name);
    diff_add_place(buf, &series->row);
    pt_buf_puts(buf, series->row.name);
}

void history_span(const struct history *history, const struct history_series *series, double *low,
                  double *high)
{
    double last = 0;
    *low = INFINITY;
    *high = -INFINITY;
    for (size_t i = 0; i < history->points.len; i++) {
        const struct history_value *value = &series->values[i];
        if (value->flaw ||
            (value->trend.verdict == PT_TREND_OUTLIER && i + 1 < history->points.len))
            continue;
        *low = fmin(*low, value->value);
        *high = fmax(*high, value->value);
        last = value->trend.level;
    }
    double least = NOISES_HIGH * series->noise_pct / 100 * fabs(last);
    double missing = isfinite(least) ? fmax(0, least - (*high - *low)) : 0;
    if (*high == *low && missing == 0)
        missing = *low != 0 ? fabs(*low) / 10 : 1;
    double below = *low >= 0 ? fmin(*low, missing / 2) : missing / 2;
    *low -= below;
    *high += missing - below;
}
