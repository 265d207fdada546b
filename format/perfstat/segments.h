/*
 * Cuts a run into segments when most of its threads have gone.
 *
 * A snapshot has every series of its segment, and all who take it pay for each. perf lists only the
 * threads that counted something, so in a long log most series would be of threads long dead. A new
 * segment starts without any, and gets each series again when it next has a row.
 */
#pragma once

#include "format/perfstat/run.h"
#include "lib/model/stream.h"

/* Zeroed, it is at the start of a run. Until the first cut, records have the run's own schema. */
struct pt_stat_segments {
    uint32_t part;
    uint64_t time_ns;     /* of the latest snapshot */
    uint64_t cells, rows; /* in this segment: the series of all snapshots, and those with a state */
    PT_VEC(struct pt_stat_mapping) series, places; /* for each of the run's */

    struct pt_schema schema;
    uint64_t revision;     /* of the run's schema when it was last copied from */
    size_t first_incident; /* of the run's, that this segment has */
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
};

void pt_stat_segments_deinit(struct pt_stat_segments *segments);
/* Whether the segment should end before the next snapshot. */
bool pt_stat_segments_due(const struct pt_stat_segments *segments, const struct pt_stat_run *run);
/* After the end of one has gone out: gives the beginning of the next, and then its base. */
struct pt_error *pt_stat_segments_begin(struct pt_stat_segments *segments,
                                        const struct pt_stat_run *run, struct pt_record *record);
void pt_stat_segments_base(const struct pt_stat_segments *segments, struct pt_record *record);
/* Turns a snapshot or the end of the run into that of the segment. */
struct pt_error *pt_stat_segments_map(struct pt_stat_segments *segments, struct pt_stat_run *run,
                                      struct pt_record *record);
