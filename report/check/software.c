/* The events that the kernel counts by itself, on any machine: page faults and clocks. */
#include "lib/base/parse.h"
#include "report/check/measure.h"

#define FAULT_TOLERANCE 0.01
#define CLOCK_TOLERANCE 0.05
#define LEAST_CLOCK_SHARE 0.75

enum {
    FAULTS = 20000,
    SPIN_MS = 200,
};

struct pt_error *check_page_faults(struct checker *checker)
{
    const struct trial_request request = {"page-faults:u", WORKLOAD_FAULTS, FAULTS,
                                          checker->cpus.at[0]};
    struct check_row row = measure_row(checker, NULL, "page-faults", value_count(FAULTS));
    struct trial_pair pair;
    bool recorded;
    PT_TRY(measure_pair(checker, request, &pair, &row, &recorded));
    if (recorded && measure_was_counted(pair.full.counts, &row)) {
        double got = measure_difference(&pair, 0);
        row.verdict = CHECK_OK;
        row.got = measure_number(got);
        if (!measure_agrees(got, FAULTS, FAULT_TOLERANCE))
            measure_set_wrong(checker, &row, false);
    }
    return check_add(checker->result, row);
}

static double in_ms(uint64_t ns)
{
    return (double)ns / PT_MS;
}

static struct value time_text(struct checker *checker, double ms)
{
    return value_text(check_printf(checker->result, "%.1f ms", ms));
}

/*
 * The scheduler can leave stolen time and interrupts out of a task's CPU time, and the events never
 * do. So a count that is too high is wrong only if it is more than the time that passed. It can be
 * somewhat low too, because the events stop for part of each context switch.
 */
static void judge_cpu_time(struct checker *checker, const struct trial_pair *pair, size_t index,
                           struct check_row *row)
{
    double expected = in_ms(pair->full.report.cpu_ns) - in_ms(pair->empty.report.cpu_ns);
    double got = measure_difference(pair, index), whole = pair->full.counts[index].value;
    row->expected = time_text(checker, expected);
    row->got = time_text(checker, got);
    if (measure_agrees(got, expected, CLOCK_TOLERANCE)) {
        row->verdict = CHECK_OK;
    } else if (whole >= expected * LEAST_CLOCK_SHARE && whole <= in_ms(pair->full.outer_ns)) {
        row->verdict = CHECK_WARNING;
        row->advice = "The hypervisor, interrupts or context switches took a large share of the "
                      "time, so this clock and the scheduler's disagree. Use a quieter machine.";
    } else {
        measure_set_wrong(checker, row, false);
    }
}

/* The recording began before the work and ended after it, all within the recorder's life. */
static void judge_duration(struct checker *checker, const struct trial *trial,
                           struct check_row *row)
{
    row->verdict = CHECK_OK;
    row->expected =
        value_text(check_printf(checker->result, "%.1f to %.1f ms", in_ms(trial->report.elapsed_ns),
                                in_ms(trial->outer_ns)));
    row->got = time_text(checker, in_ms(trial->duration_ns));
    if (trial->duration_ns < trial->report.elapsed_ns || trial->duration_ns > trial->outer_ns)
        measure_set_wrong(checker, row, false);
}

struct pt_error *check_clocks(struct checker *checker)
{
    static const char *const clocks[] = {"task-clock", "cpu-clock"};
    const struct trial_request request = {"task-clock:u,cpu-clock:u", WORKLOAD_SPIN,
                                          SPIN_MS * PT_MS, checker->cpus.at[0]};
    struct check_row elapsed = measure_row(checker, NULL, "elapsed-time", (struct value){0});
    struct trial_pair pair;
    bool recorded;
    PT_TRY(measure_pair(checker, request, &pair, &elapsed, &recorded));
    for (size_t i = 0; i < PT_COUNT(clocks); i++) {
        struct check_row row = elapsed;
        row.name = clocks[i];
        if (recorded && measure_was_counted(&pair.full.counts[i], &row))
            judge_cpu_time(checker, &pair, i, &row);
        PT_TRY(check_add(checker->result, row));
    }
    if (recorded)
        judge_duration(checker, &pair.full, &elapsed);
    return check_add(checker->result, elapsed);
}
