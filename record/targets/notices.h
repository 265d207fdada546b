/*
 * A "notice" is one thing that the kernel has reported about a thread: its birth, an exec, a new
 * name, its exit, or a share of its final counts. Notices are parsed from the records in many ring
 * buffers, and sorted into the order in which they happened.
 */
#pragma once

#include "record/targets/procfs.h"

/* In the order of a thread's life, which breaks ties in time. */
enum pt_notice_kind {
    PT_NOTICE_BIRTH,
    PT_NOTICE_EXEC, /* a new name too */
    PT_NOTICE_CODE, /* it has mapped some, as every exec goes on to do */
    PT_NOTICE_NAME,
    PT_NOTICE_EXIT,
    PT_NOTICE_SHARE, /* a part of what a thread counted in its whole life */
};

struct pt_notice {
    uint64_t time_ns; /* on the kernel's clock */
    enum pt_notice_kind kind;
    int pid, tid, parent_pid, parent_tid;
    char name[PT_COMM_BYTES];
    uint32_t slot;
    struct pt_reading share;
};

typedef PT_VEC(struct pt_notice) pt_notices;

/* Makes an event's records end with their time, as pt_notice_parse() expects. */
void pt_notice_stamp(struct perf_event_attr *attr);
/* False if the record is of no interest, or too short. `slot` is left 0. */
bool pt_notice_parse(const struct perf_event_header *record, struct pt_notice *notice);

/* Zeroed, it is empty. */
struct pt_notice_queue {
    pt_notices notices; /* by time */
    size_t ready;       /* how many of them can be applied: all earlier ones are here */
};

/* Drops the notices that were ready, and gathers the next. `drain` adds those of every ring. */
struct pt_error *pt_notice_queue_gather(struct pt_notice_queue *queue,
                                        struct pt_error *(*drain)(void *context), void *context);
