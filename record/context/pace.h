/*
 * Decides at which snapshots a part of the context is read. That is every 100 ms, or every 1 or 10
 * s if it takes many files. The snapshots are chosen as a report chooses the ends of its windows,
 * so a window whose length is a multiple of that time begins and ends with a reading.
 */
#pragma once

#include "lib/base/error.h"

/* Why a snapshot is taken. */
enum context_occasion {
    CONTEXT_TICK,
    CONTEXT_REQUEST,      /* a mark or a pause: read, unless there is a flood of them */
    CONTEXT_SEGMENT_ENDS, /* always read */
};

/* Set the first two, and zero the rest. */
struct pace {
    uint64_t period_ns; /* of the ticks */
    size_t file_count;  /* that a reading takes; it may change */

    uint64_t read_ns;    /* half a period after the last tick at which it was read */
    uint64_t request_ns; /* the time of the last request */
    unsigned requests;   /* in its 100 ms, or 1 or 10 s */
};

/* `time_ns` of a tick is when it should have been. */
bool pace_is_due(struct pace *pace, enum context_occasion occasion, uint64_t time_ns);
/* After a tick that was due at that time: in how many ticks any part can next be due. */
uint64_t pace_ticks_until_due(uint64_t period_ns, uint64_t time_ns);
