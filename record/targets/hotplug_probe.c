#include "record/targets/hotplug_probe.h"

#include "record/targets/counting.h"

struct pt_error *pt_hotplug_probe_open(struct pt_hotplug_probe *probe, struct pt_kernel *kernel,
                                       int cpu)
{
    while (probe->count < PT_HOTPLUG_PROBE_SIZE) {
        struct perf_event_attr attr = pt_dummy_attr();
        attr.disabled = 1;
        attr.read_format = PERF_FORMAT_GROUP;
        int fd = kernel->open(kernel, &attr, PT_ANY, cpu, probe->count ? *probe->fds : -1, 0);
        if (fd < 0) {
            pt_hotplug_probe_close(probe, kernel);
            return pt_dummy_error(kernel, -fd, PT_ANY, cpu);
        }
        probe->fds[probe->count++] = fd;
    }
    return NULL;
}

void pt_hotplug_probe_close(struct pt_hotplug_probe *probe, struct pt_kernel *kernel)
{
    while (probe->count)
        kernel->close(kernel, probe->fds[--probe->count]);
}

bool pt_hotplug_probe_intact(const struct pt_hotplug_probe *probe, struct pt_kernel *kernel)
{
    uint64_t words[1 + PT_HOTPLUG_PROBE_SIZE];
    return kernel->read(kernel, *probe->fds, words, sizeof words) == sizeof words;
}
