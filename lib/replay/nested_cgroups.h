/*
 * A cgroup's counts include those of the cgroups inside it. So where both were counted, a row that
 * adds up cgroups must leave out the inner one. This finds the series to leave out, by the names.
 */
#pragma once

#include "lib/replay/catalog.h"

/* Those of one segment. Zeroed, it has none. */
struct pt_nested_cgroups {
    struct pt_keys counted; /* for each series: its event, its CPUs and its cgroup's path */
    bool has_cgroups;
    size_t places, series;  /* how many have been taken in */
    PT_VEC(uint32_t) inner; /* the series to leave out, of those last taken in */
    struct pt_buf key;
};

void pt_nested_cgroups_deinit(struct pt_nested_cgroups *nested);
/* Takes in the segment's new series. */
struct pt_error *pt_nested_cgroups_grow(struct pt_nested_cgroups *nested,
                                        const struct pt_catalog *catalog,
                                        const struct pt_schema *schema);
