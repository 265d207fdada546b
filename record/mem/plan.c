#include "record/mem/plan.h"

#include "lib/linux/small_file.h"
#include "lib/mem/decode.h"

#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    DEFAULT_LDLAT = 30,
    DEFAULT_HZ = 4000,
    IBS_LDLAT_STEP = 128,
    IBS_MOST_LDLAT = 2048,
};

#define SHORT_SAMPLE                                                                               \
    (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU)

#define ANY_MACHINE                                                                                \
    "--mem-event page-faults and --mem-event mem:VARIABLE:w work on every machine, and show who "  \
    "touches a line but not whether it is contended"

void mem_plan_deinit(struct mem_plan *plan)
{
    pt_event_list_deinit(&plan->list);
    pt_vec_deinit(&plan->breakpoints);
    pt_vec_deinit(&plan->samplers);
}

void mem_plan_layout(struct perf_event_attr *attr)
{
    attr->size = sizeof *attr;
    attr->sample_type = SHORT_SAMPLE;
    if (!pt_is_write_breakpoint(attr))
        attr->sample_type |= PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
    attr->sample_id_all = 1;
    attr->use_clockid = 1;
    attr->clockid = CLOCK_MONOTONIC;
}

const struct perf_event_attr *mem_plan_attr_of(const struct perf_event_header *record,
                                               const struct perf_event_attr *usual)
{
    static const struct perf_event_attr write_breakpoint = {
        .type = PERF_TYPE_BREAKPOINT, .bp_type = HW_BREAKPOINT_W, .sample_type = SHORT_SAMPLE};
    size_t short_bytes = sizeof *record + sizeof(uint64_t) * __builtin_popcount(SHORT_SAMPLE);
    return record->type == PERF_RECORD_SAMPLE && record->size == short_bytes ? &write_breakpoint
                                                                             : usual;
}

static bool pmu_has(const struct mem_plan *plan, const char *pmu, const char *entry)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/bus/event_source/devices/%s/%s", plan->list.kernel->sysfs, pmu,
             entry);
    return !access(path, F_OK);
}

static struct pt_error *refuse_spe(void)
{
    return pt_fail(PT_ERROR_UNSUPPORTED,
                   "perftape cannot decode Arm SPE, which is how this CPU samples memory accesses; "
                   "perf c2c can. " ANY_MACHINE);
}

static struct pt_error *add_intel(struct mem_plan *plan, const char *pmu, uint64_t ldlat)
{
    char loads[256], text[512];
    snprintf(loads, sizeof loads, "%s/mem-loads,ldlat=%llu/P", pmu,
             (unsigned long long)(ldlat ? ldlat : DEFAULT_LDLAT));
    /* Where there is this helper, the kernel gives no data source without it. */
    snprintf(text, sizeof text, "{%s/mem-loads-aux/P,%s}", pmu, loads);
    if (pmu_has(plan, pmu, "events/mem-loads"))
        PT_TRY(pt_event_list_parse(&plan->list,
                                   pmu_has(plan, pmu, "events/mem-loads-aux") ? text : loads));
    snprintf(text, sizeof text, "%s/mem-stores/P", pmu);
    return pmu_has(plan, pmu, "events/mem-stores") ? pt_event_list_parse(&plan->list, text) : NULL;
}

static struct pt_error *add_amd(struct mem_plan *plan, uint64_t ldlat)
{
    if (ldlat && !pmu_has(plan, "ibs_op", "format/ldlat"))
        return pt_fail(PT_ERROR_UNSUPPORTED,
                       "this CPU's IBS cannot filter by latency: leave out --ldlat");
    if (ldlat % IBS_LDLAT_STEP || ldlat > IBS_MOST_LDLAT)
        return pt_fail(PT_ERROR_USAGE, "with IBS, --ldlat takes multiples of %d up to %d",
                       IBS_LDLAT_STEP, IBS_MOST_LDLAT);
    char text[64];
    snprintf(text, sizeof text, "ibs_op/ldlat=%u/", (unsigned)ldlat);
    plan->only_accesses = true;
    return pt_event_list_parse(&plan->list, ldlat ? text : "ibs_op//");
}

static struct pt_error *add_hardware(struct mem_plan *plan, uint64_t ldlat)
{
    if (pmu_has(plan, "ibs_op", "type"))
        return add_amd(plan, ldlat);
    if (pmu_has(plan, "arm_spe_0", "type"))
        return refuse_spe();
    pt_strings pmus = {0};
    struct pt_error *error = pt_event_list_pmus(&plan->list, "cpu", &pmus);
    for (size_t i = 0; i < pmus.len && !error; i++)
        error = add_intel(plan, pmus.at[i], ldlat);
    if (!error && !plan->list.instances.len)
        error = pt_fail(PT_ERROR_UNSUPPORTED,
                        "this machine cannot sample loads and stores: %s, as is usual in a virtual "
                        "machine. --mem needs Intel's mem-loads or AMD's IBS; " ANY_MACHINE,
                        pmus.len ? "its PMU has no events for that" : "it has no hardware PMU");
    pt_vec_deinit(&pmus);
    return error;
}

