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
    const size_t room = table->count * (PT_NUMBER_BYTES + 8) + table->name_bytes;
    size_t i = table->same;
    line->len = table->starts[i];
    char *at = pt_buf_room(line, room);
    for (; at && i < table->count; i++) {
        const struct value *value = &values[i];
        table->starts[i] = (size_t)(at - line->at);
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
    for (size_t at = 0, column = 0; at < table->held.len && !buf->failed;) {
        add_aligned(table, column, table->held.at + at, OUT_PLAIN);
        at += strlen(table->held.at + at) + 1;
        column = column + 1 < table->count ? column + 1 : 0;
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
    for (size_t i = 0; i < count; i++)
        table->name_bytes += strlen(columns[i]);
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
    return out_drain(table->out);
}

void table_release(struct table *table)
{
    if ((table->format == OUT_TEXT || table->format == OUT_MARKDOWN) && !table->aligned)
        release_held(table);
}

void table_end(struct table *table)
{
    if (table->format == OUT_JSON)
        pt_buf_puts(&table->out->buf, "\n]}\n");
    else if (table->format == OUT_HTML)
        pt_buf_puts(&table->out->buf, "</table>\n");
    table_release(table);
    pt_buf_deinit(&table->held);
}
