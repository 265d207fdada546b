#include "lib/base/nearest.h"

#include <ctype.h>
#include <string.h>

/* How many letters must be added, dropped, changed or swapped. */
static size_t distance(const char *a, const char *b)
{
    size_t a_size = strnlen(a, PT_NEAREST_BYTES), b_size = strnlen(b, PT_NEAREST_BYTES);
    uint8_t cost[PT_NEAREST_BYTES + 1][PT_NEAREST_BYTES + 1];
    for (size_t i = 0; i <= a_size; i++)
        for (size_t k = 0; k <= b_size; k++) {
            if (!i || !k) {
                cost[i][k] = i + k;
                continue;
            }
            bool differ = tolower((uint8_t)a[i - 1]) != tolower((uint8_t)b[k - 1]);
            int best = PT_MIN(cost[i - 1][k], cost[i][k - 1]) + 1;
            best = PT_MIN(best, cost[i - 1][k - 1] + differ);
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
                best = PT_MIN(best, cost[i - 2][k - 2] + 1);
            cost[i][k] = best;
        }
    return cost[a_size][b_size];
}

struct pt_nearest pt_nearest_to(const char *typo)
{
    return (struct pt_nearest){typo, .distance = strnlen(typo, 16) / 4 + 1};
}

void pt_nearest_offer(struct pt_nearest *nearest, const char *spelling, const char *name)
{
    size_t found = distance(nearest->typo, spelling);
    if (found > nearest->distance || strlen(name) >= PT_NEAREST_BYTES)
        return;
    if (found < nearest->distance)
        nearest->count = 0;
    nearest->distance = found;
    for (size_t i = 0; i < nearest->count; i++)
        if (!strcmp(nearest->names[i], name))
            return;
    if (nearest->count < PT_NEAREST_COUNT)
        memcpy(nearest->names[nearest->count++], name, strlen(name) + 1);
}

const char *pt_nearest_question(struct pt_nearest *nearest)
{
    char *end = stpcpy(nearest->question, "did you mean ");
    for (size_t i = 0; i < nearest->count; i++)
        end = stpcpy(stpcpy(end, nearest->names[i]), i + 1 < nearest->count ? " or " : "?");
    return nearest->count ? nearest->question : NULL;
}
