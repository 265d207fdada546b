#include "lib/metric/match.h"

#include <ctype.h>
#include <string.h>

/* The size of "imc" in "imc_3". */
static size_t family_size(const char *pmu)
{
    size_t whole = strlen(pmu), size = whole;
    while (size && isdigit((unsigned char)pmu[size - 1]))
        size--;
    return size && size < whole && pmu[size - 1] == '_' ? size - 1 : whole;
}

/* An event that was given a name of its own has its modifiers only in its flags. */
static uint32_t modifiers_of(const struct pt_event_name *operand, const struct pt_event *event)
{
    uint32_t excluded = event->flags & (PT_EVENT_NO_USER | PT_EVENT_NO_KERNEL);
    if (operand->modifiers & PT_MODIFIER_LEVELS || !excluded)
        return operand->modifiers;
    return operand->modifiers | (excluded & PT_EVENT_NO_USER ? 0 : PT_MODIFIER_USER) |
           (excluded & PT_EVENT_NO_KERNEL ? 0 : PT_MODIFIER_KERNEL);
}

static struct pt_error *add_event(struct pt_matcher *matcher, const struct pt_event *event)
{
    struct pt_event_name operand;
    pt_event_name_parse(&operand, event->name, event->pmu);
    struct pt_candidate candidate = {operand.pmu,
                                     operand.spelling,
                                     .modifiers = modifiers_of(&operand, event),
                                     .on_core = pt_event_name_on_core(&operand),
                                     .clock = pt_event_name_is_clock(&operand),
                                     .uncore = pt_event_name_is_uncore(&operand),
                                     .numbered = operand.pmu[family_size(operand.pmu)]};
    uint32_t unused;
    PT_TRY(pt_keys_intern(&matcher->strings, &candidate.pmu, &unused));
    PT_TRY(pt_keys_intern(&matcher->strings, &candidate.spelling, &unused));
    PT_TRY(pt_keys_add(&matcher->keys, operand.key, strlen(operand.key), &candidate.key));
    if (pt_pmu_is_core_type(operand.pmu))
        PT_TRY(pt_keys_add(&matcher->core_types, operand.pmu, strlen(operand.pmu),
                           &candidate.core_type));
    if (candidate.core_type > PT_MOST_CORE_TYPES)
        return pt_fail(PT_ERROR_LIMIT, "more than %d types of core", PT_MOST_CORE_TYPES);
    matcher->has_modifiers[candidate.modifiers] = true;
    return pt_vec_push(&matcher->candidates, candidate);
}

struct pt_error *pt_matcher_init(struct pt_matcher *matcher, const struct pt_event *events,
                                 size_t count)
{
    *matcher = (struct pt_matcher){.events = events, .has_modifiers = {true}};
    PT_TRY(pt_keys_add(&matcher->core_types, "", 0, &(uint32_t){0}));
    for (size_t i = 0; i < count; i++)
        PT_TRY(add_event(matcher, &events[i]));
    bool alike = !pt_core_types_differ(&matcher->core_types);
    PT_TRY(pt_vec_resize(&matcher->first, matcher->keys.list.len));
    PT_EACH (first, &matcher->first)
        *first = PT_NONE;
    for (size_t i = count; i--;) {
        struct pt_candidate *candidate = &matcher->candidates.at[i];
        candidate->next = matcher->first.at[candidate->key];
        matcher->first.at[candidate->key] = (uint32_t)i;
        if (alike)
            candidate->core_type = 0;
        candidate->namesakes =
            candidate->next == PT_NONE ? 1 : matcher->candidates.at[candidate->next].namesakes + 1;
    }
    PT_EACH (candidate, &matcher->candidates)
        candidate->namesakes = matcher->candidates.at[matcher->first.at[candidate->key]].namesakes;
    return NULL;
}

