/* What a replay holds, for replay.c, which runs it, and hints.c, which describes its needs. */
#pragma once

#include "lib/replay/answer.h"
#include "lib/replay/core_shares.h"
#include "lib/replay/replay.h"
#include "lib/replay/seen.h"

struct query {
    struct pt_answer answer;
    struct pt_shared_deltas deltas; /* unused if it shares those of an earlier query */
    bool *refused;
    bool over; /* it gets no more records */
};

struct replay {
    struct pt_sink sink;
    struct pt_log log;
    PT_VEC(struct query *) queries;
    PT_VEC(struct pt_shared_deltas *) deltas; /* those that some query still uses */
    PT_VEC(struct pt_listener) listeners;

    struct pt_position input;
    struct pt_schema kept;
    uint64_t revision;  /* of the schema that the queries know, plus 1 */
    uint64_t latest_ns; /* the time of the segment's latest snapshot */
    bool gets_all;      /* of the segments: those of a case may go to another replay */
    struct pt_seen_runs seen;
    struct pt_core_shares core_shares;
    struct pt_row_ids ids;

    /* Series are in one group if every query puts them in one slot. Empty until a source asks. */
    PT_VEC(uint32_t) group_of_series;
    size_t group_count;
};

static inline const struct pt_answer *first_answer(const struct replay *replay)
{
    return &replay->queries.at[0]->answer;
}
