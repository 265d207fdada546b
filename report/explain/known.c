#include "report/explain/known.h"

#include "lib/model/event_name.h"

#include <string.h>

#define MB 1e6
#define TICK 0.01 /* seconds, in which the kernel gives the machine's CPU time */
#define PAGE 4096

/* clang-format off */
static const struct known_series table[] = {
    {"task-clock",             "CPU use",                      STYLE_CPUS,  500,      0,    DRIVER_CPU_TIME},
    {"cpu-clock",              "CPU use",                      STYLE_CPUS,  500,      0,    DRIVER_CPU_TIME},
    {"page-faults",            "page faults",                  STYLE_PLAIN, 20000,    1},
    {"minor-faults",           "minor faults",                 STYLE_PLAIN, 20000,    1},
    {"major-faults",           "major faults",                 STYLE_PLAIN, 200,      1},
    {"context-switches",       "context switches",             STYLE_PLAIN, 5000,     1},
    {"cpu-migrations",         "CPU migrations",               STYLE_PLAIN, 2000,     1},
    {"host.cpu_busy",          "the machine's CPU use",        STYLE_CPUS,  0.5,      TICK, DRIVER_CPU_TIME},
    {"host.cpu_idle",          .repeats = true},
    {"host.cpu_iowait",        "idle time with I/O pending",   STYLE_CPUS,  1,        TICK, DRIVER_WRITTEN},
    {"host.cpu_steal",         "stolen time",                  STYLE_CPUS,  0.3,      TICK, DRIVER_NONE},
    {"host.cpu_pressure",      "CPU pressure",                 STYLE_SHARE, 0.4,      0,    DRIVER_CPU_TIME},
    {"host.memory_pressure",   "memory pressure",              STYLE_SHARE, 0.1,      0,    DRIVER_MEMORY},
    {"host.io_pressure",       "I/O pressure",                 STYLE_SHARE, 0.25,     0,    DRIVER_WRITTEN},
    {"host.mem_available",     "available memory",             STYLE_BYTES, 500 * MB, PAGE, DRIVER_MEMORY, true},
    {"host.swap_in",           "swapping in",                  STYLE_BYTES, 2 * MB,   PAGE, DRIVER_NONE},
    {"host.swap_out",          "swapping out",                 STYLE_BYTES, 2 * MB,   PAGE, DRIVER_MEMORY},
    {"host.disk_read",         "disk reads",                   STYLE_BYTES, 30 * MB,  PAGE, DRIVER_READ},
    {"host.disk_written",      "disk writes",                  STYLE_BYTES, 30 * MB,  PAGE, DRIVER_WRITTEN},
    {"host.net_received",      "network input",                STYLE_BYTES, 10 * MB,  1500, DRIVER_NONE},
    {"host.net_sent",          "network output",               STYLE_BYTES, 10 * MB,  1500, DRIVER_NONE},
    {"host.forks",             "new processes and threads",    STYLE_PLAIN, 300,      1,    DRIVER_BIRTHS},
    {"host.oom_kills",         "kills for lack of memory",     STYLE_PLAIN, 0.001,    0,    DRIVER_NONE},
    {"task.cpu_time",          .repeats = true},
    {"task.run_wait",          "waiting for a CPU",            STYLE_CPUS,  0.4,      0,    DRIVER_CPU_TIME},
    {"task.rss",               "resident memory",              STYLE_BYTES, 300 * MB, PAGE, DRIVER_MEMORY},
    {"task.disk_read",         "the tasks' disk reads",        STYLE_BYTES, 30 * MB,  PAGE, DRIVER_READ},
    {"task.disk_written",      "the tasks' disk writes",       STYLE_BYTES, 30 * MB,  PAGE, DRIVER_WRITTEN},
    {"cgroup.throttled",       "throttling",                   STYLE_SHARE, 0.15,     0,    DRIVER_CPU_TIME},
    {"cgroup.memory",          "the cgroup's memory",          STYLE_BYTES, 500 * MB, PAGE, DRIVER_MEMORY},
    {"cgroup.cpu_pressure",    "the cgroup's CPU pressure",    STYLE_SHARE, 0.5,      0,    DRIVER_CPU_TIME},
    {"cgroup.memory_pressure", "the cgroup's memory pressure", STYLE_SHARE, 0.15,     0,    DRIVER_MEMORY},
    {"cgroup.io_pressure",     "the cgroup's I/O pressure",    STYLE_SHARE, 0.3,      0,    DRIVER_WRITTEN},
};
/* clang-format on */

static const struct known_series event = {"", .grain = 1};
static const struct known_series metric = {"", .driver = DRIVER_NONE};
static const struct known_series rate = {"", .driver = DRIVER_NONE, .repeats = true};

const struct known_series *known_series(const char *name, bool is_metric)
{
    static const char *const rates[] = {"_per_second", "CPUs_utilized", "branch_frequency"};
    for (size_t i = 0; is_metric && i < PT_COUNT(rates); i++)
        if (strstr(name, rates[i]))
            return &rate;
    if (is_metric)
        return &metric;
    struct pt_event_name parsed;
    pt_event_name_parse(&parsed, name, "");
    for (size_t i = 0; i < PT_COUNT(table); i++)
        if (!strcmp(parsed.key, table[i].name))
            return &table[i];
    return &event;
}

const char *known_figure(enum known_driver driver)
{
    static const char *const names[DRIVERS] = {[DRIVER_MEMORY] = "task.rss",
                                               [DRIVER_READ] = "task.disk_read",
                                               [DRIVER_WRITTEN] = "task.disk_written"};
    return names[driver];
}
