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

bool pt_notice_parse(const struct perf_event_header *record, struct pt_notice *notice)
{
    enum {
        IDS_BYTES = 8,
        LEAST_BYTES = sizeof *record + IDS_BYTES + 8 + sizeof notice->time_ns
    };
    if (record->size < LEAST_BYTES)
        return false;
    const char *body = (const char *)(record + 1);
    size_t size = record->size - sizeof *record - sizeof notice->time_ns;
    int32_t ids[4];
    memcpy(ids, body, sizeof ids);
    *notice = (struct pt_notice){.pid = ids[0], .tid = ids[1]};
    memcpy(&notice->time_ns, body + size, sizeof notice->time_ns);

    switch (record->type) {
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        notice->kind = record->type == PERF_RECORD_FORK ? PT_NOTICE_BIRTH : PT_NOTICE_EXIT;
        notice->tid = ids[2];
        notice->parent_tid = ids[3];
        return true;
    case PERF_RECORD_COMM:
        notice->kind = record->misc & PERF_RECORD_MISC_COMM_EXEC ? PT_NOTICE_EXEC : PT_NOTICE_NAME;
        memcpy(notice->name, body + IDS_BYTES, PT_MIN(size - IDS_BYTES, sizeof notice->name - 1));
        return true;
    case PERF_RECORD_MMAP:
        notice->kind = PT_NOTICE_CODE;
        return true;
    case PERF_RECORD_READ:
        if (size < IDS_BYTES + sizeof notice->share)
            return false;
        notice->kind = PT_NOTICE_SHARE;
        memcpy(&notice->share, body + IDS_BYTES, sizeof notice->share);
        return true;
    default:
        return false;
    }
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
