#include "report/render/table.h"

#include "lib/base/number.h"

#include <string.h>

enum {
    HELD_ROWS = 5000
};

static void add_csv_text(struct pt_buf *buf, const char *text)
{
    /* A spreadsheet would run these as formulas. */
    const char *first = text + strspn(text, " ");
    bool formula = *first && strchr("=+-@", *first);
    bool quoted = strpbrk(text, ",;\"");
    size_t start = buf->len;
    pt_buf_puts(buf, quoted ? formula ? "\"'" : "\"" : formula ? "'" : "");
    pt_escape(buf, text, PT_ESCAPE_TERMINAL);
    if (!quoted)
        return;
    size_t end = buf->len, quotes = 0;
    for (size_t i = start + 1; i < end; i++)
        quotes += buf->at[i] == '"';
    /* The text moves up over all but the last of these, as its quotes are doubled. */
    pt_buf_repeat(buf, '"', quotes + 1);
    while (quotes && !buf->failed) {
        end--;
        buf->at[end + quotes] = buf->at[end];
        if (buf->at[end] == '"')
            buf->at[end + --quotes] = '"';
    }
}

void table_csv_cell(struct pt_buf *buf, size_t column, struct value value)
{
    char text[PT_NUMBER_BYTES];
    if (column)
        pt_buf_byte(buf, ',');
    if (value.kind == VALUE_TEXT)
        add_csv_text(buf, value.text);
    else if (value.kind != VALUE_EMPTY)
        pt_buf_add(buf, text, (size_t)(value_print(&value, text) - text));
}

/* Letters, digits and the punctuation of event names, which neither CSV nor JSON minds. */
static bool is_plain(char c)
{
    static const uint64_t plain[4] = {0x07ffe32800000000, 0x07fffffe87fffffe};
    return plain[(uint8_t)c / 64] >> (uint8_t)c % 64 & 1;
}

/* The quick way, for short plain text. NULL if it is not. */
static char *copy_plain(char *at, const char *text)
{
    if (*text == '-')
        return NULL;
    for (const char *end = at + PT_NUMBER_BYTES - 2; at < end && is_plain(*text);)
        *at++ = *text++;
    return *text ? NULL : at;
}

static void add_awkward(struct table *table, const char *text)
{
    if (table->format == OUT_CSV)
        add_csv_text(&table->held, text);
    else
        pt_escape(&table->held, text, PT_ESCAPE_JSON);
}

/* Builds the row in `held`, where the first `same` cells of the last one still are. */
static void machine_row(struct table *table, const struct value *values)
{
    struct pt_buf *line = &table->held;
    const bool json = table->format == OUT_JSON;
    const size_t room =
        table->count * (PT_NUMBER_BYTES + 8) + table->name_bytes + table->repeated.text.len;
    size_t i = table->same;
    line->len = table->starts[i];
    char *at = pt_buf_room(line, room);
    struct pt_buf *repeated = &table->repeated.text;
    for (; at && i < table->count; i++) {
        const struct value *value = &values[i];
        table->starts[i] = (size_t)(at - line->at);
        if (i == table->repeated.first && table->same && repeated->len) {
            at = mempcpy(at, repeated->at, repeated->len);
            i = table->repeated.last;
            continue;
        }
        if (json) {
            at = stpcpy(mempcpy(at, i ? ",\"" : "{\"", 2), table->columns[i]);
            at = stpcpy(at, value->kind == VALUE_TEXT ? "\":\"" : value->kind ? "\":" : "\":null");
        }
        if (value->kind == VALUE_FIXED) {
            at = pt_print_fixed(at, value->digits, value->decimals);
        } else if (value->kind == VALUE_REAL) {
            at = pt_print_real(at, value->real);
        } else if (value->kind == VALUE_TEXT) {
            line->len = (size_t)(at - line->at);
            if (!(at = copy_plain(at, value->text))) {
                add_awkward(table, value->text);
                at = pt_buf_room(line, room);
            }
        }
        if (at && (!json || value->kind == VALUE_TEXT))
            *at++ = json ? '"' : ',';
        if (at && i && i == table->repeated.last) {
            const char *start = line->at + table->starts[table->repeated.first];
            repeated->len = 0;
            pt_buf_add(repeated, start, (size_t)(at - start));
        }
    }
    struct pt_buf *buf = &table->out->buf;
    buf->failed |= !at;
    if (!at)
        return;
    at -= !json;
    *at++ = json ? '}' : '\n';
    if (json)
        pt_buf_puts(buf, table->rows ? ",\n" : "\n");
    pt_buf_add(buf, line->at, (size_t)(at - line->at));
}