void pt_matcher_deinit(struct pt_matcher *matcher)
{
    pt_vec_deinit(&matcher->candidates);
    pt_vec_deinit(&matcher->first);
    pt_keys_deinit(&matcher->keys);
    pt_keys_deinit(&matcher->core_types);
    pt_keys_deinit(&matcher->strings);
}

static const char *without_prefix(const char *pmu)
{
    return strncmp(pmu, "uncore_", 7) != 0 ? pmu : pmu + 7;
}

static bool is_on_pmu(const struct pt_candidate *candidate, const struct pt_event_name *operand)
{
    const char *want = without_prefix(operand->pmu), *have = without_prefix(candidate->pmu);
    /* Bare terms mean something else on each PMU, and a name does not. */
    if (!*want)
        return *operand->spelling || !candidate->uncore;
    return !strcmp(want, have) ||
           (strlen(want) == family_size(have) && !strncmp(want, have, strlen(want)));
}

/* A formula that spells out a core type or modifiers means its other names literally. */
static bool agrees(const struct pt_candidate *candidate, const struct pt_event_name *operand,
                   const struct pt_variant *variant)
{
    if (candidate->on_core && candidate->core_type != variant->core_type &&
        (!*operand->pmu || variant->core_type))
        return false;
    if (operand->modifiers)
        return !variant->modifiers;
    return candidate->modifiers == variant->modifiers || candidate->clock || candidate->uncore;
}

uint32_t pt_matcher_find(const struct pt_matcher *matcher, const struct pt_event_name *operand,
                         const struct pt_variant *variant)
{
    uint32_t key = pt_keys_find(&matcher->keys, operand->key, strlen(operand->key));
    uint32_t best = PT_NONE;
    int best_score = -1;
    for (uint32_t i = key == PT_NONE ? key : matcher->first.at[key]; i != PT_NONE;
         i = matcher->candidates.at[i].next) {
        const struct pt_candidate *candidate = &matcher->candidates.at[i];
        if (!is_on_pmu(candidate, operand) ||
            (operand->modifiers && operand->modifiers != candidate->modifiers) ||
            (variant && !agrees(candidate, operand, variant)))
            continue;
        const struct pt_event *event = &matcher->events[i];
        int score = 8 * !(event->flags & PT_EVENT_NOT_SUPPORTED) +
                    !strcmp(candidate->spelling, operand->spelling);
        if (variant)
            score += 4 * (candidate->modifiers == variant->modifiers) +
                     2 * (variant->group && event->group == variant->group && candidate->on_core);
        score = 2 * score + !(candidate->uncore && candidate->numbered); /* a sum comes first */
        if (score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

bool pt_matcher_are_twins(const struct pt_matcher *matcher, uint32_t a, uint32_t b)
{
    const struct pt_candidate *left = &matcher->candidates.at[a];
    const struct pt_candidate *right = &matcher->candidates.at[b];
    return left->modifiers == right->modifiers && left->core_type == right->core_type &&
           (left->on_core || left->pmu == right->pmu);
}

static bool is_first_of_twins(const struct pt_matcher *matcher, uint32_t event)
{
    uint32_t first = matcher->first.at[matcher->candidates.at[event].key];
    while (!pt_matcher_are_twins(matcher, first, event))
        first = matcher->candidates.at[first].next;
    return first == event;
}

uint32_t pt_matcher_sibling(const struct pt_matcher *matcher, const struct pt_event_name *operand,
                            uint32_t event)
{
    const struct pt_candidate *last = &matcher->candidates.at[event];
    size_t family = family_size(last->pmu);
    if (!last->uncore || !last->numbered)
        return PT_NONE;
    for (uint32_t i = last->next; i != PT_NONE; i = matcher->candidates.at[i].next) {
        const struct pt_candidate *other = &matcher->candidates.at[i];
        if (family_size(other->pmu) == family && !strncmp(other->pmu, last->pmu, family + 1) &&
            other->modifiers == last->modifiers && is_on_pmu(other, operand) &&
            is_first_of_twins(matcher, i))
            return i;
    }
    return PT_NONE;
}
