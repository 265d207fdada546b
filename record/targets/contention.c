#include "record/targets/contention.h"

#include "lib/pmu/open.h"
#include "lib/pmu/sysfs.h"

#include <string.h>

enum {
    TRIAL_NS = 1000
};

/* A pinned group that finds no counter stops without a trace if it is an inherited copy. */
static bool has_one_plain_group_on_each_type(const struct pt_event_list *list)
{
    size_t groups = 0;
    const char *pmu = "";
    PT_EACH (instance, &list->instances) {
        if (!instance->hybrid || !instance->leads)
            continue;
        if (!strcmp(instance->pmu, pmu) || instance->attr.pinned || instance->attr.exclusive ||
            list->events.at[instance->event].event.flags & PT_EVENT_NEVER_SCALE)
            return false;
        pmu = instance->pmu;
        groups++;
    }
    return groups && groups == list->sysfs->core_count;
}

static struct pt_error *find_running(const struct pt_event_list *list, struct pt_counters *counters,
                                     bool *runs)
{
    size_t count = pt_counters_count(counters);
    struct pt_reading *readings = calloc(count, sizeof *readings);
    uint8_t *states = calloc(count, sizeof *states);
    struct pt_error *error = readings && states ? NULL : pt_fail_memory();
    if (!error)
        pt_counters_read(counters, readings, states);
    for (size_t i = 0; !error && i < count; i++)
        *runs |=
            list->instances.at[pt_counters_instance(counters, i)].hybrid && readings[i].running;
    free(readings);
    free(states);
    return error;
}

/*
 * The events are tried on the recorder itself. The kernel serves those of whole CPUs first, and
 * then older ones, so another program that leaves too few counters keeps them from running.
 */
struct pt_error *pt_contention_is_absent(const struct pt_counting *counting, bool *absent)
{
    const struct pt_targets_request *request = counting->request;
    struct pt_kernel *kernel = counting->kernel;
    *absent = false;
    if (request->no_inherit || request->samples ||
        !has_one_plain_group_on_each_type(counting->list))
        return NULL;
    struct pt_target self = PT_TARGET_SELF;
    self.uncontended = true;
    struct pt_counters *counters;
    PT_TRY(pt_counters_open(counting->list, &self, &counters));
    struct pt_error *error = pt_counters_enable(counters, true);
    kernel->wait(kernel, NULL, 0, kernel->now_ns(kernel) + TRIAL_NS);
    error = error ? error : find_running(counting->list, counters, absent);
    pt_counters_close(counters);
    return error;
}
