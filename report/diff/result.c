#include "report/diff/result.h"

void diff_result_deinit(struct diff_result *result)
{
    PT_EACH (row, &result->rows)
        for (int side = 0; side < DIFF_SIDES; side++)
            pt_vec_deinit(&row->sides[side].values);
    PT_EACH (explanation, &result->explanations)
        pt_vec_deinit(&explanation->shares);
    pt_vec_deinit(&result->differences);
    pt_vec_deinit(&result->context);
    pt_vec_deinit(&result->warnings);
    pt_vec_deinit(&result->remarks);
    pt_vec_deinit(&result->doubts);
    pt_vec_deinit(&result->strict_doubts);
    pt_vec_deinit(&result->rows);
    pt_vec_deinit(&result->spellings);
    pt_vec_deinit(&result->explanations);
    pt_vec_deinit(&result->gates);
    pt_keys_deinit(&result->names);
    pt_arena_deinit(&result->arena);
}

struct pt_error *diff_result_keep(struct diff_result *result, struct pt_buf *buf, const char **text)
{
    *text = pt_buf_text(buf);
    struct pt_error *error = buf->failed ? pt_fail_memory() : pt_arena_keep(&result->arena, text);
    pt_buf_deinit(buf);
    return error;
}

struct pt_error *diff_result_add(struct diff_result *result, pt_strings *list, struct pt_buf *buf)
{
    const char *text;
    PT_TRY(diff_result_keep(result, buf, &text));
    return pt_vec_push(list, text);
}

struct pt_error *diff_result_say(struct diff_result *result, pt_strings *list, const char *format,
                                 ...)
{
    struct pt_buf text = {0};
    va_list arguments;
    va_start(arguments, format);
    pt_buf_vprintf(&text, format, arguments);
    va_end(arguments);
    return diff_result_add(result, list, &text);
}

const char *diff_side_name(enum diff_side side)
{
    return side == DIFF_BASE ? "base" : "new";
}

const char *diff_kind_name(enum diff_kind kind)
{
    static const char *const names[] = {"event", "metric",   "metric",  "context",
                                        "c2c",   "variable", "function"};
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
