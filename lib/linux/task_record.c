#include "lib/linux/task_record.h"

#include <string.h>

static int32_t read_id(struct pt_cursor *body)
{
    return (int32_t)pt_cursor_le(body, 4);
}

struct pt_task_record pt_task_record_read(struct perf_event_header header, struct pt_cursor *body)
{
    struct pt_task_record record = {.pid = read_id(body)};
    if (header.type == PERF_RECORD_COMM) {
        record.change = header.misc & PERF_RECORD_MISC_COMM_EXEC ? PT_TASK_EXEC : PT_TASK_RENAME;
        record.tid = read_id(body);
        const char *name = pt_cursor_text(body);
        memcpy(record.name, name, strnlen(name, sizeof record.name - 1));
    } else {
        record.change = header.type == PERF_RECORD_FORK ? PT_TASK_FORK : PT_TASK_EXIT;
        record.parent_pid = read_id(body);
        record.tid = read_id(body);
        record.parent_tid = read_id(body);
    }
    return record;
}
