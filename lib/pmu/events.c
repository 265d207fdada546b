#include "lib/pmu/events.h"

#include "lib/model/coded_events.h"
#include "lib/pmu/generic.h"
#include "lib/pmu/resolve.h"
#include "lib/pmu/terms.h"
#include "lib/pmu/topology.h"

#include <string.h>

/* Drops what was added since the list had these lengths. */
static void cut_back(struct pt_event_list *list, size_t events, size_t instances)
{
    for (size_t i = instances; i < list->instances.len; i++)
        pt_vec_deinit(&list->instances.at[i].cpus);
    list->instances.len = instances;
    list->events.len = events;
}

void pt_event_list_deinit(struct pt_event_list *list)
{
    cut_back(list, 0, 0);
    PT_EACH (fd, &list->held)
        list->kernel->close(list->kernel, *fd);
    pt_vec_deinit(&list->held);
    pt_vec_deinit(&list->instances);
    pt_vec_deinit(&list->events);
    pt_sysfs_destroy(list->sysfs);
    pt_arena_deinit(&list->arena);
    *list = (struct pt_event_list){.kernel = list->kernel};
}

/* How often the letter is among an event's modifiers and its group's. */
static unsigned given(const struct pt_spec *spec, char letter)
{
    unsigned count = 0;
    for (const char *at = spec->modifiers; *at; at++)
        count += *at == letter;
    for (const char *at = spec->group_modifiers; *at; at++)
        count += *at == letter;
    return count;
}

static bool gives_levels(const struct pt_spec *spec)
{
    return given(spec, 'u') || given(spec, 'k') || given(spec, 'h');
}

static void apply_modifiers(const struct pt_spec *spec, struct pt_instance *instance)
{
    struct perf_event_attr *attr = &instance->attr;
    if (gives_levels(spec)) {
        attr->exclude_user = !given(spec, 'u');
        attr->exclude_kernel = !given(spec, 'k');
        attr->exclude_hv = !given(spec, 'h');
    }
    attr->exclude_host = given(spec, 'G') && !given(spec, 'H');
    attr->exclude_guest = given(spec, 'H') && !given(spec, 'G');
    attr->exclude_idle = given(spec, 'I') > 0;
    attr->pinned = given(spec, 'D') > 0;
    attr->exclusive = given(spec, 'e') > 0;
    instance->most_precise = given(spec, 'P') > 0;
    attr->precise_ip = instance->most_precise ? 3 : PT_MIN(given(spec, 'p'), 3);
}

/* Keeps the first CPU of each die, of `cpus` or else of all that are online. */
static struct pt_error *one_for_each_package(const struct pt_kernel *kernel, pt_ints *cpus)
{
    if (!cpus->len)
        PT_TRY(pt_topology_list(kernel, "online", cpus));
    struct pt_schema known = {0};
    struct pt_error *error = pt_topology_describe(kernel, cpus, &known);
    cpus->len = 0;
    for (size_t i = 0; !error && i < known.cpus.len; i++) {
        const struct pt_cpu *cpu = &known.cpus.at[i], *first = known.cpus.at;
        while (first->socket != cpu->socket || first->die != cpu->die)
            first++;
        if (first == cpu)
            cpus->at[cpus->len++] = cpu->number;
    }
    pt_schema_deinit(&known);
    return error;
}

static bool is_software(const struct pt_choice *choice)
{
    static const char *const pmus[] = {"msr", "kprobe", "uprobe"};
    for (size_t i = 0; choice->pmu && i < PT_COUNT(pmus); i++)
        if (!strcmp(choice->pmu->name, pmus[i]))
            return true;
    uint32_t type = choice->attr.type;
    return type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT ||
           type == PERF_TYPE_BREAKPOINT;
}

static bool is_hybrid(const struct pt_choice *choice)
{
    return choice->pmu && choice->pmu->core && choice->pmu->cpus.len;
}

