/*
 * What `perftape info` tells of each run. It is about the file rather than the counts, so it reads
 * records, and also describes inputs that a replay would refuse.
 */
#pragma once

#include "lib/model/stream.h"
#include "lib/replay/timeline.h"
#include "report/info/properties.h"

/* Set the first two members and zero the rest. */
struct file_info {
    const struct pt_query *query; /* only its time */
    bool clock_if_rotated;        /* rotated files get clock times, as if the query asked */

    /* The first run; then what differs from it in each later one, as "run2.NAME". */
    struct properties first, later;
    struct pt_timeline timeline; /* `run` is the number of runs */

    struct properties current;
    struct run_times {
        uint64_t intervals, gaps, samples;
        uint64_t start_ns, end_ns, paused_ns, lost_ns;
        uint64_t first_sample_ns, last_sample_ns;
        uint64_t epoch_ns; /* 0 unless clock times are shown */
        bool rotated;
    } times; /* of the current run */
    bool timeless;
};

void file_info_deinit(struct file_info *file_info);
/* Takes every record, with the closing one. The readings are not looked at. */
struct pt_error *file_info_put(void *file_info, const struct pt_record *record);
