/* The formats of `perftape export`. They get frames over time, each of one run. */
#pragma once

#include "report/render/view.h"

/* The Trace Event JSON that Perfetto opens. */
struct pt_error *export_perfetto_create(const struct view_setup *setup, struct view **view);
struct pt_error *export_openmetrics_create(const struct view_setup *setup, struct view **view);
