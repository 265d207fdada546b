/*
 * Asks a running recorder for a snapshot and a new phase, and waits until it has them. control.h
 * has the two ways of reaching it. The name must have passed pt_mark_check_name.
 */
#pragma once

#include "lib/base/control.h"

/* From within the recorded command. If it is `optional`, there need be no recorder. */
struct pt_error *pt_mark_from_inside(const char *name, bool optional);
struct pt_error *pt_mark_through_pipe(const struct pt_control_fds *fds, const char *name);
