#include "lib/base/keys.h"

#include <string.h>

void pt_keys_deinit(struct pt_keys *keys)
{
    pt_vec_deinit(&keys->list);
    pt_vec_deinit(&keys->slots);
    pt_arena_deinit(&keys->arena);
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    pt_u128 product = (pt_u128)(hash ^ word) * 0x9e3779b97f4a7c15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The table's address seeds the hash, so that a file cannot be made of colliding keys. */
static uint32_t hash_of(const struct pt_keys *keys, const char *bytes, size_t size)
{
    uint64_t hash = mix((uintptr_t)keys->slots.at, size), word;
    for (; size >= 8; bytes += 8, size -= 8) {
        memcpy(&word, bytes, 8);
        hash = mix(hash, word);
    }
    for (word = 0; size; size--)
        word = word << 8 | (uint8_t)bytes[size - 1];
    return (uint32_t)mix(hash, word);
}

/* A slot holds a key's number plus one, or 0. */
static uint32_t *slot_of(const struct pt_keys *keys, const void *bytes, size_t size, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        uint32_t *slot = &keys->slots.at[i & (keys->slots.len - 1)];
        if (!*slot)
            return slot;
        const struct pt_key *key = &keys->list.at[*slot - 1];
        if (key->hash == hash && key->size == size && (!size || !memcmp(key->bytes, bytes, size)))
            return slot;
    }
}

uint32_t pt_keys_find(const struct pt_keys *keys, const void *bytes, size_t size)
{
    if (!keys->slots.len)
        return PT_NONE;
    return *slot_of(keys, bytes, size, hash_of(keys, bytes, size)) - 1;
}

void pt_keys_find_many(const struct pt_keys *keys, const void *array, size_t size, size_t count,
                       uint32_t *numbers)
{
    const char *bytes = array;
    const uint32_t *slots = keys->slots.at;
    size_t mask = keys->slots.len - 1;
    if (!keys->list.len) {
        memset(numbers, 0xff, count * sizeof *numbers);
        return;
    }
    /* Until the last loop, `numbers` holds the hashes. */
    for (size_t i = 0; i < count; i++) {
        numbers[i] = hash_of(keys, bytes + i * size, size);
        __builtin_prefetch(&slots[numbers[i] & mask]);
    }
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&keys->list.at[PT_MAX(slots[numbers[i] & mask], 1) - 1]);
    for (size_t i = 0; i < count; i++) {
        const struct pt_key *key = &keys->list.at[PT_MAX(slots[numbers[i] & mask], 1) - 1];
        __builtin_prefetch(key->bytes);
        __builtin_prefetch(key->bytes + key->size);
    }
    for (size_t i = 0; i < count; i++)
        numbers[i] = *slot_of(keys, bytes + i * size, size, numbers[i]) - 1;
}

static struct pt_error *grow(struct pt_keys *keys)
{
    PT_TRY(pt_vec_resize(&keys->slots, PT_MAX(16, keys->slots.len * 2)));
    memset(keys->slots.at, 0, keys->slots.len * sizeof *keys->slots.at);
    for (uint32_t i = 0; i < keys->list.len; i++) {
        struct pt_key *key = &keys->list.at[i];
        key->hash = hash_of(keys, key->bytes, key->size);
        *slot_of(keys, key->bytes, key->size, key->hash) = i + 1;
    }
    return NULL;
}

struct pt_error *pt_keys_add(struct pt_keys *keys, const void *bytes, size_t size, uint32_t *number)
{
    if (keys->list.len * 2 >= keys->slots.len)
        PT_TRY(grow(keys));
    uint32_t hash = hash_of(keys, bytes, size);
    uint32_t *slot = slot_of(keys, bytes, size, hash);
    if (!*slot) {
        struct pt_key key = {pt_arena_copy(&keys->arena, bytes, size), (uint32_t)size, hash};
        if (!key.bytes)
            return pt_fail_memory();
        PT_TRY(pt_vec_push(&keys->list, key));
        *slot = (uint32_t)keys->list.len;
    }
    *number = *slot - 1;
    return NULL;
}

struct pt_error *pt_keys_intern(struct pt_keys *keys, const char **text, uint32_t *number)
{
    PT_TRY(pt_keys_add(keys, *text, strlen(*text), number));
    *text = keys->list.at[*number].bytes;
    return NULL;
}
