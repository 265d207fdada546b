/* The instructions, branches and cycles of a fixed loop, each counted alone on one type of core. */
#include "lib/model/facts.h"
#include "report/check/measure.h"

#include <math.h>
#include <string.h>

#define TOLERANCE 0.005
/* Where other programs hold counters too, the count is an estimate from part of the time. */
#define ESTIMATE_TOLERANCE 0.25
#define LEAST_GHZ 0.05
#define MOST_GHZ 10.0

enum {
    TURNS = 25000000
};

static void judge_count(const struct checker *checker, const struct trial_pair *pair,
                        double expected, struct check_row *row)
{
    const struct trial_count *full = pair->full.counts;
    double got = measure_difference(pair, 0);
    bool estimated = full->running_ns < full->enabled_ns ||
                     pair->empty.counts->running_ns < pair->empty.counts->enabled_ns;
    row->got = measure_number(got);
    if (measure_agrees(got, expected, TOLERANCE)) {
        row->verdict = CHECK_OK;
    } else if (estimated && full->value > 0 &&
               (full->running_ns < full->enabled_ns / 2 ||
                measure_agrees(got, expected, ESTIMATE_TOLERANCE))) {
        row->verdict = CHECK_WARNING;
        row->advice = "Another program takes turns with the counters, so this is an estimate. "
                      "Stop other profilers, and check again.";
    } else {
        measure_set_wrong(checker, row, true);
    }
}

/* Nobody knows how many cycles the loop takes, but a CPU's speed has bounds. */
static void judge_cycles(struct checker *checker, const struct trial_count *count,
                         struct check_row *row)
{
    double ghz = count->value / fmax(count->enabled_ns, count->running_ns);
    row->verdict = CHECK_OK;
    row->got = value_text(check_printf(checker->result, "%.2f GHz", ghz));
    if (ghz < LEAST_GHZ || ghz > MOST_GHZ)
        measure_set_wrong(checker, row, true);
}

static const char *advice_without_pmu(const struct checker *checker)
{
    const char *hypervisor = pt_fact(&checker->machine, PT_FACT_VIRTUALISATION);
    if (hypervisor && strcmp(hypervisor, "none") != 0)
        return "This virtual machine has no hardware counters. Turn on the hypervisor's virtual "
               "PMU, or compare task-clock and page-faults.";
    return "The kernel offers no hardware counters: it may be older than the CPU, or run in a "
           "virtual machine. You can still compare task-clock and page-faults.";
}

/* `per_turn` is 0 for cycles. */
static struct pt_error *check_event(struct checker *checker, const char *event, unsigned per_turn,
                                    size_t *unsupported)
{
    struct core_type *type = checker->type;
    struct check_row row = measure_row(
        checker, type, event,
        per_turn ? value_count((uint64_t)per_turn * TURNS)
                 : value_text(check_printf(checker->result, "%g to %g GHz", LEAST_GHZ, MOST_GHZ)));
    struct trial_pair pair;
    const struct trial_count *count = pair.full.counts;
    bool recorded;
    PT_TRY(measure_pair(checker, measure_loop(checker, event, 1, TURNS), &pair, &row, &recorded));
    *unsupported += recorded && count->status == PT_NOT_SUPPORTED;
    if (!recorded || !measure_was_counted(count, &row))
        return check_add(checker->result, row);
    if (!per_turn)
        judge_cycles(checker, count, &row);
    else if (LOOP_IS_KNOWN)
        judge_count(checker, &pair, (double)per_turn * TURNS, &row);
    else
        row = (struct check_row){row.name, row.verdict, .got = value_text("no loop for this CPU")};
    /* Branches come later and win, because no CPU has a counter that is only for them. */
    if (per_turn && count->value > 0) {
        type->event = event;
        type->ns_per_turn = (double)pair.full.report.cpu_ns / TURNS;
    }
    return check_add(checker->result, row);
}

struct pt_error *check_loop(struct checker *checker)
{
    static const struct {
        const char *name;
        unsigned per_turn;
    } events[] = {{"instructions", LOOP_INSTRUCTIONS}, {"branches", LOOP_BRANCHES}, {"cycles", 0}};
    size_t first = checker->result->rows.len, unsupported = 0;
    checker->type->event = NULL;
    for (size_t i = 0; i < PT_COUNT(events); i++)
        PT_TRY(check_event(checker, events[i].name, events[i].per_turn, &unsupported));
    struct check_row *instructions = &checker->result->rows.at[first];
    checker->type->instructions_right = instructions->verdict == CHECK_OK;
    if (unsupported == PT_COUNT(events))
        instructions->advice = advice_without_pmu(checker);
    return NULL;
}
