#include "lib/pmu/topology.h"

#include "lib/base/parse.h"
#include "lib/linux/small_file.h"

#include <errno.h>
#include <stdio.h>

/* A file that is not there is an empty list, unless it is `needed`. */
static struct pt_error *read_list(const struct pt_kernel *kernel, const char *name, bool needed,
                                  pt_ints *list)
{
    struct pt_buf text = {0};
    struct pt_error *error = NULL;
    list->len = 0;
    int status = pt_read_text(&text, "%s/devices/system/%s", kernel->sysfs, name);
    if (status && (needed || status != -ENOENT))
        error = pt_fail_errno(-status, "cannot read %s/devices/system/%s", kernel->sysfs, name);
    else if (!status && text.len)
        error = pt_parse_list(text.at, list);
    pt_buf_deinit(&text);
    return error;
}

struct pt_error *pt_topology_list(const struct pt_kernel *kernel, const char *which, pt_ints *cpus)
{
    char name[32];
    snprintf(name, sizeof name, "cpu/%s", which);
    return read_list(kernel, name, true, cpus);
}

static struct pt_error *read_id(const struct pt_kernel *kernel, int cpu, const char *name,
                                int32_t *id)
{
    struct pt_buf text = {0};
    uint64_t number;
    int status =
        pt_read_text(&text, "%s/devices/system/cpu/cpu%d/topology/%s", kernel->sysfs, cpu, name);
    bool known = !status && text.len && pt_parse_u64(text.at, &number) && number <= INT32_MAX;
    *id = known ? (int32_t)number : 0;
    pt_buf_deinit(&text);
    /* A want of memory or descriptors must not put the CPU in socket 0. */
    if (status && status != -ENOENT)
        return pt_fail_errno(-status, "cannot read the %s of CPU %d", name, cpu);
    return NULL;
}

static struct pt_error *add_cpu(const struct pt_kernel *kernel, int number,
                                struct pt_schema *schema)
{
    const struct pt_cpu *known = pt_schema_cpu(schema, number);
    struct pt_cpu cpu = known ? *known : PT_CPU_UNKNOWN(number);
    cpu.node = 0;
    PT_TRY(read_id(kernel, number, "physical_package_id", &cpu.socket));
    PT_TRY(read_id(kernel, number, "die_id", &cpu.die));
    PT_TRY(read_id(kernel, number, "core_id", &cpu.core));
    return pt_schema_set_cpu(schema, cpu);
}

static struct pt_error *set_node(const struct pt_kernel *kernel, int node, struct pt_schema *schema)
{
    char name[40];
    snprintf(name, sizeof name, "node/node%d/cpulist", node);
    pt_ints members = {0};
    struct pt_error *error = read_list(kernel, name, false, &members);
    PT_EACH (cpu, &schema->cpus)
        if (!error && pt_list_has(&members, cpu->number))
            cpu->node = node;
    pt_vec_deinit(&members);
    return error;
}

struct pt_error *pt_topology_describe(const struct pt_kernel *kernel, const pt_ints *cpus,
                                      struct pt_schema *schema)
{
    PT_EACH (cpu, cpus)
        PT_TRY(add_cpu(kernel, *cpu, schema));
    pt_ints nodes = {0};
    struct pt_error *error = read_list(kernel, "node/online", false, &nodes);
    for (size_t i = 0; !error && i < nodes.len; i++)
        error = set_node(kernel, nodes.at[i], schema);
    pt_vec_deinit(&nodes);
    return error;
}

/* The kernel lists only the CPUs that are online, so a cache that is known already keeps its id. */
static int32_t cache_id(const struct pt_schema *schema, int level, const pt_ints *members)
{
    PT_EACH (member, members) {
        const struct pt_cpu *cpu = pt_schema_cpu(schema, *member);
        if (cpu && cpu->caches[level - 1] >= 0)
            return cpu->caches[level - 1];
    }
    return members->len ? members->at[0] : PT_ANY;
}

/* Of two caches of one level, the one for data comes first. */
static struct pt_error *add_caches(const struct pt_kernel *kernel, const struct pt_schema *schema,
                                   struct pt_cpu *cpu, pt_ints *numbers)
{
    for (int index = 0;; index++) {
        char name[80];
        snprintf(name, sizeof name, "cpu/cpu%d/cache/index%d/level", cpu->number, index);
        PT_TRY(read_list(kernel, name, false, numbers));
        if (!numbers->len)
            return NULL;
        int level = numbers->at[0];
        if (level < 1 || level > PT_CACHE_LEVELS || cpu->caches[level - 1] >= 0)
            continue;
        snprintf(name, sizeof name, "cpu/cpu%d/cache/index%d/shared_cpu_list", cpu->number, index);
        PT_TRY(read_list(kernel, name, false, numbers));
        cpu->caches[level - 1] = cache_id(schema, level, numbers);
    }
}

struct pt_error *pt_topology_describe_fully(const struct pt_kernel *kernel, const pt_ints *cpus,
                                            struct pt_schema *schema)
{
    pt_ints numbers = {0};
    struct pt_error *error = pt_topology_describe(kernel, cpus, schema);
    PT_EACH (cpu, &schema->cpus) {
        if (error || !pt_list_has(cpus, cpu->number))
            continue;
        error = read_id(kernel, cpu->number, "cluster_id", &cpu->cluster);
        if (!error)
            error = add_caches(kernel, schema, cpu, &numbers);
    }
    pt_vec_deinit(&numbers);
    return error;
}
