/*
 * Each event's shape over time, for the sparklines beside one total of everything. They are of the
 * first run, or of all the runs of a timeline. Where a bar stands for many blocks of a recording,
 * it takes whole blocks, which then need not be decoded.
 */
#pragma once

#include "lib/replay/replay.h"
#include "lib/series/store.h"
#include "report/base/inputs.h"

/* Zeroed, it is empty. */
struct sparklines {
    struct pt_store store;

    const struct pt_query *query;
    const struct inputs *files;
    struct pt_sink *replay;
    bool on_clock, measured;
    uint64_t bar_intervals; /* the fewest that a bar will have, once measured; 0 if unknown */
};

/* Has the replay of `query` fill them in, if that asks for one total of everything. */
struct pt_error *sparklines_attach(struct sparklines *sparklines, const struct pt_query *query,
                                   const struct inputs *files, struct pt_sink *replay);
void sparklines_deinit(struct sparklines *sparklines);
