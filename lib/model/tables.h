/*
 * A schema is a set of tables: facts, CPUs, events and so on. This lists the fields of each, with
 * their types and offsets. Code that copies, stores or checks a schema loops over these lists, so a
 * new field needs no new code there.
 */
#pragma once

#include "lib/model/schema.h"

enum pt_field_type {
    PT_FIELD_U32 = 1,
    PT_FIELD_I32,
    PT_FIELD_U64,
    PT_FIELD_REAL,
    PT_FIELD_TEXT,
};

struct pt_field {
    enum pt_field_type type;
    size_t offset;
};

/*
 * The order of the tables, and of their fields, is that of the file format: only append. Older
 * files lack what is appended, and format/codec/schema_codec.h says what they get in its place.
 */
enum pt_table_id {
    PT_TABLE_FACTS,
    PT_TABLE_CPUS,
    PT_TABLE_EVENTS,
    PT_TABLE_PLACES,
    PT_TABLE_SERIES,
    PT_TABLE_PHASES,
    PT_TABLE_INCIDENTS,
    PT_TABLE_FORMULAS,
    PT_TABLE_MAPS,
    PT_TABLE_SYMBOLS,
    PT_TABLE_CONTEXT,
    PT_TABLE_COUNT,
};

struct pt_table {
    const char *noun;
    size_t offset, row_size, most_rows;
    struct pt_field fields[20]; /* up to a zeroed one */
};

const struct pt_table *pt_table(enum pt_table_id id);
size_t pt_table_length(const struct pt_schema *schema, enum pt_table_id id);
void *pt_table_row(const struct pt_schema *schema, enum pt_table_id id, size_t index);
/* New rows are zeroed: the caller fills in their strings. */
struct pt_error *pt_table_resize(struct pt_schema *schema, enum pt_table_id id, size_t length);
/* Copies the row and its strings. */
struct pt_error *pt_table_append(struct pt_schema *schema, enum pt_table_id id, const void *row);
