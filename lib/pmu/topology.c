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
    struct pt_cpu cpu = {.number = number};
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
