/*
 * A scripted Linux behind struct pt_kernel, with /sys and /proc trees in a temporary folder. Time
 * moves only in `wait` and fake_advance(). It aborts when it is misused or out of memory.
 */
#pragma once

#include "lib/base/vec.h"
#include "lib/pmu/kernel.h"

/* All have software events, breakpoints, msr/tsc/ and a few sched: and syscalls: tracepoints. */
enum fake_machine {
    FAKE_VIRTUAL, /* CPUs 0-1; no hardware PMU */
    /*
     * CPUs 0-7: socket and node N / 4, core N % 4 / 2. "cpu" has mem-loads, mem-stores, slots and
     * topdown-*. On CPUs 0 and 4: uncore_imc_0 and _1, uncore_imc_free_running_0, uncore_cha_0,
     * power, and the gauge intel_cqm/llc_occupancy/.
     */
    FAKE_SERVER,
    /* One socket: cpu_core (with mem-loads-aux) on CPUs 0-3, in pairs, and cpu_atom on 4-7. */
    FAKE_HYBRID,
    /*
     * Arm: armv8_cortex_a53 on CPUs 0-3, and armv8_cortex_a76 on 4-7. Only the second has
     * br_retired and the stalls. Each has a counter for cycles beside its `counters`.
     */
    FAKE_BIG_LITTLE,
};

/* PMU types. "cpu" and "cpu_core" are PERF_TYPE_RAW. */
enum {
    FAKE_A53 = 8,
    FAKE_A76,
    FAKE_ATOM,
    FAKE_MSR,
    FAKE_IMC_0,
    FAKE_IMC_1,
    FAKE_IMC_FREE,
    FAKE_CHA,
    FAKE_POWER,
    FAKE_CQM,
    FAKE_TYPES = 32 /* a test may add PMUs below this, with fake_write() */
};

enum fake_call {
    FAKE_OPEN,
    FAKE_READ,
    FAKE_IOCTL,
    FAKE_MAP,
    FAKE_CALLS
};

struct fake_opened {
    struct perf_event_attr attr;
    int pid, cpu, group_fd;
    unsigned long flags;
    int result; /* the descriptor, or a negative errno */
};

struct fake_kernel {
    struct pt_kernel kernel;

    /* A test may set these. */
    unsigned counters;  /* of each hardware PMU: 4. More events take turns of 1 ms */
    unsigned taken;     /* core counters that a watchdog holds, which opening does not notice: 0 */
    size_t most_open;   /* EMFILE past this; 0 for no limit */
    bool counts_stalls; /* stalled-cycles-frontend and -backend, as AMD's cores do */
    bool before_6_6;    /* Arm's PMUs refuse a generic event that has a PMU's type in its config */
    bool cap_perfmon;   /* the caller of fake_paranoid() keeps that, but not CAP_SYS_ADMIN */
    uint64_t throttle_at; /* a timer's sample at which its group stops, as on an idle CPU; or 0 */
    /* Called as a timer expires; true leaves out the sample, as when the interrupt comes late. */
    bool (*skips_sample)(struct fake_kernel *fake, int cpu);
    /* Called before each open; a negative errno fails it. */
    int (*on_open)(struct fake_kernel *fake, const struct fake_opened *request);
    /* Called before each of the calls that are counted, and each close. Time may pass in it. */
    void (*on_call)(struct fake_kernel *fake);
    /* Called as each wait begins. */
    void (*on_wait)(struct fake_kernel *fake, uint64_t deadline_ns);
    void *context;

    /* A test may read these. */
    uint64_t now_ns;                   /* starts at 1000 s */
    size_t open_count, map_count;      /* at present */
    size_t calls[FAKE_CALLS];          /* so far */
    PT_VEC(struct fake_opened) opened; /* the first 4096 attempts; set `len` to 0 for more */
};

struct fake_kernel *fake_kernel_create(enum fake_machine machine);
void fake_kernel_destroy(struct fake_kernel *fake);

/* Writes a file such as "sys/devices/system/cpu/online", and its folders. NULL removes a tree. */
void fake_write(struct fake_kernel *fake, const char *text, const char *path_format, ...)
    PT_PRINTF(3);
/* Makes the caller unprivileged, under this perf_event_paranoid. It starts as root. */
void fake_paranoid(struct fake_kernel *fake, int level);
/* After `skip` more calls of that kind, the next `times` fail with the (positive) errno. */
void fake_fail(struct fake_kernel *fake, enum fake_call call, size_t skip, size_t times,
               int number);

/*
 * What such events count in a second of running from now on; for a gauge, its level. The default is
 * 1000, and 10^9 for the clocks. On a hybrid machine a generic event's config has its PMU's type.
 */
void fake_rate(struct fake_kernel *fake, uint32_t type, uint64_t config, uint64_t per_second);
/* Events with enable_on_exec start as the clock first moves. */
void fake_advance(struct fake_kernel *fake, uint64_t ns);

enum {
    FAKE_ASLEEP = -1,
    FAKE_GONE = -2 /* opening gives ESRCH, for as long as it is among the last 1024 to go */
};

/* Moves a task to a CPU, or one of the above. A task that was never named runs on CPU 0. */
void fake_task(struct fake_kernel *fake, int tid, int cpu);
/* The same for a new task, which the inherited events now open on `parent` count too. */
void fake_fork(struct fake_kernel *fake, int parent, int tid, int cpu);
/* Updates sysfs too. Going offline freezes its events for good, and dissolves their groups. */
void fake_cpu_online(struct fake_kernel *fake, int cpu, bool online);

/* What PERF_EVENT_IOC_ID gives. */
uint64_t fake_id(struct fake_kernel *fake, int fd);
/*
 * Adds a record, padded to 8 bytes, to the ring that `fd` writes to; `wait` then reports POLLIN
 * once. Without room it returns false, and a PERF_RECORD_LOST precedes the next record that fits.
 */
bool fake_push(struct fake_kernel *fake, int fd, uint32_t type, uint16_t misc, const void *payload,
               size_t size);
