#include "record/targets/parts.h"

struct pt_error *pt_threads_open(struct pt_board *board, const pt_tasks *tasks,
                                 struct pt_part **part)
{
    (void)board, (void)tasks, (void)part;
    return pt_fail(PT_ERROR_UNSUPPORTED, "--per-thread is not available");
}
