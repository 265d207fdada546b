/*
 * Whether --per-thread gives short-lived threads their own counts. That needs the kernel to report
 * them when a thread exits, which many versions of Linux fail to do.
 */
#include "report/check/measure.h"

#include <stdio.h>
#include <string.h>

/* It covers what starting a thread adds. */
#define TOLERANCE 0.05

enum {
    THREADS = 4,
    SHARES = THREADS * (THREADS + 1) / 2, /* thread N does N of them */
};

static const struct trial_count *find_thread(const struct trial *trial, unsigned number)
{
    char name[sizeof trial->counts->thread];
    snprintf(name, sizeof name, THREAD_NAME "%u", number);
    for (size_t i = 0; i < trial->len; i++)
        if (!strcmp(trial->counts[i].thread, name))
            return &trial->counts[i];
    return NULL;
}

/* An event that ran and counted nothing also has no value, but nothing is missing from it. */
static bool is_incomplete(const struct trial_count *count)
{
    return count->status == PT_PARTIAL || (count->status == PT_NOT_COUNTED && !count->running_ns);
}

static void judge(const struct checker *checker, const struct trial *trial, double share,
                  bool hardware, struct check_row *row)
{
    double sum = 0;
    bool agree = true, incomplete = false, estimated = false;
    for (size_t i = 0; i < trial->len; i++) {
        incomplete |= is_incomplete(&trial->counts[i]);
        estimated |= trial->counts[i].status == PT_SCALED;
    }
    for (unsigned number = 1; number <= THREADS; number++) {
        const struct trial_count *count = find_thread(trial, number);
        sum += count ? count->value : 0;
        agree &= count && measure_agrees(count->value, number * share, TOLERANCE);
    }
    row->got = measure_number(sum);
    row->verdict = agree && !incomplete ? CHECK_OK : CHECK_WARNING;
    if (incomplete)
        row->advice = "The kernel did not report the threads' counts at exit, so --per-thread "
                      "misses the first moments of new threads, and marks their rows partial. "
                      "Totals are right. Linux 6.19 has the fix.";
    else if (!agree && estimated)
        row->advice = "With --per-thread an event takes two counters, and they were not free, so "
                      "this is an estimate. Stop other profilers, and check again.";
    else if (!agree)
        measure_set_wrong(checker, row, hardware);
}

static struct pt_error *measure(struct checker *checker, struct trial_request request, double share,
                                bool hardware, struct check_row row)
{
    request.workload = WORKLOAD_THREADS;
    request.size = THREADS;
    request.per_thread = true;
    row.expected = measure_number(SHARES * share);
    struct trial trial;
    bool recorded;
    PT_TRY(measure_once(checker, request, &trial, &row, &recorded));
    if (recorded)
        judge(checker, &trial, share, hardware, &row);
    return check_add(checker->result, row);
}

struct pt_error *check_thread_faults(struct checker *checker)
{
    const struct trial_request request = {"page-faults:u", .cpu = checker->cpus.at[0]};
    return measure(checker, request, THREAD_FAULTS, false,
                   measure_row(checker, NULL, "thread-faults", (struct value){0}));
}

struct pt_error *check_thread_instructions(struct checker *checker)
{
    struct check_row row =
        measure_row(checker, checker->type, "thread-instructions", (struct value){0});
    if (checker->type->instructions_right)
        return measure(checker, measure_loop(checker, "instructions", 1, 0),
                       THREAD_TURNS * LOOP_INSTRUCTIONS, true, row);
    row.got = value_text("needs instructions");
    return check_add(checker->result, row);
}
