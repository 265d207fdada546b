/*
 * The faster of the two entropy coders, which suits noisy counts. It uses Rice codes that turn into
 * Elias codes for outliers: a value is a "class" in unary, followed by some raw bits. The classes
 * and the raw bits are separate streams, and the code adapts to the classes alone, so each step of
 * decoding is a short loop that does not wait for the value before.
 */
#pragma once

#include "format/codec/bits.h"

enum {
    PT_RICE_PLAIN = 4,
    PT_RICE_MOST_BITS = 56,
    PT_RICE_SHORT_BITS = 28
};

PT_INLINE int16_t pt_rice_bits(uint16_t mean)
{
    int16_t bits = (int16_t)((uint16_t)(mean + 64) >> 8);
    return PT_MIN(bits, PT_RICE_MOST_BITS);
}

/* About the bit length of a value of this class. */
PT_INLINE int16_t pt_rice_length(int16_t bits, int16_t class)
{
    /* Each step is in 16 bits, so that a vector takes 16 lanes. */
    int16_t low = (int16_t)((class >> 1) + 1), high = (int16_t)(class - 2);
    int16_t more = low > high ? low : high, none = (int16_t)(class == 0 ? 2 : 0);
    int16_t length = (int16_t)(bits + more - none);
    length = length < 0 ? 0 : length;
    return length > 64 ? 64 : length;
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

/* For each byte of the class stream: the zeros before each of its ones, and after the last. */
struct pt_rice_table {
    struct pt_rice_byte {
        uint8_t runs[8], ones, zeros;
    } bytes[256];
};

static inline void pt_rice_table_init(struct pt_rice_table *table)
{
    for (unsigned byte = 0; byte < 256; byte++) {
        struct pt_rice_byte entry = {0};
        for (unsigned bit = 0; bit < 8; bit++) {
            entry.runs[entry.ones] = entry.zeros;
            entry.zeros = byte >> bit & 1 ? 0 : entry.zeros + 1;
            entry.ones += byte >> bit & 1;
        }
        table->bytes[byte] = entry;
    }
}

/* What is left over from the last byte of classes. Zeroed, it is at the start. */
struct pt_rice_reader {
    uint8_t classes[8], count, zeros;
};

/* `out` has room for 16 more. False if the stream ends first. */
PT_INLINE bool pt_rice_classes(struct pt_rice_reader *reader, const struct pt_rice_table *table,
                               struct pt_bit_reader *in, size_t count, uint8_t *restrict out)
{
    size_t have = reader->count, at = in->at / 8, size = in->size;
    const uint8_t *bytes = in->bytes;
    uint8_t zeros = reader->zeros;
    memcpy(out, reader->classes, 8);
    for (; have < count && at < size; at++) {
        const struct pt_rice_byte *byte = &table->bytes[bytes[at]];
        memcpy(out + have, byte->runs, 8);
        out[have] = (uint8_t)(byte->runs[0] + zeros);
        zeros = (uint8_t)(byte->zeros + (byte->ones ? 0 : zeros));
        have += byte->ones;
    }
    if (have < count)
        return false;
    memcpy(reader->classes, out + count, 8);
    reader->count = (uint8_t)(have - count);
    reader->zeros = zeros;
    in->at = 8 * at;
    return true;
}

/* Adapts the lane, and gives the plain bits and all the raw bits of a value of this class. */
PT_INLINE void pt_rice_step(uint16_t *mean, int16_t class, unsigned rate, uint8_t *bits,
                            uint8_t *count)
{
    int16_t plain = pt_rice_bits(*mean), all = (int16_t)(plain + PT_MAX(class - PT_RICE_PLAIN, 0));
    *bits = (uint8_t)plain;
    *count = (uint8_t)PT_MIN(all, 63);
    *mean = pt_adapt(*mean, pt_rice_length(plain, class), rate);
}

/* Whether no number has more than `most` bits, and a word can be read wherever one starts. */
PT_INLINE bool pt_rice_fits(const struct pt_bit_reader *raw, const uint8_t *counts, size_t count,
                            uint8_t most)
{
    uint8_t longest = 0;
#pragma omp simd reduction(max : longest)
    for (size_t i = 0; i < count; i++)
        longest = PT_MAX(longest, counts[i]);
    if (longest > most)
        return false;
    if ((raw->at + count * longest) / 8 + 8 <= raw->size)
        return true;
    uint64_t end = raw->at;
    for (size_t i = 0; i < count; i++)
        end += counts[i];
    return end / 8 + 8 <= raw->size;
}

/* The usual case: a value fits in 32 bits, so one read has two of them, and a vector eight. */
PT_INLINE void pt_rice_short(const uint8_t *classes, const uint8_t *bits, const uint8_t *counts,
                             size_t count, struct pt_bit_reader *raw, uint64_t *restrict out)
{
    uint32_t words[PT_STRETCH];
    const uint8_t *bytes = raw->bytes;
    uint64_t at = raw->at, word;
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i += 2) {
        memcpy(&word, bytes + at / 8, 8);
        word = le64toh(word) >> at % 8;
        words[i] = (uint32_t)word;
        words[i + 1] = (uint32_t)(word >> counts[i]);
        at += (uint64_t)counts[i] + counts[i + 1];
    }
    raw->at = at;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        uint32_t class = classes[i], wide = counts[i];
        uint32_t high = ((class >= PT_RICE_PLAIN) - (words[i] >> wide))
                        << wide; /* drops the bits above */
        uint32_t value = words[i] + high + (PT_MIN(class, PT_RICE_PLAIN - 1U) << bits[i]);
        out[i] = (uint64_t)(int64_t)(int32_t)(value >> 1 ^ (0 - (value & 1)));
    }
}

/* Turns `rows` rows of classes into residuals. `means` has an item for each lane. */
PT_INLINE void pt_rice_values(const uint8_t *classes, struct pt_bit_reader *raw,
                              uint16_t *restrict means, unsigned rate, size_t lanes, size_t rows,
                              uint64_t *restrict out)
{
    uint8_t bits[PT_STRETCH], counts[PT_STRETCH + 1];
    size_t count = rows * lanes;
    for (size_t i = 0; lanes == 1 && i < count; i++)
        pt_rice_step(means, classes[i], rate, &bits[i], &counts[i]);
    for (size_t i = 0; lanes > 1 && i < count; i += lanes) {
#pragma omp simd
        for (size_t lane = 0; lane < lanes; lane++)
            pt_rice_step(&means[lane], classes[i + lane], rate, &bits[i + lane], &counts[i + lane]);
    }
    counts[count] = 0;
    if (pt_rice_fits(raw, counts, count, PT_RICE_SHORT_BITS)) {
        pt_rice_short(classes, bits, counts, count, raw, out);
        return;
    }
    struct pt_bit_reader reader = *raw;
    for (size_t i = 0; i < count; i++) {
        /* From the first class that is not plain, the base is 3 + 2^extra. */
        uint64_t small = PT_MIN(classes[i], PT_RICE_PLAIN - 1), large = classes[i] >= PT_RICE_PLAIN;
        out[i] = pt_unzigzag(pt_get_bits(&reader, counts[i]) + (small << bits[i]) +
                             (large << counts[i]));
    }
    *raw = reader;
}
