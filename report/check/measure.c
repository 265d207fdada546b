#include "report/check/measure.h"

#include "lib/model/facts.h"

#include <math.h>
#include <string.h>

struct check_row measure_row(struct checker *checker, const struct core_type *type,
                             const char *name, struct value expected)
{
    if (type && type->pmu)
        name = check_printf(checker->result, "%s/%s/", type->pmu, name);
    return (struct check_row){name, CHECK_UNAVAILABLE, expected};
}

struct trial_request measure_loop(struct checker *checker, const char *event, unsigned copies,
                                  uint64_t turns)
{
    struct check_result *result = checker->result;
    const struct core_type *type = checker->type;
    const char *one = type->pmu ? check_printf(result, "%s/%s/u", type->pmu, event)
                                : check_printf(result, "%s:u", event);
    const char *all = one;
    for (unsigned i = 1; i < copies; i++)
        all = check_printf(result, "%s,%s", all, one);
    return (struct trial_request){all, WORKLOAD_LOOP, turns, type->cpu, type->pmu};
}

struct pt_error *measure_once(struct checker *checker, struct trial_request request,
                              struct trial *trial, struct check_row *row, bool *recorded)
{
    *recorded = false;
    if (!checker->may_count || request.cpu == PT_ANY) {
        row->got = value_text(checker->may_count ? "may not run on these cores" : "not permitted");
        return NULL;
    }
    PT_TRY(trial_run(checker->programs, &request, trial));
    *recorded = !*trial->failure;
    if (!*recorded) {
        row->got = value_text("no recording");
        row->advice = check_printf(checker->result, "%s", trial->failure);
    }
    return NULL;
}

struct pt_error *measure_pair(struct checker *checker, struct trial_request request,
                              struct trial_pair *pair, struct check_row *row, bool *recorded)
{
    PT_TRY(measure_once(checker, request, &pair->full, row, recorded));
    request.size = 0;
    return *recorded ? measure_once(checker, request, &pair->empty, row, recorded) : NULL;
}

double measure_difference(const struct trial_pair *pair, size_t index)
{
    return pair->full.counts[index].value - pair->empty.counts[index].value;
}

bool measure_was_counted(const struct trial_count *count, struct check_row *row)
{
    if (count->status == PT_NOT_SUPPORTED) {
        row->got = value_text("not supported");
        return false;
    }
    if (count->running_ns > 0)
        return true;
    row->got = value_text("never got a counter");
    row->advice = "Another program or the hypervisor holds the counters. Stop other profilers, "
                  "and check again.";
    return false;
}

struct value measure_number(double count)
{
    count = round(count);
    return count >= 0 && count < 0x1p64 ? value_count((uint64_t)count) : value_real(count);
}

bool measure_agrees(double got, double expected, double tolerance)
{
    return fabs(got - expected) <= tolerance * expected;
}

void measure_set_wrong(const struct checker *checker, struct check_row *row, bool hardware)
{
    const char *hypervisor = pt_fact(&checker->machine, PT_FACT_VIRTUALISATION);
    row->verdict = CHECK_WRONG;
    if (hardware && hypervisor && strcmp(hypervisor, "none") != 0)
        row->advice = "Do not trust these counts here: the hypervisor's virtual PMU is the likely "
                      "cause. Use task-clock, or a physical machine. Please send us the output of: "
                      "perftape check --format markdown";
    else
        row->advice = "Do not trust these counts here. Please send us the output of: "
                      "perftape check --format markdown";
}
