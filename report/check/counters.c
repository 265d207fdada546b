/*
 * How many counters one type of core has free, and whether multiplexing gives the same count. Both
 * count copies of one event: first as many as fit, and then twice as many.
 */
#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "report/check/measure.h"

#include <math.h>
#include <string.h>

#define COUNTER_TOLERANCE 0.005
#define ESTIMATE_TOLERANCE 0.05
#define MEAN_TOLERANCE 0.25
#define WHOLE_TIME 0.99 /* a share that leaves room for reading two clocks at different moments */

enum {
    ENOUGH_COUNTERS = 4, /* for the default events */
    MOST_COUNTERS = TRIAL_MOST_COUNTS / 2,
    LOOP_MS = 400, /* the kernel moves events on every 1 to 10 ms, and each needs its turn */
};

static struct trial_request group_request(struct checker *checker, unsigned size, uint64_t turns)
{
    struct trial_request request = measure_loop(checker, checker->type->event, size, turns);
    request.events = check_printf(checker->result, "{%s}", request.events);
    return request;
}

static bool ran_throughout(const struct trial_count *count)
{
    return count->running_ns > 0 && count->running_ns >= WHOLE_TIME * count->enabled_ns;
}

/* The largest group that the recorder accepts, and that then never waits. */
static struct pt_error *count_free(struct checker *checker, unsigned *fits)
{
    *fits = 0;
    for (unsigned too_many = MOST_COUNTERS + 1; *fits + 1 < too_many;) {
        unsigned size = (*fits + too_many) / 2;
        const struct trial_request request = group_request(checker, size, 0);
        struct trial trial;
        PT_TRY(trial_run(checker->programs, &request, &trial));
        *(trial.len && ran_throughout(trial.counts) ? fits : &too_many) = size;
    }
    return NULL;
}

static double farthest_from(const struct trial *trial, double expected)
{
    double farthest = expected;
    for (size_t i = 0; i < trial->len; i++)
        if (trial->counts[i].running_ns > 0 &&
            fabs(trial->counts[i].value - expected) > fabs(farthest - expected))
            farthest = trial->counts[i].value;
    return farthest;
}

static void judge_free(struct checker *checker, unsigned count, struct check_row *row)
{
    const char *watchdog = pt_fact(&checker->machine, PT_FACT_NMI_WATCHDOG);
    row->got = value_count(count);
    row->verdict = count >= ENOUGH_COUNTERS ? CHECK_OK : CHECK_WARNING;
    if (row->verdict == CHECK_OK)
        return;
    row->advice =
        check_printf(checker->result,
                     "More events than this take turns, and become estimates. Count "
                     "fewer at once, or stop other profilers.%s",
                     watchdog && !strcmp(watchdog, "on") ? " The NMI watchdog holds a counter too: "
                                                           "sudo sysctl kernel.nmi_watchdog=0"
                                                         : "");
}

/* A hypervisor can offer more counters than it really gives, and the others then count nothing. */
static void judge_agreement(struct checker *checker, const struct trial *group,
                            struct check_row *row)
{
    double highest = 0;
    size_t agree = 0;
    for (size_t i = 0; i < group->len; i++)
        highest = fmax(highest, group->counts[i].value);
    for (size_t i = 0; i < group->len; i++)
        agree += highest > 0 && measure_agrees(group->counts[i].value, highest, COUNTER_TOLERANCE);
    if (agree == group->len)
        return;
    row->got =
        value_text(check_printf(checker->result, "%zu, of which %zu count%s less", group->len,
                                group->len - agree, group->len - agree == 1 ? "s" : ""));
    measure_set_wrong(checker, row, true);
}

/*
 * A busy machine changes the loop's speed from one turn at the counters to the next, which moves
 * single estimates. It hardly moves their mean, weighted by the time for which each was counted.
 */
static void judge_estimates(const struct checker *checker, const struct trial *trial,
                            double expected, struct check_row *row)
{
    double sum = 0, running_ns = 0;
    size_t waited = 0, never_ran = 0, zeros = 0;
    for (const struct trial_count *count = trial->counts; count < trial->counts + trial->len;
         count++) {
        sum += count->value * count->running_ns;
        running_ns += count->running_ns;
        waited += !ran_throughout(count);
        never_ran += count->running_ns == 0;
        zeros += count->running_ns >= PT_MS && count->value == 0;
    }
    if (!waited || never_ran == trial->len) {
        row->got = value_text(waited ? "never got a counter" : "not multiplexed");
        return;
    }
    double worst = farthest_from(trial, expected);
    row->verdict = CHECK_OK;
    row->got = measure_number(worst);
    if (zeros || !measure_agrees(sum / running_ns, expected, MEAN_TOLERANCE)) {
        measure_set_wrong(checker, row, true);
    } else if (never_ran || !measure_agrees(worst, expected, ESTIMATE_TOLERANCE)) {
        row->verdict = CHECK_WARNING;
        row->got = never_ran ? value_text("some never got a counter") : row->got;
        row->advice = "Multiplexed counts are rough here, even for a steady loop. Count no more "
                      "events at once than there are free counters.";
    }
}

static struct pt_error *measure(struct checker *checker, struct check_row *counters,
                                struct check_row *multiplexing)
{
    const struct core_type *type = checker->type;
    unsigned count;
    PT_TRY(count_free(checker, &count));
    judge_free(checker, count, counters);
    multiplexing->got = value_text("no free counter");
    if (!count)
        return NULL;
    uint64_t turns = (uint64_t)(LOOP_MS * PT_MS / type->ns_per_turn);
    struct trial trial;
    bool recorded;
    PT_TRY(measure_once(checker, group_request(checker, count, turns), &trial, multiplexing,
                        &recorded));
    if (!recorded)
        return NULL;
    if (!ran_throughout(trial.counts)) {
        counters->verdict = CHECK_WARNING;
        counters->advice = "Another program takes turns with these counters. Stop other profilers, "
                           "and check again.";
        return NULL;
    }
    judge_agreement(checker, &trial, counters);
    if (counters->verdict == CHECK_WRONG) {
        multiplexing->got = value_text("nothing to compare with");
        return NULL;
    }
    double expected = trial.counts->value;
    multiplexing->expected = measure_number(expected);
    PT_TRY(measure_once(checker, measure_loop(checker, type->event, 2 * count, turns), &trial,
                        multiplexing, &recorded));
    if (recorded)
        judge_estimates(checker, &trial, expected, multiplexing);
    return NULL;
}

struct pt_error *check_counters(struct checker *checker)
{
    const struct core_type *type = checker->type;
    struct check_row counters =
        measure_row(checker, type, "free-counters",
                    value_text(check_printf(checker->result, "%d or more", ENOUGH_COUNTERS)));
    struct check_row multiplexing = measure_row(checker, type, "multiplexing", (struct value){0});
    if (type->event)
        PT_TRY(measure(checker, &counters, &multiplexing));
    else
        counters.got = multiplexing.got = value_text("needs hardware counts");
    PT_TRY(check_add(checker->result, counters));
    return check_add(checker->result, multiplexing);
}
