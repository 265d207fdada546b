#include "report/history/judge.h"

#include "report/diff/words.h"

#include <string.h>

/* The kernel splits CPU time into user and system time by ticks, which are commonly this long. */
#define TICK_SECONDS 0.004

struct place {
    uint32_t stretch, point;
};

struct judging {
    struct history *history;
    /* The points by stretch, and within that in order. */
    PT_VEC(struct place) order;
    /* The sound values of one series in one stretch: */
    PT_VEC(double) values;
    PT_VEC(uint32_t) points;
    PT_VEC(struct pt_trend_point) trend;
    struct diff_result rows; /* the series, for the rule that gives a gate its rows */
    pt_ints chosen;
};

static int by_stretch(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    return a->stretch != b->stretch ? (a->stretch < b->stretch ? -1 : 1)
                                    : (a->point > b->point) - (a->point < b->point);
}

static struct pt_error *prepare(struct judging *self)
{
    const struct history *history = self->history;
    size_t count = history->points.len;
    for (uint32_t i = 0; i < count; i++)
        PT_TRY(pt_vec_push(&self->order, (struct place){history->points.at[i].stretch, i}));
    if (self->order.len)
        qsort(self->order.at, count, sizeof *self->order.at, by_stretch);
    PT_EACH (series, &history->series)
        PT_TRY(pt_vec_push(&self->rows.rows, series->row));
    PT_EACH (spelling, &history->spellings)
        PT_TRY(pt_vec_push(&self->rows.spellings, *spelling));
    PT_TRY(pt_vec_resize(&self->values, count));
    PT_TRY(pt_vec_resize(&self->points, count));
    return pt_vec_resize(&self->trend, count);
}

static struct pt_trend_series empty_series(const double *values, const struct diff_row *row)
{
    if (row->kind != DIFF_METRIC && !*row->unit)
        return (struct pt_trend_series){values, .grain = 1};
    bool ticks = !strcmp(row->name, "user_time") || !strcmp(row->name, "system_time");
    return (struct pt_trend_series){values, .grain = ticks ? TICK_SECONDS : 0, .rounded = ticks};
}

/* The values of the stretch that begins at `*next` in the order, which then moves past it. */
static struct pt_trend_series gather(struct judging *self, const struct history_series *series,
                                     size_t *next)
{
    struct pt_trend_series gathered = empty_series(self->values.at, &series->row);
    const struct place *order = self->order.at;
    for (size_t first = *next;
         *next < self->order.len && order[*next].stretch == order[first].stretch; ++*next) {
        const struct history_value *value = &series->values[order[*next].point];
        self->points.at[gathered.count] = order[*next].point;
        self->values.at[gathered.count] = value->value;
        gathered.count += !value->flaw;
    }
    return gathered;
}

static struct pt_error *find_trend(struct judging *self, struct history_series *series)
{
    uint32_t latest = 0;
    series->noise_pct = NAN;
    for (size_t next = 0; next < self->order.len;) {
        const struct pt_trend_series gathered = gather(self, series, &next);
        double noise_pct;
        PT_TRY(pt_trend_find(&gathered, self->trend.at, &noise_pct));
        uint32_t since = 0;
        for (size_t i = 0; i < gathered.count; i++) {
            uint32_t point = self->points.at[i];
            series->values[point].trend = self->trend.at[i];
            series->values[point].since = since;
            since = self->trend.at[i].verdict == PT_TREND_OUTLIER ? since : point;
        }
        if (since >= latest && gathered.count) {
            latest = since;
            series->noise_pct = noise_pct;
        }
    }
    return NULL;
}

enum diff_outcome history_outcome(const struct diff_limit *limit, const struct pt_trend_step *step,
                                  bool strict)
{
    double least = limit->direction > 0 ? step->low_pct : step->high_pct;
    double most = limit->direction > 0 ? step->high_pct : step->low_pct;
    if (diff_is_beyond(limit, least))
        return DIFF_TRIPPED;
    bool moved = least * limit->direction > 0 && diff_is_beyond(limit, step->pct);
    return moved || (strict && diff_is_beyond(limit, most)) ? DIFF_UNJUDGED : DIFF_PASSED;
}

/* One series under a limit. */
struct finding {
    const struct history_series *series;
    enum diff_outcome outcome;
    struct pt_trend_step step;
    size_t earlier; /* sound points in the newest's stretch */
};

static struct pt_error *judge_newest(struct judging *self, const struct diff_limit *limit,
                                     struct finding *finding)
{
    const struct history *history = self->history;
    size_t newest = history->points.len - 1, next = 0;
    const struct history_value *value = &finding->series->values[newest];
    if (value->flaw)
        return NULL;
    while (self->order.at[next].stretch != history->points.at[newest].stretch)
        next++;
    struct pt_trend_series earlier = gather(self, finding->series, &next);
    finding->earlier = --earlier.count;
    PT_TRY(pt_trend_compare(&earlier, value->value, &finding->step));
    if (finding->step.known)
        finding->outcome = history_outcome(limit, &finding->step, history->strict);
    return NULL;
}

