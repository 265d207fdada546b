/*
 * Decodes the kernel's PERF_RECORD_* records, which look the same in a ring buffer and in a
 * perf.data file. Each becomes an "activity": one small structure for a sample, a mapping, a fork,
 * an exec, a new name, an exit or lost records. Fields that memory analysis does not need, such as
 * call chains, are skipped.
 */
#pragma once

#include "lib/base/cursor.h"
#include "lib/linux/task_record.h"
#include "lib/mem/regions.h"

#include <linux/perf_event.h>

enum {
    PT_BUILD_ID_BYTES = 20,
};

enum pt_activity_kind {
    PT_ACTIVITY_NONE, /* of no interest */
    PT_ACTIVITY_SAMPLE,
    PT_ACTIVITY_MAP,
    PT_ACTIVITY_NAME,
    PT_ACTIVITY_EXEC,
    PT_ACTIVITY_FORK,
    PT_ACTIVITY_EXIT,
    PT_ACTIVITY_LOST,
};

struct pt_activity {
    uint64_t time_ns;      /* on the kernel's clock; 0 for what was there from the start */
    int32_t pid, tid, cpu; /* or PT_ANY */
    uint8_t kind;
    union {
        struct {
            uint64_t ip, address, data_source;
            uint32_t latency;
            bool in_guest;
        } sample;
        struct pt_region region;
        char name[PT_COMM_BYTES];
        struct {
            int32_t pid, tid;
            bool copies_maps;
        } parent;
        uint64_t lost;
    };
};

/* What is behind a region. Whatever is unknown is zero. */
struct pt_file_id {
    const char *path;
    uint64_t device, inode;
    char build_id[2 * PT_BUILD_ID_BYTES + 1];
};

/*
 * Decodes a whole record of the event `attr`; false if it is malformed. A PT_ACTIVITY_MAP fills in
 * `file`, whose path is borrowed from the record, and leaves the region's own `file` to the caller.
 */
bool pt_activity_decode(struct pt_cursor record, const struct perf_event_attr *attr,
                        struct pt_activity *activity, struct pt_file_id *file);
/* The id of the event that wrote a record, or 0. Any event of the same session serves as `attr`. */
uint64_t pt_record_event_id(struct pt_cursor record, const struct perf_event_attr *attr);
bool pt_is_write_breakpoint(const struct perf_event_attr *attr);
/* In hex, from at most PT_BUILD_ID_BYTES. */
void pt_build_id_print(char *out, const uint8_t *bytes, size_t size);
