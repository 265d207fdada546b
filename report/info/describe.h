/*
 * A schema in words: the command, the machine, the events and the incidents. `perftape info` shows
 * all of it, and pages show the short parts.
 */
#pragma once

#include "report/info/properties.h"

/* Adds a finished segment to its run's properties. Only `full` has the lists that can be long. */
void describe_segment(struct properties *run, const struct pt_schema *schema, bool full);
