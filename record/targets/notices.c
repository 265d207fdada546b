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

void pt_notices_sort(pt_notices *notices)
{
    if (notices->len)
        qsort(notices->at, notices->len, sizeof *notices->at, by_time);
}
