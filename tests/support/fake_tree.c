/* The fake's /sys and /proc. */
#include "lib/base/parse.h"
#include "tests/support/fake_state.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define CPUS "sys/devices/system/cpu"
#define PMUS "sys/bus/event_source/devices"

/* Files are given as "PATH CONTENT", separated by semicolons. */
#define CORE                                                                                       \
    "format/event config:0-7;format/umask config:8-15;format/edge config:18;"                      \
    "format/inv config:23;format/cmask config:24-31;format/ldlat config1:0-15;"                    \
    "format/offcore_rsp config1:0-63;caps/max_precise 3;events/cpu-cycles event=0x3c;"             \
    "events/instructions event=0xc0;events/branch-misses event=0xc5;"
#define BIG_CORE                                                                                   \
    CORE "format/frontend config1:0-23;events/mem-loads event=0xcd,umask=0x1,ldlat=3;"             \
         "events/mem-stores event=0xcd,umask=0x2;events/slots event=0x00,umask=0x4;"               \
         "events/topdown-retiring event=0x00,umask=0x80;"                                          \
         "events/topdown-bad-spec event=0x00,umask=0x81;"                                          \
         "events/topdown-fe-bound event=0x00,umask=0x82;"                                          \
         "events/topdown-be-bound event=0x00,umask=0x83;"
#define ARM                                                                                        \
    "format/event config:0-15;format/long config1:0;events/cpu_cycles event=0x0011;"               \
    "events/inst_retired event=0x0008;events/br_mis_pred event=0x0010;"                            \
    "events/br_pred event=0x0012;events/pc_write_retired event=0x000c;"                            \
    "events/l1d_cache event=0x0004;events/l1d_cache_refill event=0x0003;"
#define UNCORE "cpumask 0,4;format/event config:0-7;"
#define IMC                                                                                        \
    UNCORE "format/umask config:8-15;events/clockticks event=0x01,umask=0x00;"                     \
           "events/cas_count_read event=0x05,umask=0xcf;events/cas_count_read.unit MiB;"           \
           "events/cas_count_read.scale 6.103515625e-5;"

enum {
    SERVER = 1 << FAKE_SERVER,
    HYBRID = 1 << FAKE_HYBRID,
    BIG_LITTLE = 1 << FAKE_BIG_LITTLE,
    ALL = 1 << FAKE_VIRTUAL | SERVER | HYBRID | BIG_LITTLE,
};

static const struct {
    const char *name;
    int type, machines;
    const char *files;
} pmus[] = {
    {"software", PERF_TYPE_SOFTWARE, ALL, ""},
    {"tracepoint", PERF_TYPE_TRACEPOINT, ALL, ""},
    {"breakpoint", PERF_TYPE_BREAKPOINT, ALL, ""},
    {"msr", FAKE_MSR, ALL, "format/event config:0-63;events/tsc event=0x00;"},
    {"cpu", PERF_TYPE_RAW, SERVER, BIG_CORE},
    {"cpu_core", PERF_TYPE_RAW, HYBRID,
     BIG_CORE "cpus 0-3;events/mem-loads-aux event=0x03,umask=0x82;"},
    {"cpu_atom", FAKE_ATOM, HYBRID,
     CORE "cpus 4-7;events/mem-loads event=0xd0,umask=0x5,ldlat=3;"
          "events/mem-stores event=0xd0,umask=0x6;events/topdown-retiring event=0xc2,umask=0x0;"},
    {"armv8_cortex_a53", FAKE_A53, BIG_LITTLE, ARM "cpus 0-3;"},
    {"armv8_cortex_a76", FAKE_A76, BIG_LITTLE,
     ARM "cpus 4-7;events/br_retired event=0x0021;events/stall_frontend event=0x0023;"
         "events/stall_backend event=0x0024;"},
    {"uncore_imc_0", FAKE_IMC_0, SERVER, IMC},
    {"uncore_imc_1", FAKE_IMC_1, SERVER, IMC},
    {"uncore_imc_free_running_0", FAKE_IMC_FREE, SERVER,
     UNCORE "format/umask config:8-15;events/dclk event=0xff,umask=0x10;"},
    {"uncore_cha_0", FAKE_CHA, SERVER,
     UNCORE "format/umask config:8-15,32-55;events/clockticks event=0x01;"},
    {"power", FAKE_POWER, SERVER,
     UNCORE "events/energy-pkg event=0x02;events/energy-pkg.unit Joules;"
            "events/energy-pkg.scale 2.3283064365386962890625e-10;"},
    {"intel_cqm", FAKE_CQM, SERVER,
     "format/event config:0-7;events/llc_occupancy event=0x01;events/llc_occupancy.unit Bytes;"
     "events/llc_occupancy.snapshot 1;events/llc_occupancy.per-pkg 1;"},
};

