/* Sorting by several numbers. */
#pragma once

#include "lib/base/error.h"

/* For qsort: the first pair that differs decides, and the smaller comes first. */
static inline int c2c_order(const uint64_t (*pairs)[2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (pairs[i][0] != pairs[i][1])
            return pairs[i][0] < pairs[i][1] ? -1 : 1;
    return 0;
}
