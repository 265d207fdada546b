/*
 * Reads a perf.data file's feature sections, such as the host name, the CPU topology and the
 * events' names. The table at the end has the ones that we use, by their number in the file.
 */
#include "format/perfdata/description.h"
#include "lib/base/parse.h"
#include "lib/base/quote.h"
#include "lib/model/facts.h"

#include <stdio.h>
#include <string.h>

#define BUILD_ID_HAS_SIZE (1 << 15)

static uint32_t number(struct pt_cursor *in)
{
    return (uint32_t)pt_cursor_le(in, 4);
}

static const char *string(struct pt_cursor *in)
{
    return pt_perf_text(in, number(in));
}

struct pt_error *pt_perf_build_id_read(struct pt_perf_description *description,
                                       struct pt_perf_record *record)
{
    struct pt_cursor *in = &record->body;
    number(in);
    const uint8_t *bytes = pt_cursor_bytes(in, PT_BUILD_ID_BYTES);
    size_t size = number(in) & 0xff;
    const char *path = pt_perf_text(in, in->left);
    char hex[2 * PT_BUILD_ID_BYTES + 1];
    pt_build_id_print(hex, bytes, record->misc & BUILD_ID_HAS_SIZE ? size : PT_BUILD_ID_BYTES);
    return in->failed ? NULL : pt_files_list_build_id(description->files, path, hex);
}

static struct pt_error *read_build_ids(struct pt_perf_description *description,
                                       struct pt_cursor *in)
{
    for (struct pt_perf_record record; pt_perf_record_take(in, &record);)
        PT_TRY(pt_perf_build_id_read(description, &record));
    return NULL;
}

static struct pt_error *read_version(struct pt_perf_description *description, struct pt_cursor *in)
{
    char text[128];
    snprintf(text, sizeof text, "perf %s", string(in));
    return pt_fact_set(description->schema, PT_FACT_RECORDER, text);
}

static struct pt_error *read_cpu_counts(struct pt_perf_description *description,
                                        struct pt_cursor *in)
{
    uint32_t present = number(in), online = number(in);
    in->failed |= present > PT_MOST_CPUS;
    if (in->failed)
        return NULL;
    description->cpu_count = present;
    PT_TRY(pt_fact_set_number(description->schema, PT_FACT_CPUS_PRESENT, present));
    return pt_fact_set_number(description->schema, PT_FACT_CPUS_ONLINE, online);
}

/* On x86, "GenuineIntel,6,143,8" is what vendors' files call GenuineIntel-6-8F-8. */
static struct pt_error *read_cpu_id(struct pt_perf_description *description, struct pt_cursor *in)
{
    const char *id = string(in);
    char text[96], *rest = (char *)id + strcspn(id, ",");
    int vendor_bytes = (int)PT_MIN(rest - id, 32);
    unsigned long parts[3];
    size_t count = 0;
    for (; count < PT_COUNT(parts) && *rest == ','; count++)
        parts[count] = strtoul(rest + 1, &rest, 10);
    if (count == PT_COUNT(parts) && !*rest) {
        snprintf(text, sizeof text, "%.*s-%lu-%lX-%lX", vendor_bytes, id, parts[0], parts[1],
                 parts[2]);
        id = text;
    }
    return *id ? pt_fact_set(description->schema, PT_FACT_CPU_ID, id) : NULL;
}

static bool names_cgroups(const char *word)
{
    return !strncmp(word, "-G", 2) || !strncmp(word, "--cgroup", 8) ||
           !strncmp(word, "--for-each-cgroup", 17);
}

/* Only after "--" is it certain where the workload's own words begin. */
static struct pt_error *read_command(struct pt_perf_description *description, struct pt_cursor *in)
{
    struct pt_buf line = {0};
    size_t workload = 0;
    for (uint32_t left = number(in); left && !in->failed; left--) {
        const char *word = string(in);
        pt_quote_word(&line, word);
        description->cgroups |= !workload && names_cgroups(word);
        if (!workload && !strcmp(word, "--") && left > 1)
            workload = line.len + 1;
    }
    const char *text = pt_buf_text(&line);
    struct pt_error *error = pt_buf_check(&line);
    if (!error && !in->failed)
        error = pt_fact_set(description->schema, PT_FACT_RECORDER_COMMAND, text);
    if (!error && !in->failed && workload)
        error = pt_fact_set(description->schema, PT_FACT_COMMAND, text + workload);
    pt_buf_deinit(&line);
    return error;
}

