#include "report/diff/run_choice.h"

#include "lib/base/parse.h"

#include <string.h>

static bool parse_run(const char *text, size_t size, uint32_t *run)
{
    uint64_t number;
    if (strspn(text, "0123456789") != size || !pt_parse_fixed(text, size, 0, &number) || !number ||
        number > UINT32_MAX)
        return false;
    *run = (uint32_t)number;
    return true;
}

struct pt_error *diff_set_runs(void *field, const char *argument)
{
    struct diff_run_choice *choice = field;
    const char *dash = strchr(argument, '-'), *last = dash ? dash + 1 : argument;
    if (!parse_run(argument, strcspn(argument, "-"), &choice->first) ||
        !parse_run(last, strlen(last), &choice->last) || choice->last < choice->first)
        return pt_fail(PT_ERROR_USAGE, "'%s' is not a run or a range of runs, such as 1 or 1-5",
                       argument);
    return NULL;
}

struct pt_error *diff_choose_record(struct diff_run_choice *choice, const struct pt_record *record,
                                    bool *chosen)
{
    *chosen = true;
    if (!choice->first)
        return NULL;
    if (record->kind == PT_RECORD_BEGIN)
        PT_TRY(pt_timeline_begin(&choice->timeline, NULL, record->schema, &(bool){0}));
    uint32_t run = choice->timeline.run;
    if (record->kind != PT_RECORD_NONE)
        *chosen = run >= choice->first && run <= choice->last;
    else if (run < choice->last)
        return pt_fail(PT_ERROR_USAGE,
                       "there is no run %u, only %u (report --per-run lists them; a summary of "
                       "perf stat -r is one run)",
                       choice->last, run);
    return NULL;
}
