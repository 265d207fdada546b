#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "lib/pmu/machine.h"
#include "lib/pmu/sysfs.h"
#include "report/check/parts.h"

#include <errno.h>
#include <sched.h>

enum {
    MOST_CPUS = 8192,
    MOST_TRIES = 3,
};

static struct pt_error *find_allowed_cpus(pt_ints *cpus)
{
    cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof sets, sets))
        return pt_fail_errno(errno, "cannot find out which CPUs to run on");
    for (int cpu = 0; cpu < MOST_CPUS; cpu++)
        if (CPU_ISSET_S(cpu, sizeof sets, sets))
            PT_TRY(pt_vec_push(cpus, cpu));
    return NULL;
}

/* Only the facts that are listed here are passed on, and the host's name is not among them. */
static struct pt_error *describe(struct checker *checker)
{
    static const char *const keys[] = {
        PT_FACT_CPU_MODEL, PT_FACT_CPU_ID,         PT_FACT_CPUS_ONLINE, PT_FACT_ARCH,
        PT_FACT_KERNEL,    PT_FACT_VIRTUALISATION, PT_FACT_PARANOID,    PT_FACT_NMI_WATCHDOG,
    };
    struct check_result *result = checker->result;
    PT_TRY(pt_machine_describe(&checker->kernel, &checker->machine));
    PT_TRY(pt_vec_push(&result->machine, (struct pt_fact){"perftape", PT_VERSION}));
    for (size_t i = 0; i < PT_COUNT(keys); i++) {
        const char *value = pt_fact(&checker->machine, keys[i]);
        value = value ? check_printf(result, "%s", value) : "unknown";
        PT_TRY(pt_vec_push(&result->machine, (struct pt_fact){keys[i], value}));
    }
    return NULL;
}

/*
 * A broken counter is wrong every time, and a disturbed one is not. So a part is tried again, and
 * a row that was wrong only at first becomes a warning.
 */
static struct pt_error *run_part(struct checker *checker,
                                 struct pt_error *(*part)(struct checker *))
{
    struct check_result *result = checker->result;
    size_t first = result->rows.len;
    PT_TRY(part(checker));
    size_t end = result->rows.len;
    for (int tries = 1; tries < MOST_TRIES && check_count(result, first, CHECK_WRONG); tries++) {
        PT_TRY(part(checker));
        for (size_t i = first; i < end; i++) {
            struct check_row *row = &result->rows.at[i], *again = &result->rows.at[i + end - first];
            if (row->verdict != CHECK_WRONG || again->verdict >= CHECK_WRONG)
                continue;
            row->verdict = CHECK_WARNING;
            row->advice = "This was off at first, but not when it was tried again. Check again "
                          "when the machine is idle.";
        }
        result->rows.len = end;
    }
    return NULL;
}

static struct pt_error *check_type(struct checker *checker, struct core_type type)
{
    checker->type = &type;
    struct pt_error *error = run_part(checker, check_loop);
    error = error ? error : run_part(checker, check_counters);
    error = error ? error : run_part(checker, check_thread_instructions);
    checker->type = NULL;
    return error;
}

static int first_allowed(const struct checker *checker, const pt_ints *cpus)
{
    PT_EACH (cpu, cpus)
        if (pt_list_has(&checker->cpus, *cpu))
            return *cpu;
    return PT_ANY;
}

static struct pt_error *check_types(struct checker *checker, struct pt_sysfs *sysfs)
{
    PT_TRY(pt_sysfs_scan(sysfs));
    if (sysfs->core_count < 2)
        return check_type(checker, (struct core_type){NULL, checker->cpus.at[0]});
    PT_EACH (pmu, &sysfs->pmus) {
        if (!pmu->core)
            continue;
        PT_TRY(pt_pmu_load(sysfs, pmu));
        PT_TRY(
            check_type(checker, (struct core_type){pmu->name, first_allowed(checker, &pmu->cpus)}));
    }
    return NULL;
}

static struct pt_error *run(struct checker *checker, struct pt_sysfs **sysfs)
{
    PT_TRY(find_allowed_cpus(&checker->cpus));
    PT_TRY(describe(checker));
    const struct cpu_times start = cpu_times_read(checker);
    PT_TRY(check_permissions(checker));
    PT_TRY(run_part(checker, check_page_faults));
    PT_TRY(run_part(checker, check_clocks));
    PT_TRY(run_part(checker, check_thread_faults));
    PT_TRY(pt_sysfs_need(&checker->kernel, sysfs));
    PT_TRY(check_types(checker, *sysfs));
    return check_noise(checker, start);
}

struct pt_error *check_machine(const struct trial_programs *programs, struct check_result *result)
{
    struct checker checker = {programs, result, pt_kernel_real()};
    struct pt_sysfs *sysfs = NULL;
    struct pt_error *error = run(&checker, &sysfs);
    pt_sysfs_destroy(sysfs);
    pt_schema_deinit(&checker.machine);
    pt_vec_deinit(&checker.cpus);
    return error;
}