/* They come in the order of the attrs. */
static struct pt_error *read_names(struct pt_perf_description *description, struct pt_cursor *in)
{
    struct pt_perf_attrs *attrs = &description->attrs;
    uint32_t count = number(in), attr_bytes = number(in);
    for (uint32_t i = 0; i < PT_MIN(count, attrs->list.len) && !in->failed; i++) {
        pt_cursor_bytes(in, attr_bytes);
        uint64_t ids = number(in);
        attrs->list.at[i].name = string(in);
        PT_TRY(pt_arena_keep(&attrs->arena, &attrs->list.at[i].name));
        pt_cursor_bytes(in, 8 * ids);
    }
    return NULL;
}

static struct pt_cpu cpu_so_far(const struct pt_schema *schema, int32_t cpu)
{
    const struct pt_cpu *known = pt_schema_cpu(schema, cpu);
    return known ? *known : PT_CPU_UNKNOWN(cpu);
}

static void skip_strings(struct pt_cursor *in)
{
    for (uint32_t left = number(in); left && !in->failed; left--)
        string(in);
}

static struct pt_error *read_topology(struct pt_perf_description *description, struct pt_cursor *in)
{
    skip_strings(in);
    skip_strings(in);
    /* Old versions stop here, and dies are listed only where the kernel has them. */
    if (in->left < 8 * (size_t)description->cpu_count)
        return NULL;
    struct pt_cursor cores = pt_cursor_take(in, 8 * (size_t)description->cpu_count), dies = *in;
    skip_strings(&dies);
    for (int32_t i = 0; cores.left; i++) {
        struct pt_cpu cpu = cpu_so_far(description->schema, i);
        cpu.core = (int32_t)number(&cores);
        cpu.socket = (int32_t)number(&cores);
        cpu.die = (int32_t)number(&dies);
        cpu.socket = PT_MAX(cpu.socket, 0);
        cpu.die = PT_MAX(cpu.die, 0);
        /* Of a CPU that was offline, nothing is known. */
        if (cpu.core >= 0)
            PT_TRY(pt_schema_set_cpu(description->schema, cpu));
    }
    return NULL;
}

static struct pt_error *set_node(struct pt_schema *schema, int32_t node, const pt_ints *cpus)
{
    PT_EACH (listed, cpus) {
        struct pt_cpu cpu = cpu_so_far(schema, *listed);
        cpu.node = PT_MAX(node, PT_ANY);
        PT_TRY(pt_schema_set_cpu(schema, cpu));
    }
    return NULL;
}

/* Fails `in` if the list is malformed, or has more than the `*allowed` CPUs that are left. */
static struct pt_error *read_cpu_list(struct pt_cursor *in, size_t *allowed, pt_ints *cpus)
{
    const char *list = string(in);
    cpus->len = 0;
    struct pt_error *error = *list ? pt_parse_list(list, cpus) : NULL;
    if (error && pt_error_kind(error) == PT_ERROR_MEMORY)
        return error;
    in->failed |= error || cpus->len > *allowed;
    pt_error_destroy(error);
    if (in->failed)
        cpus->len = 0;
    *allowed -= cpus->len;
    return NULL;
}

static struct pt_error *read_nodes(struct pt_perf_description *description, struct pt_cursor *in)
{
    pt_ints cpus = {0};
    size_t allowed = PT_MOST_CPUS;
    struct pt_error *error = NULL;
    for (uint32_t left = number(in); left && !in->failed && !error; left--) {
        int32_t node = (int32_t)number(in);
        pt_cursor_bytes(in, 16);
        error = read_cpu_list(in, &allowed, &cpus);
        if (!error)
            error = set_node(description->schema, node, &cpus);
    }
    pt_vec_deinit(&cpus);
    return error;
}

static struct pt_error *set_cache(struct pt_schema *schema, uint32_t level, const pt_ints *cpus)
{
    PT_EACH (listed, cpus) {
        struct pt_cpu cpu = cpu_so_far(schema, *listed);
        cpu.caches[level - 1] = cpus->at[0];
        PT_TRY(pt_schema_set_cpu(schema, cpu));
    }
    return NULL;
}

