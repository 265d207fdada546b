#include "report/diff/gate.h"

#include "lib/base/parse.h"
#include "lib/model/context.h"
#include "lib/model/event_pattern.h"
#include "report/diff/words.h"

#include <stdio.h>
#include <string.h>

/* A change that equals the limit is not beyond it, however its last bit was rounded. */
#define SLACK_PCT 1e-9

enum {
    KEY_BYTES = 5 * PT_NAME_BYTES
};

struct pt_error *diff_set_limit(void *limits, const char *argument)
{
    const char *equals = strrchr(argument, '='), *number = equals ? equals + 1 : "";
    size_t size = strlen(number);
    uint64_t billionths;
    if (equals == argument || size < 3 || !strchr("+-", *number) || number[size - 1] != '%' ||
        !pt_parse_fixed(number + 1, size - 2, 9, &billionths))
        return pt_fail(PT_ERROR_USAGE,
                       "'%s' is not NAME=+N%% (forbids a rise) or NAME=-N%% (forbids a fall)",
                       argument);
    const struct diff_limit limit = {argument, (size_t)(equals - argument), *number == '+' ? 1 : -1,
                                     (double)billionths / 1e9};
    return pt_vec_push((diff_limits *)limits, limit);
}

struct pt_error *diff_find_gated_context(const diff_limits *limits, struct pt_arena *arena,
                                         pt_strings *names)
{
    PT_EACH (limit, limits) {
        if (!pt_context_is_named(limit->text))
            continue;
        const char *name = pt_arena_copy(arena, limit->text, limit->name_size);
        PT_TRY(name ? pt_vec_push(names, name) : pt_fail_memory());
    }
    return NULL;
}

bool diff_is_beyond(const struct diff_limit *limit, double change_pct)
{
    return change_pct * limit->direction > limit->pct + SLACK_PCT;
}

static bool is_unusable(const struct diff_row *row)
{
    return row->verdict == DIFF_MISSING || row->unsound;
}

static enum diff_outcome judge(const struct diff_limit *limit, const struct diff_row *row,
                               const struct diff_result *result)
{
    if (is_unusable(row) || (result->paired && !row->evidence))
        return DIFF_UNJUDGED;
    bool low = diff_is_beyond(limit, row->ci_low_pct),
         high = diff_is_beyond(limit, row->ci_high_pct);
    if (diff_is_beyond(limit, row->change_pct))
        return !row->evidence || (low && high) ? DIFF_TRIPPED : DIFF_UNJUDGED;
    return !result->strict || (row->evidence && !low && !high) ? DIFF_PASSED : DIFF_UNJUDGED;
}

static void explain_no_interval(struct pt_buf *reason, const struct diff_row *row,
                                enum diff_outcome outcome, bool paired)
{
    bool single = row->sides[DIFF_BASE].runs == 1 || row->sides[DIFF_NEW].runs == 1;
    pt_buf_printf(reason, "; with %s", single ? "a single run" : "no known spread");
    if (outcome != DIFF_UNJUDGED)
        pt_buf_puts(reason, ", the estimate alone decides");
    else if (paired)
        pt_buf_puts(reason, " there is no interval, which a benchmark's gate needs");
    else
        pt_buf_puts(reason,
                    " there is no interval, which --strict needs, so record each side with -r 10");
}

static void explain_undecided(struct pt_buf *reason, const struct diff_row *row, double limit_pct,
                              enum pt_stopping stopping)
{
    if (row->evidence != DIFF_PAIRED) {
        pt_buf_puts(reason, "; the limit is inside it, so more runs are needed");
        return;
    }
    uint32_t rounds = row->sides[DIFF_BASE].runs;
    const struct pt_change change = {row->change_pct, row->ci_low_pct, row->ci_high_pct};
    double needed = pt_pairs_needed(change, rounds, stopping, limit_pct);
    pt_buf_printf(reason, "; the limit is inside it after %u rounds, and it would take ", rounds);
    diff_add_more_rounds(reason, needed - rounds);
    pt_buf_puts(reason, " to decide");
}

static void give_reason(struct pt_buf *reason, const struct diff_row *row,
                        const struct diff_gate *gate, const struct diff_result *result)
{
    enum diff_outcome outcome = gate->outcome;
    if (result->one_case) {
        pt_buf_puts(reason, "the benchmark has only one case, and nothing to compare it with");
        return;
    }
    diff_add_place(reason, row);
    if (is_unusable(row)) {
        pt_buf_printf(reason, "%s: %s", row->name, row->note);
        return;
    }
    pt_buf_printf(reason, "%s ", row->name);
    diff_add_change(reason, row->change_pct);
    if (!row->evidence) {
        explain_no_interval(reason, row, outcome, result->paired);
        return;
    }
    pt_buf_puts(reason,
                row->evidence == DIFF_WITHIN_RUN ? ", within-run interval " : ", interval ");
    diff_add_interval(reason, row);
    if (outcome == DIFF_UNJUDGED)
        explain_undecided(reason, row, gate->limit_pct, result->stopping);
}

static struct pt_error *refuse(const struct diff_result *result, const char *name)
{
    struct pt_buf names = {0};
    diff_add_names(&names, result, NULL);
    struct pt_error *error = pt_buf_check(&names);
    if (!error)
        error = pt_fail(PT_ERROR_USAGE, "--fail-on: no row is called '%s'; the names are %.600s%s",
                        name, pt_buf_text(&names), names.len > 600 ? "..." : "");
    pt_buf_deinit(&names);
    return error;
}

