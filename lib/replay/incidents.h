/*
 * Finds the incident that explains why a window lacks counts. Only the kinds that have a reason
 * (pt_incident_reason) are considered. A lookup is a binary search; the index is made again when
 * the schema has changed, since the end of any incident may have grown.
 */
#pragma once

#include "lib/model/schema.h"

/* The first and last nanosecond of an incident. */
struct pt_incident_span {
    uint64_t first_ns, last_ns;
    uint32_t kind;
};

/* Zeroed, it is at the start of a run. */
struct pt_incident_index {
    /* By rising start. Each has the end and kind of the one that lasts longest so far. */
    PT_VEC(struct pt_incident_span) spans;
    struct pt_incident_span earlier; /* of the run's earlier segments, the one that ends last */
    uint64_t revision;               /* the schema's, plus 1 */
};

void pt_incident_index_deinit(struct pt_incident_index *index);
/* Call it as each segment begins, with the schema of the one before; NULL if the run is new. */
void pt_incident_index_begin(struct pt_incident_index *index, const struct pt_schema *before);
/* Gives the kind of an incident that overlaps the window, or 0. */
struct pt_error *pt_incident_index_find(struct pt_incident_index *index,
                                        const struct pt_schema *schema, uint64_t start_ns,
                                        uint64_t end_ns, uint32_t *kind);
