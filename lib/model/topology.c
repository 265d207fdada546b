#include "lib/model/topology.h"

struct pt_error *pt_topology_count(const struct pt_schema *schema, struct pt_topology *topology)
{
    size_t *const counts[] = {&topology->sockets, &topology->dies, &topology->cores,
                              &topology->nodes};
    struct pt_error *error = NULL;
    for (size_t level = 0; level < PT_COUNT(counts); level++) {
        struct pt_keys seen = {0};
        PT_EACH (cpu, &schema->cpus) {
            /* Dies are numbered within their socket, and cores within their die. */
            const int32_t ids[][3] = {{cpu->socket},
                                      {cpu->die, cpu->socket},
                                      {cpu->core, cpu->die, cpu->socket},
                                      {cpu->node}};
            if (!error && ids[level][0] >= 0)
                error = pt_keys_add(&seen, ids[level], sizeof ids[level], &(uint32_t){0});
        }
        *counts[level] = seen.list.len;
        pt_keys_deinit(&seen);
    }
    return error;
}

static bool is_within(int32_t id, int32_t of_place)
{
    return of_place < 0 || id == of_place;
}

bool pt_topology_within(const struct pt_cpu *cpu, const struct pt_place *place)
{
    int32_t level = place->cache_level;
    int32_t cache = level >= 1 && level <= PT_CACHE_LEVELS ? cpu->caches[level - 1] : PT_ANY;
    return is_within(cpu->socket, place->socket) && is_within(cpu->die, place->die) &&
           is_within(cpu->core, place->core) && is_within(cpu->node, place->node) &&
           is_within(cpu->cluster, place->cluster) && is_within(cache, place->cache);
}