static const char tracepoints[] =
    "sched/sched_switch/id 301;sched/sched_wakeup/id 302;sched/sched_waking/id 303;"
    "sched/enable 0;syscalls/sys_enter_read/id 401;syscalls/sys_enter_write/id 402;enable 0;";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void fake_write(struct fake_kernel *fake, const char *text, const char *path_format, ...)
{
    char path[PATH_MAX];
    int root = snprintf(path, sizeof path, "%s/", fake_state(fake)->root);
    va_list args;
    va_start(args, path_format);
    vsnprintf(path + root, sizeof path - root, path_format, args);
    va_end(args);
    if (!text) {
        nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
        return;
    }
    for (char *slash = path + root; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    fake_need(file);
    fprintf(file, "%s\n", text);
    fake_need(!fclose(file));
}

static void write_files(struct fake_kernel *fake, const char *parent, const char *folder,
                        const char *files)
{
    char name[64], text[64];
    for (; sscanf(files, "%63s %63[^;]", name, text) == 2; files = strchr(files, ';') + 1)
        fake_write(fake, text, "%s/%s/%s", parent, folder, name);
}

int fake_core_pmu(const struct fake_state *state, int cpu)
{
    if (state->machine == FAKE_VIRTUAL)
        return 0;
    if (state->machine == FAKE_BIG_LITTLE)
        return cpu < 4 ? FAKE_A53 : FAKE_A76;
    return state->machine == FAKE_HYBRID && cpu >= 4 ? FAKE_ATOM : PERF_TYPE_RAW;
}

/* As in Linux, only a CPU that is online has a topology. */
static void write_cpu(struct fake_state *state, int cpu)
{
    int socket = state->machine == FAKE_SERVER ? cpu / 4 : 0;
    int core = fake_core_pmu(state, cpu) == PERF_TYPE_RAW ? cpu % 4 / 2 : cpu;
    char folder[32], files[512];
    snprintf(folder, sizeof folder, "cpu%d", cpu);
    snprintf(
        files, sizeof files,
        "online %d;node%d/cpulist %s;topology/physical_package_id %d;topology/die_id 0;"
        "topology/core_id %d;topology/cluster_id %d;cache/index0/level 2;"
        "cache/index0/shared_cpu_list %d-%d;cache/index1/level 3;cache/index1/shared_cpu_list %s;",
        !state->offline[cpu], socket, socket ? "4-7" : "0-3", socket, core, cpu / 2, cpu & ~1,
        cpu | 1, socket ? "4-7" : "0-3");
    write_files(&state->fake, CPUS, folder, files);
    if (state->offline[cpu])
        fake_write(&state->fake, NULL, CPUS "/%s/topology", folder);
}

void fake_tree_online(struct fake_state *state)
{
    int numbers[FAKE_MOST_CPUS];
    pt_ints online = {numbers, 0, FAKE_MOST_CPUS};
    for (int cpu = 0; cpu < state->cpu_count; cpu++) {
        write_cpu(state, cpu);
        if (!state->offline[cpu])
            numbers[online.len++] = cpu;
    }
    struct pt_buf text = {0};
    pt_print_list(&text, &online);
    fake_write(&state->fake, pt_buf_text(&text), CPUS "/online");
    pt_buf_deinit(&text);
}

void fake_tree_create(struct fake_state *state)
{
    struct fake_kernel *fake = &state->fake;
    const char *folder = getenv("TMPDIR");
    snprintf(state->root, sizeof state->root, "%s/perftape-fake-XXXXXX", folder ? folder : "/tmp");
    fake_need(mkdtemp(state->root));
    snprintf(state->sysfs, sizeof state->sysfs, "%s/sys", state->root);
    snprintf(state->procfs, sizeof state->procfs, "%s/proc", state->root);

    const char *all = state->machine == FAKE_VIRTUAL ? "0-1" : "0-7";
    bool two_nodes = state->machine == FAKE_SERVER;
    fake_write(fake, all, CPUS "/present");
    fake_write(fake, all, CPUS "/possible");
    fake_write(fake, two_nodes ? "0-1" : "0", "sys/devices/system/node/online");
    fake_write(fake, two_nodes ? "0-3" : all, "sys/devices/system/node/node0/cpulist");
    if (two_nodes)
        fake_write(fake, "4-7", "sys/devices/system/node/node1/cpulist");
    fake_tree_online(state);
    for (size_t i = 0; i < PT_COUNT(pmus); i++) {
        if (!(pmus[i].machines >> state->machine & 1))
            continue;
        char type[16];
        snprintf(type, sizeof type, "%d", pmus[i].type);
        fake_write(fake, type, PMUS "/%s/type", pmus[i].name);
        write_files(fake, PMUS, pmus[i].name, pmus[i].files);
    }
    write_files(fake, "sys/kernel/tracing", "events", tracepoints);
    write_files(fake, "proc/sys", "kernel", "perf_event_paranoid 2;nmi_watchdog 0;");
}
