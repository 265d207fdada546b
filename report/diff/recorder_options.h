/* The options with which the recorder could stop its command, read back from its command line. */
#pragma once

#include "lib/model/schema.h"

struct diff_recorder_options {
    uint64_t timeout_ns; /* 0 without --timeout */
    bool control;
};

/* Zeroed if the recording does not have that line, as when it is redacted. */
struct diff_recorder_options diff_recorder_options(const struct pt_schema *schema);
