#include "lib/stats/shapes.h"

#include <math.h>
#include <string.h>

/* A series has come back if it is within this share of how far it went. */
#define RETURNED 0.34

enum {
    /* A stretch this short, or this much shorter than a neighbour, can be part of a step. */
    STEP_VALUES = 2,
    STEP_ONE_IN = 10,
};

struct level {
    size_t first, end;
    size_t longest_first, longest_end; /* its longest part that no burst interrupts */
    double count, sum, compared_sum;   /* without its bursts and dips */
    bool settled;                      /* it stays, unless a neighbour changes */
};

struct search {
    PT_VEC(struct level) levels;
    pt_found_changes *changes;
};

static double mean(const struct level *level)
{
    return level->sum / level->count;
}

static double height(const struct level *level)
{
    return level->compared_sum / level->count;
}

static size_t length(const struct level *level)
{
    return level->end - level->first;
}

/* Makes one of the levels from `first` to `last`, leaving out the values of any between them. */
static void join(struct search *search, struct level *first, const struct level *last)
{
    first->end = last->end;
    first->count += last->count;
    first->sum += last->sum;
    first->compared_sum += last->compared_sum;
    if (last->longest_end - last->longest_first > first->longest_end - first->longest_first) {
        first->longest_first = last->longest_first;
        first->longest_end = last->longest_end;
    }
    const struct level *end = search->levels.at + search->levels.len;
    search->levels.len -= (size_t)(last - first);
    memmove(first + 1, last + 1, (size_t)(end - last - 1) * sizeof *first);
    size_t index = (size_t)(first - search->levels.at);
    for (size_t i = index ? index - 1 : 0; i <= index + 1 && i < search->levels.len; i++)
        search->levels.at[i].settled = false;
}

static struct pt_found_change change_between(const struct level *usual, const struct level *level,
                                             enum pt_shape shape)
{
    return (struct pt_found_change){
        shape,       level->first, level->end, usual->longest_first, usual->longest_end,
        mean(usual), mean(level)};
}

/* The ups and downs within a burst are part of it, unless they dwarf it. */
static struct pt_error *add_burst(struct search *search, struct level *level)
{
    struct level *before = level - 1, *after = level + 1;
    struct pt_found_change burst =
        change_between(before->count < after->count / STEP_ONE_IN ? after : before, level,
                       height(level) > height(before) ? PT_BURST : PT_DIP);
    double size = fabs(burst.value - burst.usual), sum = level->sum, count = level->count;
    size_t kept = 0;
    PT_EACH (change, search->changes) {
        double inner = (double)(change->end - change->first);
        if (change->first < burst.first || change->end > burst.end ||
            fabs(change->value - change->usual) > 3 * size) {
            search->changes->at[kept++] = *change;
            continue;
        }
        sum += inner * change->value;
        count += inner;
    }
    search->changes->len = kept;
    burst.value = sum / count;
    join(search, before, after);
    return pt_vec_push(search->changes, burst);
}

static struct pt_error *settle(struct search *search, struct level *level)
{
    struct level *before = level - 1, *after = level + 1;
    double left = height(level) - height(before), right = height(level) - height(after);
    double nearer = fmin(fabs(left), fabs(right)), farther = fmax(fabs(left), fabs(right));
    bool sticks_out = left * right > 0;
    if (sticks_out && farther - nearer <= RETURNED * farther &&
        length(level) <= length(before) + length(after))
        return add_burst(search, level);
    struct level *near = fabs(left) < fabs(right) ? before : after;
    struct level *far = near == before ? after : before;
    /* An uneven burst has parts that are more like each other than like what is around them. */
    bool is_part = length(level) + length(near) <= length(far) && nearer <= farther / 2 &&
                   near != search->levels.at && near != &search->levels.at[search->levels.len - 1];
    bool is_step = length(level) <= STEP_VALUES || STEP_ONE_IN * length(level) <= length(near);
    if (is_part || (is_step && !sticks_out))
        join(search, PT_MIN(level, near), PT_MAX(level, near));
    else
        level->settled = true;
    return NULL;
}

static struct level *shortest_unsettled(const struct search *search)
{
    struct level *shortest = NULL;
    for (size_t i = 1; i + 1 < search->levels.len; i++) {
        struct level *level = &search->levels.at[i];
        if (!level->settled && (!shortest || length(level) < length(shortest)))
            shortest = level;
    }
    return shortest;
}

/* Whether a burst or a dip that is known went from the one level to the other, for as long. */
static const struct pt_found_change *find_like(const struct search *search,
                                               const struct level *usual, const struct level *level)
{
    double slack = RETURNED * fabs(mean(level) - mean(usual));
    PT_EACH (change, search->changes)
        if (length(level) <= change->end - change->first + 1 &&
            fabs(change->usual - mean(usual)) < slack && fabs(change->value - mean(level)) < slack)
            return change;
    return NULL;
}

/* A series can begin or end in the middle of one of its bursts. */
static struct pt_error *settle_end(struct search *search, bool is_last)
{
    if (search->levels.len < 2)
        return NULL;
    struct level *pair = &search->levels.at[is_last ? search->levels.len - 2 : 0];
    struct level *level = pair + is_last, *usual = pair + !is_last;
    const struct pt_found_change *like =
        length(usual) > length(level) ? find_like(search, usual, level) : NULL;
    if (!like)
        return NULL;
    struct pt_found_change burst = change_between(usual, level, like->shape);
    *level = (struct level){level->first, level->end};
    join(search, pair, pair + 1);
    return pt_vec_push(search->changes, burst);
}

/* What is very short at either end of the series cannot be said to have stayed. */
static struct pt_error *add_shifts(const struct search *search)
{
    for (size_t i = 1; i < search->levels.len; i++) {
        const struct level *after = &search->levels.at[i], *before = after - 1;
        enum pt_shape from_after = height(before) > height(after) ? PT_BURST : PT_DIP;
        enum pt_shape from_before = from_after == PT_BURST ? PT_DIP : PT_BURST;
        struct pt_found_change change = change_between(before, after, PT_SHIFT);
        if (i == 1 && length(before) <= STEP_VALUES)
            change = change_between(after, before, from_after);
        else if (i + 1 == search->levels.len && length(after) <= STEP_VALUES)
            change.shape = from_before;
        PT_TRY(pt_vec_push(search->changes, change));
    }
    return NULL;
}

static struct pt_error *find(struct search *search, const double *values, const double *compared,
                             const pt_bounds *bounds)
{
    for (size_t k = 0; k + 1 < bounds->len; k++) {
        size_t first = bounds->at[k], end = bounds->at[k + 1];
        struct level level = {first, end, first, end, (double)(end - first)};
        for (size_t i = first; i < end; i++) {
            level.sum += values[i];
            level.compared_sum += compared[i];
        }
        PT_TRY(pt_vec_push(&search->levels, level));
    }
    for (struct level *level; (level = shortest_unsettled(search));) {
        PT_TRY(settle(search, level));
        PT_TRY(settle_end(search, false));
        PT_TRY(settle_end(search, true));
    }
    return add_shifts(search);
}

struct pt_error *pt_find_shapes(const double *values, const double *compared,
                                const pt_bounds *bounds, pt_found_changes *changes)
{
    struct search search = {.changes = changes};
    struct pt_error *error = find(&search, values, compared, bounds);
    pt_vec_deinit(&search.levels);
    return error;
}
