#include "report/diff/machine.h"

#include <math.h>
#include <string.h>

/* A program whose CPU time changed by less has probably done the same work. */
#define SAME_WORK_PCT 10

static struct pt_error *remark(const struct condition *condition, enum diff_side side,
                               struct diff_result *result)
{
    const struct diff_row *work = diff_result_resource(result, "cpu_time");
    bool same_work = work && !work->unsound && fabs(work->change_pct) < SAME_WORK_PCT;
    const char *detail = strchr(condition->text, ':');
    struct pt_buf text = {0};
    pt_buf_puts(&text, same_work ? "The machine differed, and the program's CPU time hardly did"
                                 : "The machine may have differed, and not only the program");
    /* The remarks of all cases are shown together. */
    if (result->paired)
        pt_buf_printf(&text, ". Only '%s'", result->sides[side].label);
    else
        pt_buf_printf(&text, ". Only %s", diff_side_name(side));
    if (result->case_name && !result->paired)
        pt_buf_printf(&text, " of '%s'", result->case_name);
    pt_buf_printf(&text, " was %s%s", condition->label, detail ? detail : ".");
    return diff_result_add(result, &result->remarks, &text);
}

struct pt_error *diff_machine_report(const struct condition *const sides[DIFF_SIDES],
                                     struct diff_result *result)
{
    for (size_t i = 0; i < CONDITIONS; i++)
        for (enum diff_side side = 0; side < DIFF_SIDES; side++)
            if (sides[side][i].holds && sides[side][i].of_machine && sides[!side][i].is_far_off)
                PT_TRY(remark(&sides[side][i], side, result));
    return NULL;
}
