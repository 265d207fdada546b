#include "lib/model/event_pattern.h"

#include <stdio.h>
#include <string.h>

enum fit {
    OTHER_MODE,
    OTHER_PMU,
    SAME,
};

/* An event that the pattern matches. */
struct candidate {
    enum fit fit;
    char count[5 * PT_NAME_BYTES]; /* equal for two spellings of one count */
};

void pt_event_pattern_deinit(struct pt_event_pattern *pattern)
{
    pt_keys_deinit(&pattern->counts);
    pt_vec_deinit(&pattern->closest);
    *pattern = (struct pt_event_pattern){pattern->text};
}

static bool is_glob(const char *text)
{
    struct pt_name parts;
    pt_name_split(text, &parts);
    return strpbrk(parts.pmu, "*?[") || strpbrk(parts.base, "*?[") ||
           strpbrk(parts.modifiers, "*?[");
}

static void describe(const char *text, const char *name, struct candidate *candidate)
{
    struct pt_event_name want, have;
    pt_event_name_parse(&want, text, "");
    pt_event_name_parse(&have, name, "");
    candidate->fit = is_glob(text)                      ? SAME
                     : want.modifiers != have.modifiers ? OTHER_MODE
                     : strcmp(want.pmu, have.pmu) != 0  ? OTHER_PMU
                                                        : SAME;
    snprintf(candidate->count, sizeof candidate->count, "%s/%s/%x", have.pmu, have.key,
             have.modifiers);
}

struct pt_error *pt_event_pattern_offer(struct pt_event_pattern *pattern, const char *name)
{
    enum pt_match match = pt_name_match(pattern->text, name);
    if (!match)
        return NULL;
    struct candidate candidate;
    uint32_t number;
    describe(pattern->text, name, &candidate);
    PT_TRY(pt_keys_add(&pattern->counts, candidate.count, strlen(candidate.count), &number));
    PT_TRY(pt_vec_resize(&pattern->closest, pattern->counts.list.len));
    pattern->closest.at[number] = PT_MAX(pattern->closest.at[number], match);
    pattern->best_fit = PT_MAX(pattern->best_fit, candidate.fit);
    return NULL;
}

bool pt_event_pattern_means(const struct pt_event_pattern *pattern, const char *name)
{
    enum pt_match match = pt_name_match(pattern->text, name);
    if (!match)
        return false;
    struct candidate candidate;
    describe(pattern->text, name, &candidate);
    uint32_t number = pt_keys_find(&pattern->counts, candidate.count, strlen(candidate.count));
    return candidate.fit == pattern->best_fit && number < pattern->closest.len &&
           match == pattern->closest.at[number];
}
