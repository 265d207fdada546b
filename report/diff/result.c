#include "report/diff/result.h"

void diff_result_deinit(struct diff_result *result)
{
    PT_EACH (row, &result->rows)
        for (int side = 0; side < DIFF_SIDES; side++)
            pt_vec_deinit(&row->sides[side].values);
    PT_EACH (explanation, &result->explanations)
        pt_vec_deinit(&explanation->shares);
    pt_vec_deinit(&result->differences);
    pt_vec_deinit(&result->warnings);
    pt_vec_deinit(&result->remarks);
    pt_vec_deinit(&result->rows);
    pt_vec_deinit(&result->explanations);
    pt_vec_deinit(&result->gates);
    pt_arena_deinit(&result->arena);
}

const char *diff_kind_name(enum diff_kind kind)
{
    static const char *const names[] = {"event", "metric", "metric", "c2c", "variable", "function"};
    return names[kind];
}

const char *diff_verdict_name(enum diff_verdict verdict)
{
    static const char *const names[] = {"up", "down", "within-noise", "untested", "missing"};
    return names[verdict];
}

const char *diff_evidence_name(enum diff_evidence evidence)
{
    static const char *const names[] = {"", "between-runs", "within-run"};
    return names[evidence];
}

const char *diff_outcome_name(enum diff_outcome outcome)
{
    static const char *const names[] = {"passed", "cannot be judged", "FAILED"};
    return names[outcome];
}
