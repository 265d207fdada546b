#include "lib/base/vec.h"

#include <string.h>

struct pt_error *pt_vec_reserve_raw(void *at, size_t *cap, size_t want, size_t item_size)
{
    if (want <= *cap && *cap)
        return NULL;
    size_t grown = PT_MAX(want, *cap + *cap / 2 + 4), bytes;
    if (__builtin_mul_overflow(grown, item_size, &bytes))
        return pt_fail_memory();
    void *items;
    memcpy(&items, at, sizeof items);
    items = realloc(items, bytes);
    if (!items)
        return pt_fail_memory();
    memcpy(at, &items, sizeof items);
    *cap = grown;
    return NULL;
}

struct pt_error *pt_vec_resize_raw(void *at, size_t *len, size_t *cap, size_t want,
                                   size_t item_size)
{
    PT_TRY(pt_vec_reserve_raw(at, cap, want, item_size));
    char *items;
    memcpy(&items, at, sizeof items);
    if (want > *len)
        memset(items + *len * item_size, 0, (want - *len) * item_size);
    *len = want;
    return NULL;
}
