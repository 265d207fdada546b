#include "record/targets/descriptors.h"

#include <sys/resource.h>

enum {
    RESERVE = 24 /* standard streams, pipes, the recording and its successor */
};

bool pt_descriptors_allow(size_t count)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit))
        return false;
    rlim_t wanted = PT_MAX(limit.rlim_max, count + RESERVE);
    if (limit.rlim_cur == wanted || !setrlimit(RLIMIT_NOFILE, &(struct rlimit){wanted, wanted}))
        return true;
    return limit.rlim_cur >= count + RESERVE;
}

struct pt_error *pt_descriptors_require(size_t count)
{
    if (pt_descriptors_allow(count))
        return NULL;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return pt_fail(PT_ERROR_LIMIT,
                   "these counters need %zu file descriptors, but the limit is %ju: raise it "
                   "(ulimit -Hn), or count fewer events, CPUs or threads",
                   count + RESERVE, (uintmax_t)limit.rlim_max);
}
