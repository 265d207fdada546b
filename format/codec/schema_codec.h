/*
 * Encodes and decodes the payload of a schema block, which describes the machine, events, places
 * and series of a segment. It walks the tables of lib/model/tables.h, and stores each column with
 * its size. An older reader can therefore skip tables and columns that were added later. Decoding
 * checks the indexes that refer from one table to another.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/cursor.h"
#include "lib/model/tables.h"

/*
 * What every schema block must have. Whatever was added to the tables later is optional: a table
 * that a file lacks is empty, and a column is "", -1 in a signed one, or else 0.
 */
struct pt_schema_minimum {
    uint8_t tables;
    uint8_t columns[PT_TABLE_COUNT]; /* of a table that has rows */
};

void pt_schema_encode(struct pt_buf *out, const struct pt_schema *schema);
/* Replaces `schema`, which is left alone on failure. With `grows`, the new one must extend it. */
struct pt_error *pt_schema_decode(struct pt_cursor in, bool grows, struct pt_schema *schema);
/* The same, with another minimum than version 1's. */
struct pt_error *pt_schema_decode_with(struct pt_cursor in, const struct pt_schema_minimum *minimum,
                                       bool grows, struct pt_schema *schema);