/* Intel's top-down events are event 0 with a mask from 0x80, on cores that have "slots". */
static bool needs_slots(const struct pt_choice *choice)
{
    return choice->attr.type == PERF_TYPE_RAW && (choice->attr.config & 0xf0ff) == 0x8000 &&
           choice->pmu && pt_pmu_alias(choice->pmu, "slots");
}

/* Where one type of a hybrid design has no cores, vendors' metrics still go by the other's name. */
static bool is_named(const struct pt_pmu *pmu)
{
    return pmu && (!pmu->core || pmu->cpus.len || !strncmp(pmu->name, "cpu_", 4));
}

static bool counts_whole_core(const struct pt_choice *choice)
{
    return choice->pmu && choice->pmu->core && choice->attr.type == choice->pmu->type &&
           choice->attr.config & PT_RAW_ANY_THREAD && pt_is_setting(choice->pmu, "any");
}

static struct pt_error *add_instance(struct pt_event_list *list, const struct pt_spec *spec,
                                     const struct pt_choice *choice, size_t event)
{
    const struct pt_pmu *pmu = choice->pmu;
    bool per_package = choice->per_package && !(pmu && pmu->core) && !is_software(choice);
    PT_TRY(pt_vec_resize(&list->instances, list->instances.len + 1));
    struct pt_instance *instance = &list->instances.at[list->instances.len - 1];
    *instance = (struct pt_instance){
        .event = (uint32_t)event,
        .attr = choice->attr,
        .pmu = pmu ? pmu->name : "",
        .uncore = per_package || (pmu && pmu->uncore),
        .hybrid = is_hybrid(choice),
        .software = is_software(choice),
        .needs_slots = needs_slots(choice),
        .whole_core = counts_whole_core(choice),
    };
    instance->attr.size = sizeof instance->attr;
    apply_modifiers(spec, instance);
    for (size_t i = 0; pmu && i < pmu->cpus.len; i++)
        PT_TRY(pt_vec_push(&instance->cpus, pmu->cpus.at[i]));
    if (!per_package)
        return NULL;
    list->events.at[event].event.flags |= PT_EVENT_PER_PACKAGE;
    return one_for_each_package(list->kernel, &instance->cpus);
}

/* Instances of one PMU add up to one event, if they count in the same unit. */
static bool merge(const struct pt_event_list *list, const struct pt_choice *a,
                  const struct pt_choice *b)
{
    return !list->no_merge && a->pmu && b->pmu && !strcmp(a->pmu->family, b->pmu->family) &&
           a->scale == b->scale;
}

/* As typed, unless that leaves open which of several events it is. NULL when out of memory. */
static const char *name_of(struct pt_event_list *list, const struct pt_spec *spec,
                           const struct pt_choice *choice, bool several)
{
    struct pt_arena *arena = &list->arena;
    const char *modifiers = spec->modifiers;
    if (choice->tracepoint && (several || !spec->body))
        return pt_arena_printf(arena, "%s%s%s", choice->tracepoint, *modifiers ? ":" : "",
                               modifiers);
    const struct pt_pmu *pmu = choice->pmu;
    if (!pmu || !(several || (is_hybrid(choice) && strcmp(spec->head, pmu->name) != 0)))
        return choice->label ? choice->label : spec->text;
    const char *prefix = list->no_merge ? pmu->name : pmu->family;
    if (choice->label)
        return pt_arena_printf(arena, "%s/%s/", prefix, choice->label);
    if (spec->body && pt_pmu_matches(pmu, spec->head))
        return pt_arena_printf(arena, "%s/%s/%s", prefix, spec->body, modifiers);
    return pt_arena_printf(arena, "%s/%s%s%s/%s", prefix, spec->head, spec->body ? "," : "",
                           spec->body ? spec->body : "", modifiers);
}

static struct pt_error *push_event(struct pt_event_list *list, struct pt_listed_event listed)
{
    if (list->events.len == PT_MOST_EVENTS)
        return pt_fail(PT_ERROR_LIMIT, "there can be at most %d events", PT_MOST_EVENTS);
    return listed.event.name ? pt_vec_push(&list->events, listed) : pt_fail_memory();
}

