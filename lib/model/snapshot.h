/*
 * A snapshot has the running totals of every series at one moment. What was counted in an interval
 * is the difference between two neighbouring snapshots. Beside each reading, a state says whether
 * the series existed and could be read.
 */
#pragma once

#include "lib/model/context.h"

/*
 * What is known of a series at a snapshot. With no bit set it does not exist (a thread not yet
 * born, or gone), which takes nothing away from a sum.
 */
enum pt_state {
    PT_LOADED = 1 << 0,     /* the reading is valid */
    PT_INCOMPLETE = 1 << 1, /* counts of this interval are lost for good */
    /*
     * For counts that are late rather than lost. A window is exact if none of its intervals is
     * PT_SHIFTED, or if the readings at both its ends are not PT_BEHIND.
     */
    PT_SHIFTED = 1 << 2, /* this interval lacks counts that come later, or has earlier ones */
    PT_BEHIND = 1 << 3,  /* the reading lacks counts that come later */
    PT_STATE_MASK = 15,
    /* Never stored. The replay adds them where it corrects perf's counts (core_shares.h). */
    PT_ROUNDED = 1 << 4,          /* the value comes from a rounded percentage */
    PT_RUNNING_DERIVED = 1 << 5,  /* and so does the running time, which perf did not print */
    PT_CORE_TIME_HIDDEN = 1 << 6, /* why it is incomplete */
};

enum pt_snapshot_flag {
    /*
     * No interval ends here: this is where counting starts from, in a later segment, a cut file, or
     * after a seek. A segment that does not begin with one starts from zeros at time 0.
     */
    PT_SNAPSHOT_BASE = 1 << 0,
    PT_SNAPSHOT_GAP = 1 << 1,    /* the interval that ends here is lost; otherwise like a base */
    PT_SNAPSHOT_PAUSED = 1 << 2, /* counting was off in this interval, so it has no duration */
    PT_SNAPSHOT_MASK = 7,
};

struct pt_snapshot {
    uint64_t time_ns; /* since the start of the run; never less than the one before */
    uint32_t flags;
    uint32_t phase; /* of the interval that ends here: an index in `phases` plus 1, or 0 */
    size_t count;   /* the first `count` series; later ones do not exist yet */
    /* Ignored unless loaded, except in a base or gap, where each holds its last loaded reading. */
    const struct pt_reading *readings;
    const uint8_t *states;
    size_t context_count; /* the first so many of the schema's `context`; later ones are unread */
    const struct pt_context_reading *context;
};
