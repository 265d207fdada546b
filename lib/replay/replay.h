/* Records in, frames out: deltas, windows, scaling, scopes, metrics, and the mean of the runs. */
#pragma once

#include "lib/model/frame.h"
#include "lib/model/stream.h"
#include "lib/replay/query.h"

/*
 * A sink that sends frames to `out` as soon as they are complete: window by window, and in each
 * scope by scope. `query` is borrowed; the others are copied.
 */
struct pt_error *pt_replay_create(const struct pt_query *query, const struct pt_log *log,
                                  struct pt_frame_sink out, struct pt_sink **replay);
/* Sets the hints that let a source skip what this replay does not need. With `alone`, no other sink
 * gets the records. */
void pt_replay_hint(struct pt_sink *replay, bool alone, struct pt_read_options *options);
