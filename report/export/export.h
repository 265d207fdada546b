/*
 * The formats of `perftape export`. They are views that get frames over time, each of one run, and
 * write every interval as it is.
 */
#pragma once

#include "report/render/view.h"

/* The Trace Event JSON that Perfetto opens. */
struct pt_error *export_perfetto_create(const struct view_setup *setup, struct view **view);
struct pt_error *export_openmetrics_create(const struct view_setup *setup, struct view **view);
