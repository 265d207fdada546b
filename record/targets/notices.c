#include "record/targets/notices.h"

#include <string.h>
#include <time.h>

void pt_notice_stamp(struct perf_event_attr *attr)
{
    attr->sample_id_all = 1;
    attr->sample_type = PERF_SAMPLE_TIME;
    attr->use_clockid = 1;
    attr->clockid = CLOCK_MONOTONIC;
}

static void read_task(struct perf_event_header header, struct pt_cursor *body,
                      struct pt_notice *notice)
{
    static const enum pt_notice_kind kinds[] = {[PT_TASK_FORK] = PT_NOTICE_BIRTH,
                                                [PT_TASK_EXEC] = PT_NOTICE_EXEC,
                                                [PT_TASK_RENAME] = PT_NOTICE_NAME,
                                                [PT_TASK_EXIT] = PT_NOTICE_EXIT};
    const struct pt_task_record task = pt_task_record_read(header, body);
    notice->kind = kinds[task.change];
    notice->pid = task.pid;
    notice->tid = task.tid;
    notice->parent_pid = task.parent_pid;
    notice->parent_tid = task.parent_tid;
    memcpy(notice->name, task.name, sizeof notice->name);
}

static void read_ids(struct pt_cursor *body, struct pt_notice *notice)
{
    notice->pid = (int)pt_cursor_le(body, 4);
    notice->tid = (int)pt_cursor_le(body, 4);
}

bool pt_notice_parse(const struct perf_event_header *record, struct pt_notice *notice)
{
    *notice = (struct pt_notice){0};
    if (record->size < sizeof *record + sizeof notice->time_ns)
        return false;
    struct pt_cursor body =
        pt_cursor_over(record + 1, record->size - sizeof *record - sizeof notice->time_ns);
    memcpy(&notice->time_ns, body.at + body.left, sizeof notice->time_ns);

    switch (record->type) {
    case PERF_RECORD_FORK:
    case PERF_RECORD_COMM:
    case PERF_RECORD_EXIT:
        read_task(*record, &body, notice);
        break;
    case PERF_RECORD_MMAP:
        notice->kind = PT_NOTICE_CODE;
        read_ids(&body, notice);
        break;
    case PERF_RECORD_READ:
        notice->kind = PT_NOTICE_SHARE;
        read_ids(&body, notice);
        notice->share.value = pt_cursor_le(&body, 8);
        notice->share.enabled = pt_cursor_le(&body, 8);
        notice->share.running = pt_cursor_le(&body, 8);
        break;
    default:
        return false;
    }
    return !body.failed;
}

static int by_time(const void *left, const void *right)
{
    const struct pt_notice *a = left, *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

/*
 * A record can follow from one in a ring that has already been passed. A second pass finds all that
 * led up to the records of the first; what it finds beyond them waits for the next time.
 */
struct pt_error *pt_notice_queue_gather(struct pt_notice_queue *queue,
                                        struct pt_error *(*drain)(void *context), void *context)
{
    pt_notices *notices = &queue->notices;
    if (queue->ready) {
        notices->len -= queue->ready;
        memmove(notices->at, notices->at + queue->ready, notices->len * sizeof *notices->at);
        queue->ready = 0;
    }
    PT_TRY(drain(context));
    if (!notices->len)
        return NULL;
    uint64_t horizon_ns = 0;
    PT_EACH (notice, notices)
        horizon_ns = PT_MAX(horizon_ns, notice->time_ns);
    PT_TRY(drain(context));
    qsort(notices->at, notices->len, sizeof *notices->at, by_time);
    while (queue->ready < notices->len && notices->at[queue->ready].time_ns <= horizon_ns)
        queue->ready++;
    return NULL;
}
