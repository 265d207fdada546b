/* Reads one of the system's clocks in nanoseconds. */
#pragma once

#include "lib/base/parse.h"

#include <time.h>

static inline uint64_t pt_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * PT_SECOND + (uint64_t)now.tv_nsec;
}