static void explain_too_few(struct pt_buf *reason, const struct history *history,
                            const struct finding *finding)
{
    const struct history_point *newest = &history->points.at[history->points.len - 1];
    if (newest->machine_change)
        pt_buf_printf(reason, "%s, so ", newest->machine_change);
    pt_buf_printf(reason, "there is too little history: %zu earlier point%s%s, and it takes %zu",
                  finding->earlier, finding->earlier == 1 ? "" : "s",
                  newest->stretch > 1 ? " on this machine" : "",
                  PT_MAX(finding->earlier + 1, (size_t)PT_TREND_FEWEST));
}

static void give_reason(struct pt_buf *reason, const struct history *history,
                        const struct diff_limit *limit, const struct finding *finding)
{
    size_t newest = history->points.len - 1;
    const char *flaw = finding->series->values[newest].flaw;
    const struct pt_trend_step *step = &finding->step;
    history_add_name(reason, finding->series);
    pt_buf_printf(reason, " at %s: %s", history->points.at[newest].label, flaw ? flaw : "");
    if (!flaw && !step->known)
        explain_too_few(reason, history, finding);
    if (!step->known)
        return;
    diff_add_change(reason, step->pct);
    pt_buf_printf(reason, " against the level of %zu points", step->level_count);
    if (isfinite(step->noise_pct))
        pt_buf_printf(reason, ", with %.2f%% of noise between points", step->noise_pct);
    if (finding->outcome == DIFF_UNJUDGED)
        pt_buf_puts(reason, "; with that noise it may be on either side of the limit");
    else if (finding->outcome == DIFF_PASSED && diff_is_beyond(limit, step->pct))
        pt_buf_puts(reason, "; that is over the limit, but within the noise");
}

static bool is_absent(const struct history_value *value)
{
    return value->flaw && !strcmp(value->flaw, HISTORY_ABSENT);
}

/*
 * A case or a thread that was gone before the newest point does not hold up the others. A point
 * that is left out for another reason does not show whether it was there.
 */
static bool is_gone(const struct history *history, const struct history_series *series)
{
    size_t point = history->points.len - 1;
    if (!is_absent(&series->values[point]))
        return false;
    while (point-- && series->values[point].flaw)
        if (is_absent(&series->values[point]))
            return true;
    return false;
}

/* A gate that would pass does not, if the newest point is in doubt. */
static void heed_doubts(const struct history *history, struct diff_gate *gate,
                        struct pt_buf *reason)
{
    if (gate->outcome != DIFF_PASSED)
        return;
    if (history->revisited)
        pt_buf_printf(reason, "; but the last run is of %s, which is not the newest point",
                      history->revisited);
    else if (history->strict && history->always_fails)
        pt_buf_puts(reason, "; but the command failed, which --strict does not allow");
    else if (history->strict && history->several_builds)
        pt_buf_puts(reason,
                    "; but its runs are of different builds, which --strict does not allow");
    else
        return;
    gate->outcome = DIFF_UNJUDGED;
}

static struct pt_error *add_gate(struct judging *self, const struct diff_limit *limit)
{
    struct history *history = self->history;
    struct diff_gate gate = {limit->text,
                             pt_arena_copy(&history->arena, limit->text, limit->name_size),
                             limit->pct * limit->direction};
    PT_TRY(gate.name ? diff_find_gated_rows(&self->rows, gate.name, &self->chosen)
                     : pt_fail_memory());
    struct finding worst = {&history->series.at[*self->chosen.at], DIFF_UNJUDGED};
    bool any = false;
    PT_EACH (index, &self->chosen) {
        struct finding finding = {&history->series.at[*index], DIFF_UNJUDGED};
        history->series.at[*index].row.gated = true;
        if (is_gone(history, finding.series))
            continue;
        PT_TRY(judge_newest(self, limit, &finding));
        if (!any || finding.outcome > worst.outcome ||
            (finding.outcome == worst.outcome &&
             (finding.step.pct - worst.step.pct) * limit->direction > 0))
            worst = finding;
        any = true;
    }
    struct pt_buf reason = {0};
    give_reason(&reason, history, limit, &worst);
    gate.outcome = worst.outcome;
    heed_doubts(history, &gate, &reason);
    PT_TRY(history_keep(history, &reason, &gate.reason));
    return pt_vec_push(&history->gates, gate);
}

static void drop_empty_series(struct history *history)
{
    size_t kept = 0;
    PT_EACH (series, &history->series)
        if (series->row.gated || series->counted)
            history->series.at[kept++] = *series;
    history->series.len = kept;
}

static struct pt_error *judge(struct judging *self, const diff_limits *limits)
{
    PT_TRY(prepare(self));
    PT_EACH (series, &self->history->series)
        PT_TRY(find_trend(self, series));
    PT_EACH (limit, limits)
        PT_TRY(add_gate(self, limit));
    drop_empty_series(self->history);
    return NULL;
}

struct pt_error *history_judge(const diff_limits *limits, struct history *history)
{
    struct judging self = {history};
    struct pt_error *error = judge(&self, limits);
    pt_vec_deinit(&self.order);
    pt_vec_deinit(&self.values);
    pt_vec_deinit(&self.points);
    pt_vec_deinit(&self.trend);
    pt_vec_deinit(&self.chosen);
    diff_result_deinit(&self.rows);
    return error;
}
