/*
 * Turns records into frames: deltas, windows, scaling, scopes, metrics, and the mean of the runs.
 * One replay answers several queries in one pass over the input, and announces runs, phases and
 * gaps to whoever listens. So nothing that shows or analyses counts has to look at a record.
 */
#pragma once

#include "lib/model/frame.h"
#include "lib/model/stream.h"
#include "lib/replay/query.h"

/*
 * A sink that sends frames to `out` as soon as they are complete: window by window, and in each
 * scope by scope. The arguments are copied, but what `query` points to is borrowed.
 */
struct pt_error *pt_replay_create(const struct pt_query *query, const struct pt_log *log,
                                  struct pt_frame_sink out, struct pt_sink **replay);
/*
 * Adds a query, before the first record or on hearing that the first run begins. It has the first
 * query's time range and gives no warnings. Of the frames that one record completes, those of
 * later queries come first. If the input cannot answer it (a usage error, such as threads where
 * there are none), it is dropped, and `*refused` is set unless that is NULL.
 */
struct pt_error *pt_replay_add(struct pt_sink *replay, const struct pt_query *query,
                               struct pt_frame_sink out, bool *refused);
/* Call it before the first record. */
struct pt_error *pt_replay_listen(struct pt_sink *replay, struct pt_listener listener);
/* What numbers its rows. */
struct pt_row_ids *pt_replay_ids(struct pt_sink *replay);
/* Sends the latest run's frames now, rather than when the next begins. It must have no more. */
struct pt_error *pt_replay_end_run(struct pt_sink *replay);
/* Sets the hints that let a source skip, or add up by itself, what no query needs in detail. */
void pt_replay_hint(struct pt_sink *replay, struct pt_read_options *options);
