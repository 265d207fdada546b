#include "lib/replay/layout.h"

#include "lib/base/parse.h"
#include "lib/replay/scope.h"

#include <string.h>

void pt_layout_deinit(struct pt_layout *layout)
{
    pt_nested_cgroups_deinit(&layout->nested);
    pt_vec_deinit(&layout->scopes);
    pt_vec_deinit(&layout->order);
    pt_vec_deinit(&layout->slots);
    pt_vec_deinit(&layout->slot_of_series);
    pt_vec_deinit(&layout->plain_slot_of_series);
    pt_vec_deinit(&layout->slot_of_context);
    pt_vec_deinit(&layout->level_series);
    pt_vec_deinit(&layout->level_slots);
    pt_vec_deinit(&layout->context_level_slots);
    pt_vec_deinit(&layout->scope_of_place);
    pt_keys_deinit(&layout->scope_keys);
    pt_keys_deinit(&layout->slot_keys);
    pt_keys_deinit(&layout->member_keys);
    pt_keys_deinit(&layout->strings);
    pt_buf_deinit(&layout->scratch);
    pt_processes_deinit(&layout->processes);
    *layout = (struct pt_layout){0};
}

static void forget_series(struct pt_layout *layout)
{
    layout->slot_of_series.len = layout->plain_slot_of_series.len = layout->scope_of_place.len = 0;
    layout->slot_of_context.len = layout->level_series.len = 0;
    layout->has_context = false;
}

void pt_layout_begin(struct pt_layout *layout)
{
    forget_series(layout);
    pt_processes_begin_segment(&layout->processes);
    pt_nested_cgroups_deinit(&layout->nested);
}

static struct pt_error *keep(struct pt_layout *layout, const char **text)
{
    return pt_keys_intern(&layout->strings, text, &(uint32_t){0});
}

static struct pt_error *name_scope(struct pt_layout *layout, const struct pt_query *query,
                                   const struct pt_schema *schema, struct pt_layout_scope *scope)
{
    layout->scratch.len = 0;
    pt_scope_label(query->scope, &scope->place, schema, &layout->scratch);
    scope->label = pt_buf_text(&layout->scratch);
    PT_TRY(pt_buf_check(&layout->scratch));
    PT_TRY(keep(layout, &scope->place.thread));
    PT_TRY(keep(layout, &scope->place.cgroup));
    return keep(layout, &scope->label);
}

static struct pt_error *count_cpus(struct pt_layout *layout, uint32_t scope,
                                   const struct pt_place *place)
{
    const int32_t key[] = {(int32_t)scope, place->cpu,  place->socket,  place->die,
                           place->core,    place->node, place->cluster, place->cache};
    size_t known = layout->member_keys.list.len;
    uint32_t number;
    PT_TRY(pt_keys_add(&layout->member_keys, key, sizeof key, &number));
    if (number == known)
        layout->scopes.at[scope].place.cpu_count += place->cpu >= 0 ? 1 : place->cpu_count;
    return NULL;
}

static struct pt_error *find_scope(struct pt_layout *layout, const struct pt_query *query,
                                   const struct pt_schema *schema, const struct pt_place *located,
                                   uint32_t *number)
{
    struct pt_layout_scope scope = {.place = *located, .first_slot = PT_NONE};
    struct pt_place *place = &scope.place;
    scope.stray = !pt_scope_reduce(query->scope, place);
    layout->fits |= !scope.stray;

    /* A task is its id and birth, whatever its name now. Only names tell those of id 0 apart. */
    int32_t task = pt_scope_task_id(place);
    const int32_t ids[] = {place->cpu, place->socket,  place->die,         place->core, place->node,
                           task,       place->cluster, place->cache_level, place->cache};
    struct pt_buf *key = &layout->scratch;
    key->len = 0;
    pt_buf_add(key, ids, sizeof ids);
    pt_buf_le(key, place->born_ns, 8);
    pt_buf_puts(key, task <= 0 && *place->thread ? place->thread : place->cgroup);
    PT_TRY(pt_buf_check(key));
    PT_TRY(pt_keys_add(&layout->scope_keys, key->at, key->len, number));
    if (*number == layout->scopes.len) {
        PT_TRY(name_scope(layout, query, schema, &scope));
        PT_TRY(pt_vec_push(&layout->scopes, scope));
    }
    return count_cpus(layout, *number, located);
}

