#include "report/base/unit.h"

#include "lib/base/error.h"

#include <string.h>

const char *unit_of_metric(const char *name, const char *unit)
{
    static const struct {
        const char *in_name, *unit, *shown;
    } rates[] = {
        {"_per_second", "/sec", "/CPU-sec"},
        {"cs_per_second", "cs/sec", "cs/CPU-sec"},
        {"migrations_per_second", "migrations/sec", "migrations/CPU-sec"},
        {"page_faults_per_second", "faults/sec", "faults/CPU-sec"},
        {"branch_frequency", "M/sec", "M/CPU-sec"},
    };
    for (size_t i = 0; i < PT_COUNT(rates); i++)
        if (!strcmp(unit, rates[i].unit) && strstr(name, rates[i].in_name))
            return rates[i].shown;
    return unit;
}
