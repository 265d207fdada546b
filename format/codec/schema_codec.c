#include "format/codec/schema_codec.h"

#include "lib/base/number.h"

#include <math.h>
#include <string.h>

/* Released files have only ten tables, and no more columns than these. Neither ever changes. */
static const struct pt_schema_minimum version_1 = {10, {2, 5, 12, 11, 3, 1, 5, 10, 9, 4, 5}};

/* A number of any field type as 64 bits, so that one delta code serves them all. */
static uint64_t get_number(const void *at, enum pt_field_type type)
{
    if (type == PT_FIELD_U32)
        return *(const uint32_t *)at;
    if (type == PT_FIELD_I32)
        return (uint64_t)(int64_t) * (const int32_t *)at;
    uint64_t bits;
    memcpy(&bits, at, sizeof bits);
    return bits;
}

static void set_number(void *at, enum pt_field_type type, uint64_t bits)
{
    if (type == PT_FIELD_U32 || type == PT_FIELD_I32)
        *(uint32_t *)at = (uint32_t)bits;
    else
        memcpy(at, &bits, sizeof bits);
}

static size_t field_count(const struct pt_table *table)
{
    size_t count = 1;
    while (table->fields[count].type)
        count++;
    return count;
}

static void encode_column(struct pt_buf *out, const struct pt_schema *schema, enum pt_table_id id,
                          const struct pt_field *field)
{
    uint64_t previous = 0;
    for (size_t i = 0; i < pt_table_length(schema, id); i++) {
        const void *at = (const char *)pt_table_row(schema, id, i) + field->offset;
        if (field->type == PT_FIELD_TEXT) {
            const char *text = *(const char *const *)at;
            pt_buf_add(out, text, strlen(text) + 1);
        } else {
            uint64_t number = get_number(at, field->type);
            pt_buf_varint(out, pt_zigzag(number - previous));
            previous = number;
        }
    }
}

void pt_schema_encode(struct pt_buf *out, const struct pt_schema *schema)
{
    const uint64_t head[] = {schema->run_id,   schema->part,      schema->flags, schema->mean_runs,
                             schema->epoch_ns, schema->period_ns, PT_TABLE_COUNT};
    for (size_t i = 0; i < PT_COUNT(head); i++)
        pt_buf_varint(out, head[i]);
    struct pt_buf column = {0};
    for (int id = 0; id < PT_TABLE_COUNT; id++) {
        size_t rows = pt_table_length(schema, id), fields = rows ? field_count(pt_table(id)) : 0;
        pt_buf_varint(out, rows);
        pt_buf_varint(out, fields);
        for (size_t f = 0; f < fields; f++) {
            column.len = 0;
            encode_column(&column, schema, id, &pt_table(id)->fields[f]);
            pt_buf_varint(out, column.len);
            pt_buf_add(out, column.at, column.len);
        }
    }
    out->failed |= column.failed;
    pt_buf_deinit(&column);
}

static struct pt_error *malformed(const char *what)
{
    return pt_fail(PT_ERROR_DATA, "the schema's %s are malformed", what);
}

static struct pt_error *decode_column(struct pt_cursor in, struct pt_schema *schema,
                                      enum pt_table_id id, const struct pt_field *field)
{
    uint64_t number = 0;
    for (size_t i = 0; i < pt_table_length(schema, id) && !in.failed; i++) {
        void *at = (char *)pt_table_row(schema, id, i) + field->offset;
        if (field->type == PT_FIELD_TEXT) {
            size_t size = in.left ? strnlen((const char *)in.at, in.left) : 0;
            PT_TRY(pt_schema_set_text(schema, at, (const char *)pt_cursor_bytes(&in, size + 1)));
            in.failed |= size > PT_MOST_STRING_BYTES;
        } else {
            number += pt_unzigzag(pt_cursor_varint(&in));
            set_number(at, field->type, number);
        }
    }
    return in.failed ? malformed(pt_table(id)->noun) : NULL;
}

