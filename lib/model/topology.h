/* How many sockets, dies, cores and NUMA nodes a schema's CPUs are in. */
#pragma once

#include "lib/model/schema.h"

/* Each is 0 if no CPU says which it is in. */
struct pt_topology {
    size_t sockets, dies, cores, nodes;
};

struct pt_error *pt_topology_count(const struct pt_schema *schema, struct pt_topology *topology);
