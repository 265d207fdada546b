#include "lib/pmu/machine.h"

#include "lib/base/parse.h"
#include "lib/linux/small_file.h"
#include "lib/model/facts.h"
#include "lib/pmu/system.h"
#include "lib/pmu/topology.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#define CPUS "%s/devices/system/cpu"

struct reader {
    const struct pt_kernel *kernel;
    struct pt_schema *schema;
    struct pt_buf text;
    pt_ints online, present;
    char cpuinfo[8192]; /* the first CPU's part, after a line end */
};

struct field {
    char text[128];
};

/* Sets the fact to the text that a call of pt_read_text gave, if it gave any. */
static struct pt_error *set_read(struct reader *reader, const char *key, int status)
{
    if (status == -ENOMEM)
        return pt_fail_memory();
    return status || !reader->text.len ? NULL : pt_fact_set(reader->schema, key, reader->text.at);
}

/* The whole file takes long to make where there are many CPUs. */
static void read_cpuinfo(struct reader *reader)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/cpuinfo", reader->kernel->procfs);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char *at = reader->cpuinfo, *end = at + sizeof reader->cpuinfo;
    *at++ = '\n';
    while (end - at > 1 && fgets(at, (int)(end - at), file) && *at != '\n')
        at += strlen(at);
    fclose(file);
}

/* Points at the value, which runs to the end of its line; "" if there is none. */
static const char *find_field(const struct reader *reader, const char *name)
{
    size_t size = strlen(name);
    for (const char *at = reader->cpuinfo; (at = strchr(at, '\n'));) {
        if (strncmp(++at, name, size) != 0)
            continue;
        const char *colon = at + size + strspn(at + size, " \t");
        if (*colon == ':')
            return colon + 1 + strspn(colon + 1, " ");
    }
    return "";
}

static struct field field(const struct reader *reader, const char *name)
{
    struct field found;
    const char *value = find_field(reader, name);
    snprintf(found.text, sizeof found.text, "%.*s", (int)strcspn(value, "\n"), value);
    return found;
}

static bool has_flag(const struct reader *reader, const char *flag)
{
    for (const char *at = find_field(reader, "flags"); *at && *at != '\n'; at += strspn(at, " ")) {
        size_t size = strcspn(at, " \n");
        if (size == strlen(flag) && !strncmp(at, flag, size))
            return true;
        at += size;
    }
    return false;
}

static struct field hypervisor_name(void)
{
    struct field name = {""};
#if defined(__x86_64__) || defined(__i386__)
    unsigned words[4];
    __cpuid(0x40000000, words[0], words[1], words[2], words[3]);
    memcpy(name.text, words + 1, 3 * sizeof *words);
#endif
    if (!*name.text)
        return (struct field){"unknown hypervisor"};
    return strcmp(name.text, "KVMKVMKVM") != 0 ? name : (struct field){"KVM"};
}

static struct pt_error *describe_x86(struct reader *reader)
{
    uint64_t family, model, stepping, half_hz;
    if (!pt_parse_u64(field(reader, "cpu family").text, &family) ||
        !pt_parse_u64(field(reader, "model").text, &model))
        return NULL;
    if (!pt_parse_u64(field(reader, "stepping").text, &stepping))
        stepping = 0;
    char id[2 * sizeof(struct field)];
    snprintf(id, sizeof id, "%s-%u-%X-%X", field(reader, "vendor_id").text, (unsigned)family,
             (unsigned)model, (unsigned)stepping);
    PT_TRY(pt_fact_set(reader->schema, PT_FACT_CPU_ID, id));
    /* Where the TSC is steady, the kernel's delay loop is timed by it: two bogomips to the MHz. */
    struct field bogomips = field(reader, "bogomips");
    if (has_flag(reader, "constant_tsc") &&
        pt_parse_fixed(bogomips.text, strlen(bogomips.text), 6, &half_hz))
        PT_TRY(pt_fact_set_number(reader->schema, PT_FACT_TSC_HZ, half_hz / 2));
    return pt_fact_set(reader->schema, PT_FACT_VIRTUALISATION,
                       has_flag(reader, "hypervisor") ? hypervisor_name().text : "none");
}

static struct pt_error *find_slots(struct reader *reader)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/bus/event_source/devices", reader->kernel->sysfs);
    DIR *pmus = opendir(path);
    if (!pmus)
        return NULL;
    uint64_t slots = 0;
    for (const struct dirent *pmu; !slots && (pmu = readdir(pmus));)
        if (!pt_read_text(&reader->text, "%s/%s/caps/slots", path, pmu->d_name))
            slots = strtoull(reader->text.at, NULL, 0);
    closedir(pmus);
    return slots ? pt_fact_set_number(reader->schema, PT_FACT_SLOTS, slots) : NULL;
}

