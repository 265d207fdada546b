/*
 * The fast coder: Rice codes that turn into Elias codes for outliers. The unary classes and the raw
 * bits are separate streams, so that decoding one value does not wait for the one before.
 */
#pragma once

#include "format/tape/bits.h"

enum { PT_RICE_PLAIN = 4, PT_RICE_MOST_BITS = 56 };

PT_INLINE unsigned pt_rice_bits(uint16_t mean)
{
    return PT_MIN((mean + 64U) >> 8, PT_RICE_MOST_BITS);
}

struct pt_rice_code {
    unsigned class, count; /* that many zeros and a one; then `count` raw bits */
    uint64_t raw;
};

PT_INLINE struct pt_rice_code pt_rice_code(uint64_t value, unsigned bits)
{
    uint64_t high = value >> bits;
    if (high < PT_RICE_PLAIN)
        return (struct pt_rice_code){(unsigned)high, bits, value - (high << bits)};
    unsigned extra = pt_bit_length(high - (PT_RICE_PLAIN - 1)) - 1;
    uint64_t base = PT_RICE_PLAIN - 1 + (1ULL << extra);
    return (struct pt_rice_code){PT_RICE_PLAIN + extra, bits + extra, value - (base << bits)};
}

struct pt_rice_reader {
    uint64_t word;       /* the class bits still to be read, of the 64 before `next_bit` */
    uint64_t next_bit, start; /* `start`: where the current class begins */
};

/* Decodes `rows` rows, or sets `classes->at` past the end. `means` has an item for each lane. */
PT_INLINE void pt_rice_decode(struct pt_rice_reader *state, struct pt_bit_reader *classes,
                              struct pt_bit_reader *raw_bits, uint16_t *restrict means,
                              unsigned rate, size_t lanes, size_t rows, uint64_t *restrict out)
{
    struct pt_rice_reader rice = *state;
    for (size_t i = 0; i < rows * lanes; i++) {
        for (; __builtin_expect(!rice.word, 0); rice.next_bit += 64) {
            if (rice.next_bit / 8 >= classes->size) {
                classes->at = UINT64_MAX;
                memset(out, 0, rows * lanes * sizeof *out);
                return;
            }
            rice.word = pt_word_at(classes, rice.next_bit / 8);
        }
        uint64_t end = rice.next_bit - 64 + (unsigned)__builtin_ctzll(rice.word);
        out[i] = end - rice.start;
        rice.start = end + 1;
        rice.word &= rice.word - 1;
    }
    *state = rice;
    struct pt_bit_reader raw = *raw_bits;
    for (size_t row = 0; row < rows; row++, out += lanes) {
        for (size_t lane = 0; lane < lanes; lane++) {
            unsigned bits = pt_rice_bits(means[lane]);
            uint64_t high = out[lane], value;
            if (__builtin_expect(high <= PT_RICE_PLAIN, 1)) {
                value = (high << bits) + pt_get_bits(&raw, bits);
            } else {
                unsigned extra = (unsigned)PT_MIN(high - PT_RICE_PLAIN, 63 - bits);
                value = ((PT_RICE_PLAIN - 1 + (1ULL << extra)) << bits) + pt_get_bits(&raw, bits + extra);
            }
            means[lane] = pt_adapt(means[lane], pt_bit_length(value), rate);
            out[lane] = pt_unzigzag(value);
        }
    }
    *raw_bits = raw;
}
