#include "lib/pmu/encodings.h"

#include <string.h>

struct pt_error *pt_encodings_load(struct pt_sysfs *sysfs, const pt_encodings **encodings)
{
    *encodings = NULL;
    return sysfs->files ? sysfs->files->load(sysfs->files, encodings) : NULL;
}

bool pt_encoding_is_for(const struct pt_encoding *encoding, const struct pt_pmu *pmu)
{
    return pt_pmu_matches(pmu, *encoding->pmu ? encoding->pmu : "cpu");
}

bool pt_encoding_has_pmu(const struct pt_sysfs *sysfs, const struct pt_encoding *encoding)
{
    PT_EACH (pmu, &sysfs->pmus)
        if (pt_encoding_is_for(encoding, pmu))
            return true;
    return false;
}

const struct pt_encoding *pt_encodings_first(const struct pt_sysfs *sysfs,
                                             const pt_encodings *encodings, const char *name)
{
    const struct pt_encoding *first = NULL;
    for (size_t i = 0; encodings && i < encodings->len; i++) {
        const struct pt_encoding *encoding = &encodings->at[i];
        if (strcasecmp(encoding->name, name) != 0)
            continue;
        if (pt_encoding_has_pmu(sysfs, encoding))
            return encoding;
        first = first ? first : encoding;
    }
    return first;
}

const struct pt_encoding *pt_encodings_on(const struct pt_pmu *pmu, const pt_encodings *encodings,
                                          const char *name)
{
    for (size_t i = 0; encodings && i < encodings->len; i++)
        if (!strcasecmp(encodings->at[i].name, name) && pt_encoding_is_for(&encodings->at[i], pmu))
            return &encodings->at[i];
    return NULL;
}
