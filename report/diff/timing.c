#include "report/diff/timing.h"

#include "lib/stats/warm_up.h"
#include "report/diff/words.h"

#include <math.h>
#include <string.h>

/* A ratio is precise within a tenth of its distance from 1, but this much at least and at most. */
#define FINEST 0.01
#define COARSEST 0.05

/* The half-width of an interval, as a share of its estimate. */
struct precision {
    double reached, wanted;
};

static struct precision precision_of(const struct diff_result *result, const struct diff_row *time)
{
    const struct diff_sample *base = &time->sides[DIFF_BASE];
    if (result->one_case) {
        double t_squared = pt_stopping_threshold(result->stopping, base->runs);
        return (struct precision){sqrt(t_squared / base->runs) * base->stddev / base->mean, FINEST};
    }
    double ratio = 1 + time->change_pct / 100;
    return (struct precision){(time->ci_high_pct - time->ci_low_pct) / 200 / ratio,
                              fmin(COARSEST, fmax(FINEST, fabs(log(ratio)) / 10))};
}

void diff_timing_check(struct diff_result *result)
{
    PT_EACH (gate, &result->gates)
        result->wants_rounds |= gate->wants_runs;
    const struct diff_row *time = diff_result_duration(result);
    if (result->gates.len || !time || time->unsound)
        return;
    struct precision precision = precision_of(result, time);
    result->wants_rounds = !(precision.reached <= precision.wanted);
}

static struct pt_error *remark_on_precision(struct diff_result *result, const struct diff_row *time)
{
    struct precision precision = precision_of(result, time);
    uint32_t rounds = time->sides[DIFF_BASE].runs;
    double needed =
        pt_stopping_count_for(result->stopping, rounds, precision.wanted / precision.reached);
    if (isinf(needed))
        return NULL;
    struct pt_buf text = {0};
    pt_buf_printf(&text, "The time of '%s' is known to within %.1f%%. It would take ",
                  result->case_name, 100 * precision.reached);
    diff_add_more_rounds(&text, needed - rounds);
    pt_buf_printf(&text, " to make that %.1f%%.", 100 * precision.wanted);
    return diff_result_add(result, &result->remarks, &text);
}

static struct pt_error *remark_on_warm_up(struct diff_result *result, const struct diff_row *time,
                                          enum diff_side side)
{
    PT_VEC(double) times = {0};
    PT_TRY(pt_vec_reserve(&times, time->sides[side].values.len));
    PT_EACH (value, &time->sides[side].values)
        times.at[times.len++] = value->value;
    struct pt_warm_up found = pt_warm_up(times.at, times.len);
    pt_vec_deinit(&times);
    if (!found.count)
        return NULL;
    struct pt_buf text = {0};
    if (found.count == 1)
        pt_buf_puts(&text, "The first run");
    else
        pt_buf_printf(&text, "The first %zu runs", found.count);
    pt_buf_printf(&text,
                  " of '%s' took %.1fx as long as later ones. That looks like warm-up, and is part "
                  "of the result: --warmup %zu would leave it out.",
                  result->sides[side].label, found.factor, found.count);
    return diff_result_add(result, &result->remarks, &text);
}

/* Of the factors of CPU time, the one that accounts for most of its change; or NULL. */
static const struct diff_share *main_factor(const struct diff_result *result)
{
    const struct diff_explanation *explanation = result->explanations.at;
    if (!result->explanations.len || strcmp(explanation->by, "factor") != 0)
        return NULL;
    const struct diff_share *largest = explanation->shares.at;
    PT_EACH (share, &explanation->shares)
        if ((share->points - largest->points) * explanation->change_pct > 0)
            largest = share;
    return largest;
}

/*
 * How much of the change in elapsed time a change in CPU time of `pct` accounts for. Where the
 * command has to share a CPU, each second of CPU time takes longer, so the percentages count too.
 */
static double share_of(const struct diff_row *cpu, double pct, const struct diff_row *time)
{
    double busy = cpu->sides[DIFF_BASE].mean / time->sides[DIFF_BASE].mean;
    return pct / time->change_pct * fmax(1, busy);
}

static bool is_sure(const struct diff_row *row)
{
    return row->p < PT_ALPHA;
}

static void add_cause(struct pt_buf *text, const struct diff_result *result,
                      const struct diff_row *time)
{
    /* In the order of the factors; for a case that is faster, and for one that is slower. */
    static const char *const causes[][2] = {
        {"It runs fewer instructions", "It runs more instructions"},
        {"Its instructions are faster", "Its instructions are slower"},
        {"The CPU runs it at a higher frequency", "The CPU runs it at a lower frequency"}};
    const struct diff_row *cpu = diff_result_resource(result, "cpu_time");
    const struct diff_share *factor = main_factor(result);
    bool slower = time->change_pct > 0;
    double share = cpu ? share_of(cpu, cpu->change_pct, time) : NAN;
    if (factor && (result->explanations.at->change_pct > 0) == slower && !(share < 0.5)) {
        pt_buf_printf(text, " %s: %s ", causes[factor - result->explanations.at->shares.at][slower],
                      factor->name);
        diff_add_change(text, factor->change_pct);
    } else if (cpu && is_sure(cpu) && share >= 0.5) {
        pt_buf_printf(text, " It uses %s CPU time: ", slower ? "more" : "less");
        diff_add_change(text, cpu->change_pct);
    } else if (cpu && share_of(cpu, slower ? cpu->ci_high_pct : cpu->ci_low_pct, time) < 0.5) {
        pt_buf_printf(text, " It %s: CPU time does not account for that",
                      slower ? "waits longer or does less in parallel"
                             : "waits less or does more in parallel");
    } else {
        return;
    }
    pt_buf_byte(text, '.');
}

static double factor_of(double pct, bool slower)
{
    return slower ? 1 + pct / 100 : 1 / (1 + pct / 100);
}

static void add_summary(struct pt_buf *text, const struct diff_result *result,
                        const struct diff_row *time)
{
    const char *base = result->sides[DIFF_BASE].label;
    if (!is_sure(time)) {
        pt_buf_printf(text, "'%s' is not surely faster or slower than '%s': ", result->case_name,
                      base);
        diff_add_change(text, time->change_pct);
        pt_buf_puts(text, time->evidence ? " " : " in one round");
        diff_add_interval(text, time);
        pt_buf_byte(text, '.');
        return;
    }
    bool slower = time->change_pct > 0;
    int decimals = fabs(time->change_pct) < 1 ? 3 : 2;
    double ends[] = {factor_of(time->ci_low_pct, slower), factor_of(time->ci_high_pct, slower)};
    pt_buf_printf(text, "'%s' is %s%.*fx %s than '%s' [%.*fx, %.*fx].", result->case_name,
                  time->verdict == DIFF_WITHIN_NOISE ? "probably " : "", decimals,
                  factor_of(time->change_pct, slower), slower ? "slower" : "faster", base, decimals,
                  ends[!slower], decimals, ends[slower]);
    add_cause(text, result, time);
}

struct pt_error *diff_timing_describe(struct diff_result *result)
{
    const struct diff_row *time = diff_result_duration(result);
    if (!time || time->unsound)
        return NULL;
    for (enum diff_side side = 0; side < DIFF_SIDES; side++)
        PT_TRY(remark_on_warm_up(result, time, side));
    if (result->wants_rounds && !result->gates.len)
        PT_TRY(remark_on_precision(result, time));
    if (result->one_case || time->verdict == DIFF_MISSING)
        return NULL;
    struct pt_buf text = {0};
    add_summary(&text, result, time);
    return diff_result_keep(result, &text, &result->summary);
}