static bool has_addresses(const struct pt_instance *instance)
{
    const uint64_t faults = 1 << PERF_COUNT_SW_PAGE_FAULTS | 1 << PERF_COUNT_SW_PAGE_FAULTS_MIN |
                            1 << PERF_COUNT_SW_PAGE_FAULTS_MAJ |
                            1 << PERF_COUNT_SW_ALIGNMENT_FAULTS;
    const struct perf_event_attr *attr = &instance->attr;
    if (attr->type == PERF_TYPE_SOFTWARE)
        return attr->config < PERF_COUNT_SW_MAX && faults >> attr->config & 1;
    return attr->type == PERF_TYPE_BREAKPOINT || (!instance->software && !instance->uncore);
}

static struct pt_error *refuse_event(const char *name)
{
    return pt_fail(PT_ERROR_USAGE,
                   "%s has no data address to sample: --mem-event takes page-faults, a breakpoint "
                   "such as mem:VARIABLE:w, or a precise hardware event",
                   name);
}

static void set_rate(struct perf_event_attr *attr, const struct pt_kernel *kernel, uint64_t period,
                     bool software)
{
    if (!period && attr->sample_period)
        return;
    int64_t most_hz = DEFAULT_HZ;
    attr->freq = !period && !software;
    if (attr->freq)
        pt_read_int(&most_hz, "%s/sys/kernel/perf_event_max_sample_rate", kernel->procfs);
    attr->sample_period = attr->freq ? (uint64_t)PT_MIN(most_hz, DEFAULT_HZ) : PT_MAX(period, 1);
}

static size_t leader_of(const struct pt_event_list *list, size_t index)
{
    const struct pt_instance *all = list->instances.at, *member = &all[index];
    uint32_t group = list->events.at[member->event].asked_group;
    for (size_t i = 0; group && i < index; i++)
        if (list->events.at[all[i].event].asked_group == group &&
            (!all[i].hybrid || !strcmp(all[i].pmu, member->pmu)))
            return i;
    return index;
}

static struct pt_error *add_sampler(struct mem_plan *plan, size_t index,
                                    const struct mem_request *request)
{
    const struct pt_instance *instance = &plan->list.instances.at[index];
    const struct pt_listed_event *listed = &plan->list.events.at[instance->event];
    if (!strncmp(instance->pmu, "arm_spe", 7))
        return refuse_spe();
    if (!has_addresses(instance))
        return refuse_event(listed->event.name);
    struct mem_sampler sampler = {.attr = instance->attr,
                                  .name = listed->event.name,
                                  .cpus = &instance->cpus,
                                  .leader = leader_of(&plan->list, index),
                                  .least_precision = instance->attr.precise_ip,
                                  .ibs = !strcmp(instance->pmu, "ibs_op")};
    struct perf_event_attr *attr = &sampler.attr;
    sampler.may_drop_kernel = !listed->levels_given && !sampler.ibs;
    if (sampler.ibs && !listed->levels_given) {
        attr->exclude_guest = attr->exclude_hv = 0; /* it refuses every filter */
    } else if (!instance->software && !sampler.ibs &&
               (instance->most_precise || !attr->precise_ip)) {
        /*
         * A core PMU gives addresses only when it is precise. But where loads need their helper,
         * precision 3 would put that on counter 0, the only one that stores can use.
         */
        attr->precise_ip = pmu_has(plan, instance->pmu, "events/mem-loads-aux") ? 2 : 3;
        attr->exclude_guest |= !attr->exclude_host;
        sampler.least_precision = 1;
    }
    mem_plan_layout(attr);
    set_rate(attr, plan->list.kernel, request->period, instance->software);
    return pt_vec_push(&plan->samplers, sampler);
}

struct pt_error *mem_plan_init(struct mem_plan *plan, struct pt_kernel *kernel,
                               const struct mem_request *request, const struct mem_program *program)
{
    *plan = (struct mem_plan){.list.kernel = kernel};
    if (request->ldlat && (!request->hardware || request->events.len))
        return pt_fail(PT_ERROR_USAGE, "--ldlat goes with --mem; in a --mem-event, write ldlat=N");
    if (!request->hardware && !request->events.len)
        return pt_fail(PT_ERROR_USAGE, "--mem-period needs --mem or --mem-event");
    if (!request->events.len)
        PT_TRY(add_hardware(plan, request->ldlat));
    PT_EACH (text, &request->events)
        PT_TRY(pt_error_at(mem_breakpoints_parse(&plan->list, *text, &plan->breakpoints),
                           "--mem-event"));
    PT_TRY(mem_breakpoints_locate(&plan->breakpoints, program, &plan->list));
    PT_EACH (listed, &plan->list.events) {
        if (listed->tool)
            return refuse_event(listed->event.name);
        if (listed->event.flags & PT_EVENT_NOT_SUPPORTED)
            return pt_fail(PT_ERROR_UNSUPPORTED, "this machine does not have %s",
                           listed->event.name);
    }
    for (size_t i = 0; i < plan->list.instances.len; i++)
        PT_TRY(add_sampler(plan, i, request));
    return NULL;
}