static void html_row(struct table *table, const struct value *values)
{
    struct pt_buf *buf = &table->out->buf;
    pt_buf_puts(buf, "<tr>");
    for (size_t i = 0; i < table->count; i++) {
        char text[PT_NUMBER_BYTES];
        pt_buf_puts(buf, values[i].kind > VALUE_TEXT ? "<td class=\"number\">" : "<td>");
        pt_escape(buf, value_for_people(&values[i], text), PT_ESCAPE_HTML);
        pt_buf_puts(buf, "</td>");
    }
    pt_buf_puts(buf, "</tr>\n");
}

static void aligned_row(struct table *table, const struct value *values)
{
    for (size_t i = 0; i < table->count; i++) {
        char number[PT_NUMBER_BYTES];
        grid_text(&table->grid, OUT_PLAIN, value_for_people(&values[i], number));
        if (!table->grid.started && (values[i].kind == VALUE_TEXT || !table->rows))
            table->aligned[i].right = values[i].kind != VALUE_TEXT;
    }
}

void table_begin(struct table *table, struct out *out, enum out_format format, const char *schema,
                 const char *const *columns, size_t count)
{
    *table = (struct table){.out = out, .format = format, .columns = columns, .count = count};
    table->grid = (struct grid){table->aligned, count, .is_data = true};
    for (size_t i = 0; i < count; i++) {
        table->name_bytes += strlen(columns[i]);
        table->aligned[i].title = columns[i];
    }
    if (format == OUT_JSON)
        pt_buf_printf(&out->buf, "{\"schema\":\"%s\",\"rows\":[", schema);
    for (size_t i = 0; format == OUT_CSV && i < count; i++)
        pt_buf_printf(&out->buf, "%s%c", columns[i], i + 1 < count ? ',' : '\n');
    for (size_t i = 0; format == OUT_HTML && i < count; i++)
        pt_buf_printf(&out->buf, "%s<th>%s</th>%s", i ? "" : "<table>\n<tr>", columns[i],
                      i + 1 < count ? "" : "</tr>\n");
}

struct pt_error *table_row(struct table *table, const struct value *values)
{
    static void (*const writers[])(struct table *, const struct value *) = {
        [OUT_TEXT] = aligned_row,     [OUT_CSV] = machine_row, [OUT_JSON] = machine_row,
        [OUT_MARKDOWN] = aligned_row, [OUT_HTML] = html_row,
    };
    writers[table->format](table, values);
    table->rows++;
    table->same = 0;
    return table->grid.started || table->rows == HELD_ROWS + 1 ? table_release(table)
                                                               : out_drain(table->out);
}

void table_begin_list(struct table *table, const char *key)
{
    pt_buf_printf(&table->out->buf, "\n],\"%s\":[", key);
}

struct pt_error *table_release(struct table *table)
{
    bool aligned = table->format == OUT_TEXT || table->format == OUT_MARKDOWN;
    return aligned ? grid_flush(&table->grid, table->out, table->format) : out_drain(table->out);
}

void table_deinit(struct table *table)
{
    pt_buf_deinit(&table->held);
    pt_buf_deinit(&table->repeated.text);
    pt_buf_deinit(&table->grid.cells);
}

struct pt_error *table_end(struct table *table, struct pt_error *error)
{
    if (table->format == OUT_JSON)
        pt_buf_puts(&table->out->buf, "\n]}\n");
    else if (table->format == OUT_HTML)
        pt_buf_puts(&table->out->buf, "</table>\n");
    if (!error)
        error = table_release(table);
    table_deinit(table);
    return error;
}
