#include "record/context/pace.h"

#include "lib/base/parse.h"

/* A file takes about 5 µs, so each of these costs 1 or 2% of a CPU at most. */
static const struct {
    size_t most_files;
    uint64_t every_ns;
    unsigned requests;
} steps[] = {
    {256, 100 * PT_MS, 32},
    {4096, PT_SECOND, 4},
    {SIZE_MAX, 10 * PT_SECOND, 4},
};

bool pace_is_due(struct pace *pace, enum context_occasion occasion, uint64_t time_ns)
{
    size_t step = 0;
    while (pace->file_count > steps[step].most_files)
        step++;
    uint64_t every_ns = steps[step].every_ns, next_middle_ns = time_ns + pace->period_ns / 2;
    if (occasion == CONTEXT_SEGMENT_ENDS)
        return true;
    if (occasion == CONTEXT_REQUEST) {
        pace->requests = time_ns / every_ns == pace->request_ns / every_ns ? pace->requests + 1 : 1;
        pace->request_ns = time_ns;
        return pace->requests <= steps[step].requests;
    }
    if (pace->period_ns < every_ns && next_middle_ns / every_ns == pace->read_ns / every_ns)
        return false;
    pace->read_ns = next_middle_ns;
    return true;
}

uint64_t pace_ticks_until_due(uint64_t period_ns, uint64_t time_ns)
{
    uint64_t left_ns = steps->every_ns - (time_ns + period_ns / 2) % steps->every_ns;
    return (left_ns + period_ns - 1) / period_ns;
}
