/* Reading saved `perf stat` output: text, -x and -j, in any locale. */
#pragma once

#include "lib/base/input.h"
#include "lib/model/stream.h"

/* `input` and `options` are borrowed. An input without counters fails at the first record. */
struct pt_error *pt_perfstat_reader_create(struct pt_input *input,
                                           const struct pt_read_options *options,
                                           struct pt_source **source);
