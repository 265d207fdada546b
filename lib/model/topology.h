/*
 * Counts the sockets, dies, cores and NUMA nodes that a schema's CPUs are in. A schema has only the
 * ids of each CPU, and some of those are unique only within a socket.
 */
#pragma once

#include "lib/model/schema.h"

/* Each is 0 if no CPU says which it is in. */
struct pt_topology {
    size_t sockets, dies, cores, nodes;
};

struct pt_error *pt_topology_count(const struct pt_schema *schema, struct pt_topology *topology);
/* Whether the CPU is in the core, cluster, cache, die, socket and node that the place names. */
bool pt_topology_within(const struct pt_cpu *cpu, const struct pt_place *place);
