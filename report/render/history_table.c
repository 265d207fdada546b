#include "report/base/clock_time.h"
#include "report/render/diff.h"
#include "report/render/history.h"
#include "report/render/table.h"

static const char *const columns[] = {
    "point", "label",  "time",    "case",       "scope", "kind",  "name",    "unit", "value",
    "runs",  "stddev", "verdict", "change_pct", "level", "phase", "machine", "note"};

static struct pt_error *add_point(struct table *table, const struct history *history, size_t index)
{
    const struct history_point *point = &history->points.at[index];
    const struct clock_text time = clock_text_utc(point->time_ns);
    const struct value empty = {0};
    PT_EACH (series, &history->series) {
        const struct history_value *value = &series->values[index];
        bool sound = !value->flaw;
        const struct value values[PT_COUNT(columns)] = {
            value_count(index + 1),
            value_text(point->label),
            point->time_ns ? value_text(time.text) : empty,
            value_text(series->case_name),
            value_text(series->row.scope),
            value_text(diff_kind_name(series->row.kind)),
            value_text(series->row.name),
            value_text(series->row.unit),
            sound ? value_real(value->value) : empty,
            sound && value->runs ? value_count(value->runs) : empty,
            sound ? value_real(value->stddev) : empty,
            value_text(history_verdict_name(value->trend.verdict)),
            sound ? value_real(value->trend.change_pct) : empty,
            sound ? value_real(value->trend.level) : empty,
            value_text(series->row.phase),
            value_count(point->machine),
            value_text(sound ? point->machine_change : value->flaw),
        };
        PT_TRY(table_row(table, values));
    }
    return NULL;
}

struct pt_error *history_show_table(const struct history *history, struct out *out,
                                    enum out_format format)
{
    struct table table;
    struct pt_error *error = NULL;
    table_begin(&table, out, format, "perftape.history/1", columns, PT_COUNT(columns));
    for (size_t i = 0; i < history->points.len && !error; i++)
        error = add_point(&table, history, i);
    if (format == OUT_JSON && history->gates.len) {
        table_begin_list(&table, "gates");
        PT_EACH (gate, &history->gates)
            diff_add_json_gate(&out->buf, gate, NULL, history->strict, gate == history->gates.at);
    }
    return table_end(&table, error);
}
