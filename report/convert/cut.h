/*
 * Cuts and thins a stream of records. It follows the rules of replay, so the cut file reports the
 * numbers that the same options give on the original.
 */
#pragma once

#include "lib/model/stream.h"
#include "lib/replay/query.h"

/*
 * A sink that passes on only the query's time range, events and CPUs, with the intervals of each
 * window merged. A window is split where its phase changes or a gauge's series ends, and around a
 * pause or a gap; each piece still has its midpoint in the window. With nothing to cut, it only
 * checks that the parts of a run are in order. `query` and `next` are borrowed.
 */
struct pt_error *cut_create(const struct pt_query *query, struct pt_sink *next,
                            struct pt_sink **sink);
