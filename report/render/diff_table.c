#include "lib/base/number.h"
#include "report/render/diff.h"
#include "report/render/table.h"

static const char *const columns[] = {
    "scope",      "kind",        "name",        "unit",      "base",       "new",      "change_pct",
    "ci_low_pct", "ci_high_pct", "p",           "verdict",   "p_adjusted", "evidence", "base_runs",
    "new_runs",   "base_stddev", "new_stddev",  "run",       "phase",      "start",    "end",
    "note",       "case",        "base_median", "new_median"};

enum {
    CASE_COLUMNS = 3 /* the last ones, which only runs of cases have */
};

static struct value count_or_empty(uint32_t count)
{
    return count ? value_count(count) : (struct value){0};
}

static struct pt_error *add_row(struct table *table, const char *case_name,
                                const struct diff_row *row)
{
    const struct diff_sample *base = &row->sides[DIFF_BASE], *new = &row->sides[DIFF_NEW];
    const struct value empty = {0};
    const struct value values[PT_COUNT(columns)] = {
        value_text(row->scope),
        value_text(diff_kind_name(row->kind)),
        value_text(row->name),
        value_text(row->unit),
        value_real(base->mean),
        value_real(new->mean),
        value_real(row->change_pct),
        value_real(row->ci_low_pct),
        value_real(row->ci_high_pct),
        value_real(row->p),
        value_text(diff_verdict_name(row->verdict)),
        value_real(row->p_adjusted),
        value_text(diff_evidence_name(row->evidence)),
        count_or_empty(base->runs),
        count_or_empty(new->runs),
        value_real(base->stddev),
        value_real(new->stddev),
        count_or_empty(row->run),
        value_text(row->phase),
        row->has_window ? value_fixed(row->start_ns, 9) : empty,
        row->has_window ? value_fixed(row->end_ns, 9) : empty,
        value_text(row->note),
        value_text(case_name),
        value_real(base->median),
        value_real(new->median),
    };
    return table_row(table, values);
}

static void add_member(struct pt_buf *buf, const char *key, const char *text)
{
    pt_buf_printf(buf, "\"%s\":\"", key);
    pt_escape(buf, text, PT_ESCAPE_JSON);
    pt_buf_puts(buf, "\",");
}

void diff_add_json_gate(struct pt_buf *buf, const struct diff_gate *gate, const char *case_name,
                        bool strict, bool first)
{
    static const char *const verdicts[] = {
        [DIFF_PASSED] = "passed", [DIFF_UNJUDGED] = "unjudged", [DIFF_TRIPPED] = "failed"};
    char limit[PT_NUMBER_BYTES];
    *pt_print_real(limit, gate->limit_pct) = '\0';
    pt_buf_puts(buf, first ? "\n{" : ",\n{");
    add_member(buf, "gate", gate->text);
    add_member(buf, "name", gate->name);
    if (case_name)
        add_member(buf, "case", case_name);
    add_member(buf, "verdict", verdicts[gate->outcome]);
    add_member(buf, "reason", gate->reason);
    pt_buf_printf(buf, "\"limit_pct\":%s,\"strict\":%s}", limit, strict ? "true" : "false");
}

struct pt_error *diff_show_table(const diff_results *results, struct out *out,
                                 enum out_format format)
{
    struct table table;
    struct pt_error *error = NULL;
    table_begin(&table, out, format, "perftape.diff/1", columns,
                PT_COUNT(columns) - (results->at->case_name ? 0 : CASE_COLUMNS));
    PT_EACH (result, results)
        for (size_t i = 0; i < result->rows.len && !error; i++)
            error = add_row(&table, result->case_name, &result->rows.at[i]);
    if (format == OUT_JSON && results->at->gates.len) {
        table_begin_list(&table, "gates");
        PT_EACH (result, results)
            PT_EACH (gate, &result->gates)
                diff_add_json_gate(&out->buf, gate, result->case_name, result->strict,
                                   gate == results->at->gates.at);
    }
    return table_end(&table, error);
}
