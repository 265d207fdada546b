#include "report/render/check.h"

#include "lib/base/number.h"
#include "report/render/table.h"

#include <string.h>

static const enum out_style styles[] = {
    [CHECK_OK] = OUT_GREEN,
    [CHECK_WARNING] = OUT_YELLOW,
    [CHECK_WRONG] = OUT_RED,
    [CHECK_UNAVAILABLE] = OUT_DIM,
};

static struct pt_error *write_data(const struct check_result *result, struct out *out,
                                   enum out_format format)
{
    static const char *const columns[] = {"name", "result", "expected", "got", "advice"};
    struct table table;
    struct pt_error *error = NULL;
    table_begin(&table, out, format, "perftape.check/1", columns, PT_COUNT(columns));
    PT_EACH (row, &result->rows) {
        const struct value values[] = {value_text(row->name),
                                       value_text(check_verdict_name(row->verdict)), row->expected,
                                       row->got, value_text(row->advice)};
        error = error ? error : table_row(&table, values);
    }
    if (format == OUT_JSON) {
        table_begin_list(&table, "machine");
        PT_EACH (fact, &result->machine) {
            pt_buf_printf(&out->buf, "%s\n{\"name\":\"%s\",\"value\":\"",
                          fact == result->machine.at ? "" : ",", fact->key);
            pt_escape(&out->buf, fact->value, PT_ESCAPE_JSON);
            pt_buf_puts(&out->buf, "\"}");
        }
    }
    return table_end(&table, error);
}

static struct pt_error *write_machine(const struct check_result *result, struct out *out,
                                      enum out_format format)
{
    static const struct grid_column columns[] = {{"machine"}, {""}};
    struct grid grid = {columns, PT_COUNT(columns)};
    PT_EACH (fact, &result->machine) {
        grid_text(&grid, OUT_PLAIN, fact->key);
        grid_text(&grid, OUT_PLAIN, fact->value);
    }
    return grid_write(&grid, out, format);
}

static struct pt_error *write_rows(const struct check_result *result, struct out *out,
                                   enum out_format format)
{
    static const struct grid_column columns[] = {{"name"}, {"result"}, {"expected"}, {"got"}};
    struct grid grid = {columns, PT_COUNT(columns)};
    PT_EACH (row, &result->rows) {
        char number[PT_NUMBER_BYTES];
        /* Markdown makes every colour bold, which is for what needs attention. */
        bool plain = format == OUT_MARKDOWN && row->verdict == CHECK_OK;
        grid_text(&grid, OUT_PLAIN, row->name);
        grid_text(&grid, plain ? OUT_PLAIN : styles[row->verdict],
                  check_verdict_name(row->verdict));
        grid_text(&grid, OUT_PLAIN, value_for_people(&row->expected, number));
        grid_text(&grid, OUT_PLAIN, value_for_people(&row->got, number));
    }
    return grid_write(&grid, out, format);
}

static bool same_advice(const struct check_row *a, const struct check_row *b)
{
    return a->advice && b->advice && !strcmp(a->advice, b->advice);
}

/* In text each sentence has a line, so that a command is never broken in two. */
static void write_sentences(const char *text, struct out *out, enum out_format format)
{
    for (const char *end; format == OUT_TEXT && (end = strstr(text, ". ")); text = end + 2)
        grid_say(out, format, OUT_PLAIN, "  %.*s", (int)(end + 1 - text), text);
    grid_say(out, format, OUT_PLAIN, "  %s", text);
}

/* Rows that have the same advice share it, where the first of them comes. */
static void write_advice(const struct check_result *result, const struct check_row *row,
                         struct out *out, enum out_format format)
{
    for (const struct check_row *earlier = result->rows.at; earlier < row; earlier++)
        if (same_advice(earlier, row))
            return;
    struct pt_buf names = {0};
    PT_EACH (other, &result->rows)
        if (same_advice(other, row))
            pt_buf_printf(&names, "%s%s", names.len ? ", " : "", other->name);
    grid_say(out, format, OUT_BOLD, "%s", pt_buf_text(&names));
    out->buf.failed |= names.failed;
    pt_buf_deinit(&names);
    write_sentences(row->advice, out, format);
    grid_gap(out, format);
}

static void write_conclusion(const struct check_result *result, struct out *out,
                             enum out_format format)
{
    size_t counts[CHECK_VERDICTS];
    for (enum check_verdict verdict = 0; verdict < CHECK_VERDICTS; verdict++)
        counts[verdict] = check_count(result, 0, verdict);
    grid_say(out, format, counts[CHECK_WRONG] ? OUT_RED : OUT_BOLD,
             "%zu ok, %zu warning%s, %zu wrong, %zu unavailable", counts[CHECK_OK],
             counts[CHECK_WARNING], counts[CHECK_WARNING] == 1 ? "" : "s", counts[CHECK_WRONG],
             counts[CHECK_UNAVAILABLE]);
}

struct pt_error *check_render(const struct check_result *result, struct out *out,
                              enum out_format format)
{
    if (format == OUT_CSV || format == OUT_JSON)
        return write_data(result, out, format);
    if (format == OUT_MARKDOWN)
        pt_buf_puts(&out->buf, "### perftape check\n\n");
    PT_TRY(write_machine(result, out, format));
    grid_gap(out, format);
    PT_TRY(write_rows(result, out, format));
    grid_gap(out, format);
    PT_EACH (row, &result->rows)
        if (row->advice)
            write_advice(result, row, out, format);
    write_conclusion(result, out, format);
    return NULL;
}
