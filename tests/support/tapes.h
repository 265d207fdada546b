/* Recordings in memory. */
#pragma once

#include "format/tape/block.h"
#include "lib/base/buf.h"
#include "lib/model/stream.h"

/* Appends the recording that the script (see script.h) makes. */
void tape_from_script(const char *script, struct pt_buf *tape);
/* Puts all the records of a recording, or of any other input, and gives its health. */
struct pt_error *tape_play(const void *bytes, size_t size, const struct pt_read_options *options,
                           struct pt_sink *sink, struct pt_health *health);
