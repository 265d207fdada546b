/*
 * Parses the three records by which the kernel tells of a thread's life: PERF_RECORD_FORK,
 * PERF_RECORD_COMM and PERF_RECORD_EXIT. Their bodies are the same for every event. The time and
 * other fields that may follow depend on the event's sample_type, and are left to the caller.
 */
#pragma once

#include "lib/base/cursor.h"

#include <linux/perf_event.h>

enum {
    PT_COMM_BYTES = 16 /* a thread's name, with its NUL */
};

enum pt_task_change {
    PT_TASK_FORK,
    PT_TASK_EXEC, /* with a new name */
    PT_TASK_RENAME,
    PT_TASK_EXIT,
};

struct pt_task_record {
    enum pt_task_change change;
    int32_t pid, tid;
    int32_t parent_pid, parent_tid; /* of a fork or an exit */
    char name[PT_COMM_BYTES];       /* of an exec or a renaming */
};

/* `header` is of one of the three types. Fails `body` if it is cut short. */
struct pt_task_record pt_task_record_read(struct perf_event_header header, struct pt_cursor *body);
