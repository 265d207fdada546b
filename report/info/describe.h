/* A schema in words. */
#pragma once

#include "report/info/properties.h"

/* Adds a finished segment to its run's properties. Without `full`, lists that can be long are left
 * out.
 */
void describe_segment(struct properties *run, const struct pt_schema *schema, bool full);
