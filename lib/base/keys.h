/*
 * A hash table that numbers distinct byte strings 0, 1, 2... in the order they are first seen. To
 * use it as a map, keep the values in an array indexed by that number. It keeps its own copy of
 * each key, and keys cannot be removed. A zeroed one is empty.
 */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/vec.h"

#define PT_NONE UINT32_MAX

struct pt_key {
    const char *bytes; /* NUL-terminated, and never moved */
    uint32_t size, hash;
};

struct pt_keys {
    PT_VEC(struct pt_key) list;
    PT_VEC(uint32_t) slots;
    struct pt_arena arena;
};

void pt_keys_deinit(struct pt_keys *keys);
/* The key's number, or PT_NONE. */
uint32_t pt_keys_find(const struct pt_keys *keys, const void *bytes, size_t size);
/* The same for an array of keys; much quicker in a large table, as the cache misses overlap. */
void pt_keys_find_many(const struct pt_keys *keys, const void *array, size_t size, size_t count,
                       uint32_t *numbers);
/* Finds or adds the key. A new one gets the number that `list.len` had before. */
struct pt_error *pt_keys_add(struct pt_keys *keys, const void *bytes, size_t size,
                             uint32_t *number);
/* The same for a string, which is then pointed at the lasting copy. */
struct pt_error *pt_keys_intern(struct pt_keys *keys, const char **text, uint32_t *number);
