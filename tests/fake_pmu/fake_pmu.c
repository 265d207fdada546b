/*
 * A PMU on top of the real kernel, for testing perftape check with real processes. A hardware event
 * is opened as a dummy, which has true times, and reads what the check's loop would have counted.
 * The loop's length is the recorder's last argument. These variables describe the machine:
 *
 *   FAKE_ROOT      the folder that stands for /, with sys and proc
 *   FAKE_COUNTERS  how many counters there are (6); with 0, there is no PMU
 *   FAKE_SHARE     the share of the time that other programs leave us the counters (1)
 *   FAKE_ERRNO     every event is refused with this
 *   FAKE_FACTOR    counts are multiplied by this (1), but only where these allow:
 *     FAKE_ONLY_SOFTWARE     the software event with this number, and no hardware event
 *     FAKE_ONLY_TYPE         on the PMU of this type
 *     FAKE_ONLY_COUNTER      this member of a group, from 0
 *     FAKE_ONLY_MULTIPLEXED  while there are more events than counters
 *     FAKE_ONLY_ONCE         in the first long loop, which removes the file of this name
 */
#include "lib/pmu/open.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_FDS = 1024,
    MOST_MEMBERS = 64,
    START_UP = 1234567,
    GHZ = 3,
};

struct event {
    bool hardware;
    uint64_t config;
};

/* For each descriptor. Only a leader has members, and it is the first of them. */
static struct {
    bool hardware, has_times;
    int leader;
    size_t count;
    struct event members[MOST_MEMBERS];
} opened[MOST_FDS];

static struct pt_kernel real;
static double hardware_events, turns, factor;
static char sysfs[PATH_MAX], procfs[PATH_MAX];

static double setting(const char *name, double otherwise)
{
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : otherwise;
}

static bool allows(const char *name, double value)
{
    return setting(name, value) == value;
}

static int fake_open(struct pt_kernel *kernel, struct perf_event_attr *attr, int pid, int cpu,
                     int leader, unsigned long flags)
{
    const struct event event = {attr->type == PERF_TYPE_HARDWARE, attr->config};
    struct perf_event_attr changed = *attr;
    if (getenv("FAKE_ERRNO"))
        return -(int)setting("FAKE_ERRNO", 0);
    if (event.hardware) {
        size_t counters = (size_t)setting("FAKE_COUNTERS", 6);
        if (!counters)
            return -ENOENT;
        if (leader >= 0 && opened[leader].count >= counters)
            return -EINVAL;
        if (attr->inherit_stat)
            return -EBUSY; /* counts at exit come in a ring, where they cannot be replaced */
        changed.type = PERF_TYPE_SOFTWARE;
        changed.config = PERF_COUNT_SW_DUMMY;
    }
    int fd = real.open(kernel, &changed, pid, cpu, leader, flags);
    if (fd < 0)
        return fd;
    if (fd >= MOST_FDS)
        abort();
    opened[fd].hardware = event.hardware;
    opened[fd].has_times =
        attr->read_format ==
        (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
    opened[fd].leader = leader = leader < 0 ? fd : leader;
    opened[leader].members[opened[leader].count++] = event;
    hardware_events += event.hardware;
    return fd;
}

static void fake_close(struct pt_kernel *kernel, int fd)
{
    if (fd >= 0 && fd < MOST_FDS) {
        size_t *members = &opened[opened[fd].leader].count;
        *members -= *members > 0;
        hardware_events -= opened[fd].hardware;
        memset(&opened[fd], 0, sizeof *opened);
    }
    real.close(kernel, fd);
}

static double true_count(uint64_t config, uint64_t enabled_ns)
{
    switch (config & UINT32_MAX) {
    case PERF_COUNT_HW_INSTRUCTIONS:
        return START_UP + 4 * turns;
    case PERF_COUNT_HW_BRANCH_INSTRUCTIONS:
        return START_UP + turns;
    default:
        return GHZ * (double)enabled_ns;
    }
}

static bool is_broken(const struct event *event, size_t position, bool multiplexed)
{
    if (!event->hardware || getenv("FAKE_ONLY_SOFTWARE"))
        return !event->hardware && setting("FAKE_ONLY_SOFTWARE", -1) == (double)event->config;
    return allows("FAKE_ONLY_TYPE", (double)(event->config >> 32)) &&
           allows("FAKE_ONLY_COUNTER", (double)position) &&
           allows("FAKE_ONLY_MULTIPLEXED", multiplexed);
}

static ssize_t fake_read(struct pt_kernel *kernel, int fd, void *bytes, size_t size)
{
    ssize_t got = real.read(kernel, fd, bytes, size);
    struct pt_group_head *head = bytes;
    if (got <= 0 || fd >= MOST_FDS || !opened[fd].has_times || !head->running)
        return got;
    double room = PT_MIN(1, setting("FAKE_COUNTERS", 6) / PT_MAX(hardware_events, 1));
    double share = opened[fd].hardware ? room * setting("FAKE_SHARE", 1) : 1;
    uint64_t *values = (uint64_t *)(head + 1);
    for (size_t i = 0; i < head->members; i++) {
        const struct event *event = &opened[fd].members[i];
        double count =
            event->hardware ? true_count(event->config, head->enabled) : (double)values[i];
        values[i] = (uint64_t)(count * share * (is_broken(event, i, room < 1) ? factor : 1));
    }
    head->running = (uint64_t)((double)head->running * share);
    return got;
}

static double loop_turns(void)
{
    static const char word[] = "\0loop";
    char line[8192] = "";
    FILE *file = fopen("/proc/self/cmdline", "re");
    if (!file)
        abort();
    size_t size = fread(line, 1, sizeof line - 1, file);
    fclose(file);
    const char *at = memmem(line, size, word, sizeof word);
    return at ? strtod(at + sizeof word, NULL) : 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
struct pt_kernel __real_pt_kernel_real(void);
struct pt_kernel __wrap_pt_kernel_real(void);

struct pt_kernel __wrap_pt_kernel_real(void)
{
    const char *root = getenv("FAKE_ROOT"), *once = getenv("FAKE_ONLY_ONCE");
    struct pt_kernel kernel = real = __real_pt_kernel_real();
    turns = loop_turns();
    factor = !once || (turns > 0 && !unlink(once)) ? setting("FAKE_FACTOR", 1) : 1;
    kernel.open = fake_open;
    kernel.read = fake_read;
    kernel.close = fake_close;
    if (!root)
        return kernel;
    snprintf(sysfs, sizeof sysfs, "%s/sys", root);
    snprintf(procfs, sizeof procfs, "%s/proc", root);
    kernel.sysfs = sysfs;
    /* The recorder looks for its tasks there. */
    if (!strcmp(program_invocation_short_name, "perftape"))
        kernel.procfs = procfs;
    return kernel;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
