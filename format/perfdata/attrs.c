#include "format/perfdata/attrs.h"

#include "lib/pmu/attr_flags.h"
#include "lib/pmu/generic.h"

#include <math.h>
#include <string.h>

enum {
    MOST_IDS = 1 << 22
};

enum update {
    UPDATE_UNIT,
    UPDATE_SCALE,
    UPDATE_NAME,
    UPDATE_CPUS
};

enum cpu_map_kind {
    CPU_MAP_LIST,
    CPU_MAP_MASK,
    CPU_MAP_RANGE
};

void pt_perf_attrs_deinit(struct pt_perf_attrs *attrs)
{
    PT_EACH (attr, &attrs->list)
        pt_vec_deinit(&attr->cpus);
    pt_vec_deinit(&attrs->list);
    pt_vec_deinit(&attrs->owners);
    pt_vec_deinit(&attrs->pmus);
    pt_keys_deinit(&attrs->ids);
    pt_keys_deinit(&attrs->pmu_types);
    pt_arena_deinit(&attrs->arena);
}

struct pt_error *pt_perf_attrs_add(struct pt_perf_attrs *attrs, struct pt_cursor attr,
                                   struct pt_cursor ids)
{
    if (attr.left < PERF_ATTR_SIZE_VER0)
        return pt_fail(PT_ERROR_DATA, "an event's attributes are malformed");
    if (attrs->list.len == PT_MOST_EVENTS || attrs->owners.len + ids.left / 8 > MOST_IDS)
        return pt_fail(PT_ERROR_LIMIT, "more than %d events or %d counters, which is the limit",
                       PT_MOST_EVENTS, MOST_IDS);
    struct pt_perf_attr added = {.first_id = (uint32_t)attrs->owners.len,
                                 .id_count = (uint32_t)(ids.left / 8)};
    memcpy(&added.attr, attr.at, PT_MIN(attr.left, sizeof added.attr));
    PT_TRY(pt_vec_push(&attrs->list, added));
    while (ids.left >= 8) {
        uint64_t id = pt_cursor_le(&ids, 8);
        uint32_t number;
        PT_TRY(pt_keys_add(&attrs->ids, &id, sizeof id, &number));
        if (number == attrs->owners.len)
            PT_TRY(pt_vec_push(&attrs->owners, (uint32_t)attrs->list.len - 1));
    }
    return NULL;
}

struct pt_perf_attr *pt_perf_attrs_find(const struct pt_perf_attrs *attrs, uint64_t id,
                                        uint32_t *position)
{
    uint32_t number = pt_keys_find(&attrs->ids, &id, sizeof id);
    if (number == PT_NONE)
        return NULL;
    struct pt_perf_attr *attr = &attrs->list.at[attrs->owners.at[number]];
    *position = number - attr->first_id;
    return attr;
}

static struct pt_error *read_cpu_mask(struct pt_cursor *in, pt_ints *cpus)
{
    uint64_t words = pt_cursor_le(in, 2), word_bytes = pt_cursor_le(in, 2);
    pt_cursor_bytes(in, word_bytes == 8 ? 4 : 0);
    struct pt_cursor mask = pt_cursor_take(in, words * word_bytes);
    for (int cpu = 0; cpu < PT_MOST_CPUS && (size_t)cpu / 8 < mask.left; cpu++)
        if (mask.at[cpu / 8] >> cpu % 8 & 1)
            PT_TRY(pt_vec_push(cpus, cpu));
    return NULL;
}

struct pt_error *pt_perf_cpu_map(struct pt_cursor *in, pt_ints *cpus)
{
    cpus->len = 0;
    uint64_t kind = pt_cursor_le(in, 2);
    if (kind == CPU_MAP_MASK)
        return read_cpu_mask(in, cpus);
    if (kind == CPU_MAP_LIST)
        for (uint64_t left = pt_cursor_le(in, 2); left && !in->failed; left--)
            PT_TRY(pt_vec_push(cpus, (int16_t)pt_cursor_le(in, 2)));
    if (kind != CPU_MAP_RANGE)
        return NULL;
    if (pt_cursor_le(in, 2) & 0xff)
        PT_TRY(pt_vec_push(cpus, PT_ANY));
    int first = (int16_t)pt_cursor_le(in, 2), last = (int16_t)pt_cursor_le(in, 2);
    for (int cpu = PT_MAX(first, 0); cpu <= last; cpu++)
        PT_TRY(pt_vec_push(cpus, cpu));
    return NULL;
}

