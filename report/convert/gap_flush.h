/*
 * A block of a recording shares one schema, and threads that are born after a gap lost nothing in
 * it. So whoever copies records ends the block after each gap.
 */
#pragma once

#include "format/tape/tape.h"

/* Call it after putting each record. `time_ns` starts at 0, and keeps the last snapshot's time. */
static inline struct pt_error *flush_after_gap(const struct pt_record *record,
                                               struct pt_sink *writer, uint64_t *time_ns)
{
    const struct pt_snapshot *snapshot = &record->snapshot;
    if (record->kind != PT_RECORD_SNAPSHOT)
        return NULL;
    bool ends_gap = snapshot->flags & PT_SNAPSHOT_GAP ||
                    (snapshot->flags & PT_SNAPSHOT_BASE && snapshot->time_ns > *time_ns);
    *time_ns = snapshot->time_ns;
    return ends_gap ? pt_tape_flush(writer) : NULL;
}
