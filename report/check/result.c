#include "report/check/result.h"

#include "lib/base/buf.h"

void check_result_deinit(struct check_result *result)
{
    pt_vec_deinit(&result->machine);
    pt_vec_deinit(&result->rows);
    pt_arena_deinit(&result->texts);
}

const char *check_printf(struct check_result *result, const char *format, ...)
{
    struct pt_buf text = {0};
    va_list arguments;
    va_start(arguments, format);
    pt_buf_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *kept =
        pt_arena_copy(&result->texts, pt_buf_text(&text), text.failed ? 0 : text.len);
    result->out_of_memory |= text.failed || !kept;
    pt_buf_deinit(&text);
    return kept ? kept : "";
}

struct pt_error *check_add(struct check_result *result, struct check_row row)
{
    return result->out_of_memory ? pt_fail_memory() : pt_vec_push(&result->rows, row);
}

size_t check_count(const struct check_result *result, size_t first, enum check_verdict verdict)
{
    size_t count = 0;
    for (size_t i = first; i < result->rows.len; i++)
        count += result->rows.at[i].verdict == verdict;
    return count;
}

const char *check_verdict_name(enum check_verdict verdict)
{
    static const char *const names[] = {"ok", "warning", "wrong", "unavailable"};
    return names[verdict];
}
