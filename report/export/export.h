/* The formats of `perftape export`. They get frames over time, each of one run. */
#pragma once

#include "report/render/view.h"

/* All is borrowed. */
struct export_setup {
    struct out *out;
    const struct pt_query *query;
    const struct pt_log *log;
    uint64_t saved_ns; /* when the input was last written, since 1970: for runs without a date */
};

/* The Trace Event JSON that Perfetto opens. */
struct pt_error *export_perfetto_create(const struct export_setup *setup, struct view **view);
struct pt_error *export_openmetrics_create(const struct export_setup *setup, struct view **view);
