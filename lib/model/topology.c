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