static struct pt_error *add_event(struct pt_event_list *list, const struct pt_spec *spec,
                                  const struct pt_choice *choice, bool several)
{
    const struct perf_event_attr *attr = &choice->attr;
    const struct pt_pmu *pmu = choice->pmu;
    const char *unit = pt_generic_unit(attr->type, attr->config);
    struct pt_listed_event listed = {
        .event.name = name_of(list, spec, choice, several),
        .event.unit = choice->unit ? choice->unit : unit,
        .event.pmu = is_named(pmu) ? pmu->family : "",
        .event.decimals = strcmp(unit, "msec") ? 0 : 6,
        .asked_group = spec->group ? list->groups + spec->group : 0,
        .weak = given(spec, 'W') > 0,
        .levels_given = gives_levels(spec),
    };
    if (choice->scale)
        pt_event_set_multiplier(&listed.event, choice->scale);
    if (attr->type == PT_TYPE_TOOL) {
        listed.tool = (enum pt_tool)attr->config;
        return push_event(list, listed);
    }
    listed.event.flags = PT_EVENT_HAS_ATTR | (choice->gauge ? PT_EVENT_GAUGE : 0);
    listed.event.type = attr->type;
    listed.event.config = attr->config;
    listed.event.config1 = attr->config1;
    listed.event.config2 = attr->config2;
    return push_event(list, listed);
}

static struct pt_error *add_choices(struct pt_event_list *list, const struct pt_spec *spec,
                                    const pt_choices *choices)
{
    bool several = false;
    for (size_t i = 1; i < choices->len; i++)
        several |= !merge(list, choices->at, &choices->at[i]);
    PT_EACH (choice, choices) {
        if (choice == choices->at || !merge(list, choice - 1, choice))
            PT_TRY(add_event(list, spec, choice, several));
        if (choice->attr.type != PT_TYPE_TOOL)
            PT_TRY(add_instance(list, spec, choice, list->events.len - 1));
    }
    return NULL;
}

static bool is_other_core_type(const struct pt_event_list *list, const struct pt_pmu *pmu)
{
    return list->core_type && pmu && pmu->core && strcmp(pmu->name, list->core_type) != 0;
}

static struct pt_error *keep_core_type(const struct pt_event_list *list, const struct pt_spec *spec,
                                       pt_choices *choices)
{
    size_t kept = 0;
    PT_EACH (choice, choices)
        if (!is_other_core_type(list, choice->pmu) || !strcmp(spec->head, choice->pmu->name))
            choices->at[kept++] = *choice;
    choices->len = kept;
    return kept ? NULL
                : pt_fail(PT_ERROR_USAGE, "event '%.200s' is only on other cores than %s",
                          spec->text, list->core_type);
}

/* A W on any member makes the whole group weak. */
static void spread_weakness(struct pt_event_list *list, size_t first)
{
    struct pt_listed_event *events = list->events.at;
    for (size_t end = first; first < list->events.len; first = end) {
        uint32_t group = events[first].asked_group;
        bool weak = false;
        while (end < list->events.len && events[end].asked_group == group)
            weak |= events[end++].weak;
        while (group && first < end)
            events[first++].weak = weak;
    }
}

struct pt_error *pt_event_list_parse(struct pt_event_list *list, const char *text)
{
    PT_TRY(pt_sysfs_need(list->kernel, &list->sysfs));
    size_t events = list->events.len, instances = list->instances.len;
    pt_specs specs = {0};
    pt_choices choices = {0};
    uint32_t groups = 0;
    struct pt_error *error = pt_parse_specs(text, &list->arena, &specs);
    for (size_t i = 0; !error && i < specs.len; i++) {
        choices.len = 0;
        error = pt_resolve(list->sysfs, &specs.at[i], &choices);
        error = error ? error : keep_core_type(list, &specs.at[i], &choices);
        error = error ? error : add_choices(list, &specs.at[i], &choices);
        groups = PT_MAX(groups, specs.at[i].group);
    }
    if (error)
        cut_back(list, events, instances);
    spread_weakness(list, events);
    list->groups += groups;
    pt_vec_deinit(&choices);
    pt_vec_deinit(&specs);
    return error;
}

