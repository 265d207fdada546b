#include "lib/replay/nested_cgroups.h"

#include "lib/model/cgroup_path.h"

/* What comes before the path in a key. */
struct ids {
    uint32_t event;
    int32_t cpu, socket, die, core, node, cluster, cache;
};

void pt_nested_cgroups_deinit(struct pt_nested_cgroups *nested)
{
    pt_keys_deinit(&nested->counted);
    pt_vec_deinit(&nested->inner);
    pt_buf_deinit(&nested->key);
    *nested = (struct pt_nested_cgroups){0};
}

/* It is empty for a task or a gauge. It has no path for whole CPUs, which contain every cgroup. */
static struct pt_error *set_key(struct pt_buf *key, const struct pt_catalog *catalog,
                                const struct pt_schema *schema, size_t index)
{
    const struct pt_series *series = &schema->series.at[index];
    const struct pt_place *place = &schema->places.at[series->place];
    key->len = 0;
    if (place->tid >= 0 || place->pid >= 0 ||
        schema->events.at[series->event].flags & PT_EVENT_GAUGE)
        return NULL;
    uint32_t event = catalog->of_segment.at[series->event];
    const struct ids ids = {event,       place->cpu,  place->socket,  place->die,
                            place->core, place->node, place->cluster, place->cache};
    pt_buf_add(key, &ids, sizeof ids);
    if (*place->cgroup)
        pt_cgroup_path(key, place->cgroup);
    return pt_buf_check(key);
}

/* Whether a cgroup around that of the key counts the same event on the same CPUs. */
static bool is_inner(const struct pt_keys *counted, const struct pt_buf *key)
{
    for (size_t size = sizeof(struct ids); size < key->len; size++)
        if ((size == sizeof(struct ids) || key->at[size - 1] == '/') &&
            pt_keys_find(counted, key->at, size) != PT_NONE)
            return true;
    return false;
}

struct pt_error *pt_nested_cgroups_grow(struct pt_nested_cgroups *nested,
                                        const struct pt_catalog *catalog,
                                        const struct pt_schema *schema)
{
    struct pt_buf *key = &nested->key;
    for (; nested->places < schema->places.len; nested->places++)
        nested->has_cgroups |= *schema->places.at[nested->places].cgroup != '\0';
    if (!nested->has_cgroups)
        return NULL;
    for (size_t i = nested->series; i < schema->series.len; i++) {
        PT_TRY(set_key(key, catalog, schema, i));
        if (key->len)
            PT_TRY(pt_keys_add(&nested->counted, key->at, key->len, &(uint32_t){0}));
    }
    for (nested->inner.len = 0; nested->series < schema->series.len; nested->series++) {
        PT_TRY(set_key(key, catalog, schema, nested->series));
        if (is_inner(&nested->counted, key))
            PT_TRY(pt_vec_push(&nested->inner, (uint32_t)nested->series));
    }
    return NULL;
}
