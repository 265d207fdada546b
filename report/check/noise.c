/* What makes times vary from run to run on this machine. None of it makes a count wrong. */
#include "lib/base/parse.h"
#include "lib/linux/small_file.h"
#include "lib/model/facts.h"
#include "report/check/parts.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define CPUS "%s/devices/system/cpu"
#define UNKNOWN "not shown by the kernel"

enum {
    QUIET_MS = 300,
    LOAD_LIMIT_PCT = 10,
    STEAL_LIMIT_PCT = 2,
    STEAL_LEAST_TICKS = 2, /* one can be the rounding of almost nothing */
};

/* The columns of a CPU's line in /proc/stat. */
enum {
    USER,
    NICE,
    SYSTEM,
    IDLE,
    IOWAIT,
    IRQ,
    SOFTIRQ,
    STEAL,
    COLUMNS
};

static void add_line(struct cpu_times *times, char *at)
{
    for (int column = 0; column < COLUMNS; column++) {
        uint64_t ticks = strtoull(at, &at, 10);
        times->all += ticks;
        if (column == STEAL)
            times->steal += ticks;
        else if (column != IDLE && column != IOWAIT)
            times->busy += ticks;
    }
}

struct cpu_times cpu_times_read(const struct checker *checker)
{
    struct cpu_times times = {0};
    char path[PATH_MAX], line[512];
    snprintf(path, sizeof path, "%s/stat", checker->kernel.procfs);
    FILE *file = fopen(path, "re");
    if (!file)
        return times;
    while (fgets(line, sizeof line, file) && !strncmp(line, "cpu", 3)) {
        char *at = line + 3;
        if (isdigit((unsigned char)*at) && pt_list_has(&checker->cpus, (int)strtol(at, &at, 10)))
            add_line(&times, at);
    }
    fclose(file);
    return times;
}

/* `got` is NULL if it is unknown. */
static struct pt_error *add(struct checker *checker, const char *name, const char *expected,
                            const char *got, bool fine, const char *advice)
{
    struct check_row row = {name, CHECK_UNAVAILABLE, value_text(expected),
                            value_text(got ? got : UNKNOWN)};
    if (got) {
        row.verdict = fine ? CHECK_OK : CHECK_WARNING;
        row.advice = fine ? NULL : advice;
    }
    return check_add(checker->result, row);
}

static struct pt_error *check_governor(struct checker *checker)
{
    static const char wanted[] = "performance";
    struct pt_buf text = {0};
    const char *got = NULL;
    PT_EACH (cpu, &checker->cpus) {
        int status = pt_read_text(&text, CPUS "/cpu%d/cpufreq/scaling_governor",
                                  checker->kernel.sysfs, *cpu);
        checker->result->out_of_memory |= status == -ENOMEM;
        if (!status && text.len && (!got || !strcmp(got, wanted)))
            got = check_printf(checker->result, "%s", pt_buf_text(&text));
    }
    pt_buf_deinit(&text);
    return add(checker, "governor", wanted, got, got && !strcmp(got, wanted),
               "The CPU's speed follows its load. To fix it: echo performance | "
               "sudo tee /sys/devices/system/cpu/cpu*/cpufreq/scaling_governor");
}

static struct pt_error *check_turbo(struct checker *checker)
{
    static const struct {
        const char *file;
        int off;
    } switches[] = {{"intel_pstate/no_turbo", 1}, {"cpufreq/boost", 0}};
    for (size_t i = 0; i < PT_COUNT(switches); i++) {
        int64_t setting;
        if (!pt_read_int(&setting, CPUS "/%s", checker->kernel.sysfs, switches[i].file))
            continue;
        bool off = setting == switches[i].off;
        return add(checker, "turbo", "off", off ? "off" : "on", off,
                   check_printf(checker->result,
                                "The CPU's top speed depends on its heat and on other cores. To "
                                "turn that off: echo %d | sudo tee " CPUS "/%s",
                                switches[i].off, "/sys", switches[i].file));
    }
    return add(checker, "turbo", "off", NULL, false, NULL);
}

static struct pt_error *check_smt(struct checker *checker)
{
    const char *smt = pt_fact(&checker->machine, PT_FACT_SMT);
    bool off = smt && !strcmp(smt, "off");
    return add(checker, "smt", "off",
               !smt  ? NULL
               : off ? "off"
                     : "on",
               off,
               "Two CPUs share each core, and slow each other down. Keep one of them idle, or: "
               "echo off | sudo tee /sys/devices/system/cpu/smt/control");
}

static uint64_t since(uint64_t now, uint64_t before)
{
    return now > before ? now - before : 0;
}

static struct pt_error *add_share(struct checker *checker, const char *name, uint64_t part,
                                  uint64_t whole, int limit_pct, const char *advice)
{
    double pct = whole ? 100 * (double)PT_MIN(part, whole) / (double)whole : 0;
    return add(checker, name, check_printf(checker->result, "under %d%%", limit_pct),
               whole ? check_printf(checker->result, "%.1f%%", pct) : NULL, pct < limit_pct,
               advice);
}

struct pt_error *check_noise(struct checker *checker, struct cpu_times start)
{
    struct pt_kernel *kernel = &checker->kernel;
    PT_TRY(check_governor(checker));
    PT_TRY(check_turbo(checker));
    PT_TRY(check_smt(checker));
    const struct cpu_times before = cpu_times_read(checker);
    kernel->wait(kernel, NULL, 0, kernel->now_ns(kernel) + QUIET_MS * PT_MS);
    const struct cpu_times after = cpu_times_read(checker);
    /* Only a CPU that has work can have time stolen, so idle ones are left out. */
    uint64_t steal = since(after.steal, start.steal), busy = since(after.busy, start.busy);
    PT_TRY(add_share(checker, "steal", steal < STEAL_LEAST_TICKS ? 0 : steal,
                     after.all > start.all ? PT_MAX(steal + busy, 1) : 0, STEAL_LIMIT_PCT,
                     "The hypervisor gives this machine's CPUs to others for part of the time. Use "
                     "dedicated CPUs, or compare counts and not times."));
    return add_share(checker, "load", since(after.busy, before.busy), since(after.all, before.all),
                     LOAD_LIMIT_PCT,
                     "Other programs are using the CPUs. Stop them, or keep a benchmark on idle "
                     "CPUs with taskset.");
}
