#include "report/diff/plan.h"

#include "lib/model/facts.h"
#include "lib/replay/timeline.h"

#include <string.h>

struct found_case {
    uint32_t name;   /* in the plan's `names` */
    uint64_t number; /* as its first run has it */
    uint32_t last_round;
    uint32_t position; /* once they are sorted: where the case with this index as its name is */
};

struct found_round {
    uint64_t number; /* as the file has it: joined files repeat them */
    uint32_t runs;
    bool failed;
};

struct found_segment {
    uint32_t name, round;
};

struct scan {
    struct diff_plan *plan;
    struct pt_timeline timeline;
    bool has_plain_runs;
    PT_VEC(struct found_case) cases; /* by their names' numbers */
    PT_VEC(struct found_round) rounds;
    PT_VEC(struct found_segment) segments;
};

static uint64_t number_or(const struct pt_schema *schema, const char *key, uint64_t otherwise)
{
    uint64_t number;
    return pt_fact_number(schema, key, &number) ? number : otherwise;
}

static struct pt_error *add_lines(struct diff_plan *plan, const char *text, pt_strings *lines)
{
    while (text && *text) {
        size_t size = strcspn(text, "\n");
        const char *line = pt_arena_copy(&plan->arena, text, size);
        PT_TRY(line ? pt_vec_push(lines, line) : pt_fail_memory());
        text += size + !!text[size];
    }
    return NULL;
}

static struct pt_error *take_first_run(struct diff_plan *plan, const struct pt_schema *schema)
{
    plan->planned_rounds = number_or(schema, PT_FACT_PLANNED_ROUNDS, DIFF_ANY_ROUNDS);
    PT_TRY(add_lines(plan, pt_fact(schema, PT_FACT_GATES), &plan->gates));
    return add_lines(plan, pt_fact(schema, PT_FACT_FORMULAS), &plan->formulas);
}

static struct pt_error *add_run(struct scan *scan, const struct pt_schema *schema, uint32_t name)
{
    if (name == PT_MOST_CASES)
        return pt_fail(PT_ERROR_LIMIT, "it has more than %d cases", PT_MOST_CASES);
    if (!scan->rounds.len)
        PT_TRY(take_first_run(scan->plan, schema));
    if (name == scan->cases.len)
        PT_TRY(pt_vec_push(
            &scan->cases,
            (struct found_case){name, number_or(schema, PT_FACT_CASE_NUMBER, UINT64_MAX)}));
    struct found_case *found = &scan->cases.at[name];
    uint64_t number = number_or(schema, PT_FACT_ROUND, 0);
    if (found->last_round == scan->rounds.len ||
        number != scan->rounds.at[scan->rounds.len - 1].number)
        PT_TRY(pt_vec_push(&scan->rounds, (struct found_round){number}));
    found->last_round = (uint32_t)scan->rounds.len;
    scan->rounds.at[scan->rounds.len - 1].runs++;
    return NULL;
}

static struct pt_error *take(void *context, const struct pt_record *record)
{
    struct scan *scan = context;
    struct diff_plan *plan = scan->plan;
    if (record->kind != PT_RECORD_END)
        return NULL;
    const struct pt_schema *schema = record->schema;
    const char *text = pt_fact(schema, PT_FACT_CASE);
    scan->has_plain_runs |= !text;
    if (!text)
        return NULL;
    uint32_t name;
    bool new_run;
    PT_TRY(pt_timeline_begin(&scan->timeline, NULL, schema, &new_run));
    PT_TRY(pt_keys_intern(&plan->names, &text, &name));
    if (new_run || name == scan->cases.len)
        PT_TRY(add_run(scan, schema, name));
    uint32_t round = (uint32_t)scan->rounds.len;
    uint64_t status = number_or(schema, PT_FACT_EXIT_STATUS, 0);
    if (status && !pt_fact(schema, PT_FACT_IGNORE_FAILURE)) {
        plan->failure = (struct diff_failure){text, round, status};
        scan->rounds.at[round - 1].failed = true;
    }
    return pt_vec_push(&scan->segments, (struct found_segment){name, round - 1});
}

static int by_number(const void *left, const void *right)
{
    const struct found_case *a = left, *b = right;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return (a->name > b->name) - (a->name < b->name);
}

static struct pt_error *conclude(struct scan *scan)
{
    struct diff_plan *plan = scan->plan;
    if (scan->has_plain_runs)
        return pt_fail(PT_ERROR_USAGE, DIFF_MIXED_RUNS);
    qsort(scan->cases.at, scan->cases.len, sizeof *scan->cases.at, by_number);
    for (uint32_t i = 0; i < scan->cases.len; i++) {
        scan->cases.at[scan->cases.at[i].name].position = i;
        PT_TRY(pt_vec_push(&plan->cases, plan->names.list.at[scan->cases.at[i].name].bytes));
    }
    PT_EACH (round, &scan->rounds)
        plan->rounds_left_out += !round->failed && round->runs < scan->cases.len;
    PT_EACH (segment, &scan->segments) {
        const struct found_round *round = &scan->rounds.at[segment->round];
        bool whole = !round->failed && round->runs == scan->cases.len;
        PT_TRY(pt_vec_push(&plan->case_of_segment,
                           whole ? scan->cases.at[segment->name].position : PT_NONE));
    }
    return NULL;
}

struct pt_error *diff_plan_read(struct diff_plan *plan, const struct inputs *file)
{
    struct scan scan = {plan};
    /* Its warnings come when it is read again. */
    struct inputs outline = {
        file->paths,
        file->count,
        {.decimal_mark = file->reading.decimal_mark, .skip_snapshots = true, .skip_samples = true}};
    struct pt_error *error = inputs_read(&outline, take, &scan);
    if (!error && scan.cases.len)
        error = pt_error_at(conclude(&scan), "%s", file->paths[0]);
    pt_vec_deinit(&scan.cases);
    pt_vec_deinit(&scan.rounds);
    pt_vec_deinit(&scan.segments);
    return error;
}

void diff_plan_deinit(struct diff_plan *plan)
{
    pt_vec_deinit(&plan->cases);
    pt_vec_deinit(&plan->gates);
    pt_vec_deinit(&plan->formulas);
    pt_vec_deinit(&plan->case_of_segment);
    pt_keys_deinit(&plan->names);
    pt_arena_deinit(&plan->arena);
}
