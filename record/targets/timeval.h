/* Converts the CPU times in a struct rusage to nanoseconds. */
#pragma once

#include "lib/base/parse.h"

#include <sys/time.h>

static inline uint64_t timeval_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * PT_SECOND + (uint64_t)time.tv_usec * 1000;
}
