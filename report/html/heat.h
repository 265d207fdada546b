/*
 * An event by CPU and time. A cell has its highest interval, so that a spike is never averaged. One
 * without a value is left clear, and the hatching behind the picture shows.
 */
#pragma once

#include "lib/base/thread_pool.h"
#include "report/html/chart_group.h"

struct heat_maps {
    const struct chart_group *group;
    struct pt_thread_pool pool;
    PT_VEC(struct pt_store_row) rows; /* by event and CPU */
    PT_VEC(struct heat) list;
};

/* Starts a group's maps, on other threads if they are large. Finish even after a failure. */
struct pt_error *heat_start(struct heat_maps *maps, const struct chart_group *group);
/* Appends them, and frees all. */
struct pt_error *heat_finish(struct heat_maps *maps, struct pt_buf *buf);
