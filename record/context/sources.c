#include "record/context/sources.h"

#include "record/context/devices.h"
#include "record/context/tasks.h"

#include <unistd.h>

/* The first line of /proc/stat. A guest's time, which follows, is in the first two already. */
enum {
    USER = 1 << 0,
    NICE = 1 << 1,
    SYSTEM = 1 << 2,
    IDLE = 1 << 3,
    IOWAIT = 1 << 4,
    IRQ = 1 << 5,
    SOFTIRQ = 1 << 6,
    STEAL = 1 << 7,
};

#define CPU_TIME(columns)                                                                          \
    "sec", 2, FROM_PROCFS,                                                                         \
    {                                                                                              \
        "stat", "cpu ", columns, CLOCK_TICKS                                                       \
    }
/* Of "some avg10=0.00 avg60=0.00 avg300=0.00 total=0". */
#define PRESSURE(origin, file)                                                                     \
    "sec", 3, origin,                                                                              \
    {                                                                                              \
        file, "some ", 1 << 3, .divisor = 1000                                                     \
    }
#define TASK_TIME(index)                                                                           \
    "sec", 5, FROM_TASKS,                                                                          \
    {                                                                                              \
        .columns = (index), .divisor = 10000                                                       \
    }
#define FIGURE(index, its_scale)                                                                   \
    {                                                                                              \
        .columns = (index), .scale = (its_scale)                                                   \
    }

/* clang-format off */
const struct context_source context_sources[CONTEXT_SOURCES] = {
    {"host.cpu_busy", CPU_TIME(USER | NICE | SYSTEM | IRQ | SOFTIRQ)},
    /* The kernel moves a sleep that is still going on between these two. */
    {"host.cpu_idle", CPU_TIME(IDLE), .wobble = 100},
    {"host.cpu_iowait", CPU_TIME(IOWAIT), .wobble = 100},
    {"host.cpu_steal", CPU_TIME(STEAL)},
    {"host.forks", "", 0, FROM_PROCFS, {"stat", "processes ", 1}},
    {"host.cpu_pressure", PRESSURE(FROM_PROCFS, "pressure/cpu")},
    {"host.memory_pressure", PRESSURE(FROM_PROCFS, "pressure/memory")},
    {"host.io_pressure", PRESSURE(FROM_PROCFS, "pressure/io")},
    {"host.mem_available", "bytes", 0, FROM_PROCFS, {"meminfo", "MemAvailable:", 1, KIB},
     .level = true},
    {"host.swap_in", "bytes", 0, FROM_PROCFS, {"vmstat", "pswpin ", 1, PAGES}},
    {"host.swap_out", "bytes", 0, FROM_PROCFS, {"vmstat", "pswpout ", 1, PAGES}},
    {"host.oom_kills", "", 0, FROM_PROCFS, {"vmstat", "oom_kill ", 1}},
    {"host.disk_read", "bytes", 0, FROM_DISKS, FIGURE(DEVICE_IN, SECTORS)},
    {"host.disk_written", "bytes", 0, FROM_DISKS, FIGURE(DEVICE_OUT, SECTORS)},
    {"host.net_received", "bytes", 0, FROM_NETWORK, FIGURE(DEVICE_IN, PLAIN)},
    {"host.net_sent", "bytes", 0, FROM_NETWORK, FIGURE(DEVICE_OUT, PLAIN)},

    {"task.cpu_time", TASK_TIME(TASKS_CPU_NS)},
    {"task.run_wait", TASK_TIME(TASKS_WAIT_NS)},
    {"task.rss", "bytes", 0, FROM_TASKS, FIGURE(TASKS_RESIDENT_BYTES, PLAIN), .level = true},
    {"task.disk_read", "bytes", 0, FROM_TASKS, FIGURE(TASKS_READ_BYTES, PLAIN)},
    {"task.disk_written", "bytes", 0, FROM_TASKS, FIGURE(TASKS_WRITTEN_BYTES, PLAIN)},

    {"cgroup.throttled", "sec", 5, FROM_CPU, {"cpu.stat", "throttled_usec ", 1, .divisor = 10},
     {"cpu.stat", "throttled_time ", 1, .divisor = 10000}},
    {"cgroup.memory", "bytes", 0, FROM_MEMORY, {"memory.current", "", 1},
     {"memory.usage_in_bytes", "", 1}, .level = true},
    {"cgroup.cpu_pressure", PRESSURE(FROM_UNIFIED, "cpu.pressure")},
    {"cgroup.memory_pressure", PRESSURE(FROM_UNIFIED, "memory.pressure")},
    {"cgroup.io_pressure", PRESSURE(FROM_UNIFIED, "io.pressure")},
};
/* clang-format on */

enum context_subject context_subject_of(const struct context_source *source)
{
    if (source->origin < FROM_PROCFS)
        return CONTEXT_CGROUP;
    return source->origin == FROM_TASKS ? CONTEXT_TASKS : CONTEXT_HOST;
}

uint64_t context_field_convert(const struct context_field *field, uint64_t number)
{
    switch (field->scale) {
    case CLOCK_TICKS:
        return number * 100 / (uint64_t)sysconf(_SC_CLK_TCK);
    case KIB:
        return number * 1024;
    case PAGES:
        return number * (uint64_t)sysconf(_SC_PAGESIZE);
    case SECTORS:
        return number * 512;
    default:
        return number / PT_MAX(field->divisor, 1);
    }
}
