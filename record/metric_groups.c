#include "record/metric_groups.h"

static bool has(const pt_ints *group, int event)
{
    PT_EACH (member, group)
        if (*member == event)
            return true;
    return false;
}

static uint32_t choices_of(const struct counter_need *need)
{
    return need->counters ? PT_MIN(need->counters, need->capacity) : need->capacity;
}

/* Assumes that an event with few usable counters has a subset of those of an event with more. */
static bool fits(const struct counter_need *needs, const pt_ints *group)
{
    PT_EACH (member, group) {
        uint32_t rivals = 0, choices = choices_of(&needs[*member]);
        PT_EACH (other, group)
            rivals += !needs[*other].fixed && choices_of(&needs[*other]) <= choices;
        if (rivals > choices)
            return false;
    }
    return true;
}

static struct pt_error *extend(pt_ints *group, const pt_ints *events)
{
    PT_EACH (event, events)
        if (!has(group, *event))
            PT_TRY(pt_vec_push(group, *event));
    return NULL;
}

static struct pt_error *place(metric_groups *groups, const struct counter_need *needs,
                              const pt_ints *events)
{
    pt_ints *best = NULL;
    size_t least_growth = SIZE_MAX;
    PT_EACH (group, groups) {
        size_t size = group->len;
        if (needs[group->at[0]].pmu != needs[events->at[0]].pmu)
            continue;
        PT_TRY(extend(group, events));
        if (group->len - size < least_growth && fits(needs, group)) {
            best = group;
            least_growth = group->len - size;
        }
        group->len = size;
    }
    if (best)
        return extend(best, events);
    PT_TRY(pt_vec_resize(groups, groups->len + 1));
    return extend(&groups->at[groups->len - 1], events);
}

static struct pt_error *gather(pt_ints *part, const struct counter_need *needs,
                               const pt_ints *events, const char *pmu, bool only_topdown)
{
    part->len = 0;
    PT_EACH (event, events)
        if (needs[*event].pmu == pmu && (!only_topdown || needs[*event].topdown))
            PT_TRY(pt_vec_push(part, *event));
    return NULL;
}

static struct pt_error *add_parts(metric_groups *groups, const struct counter_need *needs,
                                  const pt_ints *events, bool together, pt_ints *part)
{
    PT_EACH (event, events) {
        const char *pmu = needs[*event].pmu;
        PT_TRY(gather(part, needs, events, pmu, false));
        if (!pmu || part->len < 2 || part->at[0] != *event)
            continue;
        if (!together || !fits(needs, part))
            PT_TRY(gather(part, needs, events, pmu, true));
        if (part->len > 1)
            PT_TRY(place(groups, needs, part));
    }
    return NULL;
}

struct pt_error *metric_groups_add(metric_groups *groups, const struct counter_need *needs,
                                   const pt_ints *events, bool together)
{
    pt_ints part = {0};
    struct pt_error *error = add_parts(groups, needs, events, together, &part);
    pt_vec_deinit(&part);
    return error;
}

void metric_groups_deinit(metric_groups *groups)
{
    PT_EACH (group, groups)
        pt_vec_deinit(group);
    pt_vec_deinit(groups);
}
