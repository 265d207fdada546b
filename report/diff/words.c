#include "report/diff/words.h"

#include "lib/base/parse.h"
#include "report/base/unit.h"

#include <math.h>
#include <string.h>

static void add_percent(struct pt_buf *buf, double pct)
{
    if (isinf(pct))
        pt_buf_puts(buf, pct > 0 ? "+inf" : "-inf");
    else if (pct == 0)
        pt_buf_puts(buf, "0%");
    else if (fabs(pct) < 0.005)
        pt_buf_printf(buf, "%+.1g%%", pct);
    else
        pt_buf_printf(buf, "%+.*f%%", fabs(pct) < 10 ? 2 : fabs(pct) < 1000, pct);
}

void diff_add_change(struct pt_buf *buf, double change_pct)
{
    if (isinf(change_pct))
        pt_buf_puts(buf, "from 0");
    else if (!isnan(change_pct))
        add_percent(buf, change_pct);
}

void diff_add_interval(struct pt_buf *buf, const struct diff_row *row)
{
    if (!row->evidence)
        return;
    pt_buf_byte(buf, '[');
    add_percent(buf, row->ci_low_pct);
    pt_buf_puts(buf, ", ");
    add_percent(buf, row->ci_high_pct);
    pt_buf_byte(buf, ']');
}

void diff_add_unit(struct pt_buf *buf, const struct diff_row *row)
{
    if (row->is_rate)
        pt_buf_printf(buf, "%.*s" UNIT_PER_WALL_SECOND, (int)(strlen(row->unit) - strlen("/s")),
                      row->unit);
    else
        pt_buf_puts(buf, unit_of_metric(row->name, row->unit));
}

void diff_add_seconds(struct pt_buf *buf, double seconds, double like)
{
    static const char *const units[] = {"s", "ms", "µs", "ns"};
    size_t unit = 0;
    for (; like < 1 && unit + 1 < PT_COUNT(units); unit++) {
        like *= 1000;
        seconds *= 1000;
    }
    if (!isnan(seconds))
        pt_buf_printf(buf, "%.*f %s", like < 10 ? 3 : like < 100 ? 2 : 1, seconds, units[unit]);
}

void diff_add_more_rounds(struct pt_buf *buf, double rounds)
{
    /* It is a rough forecast, so it has two digits. */
    double step = pow(10, fmax(0, floor(log10(fmax(rounds, 1))) - 1));
    if (isfinite(rounds))
        pt_buf_printf(buf, "about %.0f ", ceil(fmax(rounds, 1) / step) * step);
    pt_buf_puts(buf, rounds <= 1 ? "more round" : "more rounds");
}

void diff_add_place(struct pt_buf *buf, const struct diff_row *row)
{
    size_t start = buf->len;
    if (row->run)
        pt_buf_printf(buf, "run %u, ", row->run);
    if (row->has_window)
        pt_buf_printf(buf, "at %.3f s, ", (double)row->start_ns / PT_SECOND);
    if (*row->phase)
        pt_buf_printf(buf, "%s, ", row->phase);
    if (strcmp(row->scope, "all") != 0)
        pt_buf_printf(buf, "%s, ", row->scope);
    if (buf->len > start && !buf->failed)
        buf->at[buf->len - 2] = ':';
}

void diff_add_names(struct pt_buf *buf, const struct diff_result *result,
                    bool (*wanted)(const struct diff_row *row))
{
    struct pt_keys seen = {0};
    struct pt_error *error = NULL;
    PT_EACH (row, &result->rows) {
        size_t known = seen.list.len;
        if (!error && (!wanted || wanted(row)))
            error = pt_keys_add(&seen, row->name, strlen(row->name), &(uint32_t){0});
        if (seen.list.len > known)
            pt_buf_printf(buf, "%s%s", known ? ", " : "", row->name);
    }
    buf->failed |= error != NULL;
    pt_error_destroy(error);
    pt_keys_deinit(&seen);
}