struct pt_error *pt_perf_attrs_update(struct pt_perf_attrs *attrs, struct pt_cursor *body)
{
    uint64_t kind = pt_cursor_le(body, 8), id = pt_cursor_le(body, 8);
    struct pt_perf_attr *attr = pt_perf_attrs_find(attrs, id, &(uint32_t){0});
    if (attr && (kind == UPDATE_UNIT || kind == UPDATE_NAME)) {
        const char **text = kind == UPDATE_UNIT ? &attr->unit : &attr->name;
        *text = pt_perf_text(body, body->left);
        return pt_arena_keep(&attrs->arena, text);
    }
    if (attr && kind == UPDATE_SCALE) {
        uint64_t bits = pt_cursor_le(body, 8);
        double scale;
        memcpy(&scale, &bits, sizeof scale);
        body->failed |= !(fabs(scale) < 1e100);
        attr->scale = body->failed ? 0 : scale;
    }
    /* A few bytes can name many CPUs. Only old files need the lists, and those are small. */
    if (attr && kind == UPDATE_CPUS && attrs->listed_cpus < MOST_IDS) {
        PT_TRY(pt_perf_cpu_map(body, &attr->cpus));
        attrs->listed_cpus += attr->cpus.len;
    }
    return NULL;
}

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* "" where it goes without saying, or the file does not tell. */
static const char *pmu_of(const struct pt_perf_attrs *attrs, const struct perf_event_attr *attr)
{
    uint32_t type = is_generic(attr) ? (uint32_t)(attr->config >> PERF_PMU_TYPE_SHIFT) : attr->type;
    uint32_t number = pt_keys_find(&attrs->pmu_types, &type, sizeof type);
    if (number == PT_NONE || (type < PERF_TYPE_MAX && type != PERF_TYPE_RAW))
        return "";
    return strcmp(attrs->pmus.at[number], "cpu") != 0 ? attrs->pmus.at[number] : "";
}

static void make_name(const struct perf_event_attr *attr, struct pt_buf *name)
{
    unsigned long long config = attr->config;
    uint32_t hybrid_type = is_generic(attr) ? (uint32_t)(config >> PERF_PMU_TYPE_SHIFT) : 0;
    if (hybrid_type)
        pt_buf_printf(name, "type%u/", hybrid_type);
    if (pt_generic_name(attr->type, hybrid_type ? config & PERF_HW_EVENT_MASK : config, name))
        pt_buf_puts(name, hybrid_type ? "/" : "");
    else if (attr->type == PERF_TYPE_RAW)
        pt_buf_printf(name, "r%llx", config);
    else if (attr->type == PERF_TYPE_BREAKPOINT)
        pt_buf_printf(name, "mem:0x%llx", (unsigned long long)attr->bp_addr);
    else if (attr->type == PERF_TYPE_TRACEPOINT)
        pt_buf_printf(name, "tracepoint/config=%llu/", config);
    else if (hybrid_type)
        pt_buf_printf(name, "config=0x%llx/", config);
    else
        pt_buf_printf(name, "type%u/config=0x%llx/", attr->type, config);
    if (attr->exclude_user != attr->exclude_kernel && !name->failed)
        pt_buf_printf(name, "%s%c", name->at[name->len - 1] == '/' ? "" : ":",
                      attr->exclude_kernel ? 'u' : 'k');
}

static uint32_t flags_of(const struct pt_perf_attr *from)
{
    return PT_EVENT_HAS_ATTR | (from->id_count ? 0 : PT_EVENT_NOT_SUPPORTED) |
           pt_attr_flags(&from->attr);
}

struct pt_error *pt_perf_attrs_event(struct pt_perf_attrs *attrs, const struct pt_perf_attr *from,
                                     struct pt_event *event)
{
    const struct perf_event_attr *attr = &from->attr;
    *event = (struct pt_event){.name = from->name,
                               .unit = from->unit,
                               .pmu = pmu_of(attrs, attr),
                               .flags = flags_of(from),
                               .group = from->group,
                               .type = attr->type,
                               .config = attr->config,
                               .config1 = attr->config1,
                               .config2 = attr->config2};
    /* Recent versions of perf leave the clocks' unit to whoever prints them. */
    bool clock = attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK;
    if (clock)
        event->unit = "msec";
    pt_event_set_multiplier(event, clock ? 1e-6 : from->scale);
    if (event->name && *event->name)
        return NULL;
    struct pt_buf name = {0};
    make_name(attr, &name);
    event->name = pt_buf_text(&name);
    struct pt_error *error =
        name.failed ? pt_fail_memory() : pt_arena_keep(&attrs->arena, &event->name);
    pt_buf_deinit(&name);
    return error;
}
