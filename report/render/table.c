#include "report/render/table.h"

#include "lib/base/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    HELD_ROWS = 5000,
    WIDEST_COLUMN = 60
};

const char *value_for_people(const struct value *value, char *text)
{
    if (value->kind == VALUE_EMPTY || value->kind == VALUE_TEXT)
        return value->kind == VALUE_TEXT ? value->text : "";
    long double number = value->real;
    if (value->kind == VALUE_FIXED)
        number = (long double)value->digits / pt_power_of_ten(value->decimals);
    long double size = fabsl(number);
    unsigned decimals = size == floorl(size) ? 0 : size >= 100 ? 2 : size >= 0.01L ? 3 : 6;
    if (decimals && size < 1e-5L)
        snprintf(text, PT_NUMBER_BYTES, "%.2Le", number);
    else
        pt_print_grouped(text, number, decimals);
    return text;
}

static void add_number(struct pt_buf *buf, const struct value *value)
{
    char *at = pt_buf_room(buf, PT_NUMBER_BYTES);
    if (!at)
        return;
    char *end = value->kind == VALUE_REAL ? pt_print_real(at, value->real)
                                          : pt_print_fixed(at, value->digits, value->decimals);
    buf->len += (size_t)(end - at);
}

static void add_csv_text(struct pt_buf *buf, const char *text)
{
    /* A spreadsheet would run these as formulas. */
    const char *first = text + strspn(text, " ");
    bool formula = *first && strchr("=+-@", *first);
    bool quoted = strpbrk(text, ",;\"");
    size_t start = buf->len;
    pt_buf_puts(buf, quoted ? formula ? "\"'" : "\"" : formula ? "'" : "");
    pt_escape(buf, text, PT_ESCAPE_TERMINAL);
    for (size_t i = start + 1; quoted && i < buf->len && pt_buf_room(buf, 1); i++) {
        if (buf->at[i] == '"') {
            memmove(buf->at + i + 1, buf->at + i, buf->len++ - i);
            i++;
        }
    }
    if (quoted)
        pt_buf_byte(buf, '"');
}

static void csv_row(struct table *table, const struct value *values)
{
    struct pt_buf *buf = &table->out->buf;
    for (size_t i = 0; i < table->count; i++) {
        if (values[i].kind == VALUE_TEXT)
            add_csv_text(buf, values[i].text);
        else if (values[i].kind != VALUE_EMPTY)
            add_number(buf, &values[i]);
        pt_buf_byte(buf, i + 1 < table->count ? ',' : '\n');
    }
}

static void json_row(struct table *table, const struct value *values)
{
    struct pt_buf *buf = &table->out->buf;
    pt_buf_puts(buf, table->rows ? ",\n{" : "\n{");
    for (size_t i = 0; i < table->count; i++) {
        pt_buf_puts(buf, i ? ",\"" : "\"");
        pt_buf_puts(buf, table->columns[i]);
        pt_buf_puts(buf, "\":");
        if (values[i].kind == VALUE_EMPTY) {
            pt_buf_puts(buf, "null");
        } else if (values[i].kind == VALUE_TEXT) {
            pt_buf_byte(buf, '"');
            pt_escape(buf, values[i].text, PT_ESCAPE_JSON);
            pt_buf_byte(buf, '"');
        } else {
            add_number(buf, &values[i]);
        }
    }
    pt_buf_byte(buf, '}');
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

static void add_aligned(struct table *table, size_t column, const char *text, enum out_style style)
{
    struct out *out = table->out;
    bool last = column + 1 == table->count;
    if (table->format == OUT_MARKDOWN) {
        pt_buf_puts(&out->buf, "| ");
        pt_escape(&out->buf, text, PT_ESCAPE_MARKDOWN);
        pt_buf_puts(&out->buf, last ? " |" : " ");
    } else {
        out_text(out, text, table->numeric[column] ? table->widths[column] : -table->widths[column],
                 style);
        pt_buf_puts(&out->buf, "  ");
    }
    if (last)
        out_end_line(out);
}

static void release_held(struct table *table)
{
    struct pt_buf *buf = &table->out->buf;
    table->aligned = true;
    for (size_t i = 0; i < table->count; i++) {
        table->widths[i] = PT_MAX(table->widths[i], (int)strlen(table->columns[i]));
        add_aligned(table, i, table->columns[i], OUT_BOLD);
    }
    for (size_t i = 0; table->format == OUT_MARKDOWN && i < table->count; i++)
        pt_buf_printf(buf, "|%s%s", table->numeric[i] ? "---:" : "---",
                      i + 1 < table->count ? "" : "|\n");
    buf->failed |= table->held.failed;
    for (size_t at = 0, i = 0; at < table->held.len && !buf->failed; i++) {
        add_aligned(table, i % table->count, table->held.at + at, OUT_PLAIN);
        at += strlen(table->held.at + at) + 1;
    }
    pt_buf_deinit(&table->held);
}

static void aligned_row(struct table *table, const struct value *values)
{
    for (size_t i = 0; i < table->count; i++) {
        char number[PT_NUMBER_BYTES];
        const char *text = value_for_people(&values[i], number);
        if (table->aligned) {
            add_aligned(table, i, text, OUT_PLAIN);
            continue;
        }
        size_t size = strlen(text);
        pt_buf_add(&table->held, text, size + 1);
        int width = (int)PT_MIN(pt_text_width(text, size), WIDEST_COLUMN);
        table->widths[i] = PT_MAX(table->widths[i], width);
        if (values[i].kind == VALUE_TEXT || !table->rows)
            table->numeric[i] = values[i].kind != VALUE_TEXT;
    }
    if (table->rows == HELD_ROWS)
        release_held(table);
}

void table_begin(struct table *table, struct out *out, enum out_format format, const char *schema,
                 const char *const *columns, size_t count)
{
    *table = (struct table){.out = out, .format = format, .columns = columns, .count = count};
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
        [OUT_TEXT] = aligned_row,     [OUT_CSV] = csv_row,   [OUT_JSON] = json_row,
        [OUT_MARKDOWN] = aligned_row, [OUT_HTML] = html_row,
    };
    writers[table->format](table, values);
    table->rows++;
    return out_drain(table->out);
}

void table_end(struct table *table)
{
    if (table->format == OUT_JSON)
        pt_buf_puts(&table->out->buf, "\n]}\n");
    else if (table->format == OUT_HTML)
        pt_buf_puts(&table->out->buf, "</table>\n");
    else if (table->format != OUT_CSV && !table->aligned)
        release_held(table);
}