struct pt_error *pt_event_list_imply(struct pt_event_list *list, const char *text)
{
    size_t first = list->events.len;
    PT_TRY(pt_event_list_parse(list, text));
    for (size_t i = first; i < list->events.len; i++)
        list->events.at[i].implied = true;
    return NULL;
}

struct pt_error *pt_event_list_use_files(struct pt_event_list *list,
                                         struct pt_encoding_source *files)
{
    PT_TRY(pt_sysfs_need(list->kernel, &list->sysfs));
    list->sysfs->files = files;
    return NULL;
}

struct pt_error *pt_event_list_use_core_type(struct pt_event_list *list, const char *name)
{
    PT_TRY(pt_sysfs_need(list->kernel, &list->sysfs));
    PT_TRY(pt_sysfs_scan(list->sysfs));
    const char *types = "";
    PT_EACH (pmu, &list->sysfs->pmus) {
        if (!pmu->core)
            continue;
        const char *brief = pmu->name + (strncmp(pmu->name, "cpu_", 4) ? 0 : 4);
        if (!strcasecmp(name, pmu->name) || !strcasecmp(name, brief)) {
            /* Where all cores are alike, there is nothing to leave out. */
            list->core_type = list->sysfs->core_count > 1 ? pmu->name : NULL;
            return NULL;
        }
        types = pt_arena_printf(&list->arena, "%s%s%s", types, *types ? ", " : "", brief);
        if (!types)
            return pt_fail_memory();
    }
    return pt_fail(PT_ERROR_USAGE, "there is no type of core '%.80s'; this machine has %s", name,
                   *types ? types : "no hardware PMU");
}

/* The stall counts are in the default set only where a core PMU names them. */
static struct pt_error *imply_if_named(struct pt_event_list *list, const char *name)
{
    PT_EACH (pmu, &list->sysfs->pmus)
        if (pmu->core && !is_other_core_type(list, pmu) && pt_pmu_alias(pmu, name))
            return pt_event_list_imply(list, name);
    return NULL;
}

struct pt_error *pt_event_list_defaults(struct pt_event_list *list, bool cpu_wide)
{
    PT_TRY(pt_event_list_imply(list, cpu_wide ? "cpu-clock" : "task-clock"));
    PT_TRY(pt_event_list_imply(list, "context-switches,cpu-migrations,page-faults,cycles"));
    PT_TRY(imply_if_named(list, "stalled-cycles-frontend"));
    PT_TRY(imply_if_named(list, "stalled-cycles-backend"));
    return pt_event_list_imply(list, "instructions,branches,branch-misses");
}

struct pt_error *pt_event_list_detail(struct pt_event_list *list, unsigned level)
{
    static const char *const levels[] = {
        "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
        ("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
         "iTLB-load-misses"),
        "L1-dcache-prefetches,L1-dcache-prefetch-misses",
    };
    for (size_t i = 0; i < PT_MIN(level, PT_COUNT(levels)); i++)
        PT_TRY(pt_event_list_imply(list, levels[i]));
    return NULL;
}

struct pt_error *pt_event_list_pmus(struct pt_event_list *list, const char *name, pt_strings *pmus)
{
    PT_TRY(pt_sysfs_need(list->kernel, &list->sysfs));
    PT_TRY(pt_sysfs_scan(list->sysfs));
    PT_EACH (pmu, &list->sysfs->pmus)
        if (pt_pmu_matches(pmu, name))
            PT_TRY(pt_vec_push(pmus, pmu->name));
    return NULL;
}
