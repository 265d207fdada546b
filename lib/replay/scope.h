/*
 * A query's scope says which places share a row, such as all CPUs of one socket. This drops the ids
 * that do not matter to the scope, so that places of one row become equal. It also gives the row
 * its label, and explains why a recording cannot be split as was asked.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/replay/query.h"

/* Keeps the ids that tell the scope's members apart. False if the place does not have them. */
bool pt_scope_reduce(enum pt_scope scope, struct pt_place *place);
/* The id of a reduced place's thread, or else of its process; or PT_ANY. */
static inline int32_t pt_scope_task_id(const struct pt_place *place)
{
    return place->tid >= 0 ? place->tid : place->pid;
}

/* Appends the label of a reduced place. */
void pt_scope_label(enum pt_scope scope, const struct pt_place *place,
                    const struct pt_schema *schema, struct pt_buf *label);
/* Says why none of the schema's series can be shown in the scope. */
struct pt_error *pt_scope_refuse(enum pt_scope scope, int32_t cache_level,
                                 const struct pt_schema *schema);