static struct pt_error *find_slot(struct pt_layout *layout, const struct pt_catalog *catalog,
                                  uint32_t scope, uint32_t event, uint32_t *slot)
{
    PT_TRY(pt_keys_add(&layout->slot_keys, (uint32_t[]){scope, event}, 8, slot));
    if (*slot < layout->slots.len)
        return NULL;
    uint32_t *first = &layout->scopes.at[scope].first_slot, flags = catalog->events.at[event].flags;
    PT_TRY(pt_vec_push(&layout->slots, (struct pt_slot){event, flags & PT_EVENT_GAUGE, *first}));
    *first = *slot;
    if (!(flags & PT_EVENT_GAUGE))
        return NULL;
    return pt_event_is_in_context_table(flags) ? pt_vec_push(&layout->context_level_slots, *slot)
                                               : pt_vec_push(&layout->level_slots, *slot);
}

static struct pt_error *place_series(struct pt_layout *layout, const struct pt_catalog *catalog,
                                     const struct pt_schema *schema, uint32_t place, uint32_t event,
                                     uint32_t *slot)
{
    const struct pt_query *query = catalog->query;
    uint32_t *scope = &layout->scope_of_place.at[place];
    *slot = PT_NONE;
    if (*scope == PT_NONE) {
        struct pt_place located = pt_schema_locate(schema, place, query->cache_level);
        if ((query->cpus.len && !pt_list_has(&query->cpus, located.cpu)) ||
            (query->only_tasks && !located.pid))
            return NULL;
        layout->has_cpu = true;
        pt_processes_widen(&layout->processes, place, &located);
        PT_TRY(find_scope(layout, query, schema, &located, scope));
    }
    return event == PT_NONE ? NULL : find_slot(layout, catalog, *scope, event, slot);
}

/* It is of no CPU or thread, so under such scopes it has the scope "all" to itself. */
static struct pt_error *place_context(struct pt_layout *layout, const struct pt_catalog *catalog,
                                      const struct pt_schema *schema, size_t index)
{
    const struct pt_context_series *series = &schema->context.at[index];
    uint32_t event = catalog->of_context.at[index], scope, slot = PT_NONE;
    bool counted_twice =
        series->flags & PT_CONTEXT_NESTED && catalog->query->scope != PT_SCOPE_CGROUP;
    if (event != PT_NONE && !counted_twice) {
        struct pt_place place = PT_PLACE_ANYWHERE;
        place.cgroup = series->cgroup;
        PT_TRY(find_scope(layout, catalog->query, schema, &place, &scope));
        PT_TRY(find_slot(layout, catalog, scope, event, &slot));
        layout->has_context = true;
    }
    return pt_vec_push(&layout->slot_of_context, slot);
}

static struct pt_error *leave_out_inner_cgroups(struct pt_layout *layout,
                                                const struct pt_catalog *catalog,
                                                const struct pt_schema *schema)
{
    PT_TRY(pt_nested_cgroups_grow(&layout->nested, catalog, schema));
    PT_EACH (series, &layout->nested.inner)
        layout->slot_of_series.at[*series] = layout->plain_slot_of_series.at[*series] = PT_NONE;
    return NULL;
}

static int compare_scopes(const void *left, const void *right, void *context)
{
    const struct pt_layout_scope *scopes = context;
    int64_t keys[2][10];
    for (int side = 0; side < 2; side++) {
        uint32_t number = *(const uint32_t *)(side ? right : left);
        const struct pt_place *p = &scopes[number].place;
        memcpy(keys[side],
               (int64_t[]){scopes[number].stray, p->cpu, p->socket, p->die, p->cluster,
                           p->cache_level, p->cache, p->core, p->node, number},
               sizeof keys[side]);
    }
    for (size_t i = 0; i < PT_COUNT(keys[0]); i++)
        if (keys[0][i] != keys[1][i])
            return keys[0][i] < keys[1][i] ? -1 : 1;
    return 0;
}

