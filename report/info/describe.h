/* A schema in words. */
#pragma once

#include "report/info/sheet.h"

/* Adds a finished segment to its run's sheet. Without `full`, lists that can be long are left out.
 */
void describe_segment(struct info_sheet *run, const struct pt_schema *schema, bool full);
