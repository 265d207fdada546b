#include "format/redact/alias.h"

#include "lib/base/cursor.h"

#include <stdio.h>
#include <string.h>

enum {
    OFFSET_BITS = 7, /* two cache lines, which some processors fetch together */
    HALF_BITS = (63 - OFFSET_BITS) / 2,
    FEISTEL_ROUNDS = 4,
};

static uint64_t rotate(uint64_t word, unsigned bits)
{
    return word << bits | word >> (64 - bits);
}

static void sip_rounds(uint64_t *v, unsigned count)
{
    while (count--) {
        v[0] += v[1];
        v[2] += v[3];
        v[1] = rotate(v[1], 13) ^ v[0];
        v[3] = rotate(v[3], 16) ^ v[2];
        v[0] = rotate(v[0], 32) + v[3];
        v[2] += v[1];
        v[1] = rotate(v[1], 17) ^ v[2];
        v[3] = rotate(v[3], 21) ^ v[0];
        v[2] = rotate(v[2], 32);
    }
}

static void sip_absorb(uint64_t *v, uint64_t word)
{
    v[3] ^= word;
    sip_rounds(v, 2);
    v[0] ^= word;
}

uint64_t pt_keyed_hash(const struct pt_redact_key *key, const void *bytes, size_t size)
{
    uint64_t v[] = {key->words[0] ^ 0x736f6d6570736575U, key->words[1] ^ 0x646f72616e646f6dU,
                    key->words[0] ^ 0x6c7967656e657261U, key->words[1] ^ 0x7465646279746573U};
    struct pt_cursor in = pt_cursor_over(bytes, size);
    while (in.left >= 8)
        sip_absorb(v, pt_cursor_le(&in, 8));
    sip_absorb(v, pt_cursor_le(&in, in.left) | (uint64_t)size << 56);
    v[2] ^= 0xff;
    sip_rounds(v, 4);
    return v[0] ^ v[1] ^ v[2] ^ v[3];
}

const char *pt_alias(const struct pt_redact_key *key, const char *kind, const char *text,
                     char alias[PT_ALIAS_BYTES])
{
    if (!*text)
        return "";
    /*
     * Each kind has a key of its own. Otherwise a thread whose name is easy to guess would give
     * away a host or phase of the same name.
     */
    struct pt_redact_key own = *key;
    own.words[0] = pt_keyed_hash(key, kind, strlen(kind));
    snprintf(alias, PT_ALIAS_BYTES, "%s-%012llx", kind,
             (unsigned long long)(pt_keyed_hash(&own, text, strlen(text)) >> 16));
    return alias;
}

uint64_t pt_alias_address(const struct pt_redact_key *key, uint64_t address)
{
    if (!address)
        return 0;
    /* A Feistel network is a permutation, so two lines never become one. */
    const uint64_t half = (1ULL << HALF_BITS) - 1, kept = 1ULL << 63 | ((1U << OFFSET_BITS) - 1);
    uint64_t low = address >> OFFSET_BITS & half,
             high = address >> (OFFSET_BITS + HALF_BITS) & half;
    for (unsigned round = 0; round < FEISTEL_ROUNDS; round++) {
        const uint8_t block[] = {round, low, low >> 8, low >> 16, low >> 24};
        uint64_t mixed = high ^ (pt_keyed_hash(key, block, sizeof block) & half);
        high = low;
        low = mixed;
    }
    return (address & kept) | (high << HALF_BITS | low) << OFFSET_BITS;
}