/* Threads, which keep coming, are shown in the order they came in, and need no sorting. */
static struct pt_error *order_scopes(struct pt_layout *layout)
{
    bool sorted = true;
    for (uint32_t i = (uint32_t)layout->order.len; i < layout->scopes.len; i++) {
        sorted &= !i || compare_scopes(&layout->order.at[i - 1], &i, layout->scopes.at) < 0;
        PT_TRY(pt_vec_push(&layout->order, i));
    }
    if (!sorted)
        qsort_r(layout->order.at, layout->order.len, sizeof *layout->order.at, compare_scopes,
                layout->scopes.at);
    return NULL;
}

static struct pt_error *rename_tasks(struct pt_layout *layout, const struct pt_query *query,
                                     const struct pt_schema *schema)
{
    for (size_t i = 0; i < layout->scope_of_place.len; i++) {
        if (layout->scope_of_place.at[i] == PT_NONE)
            continue;
        struct pt_layout_scope *scope = &layout->scopes.at[layout->scope_of_place.at[i]];
        struct pt_place place = schema->places.at[i];
        pt_processes_widen(&layout->processes, (uint32_t)i, &place);
        if (scope->stray || !strcmp(scope->place.thread, place.thread))
            continue;
        scope->place.thread = place.thread;
        PT_TRY(name_scope(layout, query, schema, scope));
    }
    return NULL;
}

struct pt_error *pt_layout_grow(struct pt_layout *layout, const struct pt_query *query,
                                const struct pt_catalog *catalog, const struct pt_schema *schema)
{
    bool renamed = false;
    if (pt_query_by_process(query))
        PT_TRY(pt_processes_grow(&layout->processes, schema, &renamed));
    /* What has not been added to a window yet goes to the new name. */
    if (renamed && query->scope == PT_SCOPE_PROCESS_NAME)
        forget_series(layout);
    while (layout->scope_of_place.len < schema->places.len)
        PT_TRY(pt_vec_push(&layout->scope_of_place, PT_NONE));
    for (size_t i = layout->slot_of_series.len; i < schema->series.len; i++) {
        const struct pt_series *series = &schema->series.at[i];
        uint32_t slot, event = catalog->of_segment.at[series->event];
        PT_TRY(place_series(layout, catalog, schema, series->place, event, &slot));
        PT_TRY(pt_vec_push(&layout->slot_of_series, slot));
        if (slot != PT_NONE && layout->slots.at[slot].is_level)
            PT_TRY(pt_vec_push(&layout->level_series, (uint32_t)i));
        const uint32_t special = PT_EVENT_PRINTED | PT_EVENT_GAUGE | PT_EVENT_NEVER_SCALE;
        bool plain = !query->no_scale && !(schema->events.at[series->event].flags & special) &&
                     series->spread < 0;
        PT_TRY(pt_vec_push(&layout->plain_slot_of_series, plain ? slot : PT_NONE));
    }
    for (size_t i = layout->slot_of_context.len; i < schema->context.len; i++)
        PT_TRY(place_context(layout, catalog, schema, i));
    /* Events that were never opened still get their rows. */
    if (!layout->scopes.len && (query->scope == PT_SCOPE_ALL || query->scope == PT_SCOPE_HOST))
        PT_TRY(find_scope(layout, query, schema, &PT_PLACE_ANYWHERE, &(uint32_t){0}));
    if (query->scope != PT_SCOPE_CGROUP && !catalog->for_copy)
        PT_TRY(leave_out_inner_cgroups(layout, catalog, schema));
    PT_TRY(order_scopes(layout));
    bool by_id = query->scope == PT_SCOPE_THREAD || query->scope == PT_SCOPE_PROCESS;
    return by_id ? rename_tasks(layout, query, schema) : NULL;
}

struct pt_error *pt_layout_check(const struct pt_layout *layout, const struct pt_query *query,
                                 const struct pt_schema *schema)
{
    if (!schema->series.len)
        return NULL;
    if (layout->has_cpu)
        return layout->fits ? NULL : pt_scope_refuse(query->scope, query->cache_level, schema);
    PT_EACH (place, &schema->places)
        if (place->cpu >= 0)
            return pt_fail(PT_ERROR_USAGE, "none of the CPUs asked for was recorded");
    return pt_scope_refuse(PT_SCOPE_CPU, 0, schema);
}