/* A gate that failed stays failed, but its reader should know what else could be the cause. */
static void add_doubts(struct diff_gate *gate, struct pt_buf *reason, const pt_strings *doubts)
{
    PT_EACH (doubt, doubts) {
        pt_buf_printf(reason, "; %s %s", gate->outcome == DIFF_UNJUDGED ? "and" : "but", *doubt);
        gate->outcome = PT_MAX(gate->outcome, DIFF_UNJUDGED);
    }
}

/* Sets `key` to what a name has in common with the same on other types of core. */
static bool is_of_core_type(const char *text, char key[KEY_BYTES])
{
    struct pt_event_name name;
    pt_event_name_parse(&name, text, "");
    bool typed = pt_pmu_is_core_type(name.pmu);
    snprintf(key, KEY_BYTES, "%s/%s/%x", typed ? "" : name.pmu, name.key, name.modifiers);
    return typed;
}

/* What a gate's name means. */
struct choice {
    struct pt_event_pattern pattern;
    struct pt_keys ids, totals;
    pt_ints *rows;
};

static struct pt_error *choose_ids(const struct diff_result *result, struct choice *choice)
{
    PT_EACH (spelling, &result->spellings)
        PT_TRY(pt_event_pattern_offer(&choice->pattern, spelling->name));
    PT_EACH (spelling, &result->spellings) {
        char key[KEY_BYTES];
        if (!pt_event_pattern_means(&choice->pattern, spelling->name))
            continue;
        PT_TRY(pt_keys_add(&choice->ids, &spelling->id, sizeof spelling->id, &(uint32_t){0}));
        if (!is_of_core_type(spelling->name, key))
            PT_TRY(pt_keys_add(&choice->totals, key, strlen(key), &(uint32_t){0}));
    }
    return NULL;
}

/* The scheduler splits work between the types of core, so only a total over them is judged. */
static struct pt_error *choose_rows(const struct diff_result *result, struct choice *choice)
{
    PT_TRY(choose_ids(result, choice));
    PT_EACH (row, &result->rows) {
        char key[KEY_BYTES];
        if (pt_keys_find(&choice->ids, &row->id, sizeof row->id) != PT_NONE &&
            !(is_of_core_type(row->name, key) &&
              pt_keys_find(&choice->totals, key, strlen(key)) != PT_NONE))
            PT_TRY(pt_vec_push(choice->rows, (int)(row - result->rows.at)));
    }
    return choice->rows->len ? NULL : refuse(result, choice->pattern.text);
}

struct pt_error *diff_find_gated_rows(const struct diff_result *result, const char *name,
                                      pt_ints *rows)
{
    struct choice choice = {.pattern.text = name, .rows = rows};
    rows->len = 0;
    struct pt_error *error = choose_rows(result, &choice);
    pt_event_pattern_deinit(&choice.pattern);
    pt_keys_deinit(&choice.ids);
    pt_keys_deinit(&choice.totals);
    return error;
}

static struct pt_error *check_rows(const struct diff_limit *limit, const char *name,
                                   const pt_ints *chosen, struct diff_result *result)
{
    struct diff_gate gate = {limit->text, name, limit->pct * limit->direction};
    const struct diff_row *worst = &result->rows.at[*chosen->at];
    PT_EACH (index, chosen) {
        struct diff_row *row = &result->rows.at[*index];
        row->gated = true;
        enum diff_outcome outcome = judge(limit, row, result);
        /* A benchmark stops as soon as a gate is sure, without waiting for the other rows. */
        if (outcome == DIFF_TRIPPED && row->evidence == DIFF_PAIRED &&
            row->verdict == DIFF_WITHIN_NOISE) {
            row->verdict = limit->direction > 0 ? DIFF_UP : DIFF_DOWN;
            row->p_adjusted = row->p;
        }
        if (outcome > gate.outcome ||
            (outcome == gate.outcome &&
             (row->change_pct - worst->change_pct) * limit->direction > 0)) {
            worst = row;
            gate.outcome = outcome;
        }
    }
    struct pt_buf reason = {0};
    gate.wants_runs = gate.outcome == DIFF_UNJUDGED && !is_unusable(worst);
    give_reason(&reason, worst, &gate, result);
    add_doubts(&gate, &reason, &result->doubts);
    if (result->strict)
        add_doubts(&gate, &reason, &result->strict_doubts);
    PT_TRY(diff_result_keep(result, &reason, &gate.reason));
    return pt_vec_push(&result->gates, gate);
}

static struct pt_error *check(const struct diff_limit *limit, struct diff_result *result)
{
    const char *name = pt_arena_copy(&result->arena, limit->text, limit->name_size);
    pt_ints rows = {0};
    struct pt_error *error = name ? diff_find_gated_rows(result, name, &rows) : pt_fail_memory();
    if (!error)
        error = check_rows(limit, name, &rows, result);
    pt_vec_deinit(&rows);
    return error;
}

struct pt_error *diff_check_limits(const diff_limits *limits, struct diff_result *result)
{
    PT_EACH (limit, limits)
        PT_TRY(check(limit, result));
    return NULL;
}
