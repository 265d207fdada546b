#include "lib/stats/warm_up.h"

#include "lib/stats/median.h"

#include <math.h>

/* A slow time is this many robust standard deviations, and this share, above the usual one. */
#define DEVIATIONS 5
#define SHARE 0.2

enum {
    FEWEST_TIMES = 5
};

struct pt_warm_up pt_warm_up(double *times, size_t count)
{
    struct pt_warm_up found = {0};
    if (count < FEWEST_TIMES)
        return found;
    size_t early = count / 2;
    double usual = pt_median(times + early, count - early);
    double spread = pt_median_spread(times + early, count - early, usual);
    double slow = usual + fmax(DEVIATIONS * spread, SHARE * usual), sum = 0;
    while (usual > 0 && found.count < early && times[found.count] > slow)
        sum += times[found.count++];
    found.factor = found.count ? sum / (double)found.count / usual : 0;
    return found;
}
