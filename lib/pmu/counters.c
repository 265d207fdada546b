#include "lib/pmu/counters.h"

#include "lib/model/snapshot.h"

#include <errno.h>

struct counter {
    int fd;
    uint32_t event;
};

struct pt_counters {
    struct pt_kernel *kernel;
    PT_VEC(struct counter) list;
};

static int open_one(struct pt_kernel *kernel, struct perf_event_attr attr,
                    const struct pt_target *target)
{
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr.disabled = 1;
    attr.inherit = target->inherit;
    attr.enable_on_exec = target->enable_on_exec;
    return kernel->open(kernel, &attr, target->tid, target->cpu, -1, 0);
}

struct pt_error *pt_event_list_probe(struct pt_event_list *list, const struct pt_target *target,
                                     const struct pt_log *log)
{
    (void)log;
    PT_EACH (instance, &list->instances) {
        struct pt_event *event = &list->events.at[instance->event].event;
        int fd = open_one(list->kernel, instance->attr, target);
        if (fd >= 0)
            list->kernel->close(list->kernel, fd);
        else if (fd == -ENOENT)
            event->flags |= PT_EVENT_NOT_SUPPORTED;
        else
            return pt_fail_errno(-fd, "cannot count %s", event->name);
    }
    return NULL;
}

static struct pt_error *open_all(struct pt_counters *counters, const struct pt_event_list *list,
                                 const struct pt_target *target)
{
    PT_TRY(pt_vec_reserve(&counters->list, list->instances.len));
    PT_EACH (instance, &list->instances) {
        const struct pt_event *event = &list->events.at[instance->event].event;
        if (event->flags & PT_EVENT_NOT_SUPPORTED)
            continue;
        int fd = open_one(list->kernel, instance->attr, target);
        if (fd < 0)
            return pt_fail_errno(-fd, "cannot count %s", event->name);
        counters->list.at[counters->list.len++] = (struct counter){fd, instance->event};
    }
    return NULL;
}

struct pt_error *pt_counters_open(const struct pt_event_list *list, const struct pt_target *target,
                                  struct pt_counters **result)
{
    struct pt_counters *counters = calloc(1, sizeof *counters);
    if (!counters)
        return pt_fail_memory();
    counters->kernel = list->kernel;
    struct pt_error *error = open_all(counters, list, target);
    if (error)
        pt_counters_close(counters);
    else
        *result = counters;
    return error;
}

void pt_counters_close(struct pt_counters *counters)
{
    if (!counters)
        return;
    PT_EACH (counter, &counters->list)
        counters->kernel->close(counters->kernel, counter->fd);
    pt_vec_deinit(&counters->list);
    free(counters);
}

size_t pt_counters_count(const struct pt_counters *counters)
{
    return counters->list.len;
}

uint32_t pt_counters_event(const struct pt_counters *counters, size_t index)
{
    return counters->list.at[index].event;
}

struct pt_error *pt_counters_enable(struct pt_counters *counters, bool on)
{
    PT_EACH (counter, &counters->list) {
        int status = counters->kernel->ioctl(
            counters->kernel, counter->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
        if (status < 0)
            return pt_fail_errno(-status, "cannot switch the counters");
    }
    return NULL;
}

void pt_counters_read(struct pt_counters *counters, struct pt_reading *readings, uint8_t *states)
{
    for (size_t i = 0; i < counters->list.len; i++) {
        ssize_t got = counters->kernel->read(counters->kernel, counters->list.at[i].fd,
                                             &readings[i], sizeof *readings);
        states[i] = got == sizeof *readings ? PT_LOADED : PT_INCOMPLETE;
    }
}

size_t pt_counters_descriptors(const struct pt_event_list *list, const struct pt_target *target)
{
    size_t count = 0;
    PT_EACH (instance, &list->instances)
        count += pt_instance_applies(instance, target);
    return count;
}

bool pt_instance_applies(const struct pt_instance *instance, const struct pt_target *target)
{
    return instance->uncore == target->uncore_only;
}

uint32_t pt_counters_instance(const struct pt_counters *counters, size_t index)
{
    return counters->list.at[index].event;
}

int pt_counters_fd(const struct pt_counters *counters, size_t index)
{
    return counters->list.at[index].fd;
}

struct pt_error *pt_event_list_uncore_cpus(const struct pt_event_list *list, pt_ints *cpus)
{
    (void)list, (void)cpus;
    return NULL;
}
