/* What the text of a total shows besides its frames: each event's shape over time, and CPU times.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/keys.h"
#include "lib/base/vec.h"
#include "lib/model/frame.h"
#include "lib/replay/replay.h"
#include "lib/replay/stats.h"

enum {
    OVERVIEW_BARS = 24
};

struct overview_shape {
    const char *name;
    double sums[OVERVIEW_BARS], weights[OVERVIEW_BARS];
};

struct overview {
    struct pt_sink sink;
    struct pt_stats user_ns, system_ns, max_rss_kib; /* over the runs */
    uint32_t failed_runs;
    uint64_t failed_status; /* the last that was not 0 */
    bool several_hosts;

    struct pt_query query;
    struct pt_sink *replay; /* NULL if no shapes are wanted */
    PT_VEC(struct overview_shape) shapes;
    uint64_t intervals, per_bar;
    struct pt_keys names, hosts;
};

/* Then put the records to `sink`, and destroy that even after a failure. */
struct pt_error *overview_init(struct overview *overview, const struct pt_query *query);
/* Appends the sparkline of one of the frame's events, if there is one. */
void overview_sparkline(const struct overview *overview, const struct pt_frame *frame, size_t event,
                        struct pt_buf *out);