static struct pt_error *describe_arm(struct reader *reader, int cpu)
{
    struct pt_buf *text = &reader->text;
    const char *sysfs = reader->kernel->sysfs;
    struct field maker = field(reader, "CPU implementer"), part = field(reader, "CPU part");
    if (!*maker.text)
        return NULL;
    char model[3 * sizeof(struct field)];
    snprintf(model, sizeof model, "implementer %s, part %s", maker.text, part.text);
    PT_TRY(pt_fact_set(reader->schema, PT_FACT_CPU_MODEL, model));
    PT_TRY(set_read(reader, PT_FACT_CPU_ID,
                    pt_read_text(text, CPUS "/cpu%d/regs/identification/midr_el1", sysfs, cpu)));
    /* Arm cannot ask the CPU about a hypervisor, so only the firmware's word is there to go by. */
    if ((!pt_read_text(text, "%s/firmware/devicetree/base/compatible", sysfs) &&
         !strcmp(text->at, "linux,dummy-virt")) ||
        (!pt_read_text(text, "%s/class/dmi/id/sys_vendor", sysfs) && !strcmp(text->at, "QEMU")))
        PT_TRY(pt_fact_set(reader->schema, PT_FACT_VIRTUALISATION, "QEMU"));
    return find_slots(reader);
}

static struct pt_error *describe_cpus(struct reader *reader)
{
    const char *sysfs = reader->kernel->sysfs;
    PT_TRY(pt_topology_list(reader->kernel, "online", &reader->online));
    PT_TRY(pt_fact_set_number(reader->schema, PT_FACT_CPUS_ONLINE, reader->online.len));
    struct pt_error *error = pt_topology_list(reader->kernel, "present", &reader->present);
    if (!error)
        error = pt_fact_set_number(reader->schema, PT_FACT_CPUS_PRESENT, reader->present.len);
    if (error && pt_error_kind(error) == PT_ERROR_MEMORY)
        return error;
    pt_error_destroy(error);
    int cpu = reader->online.len ? reader->online.at[0] : 0;
    read_cpuinfo(reader);
    PT_TRY(describe_x86(reader));
    PT_TRY(describe_arm(reader, cpu));
    struct field model = field(reader, "model name");
    if (*model.text)
        PT_TRY(pt_fact_set(reader->schema, PT_FACT_CPU_MODEL, model.text));
    return set_read(
        reader, PT_FACT_GOVERNOR,
        pt_read_text(&reader->text, CPUS "/cpu%d/cpufreq/scaling_governor", sysfs, cpu));
}

static struct pt_error *describe_system(struct reader *reader)
{
    struct pt_schema *schema = reader->schema;
    struct pt_buf *text = &reader->text;
    const char *sysfs = reader->kernel->sysfs, *procfs = reader->kernel->procfs;
    struct utsname names;
    if (!uname(&names)) {
        PT_TRY(pt_fact_set(schema, PT_FACT_HOSTNAME, names.nodename));
        PT_TRY(pt_fact_set(schema, PT_FACT_KERNEL, names.release));
        PT_TRY(pt_fact_set(schema, PT_FACT_ARCH, names.machine));
    }
    PT_TRY(describe_cpus(reader));
    int64_t on;
    if (pt_read_int(&on, CPUS "/smt/active", sysfs))
        PT_TRY(pt_fact_set(schema, PT_FACT_SMT, on ? "on" : "off"));
    if (pt_read_int(&on, "%s/sys/kernel/nmi_watchdog", procfs))
        PT_TRY(pt_fact_set(schema, PT_FACT_NMI_WATCHDOG, on ? "on" : "off"));
    PT_TRY(
        set_read(reader, PT_FACT_VIRTUALISATION, pt_read_text(text, "%s/hypervisor/type", sysfs)));
    PT_TRY(set_read(reader, PT_FACT_PARANOID,
                    pt_read_text(text, "%s/sys/kernel/perf_event_paranoid", procfs)));
    char nfit[PATH_MAX];
    snprintf(nfit, sizeof nfit, "%s/firmware/acpi/tables/NFIT", sysfs);
    return pt_fact_set_number(schema, PT_FACT_HAS_PMEM, !access(nfit, F_OK));
}

struct pt_error *pt_machine_describe_briefly(const struct pt_kernel *kernel,
                                             struct pt_schema *schema)
{
    struct reader reader = {.kernel = kernel, .schema = schema};
    struct pt_error *error = describe_system(&reader);
    pt_buf_deinit(&reader.text);
    pt_vec_deinit(&reader.online);
    pt_vec_deinit(&reader.present);
    return error;
}

struct pt_error *pt_machine_describe(const struct pt_kernel *kernel, struct pt_schema *schema)
{
    PT_TRY(pt_machine_describe_briefly(kernel, schema));
    return pt_system_describe(kernel, schema);
}