static struct pt_error *read_caches(struct pt_perf_description *description, struct pt_cursor *in)
{
    /* Another version of the section could mean anything. */
    if (number(in) != 1)
        return NULL;
    pt_ints cpus = {0};
    size_t allowed = 2 * (size_t)PT_CACHE_LEVELS * PT_MOST_CPUS;
    struct pt_error *error = NULL;
    for (uint32_t left = number(in); left && !in->failed && !error; left--) {
        uint32_t level = number(in);
        pt_cursor_bytes(in, 12); /* line size, sets and ways */
        bool code = !strcmp(string(in), "Instruction");
        string(in); /* size */
        error = read_cpu_list(in, &allowed, &cpus);
        if (!error && !code && level >= 1 && level <= PT_CACHE_LEVELS)
            error = set_cache(description->schema, level, &cpus);
    }
    pt_vec_deinit(&cpus);
    return error;
}

static struct pt_error *read_pmus(struct pt_perf_description *description, struct pt_cursor *in)
{
    struct pt_perf_attrs *attrs = &description->attrs;
    for (uint32_t left = number(in); left && !in->failed; left--) {
        uint32_t type = number(in), index;
        const char *name = string(in);
        PT_TRY(pt_arena_keep(&attrs->arena, &name));
        PT_TRY(pt_keys_add(&attrs->pmu_types, &type, sizeof type, &index));
        if (index == attrs->pmus.len)
            PT_TRY(pt_vec_push(&attrs->pmus, name));
    }
    return NULL;
}

static struct pt_error *read_groups(struct pt_perf_description *description, struct pt_cursor *in)
{
    struct pt_perf_attr *attrs = description->attrs.list.at;
    for (uint32_t left = number(in); left && !in->failed; left--) {
        string(in);
        size_t leader = number(in), end = leader + number(in);
        for (size_t i = leader; i < PT_MIN(end, description->attrs.list.len) && !attrs[i].group;
             i++)
            attrs[i].group = (uint32_t)leader + 1;
    }
    return NULL;
}

static struct pt_error *read_stat_mark(struct pt_perf_description *description,
                                       struct pt_cursor *in)
{
    (void)in;
    description->counts = true;
    return NULL;
}

static struct pt_error *refuse_folder(struct pt_perf_description *description, struct pt_cursor *in)
{
    (void)description;
    (void)in;
    return pt_fail(PT_ERROR_UNSUPPORTED, "it is one part of what perf record --threads writes; "
                                         "record without --threads");
}

static struct pt_error *read_clock(struct pt_perf_description *description, struct pt_cursor *in)
{
    pt_cursor_bytes(in, 8);
    uint64_t wall_ns = pt_cursor_le(in, 8), clock_ns = pt_cursor_le(in, 8);
    description->epoch_ns = !in->failed && wall_ns > clock_ns ? wall_ns - clock_ns : 0;
    return NULL;
}

/* By number. Each is a string that is a fact, or has a reader. */
static const struct {
    const char *fact;
    struct pt_error *(*read)(struct pt_perf_description *description, struct pt_cursor *in);
} features[] = {
    [2] = {.read = read_build_ids},    [3] = {.fact = PT_FACT_HOSTNAME},
    [4] = {.fact = PT_FACT_KERNEL},    [5] = {.read = read_version},
    [6] = {.fact = PT_FACT_ARCH},      [7] = {.read = read_cpu_counts},
    [8] = {.fact = PT_FACT_CPU_MODEL}, [9] = {.read = read_cpu_id},
    [11] = {.read = read_command},     [12] = {.read = read_names},
    [13] = {.read = read_topology},    [14] = {.read = read_nodes},
    [16] = {.read = read_pmus},        [17] = {.read = read_groups},
    [19] = {.read = read_stat_mark},   [20] = {.read = read_caches},
    [24] = {.read = refuse_folder},    [29] = {.read = read_clock},
};

bool pt_perf_feature_wanted(uint64_t feature)
{
    return feature < PT_COUNT(features) && (features[feature].fact || features[feature].read);
}

struct pt_error *pt_perf_feature_read(struct pt_perf_description *description, uint64_t feature,
                                      struct pt_cursor *body)
{
    /* Each is read only once, since a small section repeated often could take very long. */
    if (!pt_perf_feature_wanted(feature) || description->features >> feature & 1)
        return NULL;
    description->features |= 1U << feature;
    /* In a pipe, perf leaves empty what it could not find out. */
    if (!body->left && features[feature].read != read_stat_mark)
        return NULL;
    if (features[feature].read)
        return features[feature].read(description, body);
    const char *text = string(body);
    return *text ? pt_fact_set(description->schema, features[feature].fact, text) : NULL;
}