static void default_column(struct pt_schema *schema, enum pt_table_id id,
                           const struct pt_field *field)
{
    for (size_t i = 0; i < pt_table_length(schema, id); i++) {
        void *at = (char *)pt_table_row(schema, id, i) + field->offset;
        if (field->type == PT_FIELD_TEXT)
            *(const char **)at = "";
        else
            set_number(at, field->type, field->type == PT_FIELD_I32 ? (uint64_t)PT_ANY : 0);
    }
}

static struct pt_error *decode_table(struct pt_cursor *in, size_t least_fields,
                                     struct pt_schema *schema, enum pt_table_id id)
{
    const struct pt_table *table = pt_table(id);
    uint64_t rows = pt_cursor_varint(in), fields = pt_cursor_varint(in);
    size_t known = field_count(table);
    /* Every cell takes a byte, which bounds the memory that a false count can claim. */
    if (in->failed || rows > in->left / least_fields || (rows && fields < least_fields))
        return malformed(table->noun);
    PT_TRY(pt_table_resize(schema, id, rows));
    for (uint64_t f = 0; f < fields && !in->failed; f++) {
        struct pt_cursor column = pt_cursor_take(in, pt_cursor_varint(in));
        if (f < known)
            PT_TRY(decode_column(column, schema, id, &table->fields[f]));
    }
    for (uint64_t f = fields; f < known; f++)
        default_column(schema, id, &table->fields[f]);
    return in->failed ? malformed(table->noun) : NULL;
}

static struct pt_error *check(const struct pt_schema *schema)
{
    for (size_t i = 1; i < schema->cpus.len; i++)
        if (schema->cpus.at[i].number <= schema->cpus.at[i - 1].number)
            return malformed("cpus");
    PT_EACH (event, &schema->events)
        if (event->decimals > PT_MOST_DECIMALS || !(fabs(event->scale) < 1e100))
            return malformed("events");
    PT_EACH (series, &schema->series)
        if (series->event >= schema->events.len || series->place >= schema->places.len)
            return malformed("series");
    PT_EACH (symbol, &schema->symbols)
        if (symbol->map >= schema->maps.len)
            return malformed("symbols");
    PT_EACH (series, &schema->context)
        if (series->decimals > PT_MOST_DECIMALS)
            return malformed("context series");
    return NULL;
}

static struct pt_error *check_growth(const struct pt_schema *old, const struct pt_schema *new)
{
    for (int id = 0; id < PT_TABLE_COUNT; id++)
        if (pt_table_length(new, id) < pt_table_length(old, id))
            return malformed(pt_table(id)->noun);
    for (size_t i = 0; i < PT_MIN(old->series.len, new->series.len); i++)
        if (new->series.at[i].event != old->series.at[i].event ||
            new->series.at[i].place != old->series.at[i].place)
            return malformed("series");
    return NULL;
}

static struct pt_error *decode(struct pt_cursor *in, const struct pt_schema_minimum *minimum,
                               struct pt_schema *schema)
{
    schema->run_id = pt_cursor_varint(in);
    schema->part = (uint32_t)pt_cursor_varint(in);
    schema->flags = (uint32_t)pt_cursor_varint(in);
    schema->mean_runs = (uint32_t)pt_cursor_varint(in);
    schema->epoch_ns = pt_cursor_varint(in);
    schema->period_ns = pt_cursor_varint(in);
    uint64_t tables = pt_cursor_varint(in);
    if (tables < minimum->tables)
        return malformed("tables");
    for (unsigned id = 0; id < PT_MIN(tables, PT_TABLE_COUNT); id++)
        PT_TRY(decode_table(in, PT_MAX(minimum->columns[id], 1), schema, id));
    return check(schema);
}

struct pt_error *pt_schema_decode(struct pt_cursor in, bool grows, struct pt_schema *schema)
{
    return pt_schema_decode_with(in, &version_1, grows, schema);
}

struct pt_error *pt_schema_decode_with(struct pt_cursor in, const struct pt_schema_minimum *minimum,
                                       bool grows, struct pt_schema *schema)
{
    struct pt_schema fresh = {.revision = schema->revision + 1};
    struct pt_error *error = decode(&in, minimum, &fresh);
    if (!error && grows)
        error = check_growth(schema, &fresh);
    pt_schema_deinit(error ? &fresh : schema);
    if (!error)
        *schema = fresh;
    return error;
}
