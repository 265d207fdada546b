#include "report/diff/result.h"

#include "report/summary/page_data.h"

#include <string.h>

void diff_pages_destroy(struct page_data *pages)
{
    for (int side = 0; pages && side < DIFF_SIDES; side++)
        page_data_deinit(&pages[side]);
    free(pages);
}

void diff_result_deinit(struct diff_result *result)
{
    diff_pages_destroy(result->pages);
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

const struct diff_row *diff_result_resource(const struct diff_result *result, const char *name)
{
    PT_EACH (row, &result->rows)
        if (row->kind == DIFF_RESOURCE && !row->run && !row->has_window && !*row->phase &&
            !strcmp(row->name, name))
            return row;
    return NULL;
}

const struct diff_row *diff_result_duration(const struct diff_result *result)
{
    return diff_result_resource(result, "duration_time");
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

void diff_results_deinit(diff_results *results)
{
    PT_EACH (result, results)
        diff_result_deinit(result);
    pt_vec_deinit(results);
}

bool diff_results_want_rounds(const diff_results *results)
{
    bool wanted = false;
    PT_EACH (result, results) {
        wanted |= result->wants_rounds;
        PT_EACH (gate, &result->gates)
            if (gate->outcome == DIFF_TRIPPED)
                return false;
    }
    return wanted;
}

static struct pt_error *name_case(struct diff_result *result, const char **text)
{
    *text = pt_arena_printf(&result->arena, "for '%s', %s", result->case_name, *text);
    return *text ? NULL : pt_fail_memory();
}

static bool has_text(const pt_strings *list, const char *text)
{
    PT_EACH (each, list)
        if (!strcmp(*each, text))
            return true;
    return false;
}

static void drop_texts(pt_strings *list, const pt_strings *unwanted)
{
    size_t kept = 0;
    PT_EACH (text, list)
        if (!has_text(unwanted, *text))
            list->at[kept++] = *text;
    list->len = kept;
}

static struct pt_error *name_warnings(diff_results *results, pt_strings *shared)
{
    PT_EACH (warning, &results->at->warnings) {
        bool everywhere = true;
        PT_EACH (result, results)
            everywhere &= has_text(&result->warnings, *warning);
        if (everywhere)
            PT_TRY(pt_vec_push(shared, *warning));
    }
    PT_EACH (result, results) {
        if (result > results->at)
            drop_texts(&result->warnings, shared);
        PT_EACH (warning, &result->warnings)
            if (!has_text(shared, *warning))
                PT_TRY(name_case(result, warning));
    }
    return NULL;
}

struct pt_error *diff_results_name_cases(diff_results *results)
{
    if (results->len < 2)
        return NULL;
    for (size_t i = 0; i < results->len; i++) {
        struct diff_result *result = &results->at[i];
        if (i)
            drop_texts(&result->remarks, &results->at->remarks);
        PT_EACH (gate, &result->gates)
            PT_TRY(name_case(result, &gate->reason));
    }
    pt_strings shared = {0};
    struct pt_error *error = name_warnings(results, &shared);
    pt_vec_deinit(&shared);
    return error;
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
    static const char *const names[] = {"", "between-runs", "within-run", "paired"};
    return names[evidence];
}

const char *diff_outcome_name(enum diff_outcome outcome)
{
    static const char *const names[] = {"passed", "cannot be judged", "FAILED"};
    return names[outcome];
}
