/* What this user may count. The recorder is asked, because it may have privileges that we lack. */
#include "report/check/parts.h"

#include <string.h>

/* The recorder says "cannot count EVENT (CAUSE AND FIX): ERROR". A fix is easier to copy last. */
static const char *advice_from(struct check_result *result, const char *failure)
{
    const char *open = strstr(failure, " ("), *close = strrchr(failure, ')');
    if (!open || !close || close < open || strncmp(close, "): ", 3) != 0)
        return check_printf(result, "%s", failure);
    return check_printf(result, "%s: %.*s", close + 3, (int)(close - open - 2), open + 2);
}

struct pt_error *check_permissions(struct checker *checker)
{
    static const struct {
        const char *name, *event;
        bool whole_cpu;
    } levels[] = {
        {"permission-user", "page-faults:u", false},
        {"permission-kernel", "page-faults:k", false},
        {"permission-cpus", "page-faults:u", true},
    };
    for (size_t i = 0; i < PT_COUNT(levels); i++) {
        const struct trial_request request = {levels[i].event, WORKLOAD_FAULTS, 0,
                                              checker->cpus.at[0],
                                              .counts_whole_cpu = levels[i].whole_cpu};
        struct trial trial;
        PT_TRY(trial_run(checker->programs, &request, &trial));
        bool allowed = !*trial.failure;
        /* A recorder that dies with next to nothing to do cannot check anything. */
        if (!allowed && !trial.refused)
            return pt_fail(PT_ERROR_SYSTEM, "cannot record anything\n%s", trial.failure);
        struct check_row row = {levels[i].name, allowed ? CHECK_OK : CHECK_WARNING,
                                value_text("allowed"), value_text(allowed ? "allowed" : "refused")};
        if (!i)
            checker->may_count = allowed;
        /* Where nothing is allowed, the first fix is the one to give. */
        if (!allowed && (!i || checker->may_count))
            row.advice = advice_from(checker->result, trial.failure);
        PT_TRY(check_add(checker->result, row));
    }
    return NULL;
}
